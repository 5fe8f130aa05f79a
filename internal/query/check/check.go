// Package check answers what is wrong with a router: it looks for conflicts,
// silent circuits and faults in the graph. [Checks] lists all that it looks for.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
	"github.com/ngarp/ngarp/router/part"
)

// Status is the exit status of a monitoring plugin.
type Status uint8

// These are the statuses, with the numbers that monitoring systems expect.
const (
	OK Status = iota
	Warning
	Critical
	Unknown
)

func (s Status) String() string { return [...]string{"OK", "WARNING", "CRITICAL", "UNKNOWN"}[s] }

// Severity returns the word for a finding that causes this status.
func (s Status) Severity() string { return [...]string{"info", "warning", "critical", "unknown"}[s] }

// Options are the switches and thresholds.
type Options struct {
	// Skip names the checks that are switched off.
	Skip []string
	// MaxMACs is the most MACs that one circuit may have.
	MaxMACs int
	// MinSilent is how many silent circuits it takes to call their outer tag silent.
	MinSilent int
}

// Defaults returns the usual thresholds.
func Defaults() Options { return Options{MaxMACs: 16, MinSilent: 8} }

// Validate refuses options that mean nothing.
func (o Options) Validate() error {
	for _, name := range o.Skip {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("%q is no check; the checks are %s", name, strings.Join(Names(), ", "))
		}
	}
	if o.MaxMACs < 1 || o.MinSilent < 1 {
		return fmt.Errorf("a threshold must be at least 1, not %d", min(o.MaxMACs, o.MinSilent))
	}
	return nil
}

// Finding is one thing that is wrong, and what it affects.
type Finding struct {
	Check                               *Check
	Message                             string
	IPs, MACs, Interfaces, Nodes, Hooks []string
}

// Result is what all checks found.
type Result struct {
	// Findings are in order of severity, the worst first.
	Findings []Finding
	// Neighbors counts the learned entries and peers, and Circuits the tagged circuits.
	Neighbors, Circuits int
	// Unchecked says which checks lacked their input, if any did.
	Unchecked string
}

// Need says what must be read for the checks.
func Need() router.Need {
	return router.Need{Filter: join.Filter{States: query.OthersStates()}, Nodes: true}
}

// Run checks a snapshot. The outcome's status is that of the worst finding, and
// an error stands for [Unknown].
func Run(snap *router.Snapshot, o Options) (*Result, query.Outcome, error) {
	outcome, err := query.Judge(snap, query.Demand{Undamaged: true})
	if err != nil {
		return nil, outcome, err
	}
	e := gather(snap, o)
	result := &Result{Neighbors: e.learned, Circuits: e.circuits}
	if !query.KnowsCircuits(snap) {
		result.Unchecked = "circuits were not checked"
		reason := snap.Name + " has no interface list or no VLAN IDs"
		if !snap.Gaps.Has(part.Graph) {
			reason = snap.Gaps.Reason(part.Graph).Error()
		}
		outcome.Warn("%s, and interfaces stand in for them: %s", result.Unchecked, reason)
	}
	for i := range Checks {
		if c := &Checks[i]; !slices.Contains(o.Skip, c.Name) {
			for _, finding := range c.find(e) {
				finding.Check = c
				result.Findings = append(result.Findings, finding)
				outcome.Status = max(outcome.Status, int(c.Severity))
			}
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(b.Check.Severity, a.Check.Severity) })
	outcome.WarnUnnamed(snap, snap.Entries)
	return result, outcome, nil
}

// few joins the first names of a list that may have thousands.
func few(names []string) string {
	const shown = 4
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// distinct sorts names and drops empty and repeated ones.
func distinct(names []string) []string {
	slices.SortFunc(names, join.CompareNames)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
