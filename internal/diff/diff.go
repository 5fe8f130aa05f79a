// Package diff says who left, came, moved or changed between two readings.
package diff

import (
	"bytes"
	"cmp"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/join"
)

// Kind is a kind of change.
type Kind uint8

// The kinds. A pair of rows has the first that applies from Moved on.
const (
	Gone Kind = iota
	New
	Moved
	MAC
	Renamed
	Unheard

	kindCount
)

func (k Kind) String() string {
	return [kindCount]string{"gone", "new", "moved", "mac", "renamed", "unheard"}[k]
}

// Change is one address whose rows differ. One side is nil if it is Gone or New.
type Change struct {
	Kind          Kind
	Before, After *join.Row
}

// Row returns the earlier row if there is one, as that is where to look.
func (c *Change) Row() *join.Row { return cmp.Or(c.Before, c.After) }

// Side is one reading.
type Side struct {
	Rows  []join.Row
	Clock join.Clock
}

// Options say what to compare.
type Options struct {
	Unheard                             bool
	NoIPv4, NoIPv6, NoPeers, NoCircuits bool
}

// Compare returns the changes, in order of circuit and address.
func Compare(before, after Side, o Options) []Change {
	var changes []Change
	old, current := o.counted(before.Rows), o.counted(after.Rows)
	// Names and indexes are reused after a reboot, so they only break ties.
	for _, by := range []keyParts{place | mac | name, place | mac, place, mac, 0} {
		old, current = o.pair(old, current, by, func(b, a *join.Row) {
			if kind, changed := o.classify(b, a); changed {
				changes = append(changes, Change{kind, b, a})
			} else if o.Unheard && unheard(b, a, before.Clock, after.Clock) {
				changes = append(changes, Change{Unheard, b, a})
			}
		})
	}
	for _, row := range old {
		changes = append(changes, Change{Kind: Gone, Before: row})
	}
	for _, row := range current {
		changes = append(changes, Change{Kind: New, After: row})
	}
	slices.SortFunc(changes, func(x, y Change) int {
		a, b := x.Row(), y.Row()
		if c := cmp.Or(columns.CompareCircuits(a.Circuit(), b.Circuit()), a.IP.Compare(b.IP)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(a.Index, b.Index))
	})
	return changes
}

func (o Options) counted(rows []join.Row) []*join.Row {
	kept := make([]*join.Row, 0, len(rows))
	for i := range rows {
		switch row := &rows[i]; {
		case row.State == join.StateLocal, row.State == join.StateIncomplete:
		case row.State == join.StatePeer && o.NoPeers:
		case row.State != join.StatePeer && (row.IP.Is4() && o.NoIPv4 || row.IP.Is6() && o.NoIPv6):
		default:
			kept = append(kept, row)
		}
	}
	return kept
}

// keyParts says what two rows must share, besides the address, to be a pair.
type keyParts uint8

const (
	place keyParts = 1 << iota
	mac
	name
)

// appendKey returns false if the row must not be paired by so little.
func (o Options) appendKey(key []byte, row *join.Row, by keyParts) ([]byte, bool) {
	key, _ = row.IP.AppendBinary(append(key, byte(row.IP.BitLen()))) // it cannot fail
	field := func(b []byte) { key = append(append(key, byte(len(b))), b...) }
	if by&mac != 0 {
		field(row.MAC)
	}
	if by&name != 0 {
		field(row.InterfaceName())
	}
	switch circuit := row.Circuit(); {
	case by&place == 0:
		return key, !perLink(row.IP) || by&mac != 0 && len(row.MAC) > 0
	case circuit.Known() && !o.NoCircuits:
		key = circuit.AppendTo(append(key, 'c'))
	case perLink(row.IP):
		key = append(append(key, 'i'), row.InterfaceName()...)
	}
	return key, true
}

func perLink(ip netip.Addr) bool { return ip.IsLinkLocalUnicast() }

// pair joins rows that have the same key, and returns those that are left.
func (o Options) pair(old, current []*join.Row, by keyParts, paired func(before, after *join.Row)) (oldLeft, currentLeft []*join.Row) {
	if len(old) == 0 || len(current) == 0 {
		return old, current
	}
	// All keys share one string. Rows with equal keys are chained through next.
	var buf []byte
	ends := make([]int, len(old)+1)
	for i, row := range old {
		if key, ok := o.appendKey(buf, row, by); ok {
			buf = key
		}
		ends[i+1] = len(buf)
	}
	keys := string(buf)
	first, next := make(map[string]int32, len(old)), make([]int32, len(old)+1)
	for i := len(old); i > 0; i-- {
		if key := keys[ends[i-1]:ends[i]]; key != "" {
			next[i], first[key] = first[key], int32(i)
		}
	}

	current = slices.DeleteFunc(current, func(row *join.Row) bool {
		var ok bool
		buf, ok = o.appendKey(buf[:0], row, by)
		i := first[string(buf)]
		if !ok || i == 0 || old[i-1] == nil {
			return false
		}
		paired(old[i-1], row)
		if old[i-1] = nil; next[i] != 0 {
			first[keys[ends[i-1]:ends[i]]] = next[i]
		}
		return true
	})
	return slices.DeleteFunc(old, func(row *join.Row) bool { return row == nil }), current
}

func (o Options) classify(before, after *join.Row) (kind Kind, changed bool) {
	// Of an entry without an interface, neither name nor circuit is known.
	named := before.Interface != nil && after.Interface != nil
	switch {
	case named && !o.NoCircuits && !before.Circuit().Equal(after.Circuit()):
		return Moved, true
	case !bytes.Equal(before.MAC, after.MAC):
		return MAC, true
	}
	return Renamed, named && !bytes.Equal(before.InterfaceName(), after.InterfaceName())
}
