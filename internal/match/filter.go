package match

import (
	"errors"
	"slices"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Filter is a selection whose keys have been looked for. It judges single entries and subscribers.
type Filter struct {
	*Selection
	keys, places search
	// circuits are those of the selection, and the trunks that it names.
	circuits []Circuit
	routers  []Router
}

// search is whom some keys have found.
type search struct {
	*Keys
	found [][]Match
	// interfaces has all that were found, and named those that were found by more than the address or MAC of an entry.
	interfaces, named map[*join.Interface]bool
}

func newSearch(keys *Keys, routers []Router) search {
	s := search{Keys: keys, found: keys.Find(routers...), interfaces: map[*join.Interface]bool{}, named: map[*join.Interface]bool{}}
	for at, matches := range s.found {
		for _, m := range matches {
			s.interfaces[m.Interface] = true
			s.named[m.Interface] = s.named[m.Interface] || !keys.keys[at].NamesEntries() && m.Rank != PartOfMAC
		}
	}
	return s
}

// takes reports whether a key fits an entry as well as it fits anybody. A key that has found
// nobody takes any fit, since a watcher may be waiting for a subscriber who is still to come.
func (s *search) takes(row *join.Row) bool {
	return s.fits(row, func(at int) Rank {
		if len(s.found[at]) == 0 {
			return PartOfMAC
		}
		return s.found[at][0].Rank
	})
}

// Filter looks for the selection's keys on some routers.
func (s *Selection) Filter(routers ...Router) *Filter {
	f := &Filter{Selection: s, keys: newSearch(&s.Keys, routers), circuits: slices.Clone(s.Circuits), routers: routers}
	var others []Key
	for _, k := range s.Places.keys {
		if isTrunk(k.Text, routers) {
			f.circuits = append(f.circuits, Circuit{Trunk: k.Text})
		} else {
			others = append(others, k)
		}
	}
	f.places = newSearch(new(NewKeys(others)), routers)
	return f
}

func isTrunk(name string, routers []Router) bool {
	return anyLine(routers, func(line join.Line) bool { return line.Port.Circuit.Trunk == name })
}

func anyLine(routers []Router, test func(join.Line) bool) bool {
	return slices.ContainsFunc(routers, func(r Router) bool { return slices.ContainsFunc(r.Lines, test) })
}

// Entry reports whether an entry is selected.
func (f *Filter) Entry(row *join.Row) bool { return f.EntryOf(row.Owner(), row) }

// EntryOf is [Filter.Entry] for a row that is newer than the routers. The owner is its interface as they have it, or nil.
func (f *Filter) EntryOf(owner *join.Interface, row *join.Row) bool {
	return f.AdmitsEntry(row) && f.admitsNode(row.Port) && (len(f.Keys.keys) == 0 || f.keys.named[owner] || f.keys.takes(row)) &&
		(!f.HasCircuits() || isWithin(f.circuits, row.Port) || f.places.interfaces[owner] || f.places.takes(row))
}

// Line reports whether an interface is selected as a whole. The interface may be nil.
func (f *Filter) Line(ifc *join.Interface, port *ngbridge.Port) bool {
	return f.admitsInterface(ifc) && f.admitsNode(port) && (len(f.Keys.keys) == 0 || f.keys.interfaces[ifc]) &&
		(!f.HasCircuits() || isWithin(f.circuits, port) || f.places.interfaces[ifc])
}

// Mistyped returns the error of [Key.Mistyped] for each key and circuit that stands for nothing.
func (f *Filter) Mistyped() (err error) {
	for _, k := range f.Unknown() {
		err = errors.Join(err, k.Mistyped())
	}
	return err
}

// Unknown returns the keys and circuits that stand for nothing on the routers. A circuit
// on a trunk that is there is not among them, since its sessions may all have ended.
func (f *Filter) Unknown() (unknown []Key) {
	for _, s := range []search{f.keys, f.places} {
		for at, matches := range s.found {
			if len(matches) == 0 {
				unknown = append(unknown, s.keys[at])
			}
		}
	}
	for _, c := range f.Circuits {
		if !anyLine(f.routers, func(line join.Line) bool { return c.Holds(line.Port.Circuit) }) && (c.Trunk == "" || !isTrunk(c.Trunk, f.routers)) {
			unknown = append(unknown, Key{Text: c.String(), Circuit: &c})
		}
	}
	return unknown
}
