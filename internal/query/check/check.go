// Package check looks for conflicts, silent circuits and faults in the graph.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// Status is the exit status of a monitoring plugin.
type Status uint8

// The statuses. A finding's severity is the status that it causes.
const (
	OK Status = iota
	Warning
	Critical
	Unknown
)

func (s Status) String() string { return [...]string{"OK", "WARNING", "CRITICAL", "UNKNOWN"}[s] }

// Kind is a kind of finding.
type Kind uint8

// The kinds, most severe first.
const (
	DuplicateIP Kind = iota
	SilentTag
	DuplicateMAC
	ManyMACs
	UnhookedNode
	UnfilteredHook
	SilentCircuit
	AbsentInterface

	kindCount
)

var kindNames = [kindCount]string{
	"duplicate-ip", "silent-tag", "duplicate-mac", "many-macs", "unhooked-node", "unfiltered-hook", "silent-circuit", "absent-interface",
}

func (k Kind) String() string { return kindNames[k] }

// Severity returns the status that a finding of this kind causes.
func (k Kind) Severity() Status {
	switch {
	case k <= SilentTag:
		return Critical
	case k <= UnfilteredHook:
		return Warning
	}
	return OK
}

// Options are the switches and thresholds.
type Options struct {
	Skip      []string
	MaxMACs   int // more on one circuit is a finding
	MinSilent int // so many silent circuits make a silent tag
}

// Defaults returns the usual thresholds.
func Defaults() Options { return Options{MaxMACs: 16, MinSilent: 8} }

// Validate refuses options that mean nothing.
func (o Options) Validate() error {
	for _, name := range o.Skip {
		if !slices.Contains(kindNames[:], name) {
			return fmt.Errorf("%q is no check; the checks are %s", name, strings.Join(kindNames[:], ", "))
		}
	}
	if o.MaxMACs < 1 || o.MinSilent < 1 {
		return fmt.Errorf("a threshold must be at least 1, not %d", min(o.MaxMACs, o.MinSilent))
	}
	return nil
}

// Finding is one thing that is wrong, and what it affects.
type Finding struct {
	Kind                                Kind
	Message                             string
	IPs, MACs, Interfaces, Nodes, Hooks []string
}

// Result is the outcome of all checks.
type Result struct {
	Findings []Finding

	learned, circuits int
	partial           string // which checks lacked their input
}

// Status returns that of the worst finding.
func (r *Result) Status() Status {
	if len(r.Findings) == 0 {
		return OK
	}
	return r.Findings[0].Kind.Severity()
}

type checker struct {
	Options
	Result
	reading *source.Reading
	places  *places
}

// Run checks a reading and its rows, which have their ports and are neither local nor incomplete.
func Run(reading *source.Reading, rows []join.Row, o Options) *Result {
	c := &checker{Options: o, reading: reading, places: newPlaces(min(reading.Interfaces.Len(), len(rows)))}
	c.conflicts(c.sightings(rows))
	if reading.KnowsCircuits() {
		c.silence()
	} else {
		c.partial = "circuits were not checked"
		reading.Warn("%s, and interfaces stand in for them: %s", c.partial,
			cmp.Or(reading.NoNetgraph, reading.Name+" has no interface list or no VLAN IDs"))
	}
	c.graph()
	c.Findings = slices.DeleteFunc(c.Findings, func(f Finding) bool { return slices.Contains(o.Skip, f.Kind.String()) })
	slices.SortStableFunc(c.Findings, func(a, b Finding) int { return cmp.Compare(a.Kind, b.Kind) })
	return &c.Result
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
