package router

import (
	"iter"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// indexSet has a bit for each interface index. A nil one has every index.
type indexSet [1 << 16 / 8]byte

func (s *indexSet) add(index uint16)      { s[index/8] |= 1 << (index % 8) }
func (s *indexSet) has(index uint16) bool { return s == nil || s[index/8]&(1<<(index%8)) != 0 }

// inScope yields the interfaces that the reading is about, oldest first.
func (s *Snapshot) inScope() iter.Seq[*join.Interface] {
	return func(yield func(*join.Interface) bool) {
		for ifc := range s.Interfaces.All() {
			if s.scope.has(ifc.Index) && !yield(ifc) {
				return
			}
		}
	}
}

// narrow leaves out the interfaces that are sure not to matter, before netgraph is asked about any.
func (r *reading) narrow() {
	switch {
	case r.follow:
		r.scope = r.ledTo()
	case r.only != nil:
		r.scope = new(indexSet)
		for _, index := range r.only {
			r.scope.add(index)
		}
		r.addBridges(r.scope)
	case r.search && r.narrowed:
		r.scope = new(indexSet)
		for ifc := range r.Interfaces.All() {
			r.scope.add(ifc.Index)
		}
	case r.search:
		r.scope = r.namedExactly()
	case r.Need.Subscribers && r.filter && len(r.Selection.Interfaces) > 0:
		r.scope = new(indexSet)
		for ifc := range r.Interfaces.All() {
			if r.Selection.Interfaces.Match(string(ifc.Name)) {
				r.scope.add(ifc.Index)
			}
		}
		r.addBridges(r.scope)
	}
	if r.scope != nil {
		r.table.Rows = slices.DeleteFunc(r.table.Rows, func(row join.Row) bool { return !r.scope.has(row.Index) })
	}
}

// ledTo returns the interfaces that the addresses have an entry on or a route to.
func (r *reading) ledTo() *indexSet {
	led := new(indexSet)
	for _, lookup := range r.Lookups {
		for _, route := range lookup.Routes {
			led.add(route.Index)
		}
	}
	if len(r.Lookups) == 0 && r.routes == nil {
		r.followSubnets(led)
	}
	wanted := make(map[join.Key]bool, len(r.lookUp))
	for _, ip := range r.lookUp {
		wanted[join.Key{IP: ip}] = true
	}
	for i := range r.table.Rows {
		if row := &r.table.Rows[i]; wanted[join.Key{IP: row.IP}] {
			led.add(row.Index)
		}
	}
	r.addBridges(led)
	return led
}

// namedExactly returns the interfaces that the keys can find, if each key fits some
// interface exactly, since no lesser fit then counts. Otherwise it returns nil.
func (r *reading) namedExactly() *indexSet {
	keys := &r.Selection.Keys
	if r.graph == nil || len(r.Selection.Places.All()) > 0 || slices.ContainsFunc(keys.All(), func(k match.Key) bool { return k.Circuit != nil || k.IsIP() }) {
		return nil
	}
	r.Entries = r.table.Rows
	named := new(indexSet)
	for at, matches := range keys.Candidates(r.Searchable()) {
		ofNodes, ok := r.graph.InterfacesOfNode(keys.All()[at].Text)
		if !ok || len(matches) == 0 || matches[0].Rank != match.Exact {
			return nil
		}
		for _, m := range matches {
			named.add(m.Interface.Index)
		}
		for _, ifc := range ofNodes {
			named.add(ifc.Index)
		}
	}
	for i := range r.Entries {
		if row := &r.Entries[i]; keys.Names(row) {
			named.add(row.Index)
		}
	}
	r.addBridges(named)
	return named
}

// addBridges adds every if_bridge to a set that has a member of one, since the entries behind a member are its bridge's.
func (r *reading) addBridges(set *indexSet) {
	hasMember := false
	for ifc := range r.Interfaces.All() {
		hasMember = hasMember || ifc.Details != nil && ifc.Details.Bridged && set.has(ifc.Index)
	}
	for ifc := range r.Interfaces.All() {
		if hasMember && ifc.Type == parse.IfBridge {
			set.add(ifc.Index)
		}
	}
}

// scopeToEntries makes the reading about the interfaces that its entries belong to. If
// subscribers are wanted, it only adds those to the others.
func (r *reading) scopeToEntries() {
	if r.scope == nil && r.Need.Subscribers {
		return
	}
	if r.scope == nil {
		r.scope = new(indexSet)
	}
	for i := range r.Entries {
		if row := &r.Entries[i]; row.Interface != nil {
			r.scope.add(row.Index)
			r.scope.add(row.Owner().Index)
		}
	}
}

// markFound notes whom the keys may find. The others stay in the snapshot, since a message
// about a key that finds nobody says who is near it.
func (r *reading) markFound() {
	if r.search {
		r.mark(r.Selection.Keys.Candidates(r.Searchable()))
	}
}

// isTooNarrow reports whether the interfaces that were left out have turned out to matter: a key fits none
// of the listed ones exactly, or an entry belongs to a member of a bridge that is not listed.
func (r *reading) isTooNarrow() bool {
	isInexact := func(rank match.Rank) bool { return rank != match.Exact }
	lacksOwner := func(row join.Row) bool {
		return row.Port != nil && row.Port.Member != nil && r.Interfaces.ByIndex(row.Port.Member.Index) == nil
	}
	return r.narrowed && (r.fetch.Sought != nil && slices.ContainsFunc(r.ranks, isInexact) || slices.ContainsFunc(r.Entries, lacksOwner))
}

// settleFound leaves out those whose route to an address is outweighed by another's entry, which takes their FIBs to tell.
func (r *reading) settleFound() {
	if r.search && len(r.lookUp) > 0 {
		r.mark(r.Selection.Keys.Find(r.Searchable()))
	}
}

func (r *reading) mark(matchesOfKeys [][]match.Match) {
	r.found, r.ranks = new(indexSet), slices.Repeat([]match.Rank{match.NoFit}, len(matchesOfKeys))
	for at, matches := range matchesOfKeys {
		for _, m := range matches {
			if r.worstRanks == nil || m.Rank <= r.worstRanks[at] {
				r.found.add(m.Interface.Index)
				r.ranks[at] = m.Rank
			}
		}
	}
}

// wanted returns the interfaces in scope whose FIBs and limits are wanted: those that the keys find, or an entry of which they name.
func (r *reading) wanted() []*join.Interface {
	interfaces := slices.AppendSeq(make([]*join.Interface, 0, r.Interfaces.Len()), r.inScope())
	if r.found == nil {
		return interfaces
	}
	set := *r.found
	for i := range r.Entries {
		if row := &r.Entries[i]; row.Interface != nil && (r.found.has(row.Owner().Index) || r.Selection.Keys.Names(row)) {
			set.add(row.Index)
		}
	}
	return slices.DeleteFunc(interfaces, func(ifc *join.Interface) bool { return !set.has(ifc.Index) })
}
