// Package check answers what is wrong with a router: it sums up the statuses of its subscribers,
// and looks for conflicts and for faults in the graph. [Checks] lists all that it looks for.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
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
	// MinSilent is how many silent circuits it takes to call their outer tag silent,
	// unless several that were heard before give no answer to a probe.
	MinSilent int
	// Ignore has keys as those of show. Whom they find is in no finding.
	Ignore []string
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
	_, err := router.Keys(o.Ignore...)
	return err
}

// Finding is one thing that is wrong, and what it affects.
type Finding struct {
	Check  *Check
	Router string
	// Severity is the status that the finding causes.
	Severity                            Status
	Message                             string
	IPs, MACs, Interfaces, Nodes, Hooks []string
}

// Result is what all checks found.
type Result struct {
	Router string
	// Findings are in order of severity, the worst first.
	Findings []Finding
	// Neighbors counts the learned entries and peers, and Circuits the tagged circuits.
	Neighbors, Circuits int
	// NotRun is the checks that lacked a part which they need.
	NotRun []*Check
	// Unchecked says in a few words each thing that the verdict does not cover.
	Unchecked []string
	// Answers says of each outer tag whether it answers probes. It lacks the tags of which they tell nothing.
	Answers map[ngbridge.OuterTag]bool
	// unknownRoutes counts the subscribers with a host whose route was not looked up.
	unknownRoutes int
	// unusedKeys are those of [Options.Ignore] that find nobody.
	unusedKeys []string
}

// Status is that of the worst finding.
func (r *Result) Status() Status {
	if len(r.Findings) == 0 {
		return OK
	}
	return r.Findings[0].Severity
}

// Need says what must be read for the checks.
func Need(o Options) router.Need {
	ignored, _ := router.Keys(o.Ignore...) // Validate has refused a bad key.
	ignored.KeepsOthers = len(o.Ignore) > 0
	return router.Need{Selection: ignored, Nodes: true, Statuses: true}
}

// Find runs each check that is not skipped and whose parts are whole.
func Find(snap *router.Snapshot, o Options) *Result {
	return find(snap, o, func(c *Check) bool { return snap.Gaps.Whole(c.Needs) })
}

func find(snap *router.Snapshot, o Options, canRun func(*Check) bool) *Result {
	e := gather(snap, o)
	result := &Result{Router: snap.Router, Neighbors: e.learned, Circuits: e.circuits, Answers: e.answers(), unknownRoutes: e.unknownRoutes(), unusedKeys: e.ignored.unused}
	for i := range Checks {
		switch c := &Checks[i]; {
		case slices.Contains(o.Skip, c.Name):
		case !canRun(c):
			result.NotRun = append(result.NotRun, c)
		default:
			for _, finding := range c.find(e) {
				finding.Check, finding.Router, finding.Severity = c, snap.Router, cmp.Or(finding.Severity, c.Severities[0])
				result.Findings = append(result.Findings, finding)
			}
		}
	}
	sorting.Stable(result.Findings, worstFirst)
	return result
}

func worstFirst(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) }

// distinct sorts names and drops empty and repeated ones.
func distinct(names []string) []string {
	slices.SortFunc(names, join.CompareNames)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
