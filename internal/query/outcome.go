// Package query holds what the questions about a router have in common.
//
// Each folder below it is one question: a pure function from snapshots to typed
// rows, which knows nothing of flags or of printing. A question declares what it
// demands of a snapshot, and [Judge] alone turns a shortfall into a warning or
// a refusal, so that no two commands can disagree about what is known.
package query

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// These are the exit statuses of every command but check, arp and ndp.
const (
	StatusOK       = 0
	StatusNegative = 1 // StatusNegative means that nothing matched, or that two readings differ.
	StatusError    = 2
)

// Outcome is all that a question has to say besides its rows.
type Outcome struct {
	Warnings []string
	// Faults say that the rows are right, but may not be all.
	Faults []error
	Status int
}

// Warn adds a warning.
func (o *Outcome) Warn(format string, args ...any) {
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

// Fail adds a fault, unless it is nil.
func (o *Outcome) Fail(fault error) {
	if fault != nil {
		o.Faults, o.Status = append(o.Faults, fault), StatusError
	}
}

// Negative says that nothing matched, or that two readings differ. A fault outweighs that.
func (o *Outcome) Negative() { o.Status = max(o.Status, StatusNegative) }

// Merge adds another outcome, and keeps the worse status.
func (o *Outcome) Merge(other Outcome) {
	o.Warnings, o.Faults = append(o.Warnings, other.Warnings...), append(o.Faults, other.Faults...)
	o.Status = max(o.Status, other.Status)
}

// Demand is what a question cannot do without.
type Demand struct {
	// Present parts must be there, though they may be partial.
	Present part.Set
	// Whole parts must be there and complete.
	Whole part.Set
	// Undamaged refuses a snapshot with any damage, or with a table that went through a
	// filter. A verdict demands that, because lost rows would look like lost subscribers.
	Undamaged bool
	// Purpose, if set, starts the refusal, as in "cannot filter by node".
	Purpose string
}

// Judge refuses a snapshot that does not meet some demands. For any other, it
// returns the warnings and faults that its gaps call for.
func Judge(snap *router.Snapshot, demands ...Demand) (Outcome, error) {
	o := Outcome{Warnings: slices.Clone(snap.Remarks), Faults: snap.Gaps.Faults()}
	if len(o.Faults) > 0 {
		o.Status = StatusError
	}
	for _, demand := range demands {
		if demand.Undamaged {
			demand.Whole |= FilteredTables(snap)
		}
		if refusal := demand.refusal(snap.Gaps); refusal != nil || demand.Undamaged && len(o.Faults) > 0 || !snap.Gaps.Whole(demand.Whole) {
			return Outcome{}, errors.Join(append(o.Faults, refusal)...)
		}
	}
	for _, gap := range snap.Gaps {
		switch {
		case gap.Cause != part.Unreadable:
		case gap.Parts == part.Graph && gap.Extent == part.Absent:
			o.Warn("nodes and circuits are missing: %v", gap.Reason)
		default:
			o.Warn("%v", gap.Reason)
		}
	}
	return o, nil
}

// refusal names each part that falls short of the demand. Damage is left
// out, since [Judge] reports that by itself.
func (d Demand) refusal(gaps part.Gaps) error {
	var shortfalls []error
	for _, gap := range gaps {
		short := gap.Parts & d.Whole
		if gap.Extent == part.Absent {
			short |= gap.Parts & d.Present
		}
		switch {
		case short == 0 || gap.Cause == part.Damaged:
		case d.Purpose == "":
			shortfalls = append(shortfalls, gap.Reason)
		default:
			shortfalls = append(shortfalls, fmt.Errorf("%s: %s is %v: %w", d.Purpose, short.Prose(), gap.Extent, gap.Reason))
		}
	}
	return errors.Join(shortfalls...)
}

// NoMatch reports that a filter selected nothing. That is an answer only if the
// parts which the filter looks at are whole; otherwise it is not known, and a fault.
func (o *Outcome) NoMatch(parts part.Set, message string, snaps ...*router.Snapshot) {
	o.NoMatchFor("anything", parts, message, snaps...)
}

// NoMatchFor is [Outcome.NoMatch] for one of several things that were looked for.
func (o *Outcome) NoMatchFor(what string, parts part.Set, message string, snaps ...*router.Snapshot) {
	for _, snap := range snaps {
		if len(snap.Gaps.Faults()) > 0 {
			return // The fault already says that rows may be missing.
		}
		if doubt := (Demand{Whole: parts, Purpose: "whether " + what + " matches is not known"}).refusal(snap.Gaps); doubt != nil {
			o.Fail(doubt)
			return
		}
	}
	o.Negative()
	o.Warn("%s", message)
}

// WarnUnsaved says what follows if the input files lack one of some parts. Gaps
// with other causes need no such word, since [Judge] reports them.
func (o *Outcome) WarnUnsaved(snap *router.Snapshot, parts part.Set, consequence string) {
	if at := slices.IndexFunc(snap.Gaps, func(gap part.Gap) bool { return gap.Parts&parts != 0 && gap.Cause == part.NotSaved }); at >= 0 {
		o.Warn("%s: %v", consequence, snap.Gaps[at].Reason)
	}
}

// WarnUnnamed gives one warning for all rows that have no interface name.
func (o *Outcome) WarnUnnamed(snap *router.Snapshot, rows []join.Row) {
	unnamed := 0
	for i := range rows {
		if rows[i].Interface == nil {
			unnamed++
		}
	}
	switch {
	case unnamed == 0:
	case !snap.Gaps.Has(part.Interfaces):
		o.Warn("%s has no interface list, so entries are shown by interface index; add iflist.bin with --from", snap.Name)
	default:
		o.Warn("%s no interface name: the interface is not in the list, or changed while it was read", Plural(unnamed, "entry has", "entries have"))
	}
}

// KnowsCircuits reports whether a row's lack of a circuit is a fact about the
// router, and not about the reading.
func KnowsCircuits(snap *router.Snapshot) bool {
	return snap.Gaps.Has(part.Interfaces) && snap.Gaps.Whole(part.Graph)
}

// PartialTables returns the neighbor tables that the input has only a part of, for whatever cause.
func PartialTables(snaps ...*router.Snapshot) (tables part.Set) {
	for _, snap := range snaps {
		for _, gap := range snap.Gaps {
			if gap.Extent == part.Partial && gap.Cause != part.NotAsked {
				tables |= gap.Parts & part.Neighbors
			}
		}
	}
	return tables
}

// FilteredTables returns the neighbor tables of which only a part was saved.
func FilteredTables(snap *router.Snapshot) (tables part.Set) {
	for _, gap := range snap.Gaps {
		if gap.Extent == part.Partial && gap.Cause == part.NotSaved {
			tables |= gap.Parts & part.Neighbors
		}
	}
	return tables
}
