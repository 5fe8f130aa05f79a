// Package diff answers which ARP and NDP entries left, came, moved or changed
// between two snapshots of a router.
package diff

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Kind is a kind of change.
type Kind uint8

// These are the kinds of change. A pair of rows has the first that applies, from Moved on.
const (
	Gone Kind = iota
	New
	Moved
	MAC
	Renamed
	Unheard

	KindCount // KindCount is the number of kinds.
)

func (k Kind) String() string {
	return [KindCount]string{"gone", "new", "moved", "mac", "renamed", "unheard"}[k]
}

// Change is one address whose rows differ. One side is nil if it is Gone or New.
type Change struct {
	Kind          Kind
	Before, After *join.Row
}

// Row returns the earlier row if there is one, as that is where to look.
func (c *Change) Row() *join.Row { return cmp.Or(c.Before, c.After) }

// options say what to compare.
type options struct {
	Unheard                             bool
	NoIPv4, NoIPv6, NoPeers, NoCircuits bool
	// ClockJumped says that the wall clock suggests a reboot of which there is no other sign.
	ClockJumped bool
}

// compare returns the changes, in order of circuit and address.
func compare(before, after *router.Snapshot, o options) []Change {
	var changes []Change
	p := newPairing(before.Entries, after.Entries, o)
	// Names and indexes are reused after a reboot, so they only break ties.
	for _, by := range []keyParts{place | mac | name, place | mac, place, mac, 0} {
		p.pair(by, func(b, a *join.Row) {
			if kind, changed := o.classify(b, a); changed {
				changes = append(changes, Change{kind, b, a})
			} else if o.Unheard && o.unheard(b, a, before.Clock, after.Clock) {
				changes = append(changes, Change{Unheard, b, a})
			}
		})
	}
	changes = slices.Grow(changes, p.old.count+p.current.count)
	for _, row := range p.old.all() {
		changes = append(changes, Change{Kind: Gone, Before: row})
	}
	for _, row := range p.current.all() {
		changes = append(changes, Change{Kind: New, After: row})
	}
	sorting.Sort(changes, func(x, y Change) int {
		a, b := x.Row(), y.Row()
		if c := cmp.Or(join.CompareCircuits(a.Circuit(), b.Circuit()), a.IP.Compare(b.IP)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(a.Index, b.Index))
	})
	return changes
}

func (o options) counts(row *join.Row) bool {
	switch {
	case row.State == join.StateLocal || row.State == join.StateIncomplete:
		return false
	case row.State == join.StatePeer:
		return !o.NoPeers
	case row.IP.Is4():
		return !o.NoIPv4
	}
	return !o.NoIPv6
}

func (o options) classify(before, after *join.Row) (kind Kind, changed bool) {
	// An entry without an interface has no known name or circuit, so neither can be said to have changed.
	named := before.Interface != nil && after.Interface != nil
	switch {
	case named && !o.NoCircuits && HasMoved(before.Port, after.Port):
		return Moved, true
	case !bytes.Equal(before.MAC, after.MAC):
		return MAC, true
	}
	return Renamed, named && !bytes.Equal(before.InterfaceName(), after.InterfaceName())
}

// HasMoved reports whether two ports, which may be nil, are known to lead to
// different places. A circuit that was cut counts, and one that is unknown does not.
func HasMoved(before, after *ngbridge.Port) bool {
	return before != nil && after != nil && !before.Unsure() && !after.Unsure() && (!before.Circuit.Equal(after.Circuit) || before.Tunnel != after.Tunnel)
}
