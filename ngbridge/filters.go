package ngbridge

import (
	"iter"
	"slices"
)

// filterTable is the table of an ng_vlan node, which gives each of its hooks a tag.
//
// The kernel lists the hooks by age, and a listing goes through the interfaces in
// much the same order. So a hook is looked for beside the last one found, and an
// index is built only for a table where that keeps failing.
type filterTable struct {
	array
	last, searches int
	index          map[string]int
}

func (t *filterTable) record(at int) []byte { return t.records[at*t.size:][:t.size] }

// all yields each hook with its tag.
func (t *filterTable) all() iter.Seq2[[]byte, uint16] {
	return func(yield func([]byte, uint16) bool) {
		for record := range t.array.all() {
			if !yield(filterOf(record)) {
				return
			}
		}
	}
}

// tagOf returns the tag of a hook, if it has one.
func (t *filterTable) tagOf(hook string) (tag uint16, ok bool) {
	for _, at := range [...]int{t.last - 1, t.last + 1, t.last} {
		if at >= 0 && at*t.size < len(t.records) {
			if name, tag := filterOf(t.record(at)); string(name) == hook {
				t.last = at
				return tag, true
			}
		}
	}
	at, ok := t.search(hook)
	if ok {
		_, tag = filterOf(t.record(at))
		t.last = at
	}
	return tag, ok
}

func (t *filterTable) search(hook string) (at int, ok bool) {
	const fewSearches = 4 // These cost less than the index does.
	if t.searches++; t.searches <= fewSearches {
		for name := range t.all() {
			if string(name) == hook {
				return at, true
			}
			at++
		}
		return 0, false
	}
	if t.index == nil {
		var names stringArena
		t.index = make(map[string]int, t.len())
		for name := range t.all() {
			t.index[names.keep(name)] = at
			at++
		}
	}
	at, ok = t.index[hook]
	return at, ok
}

// surveyFilters reads a table for the sake of a capture. A failure shows in the circuits that need it.
func (g *Graph) surveyFilters(n *Node) { _, _ = g.filters(n) }

// filters reads an ng_vlan node's table, only once: reading it holds up the node's traffic.
func (g *Graph) filters(n *Node) (*filterTable, error) {
	t := n.shared()
	if !t.read {
		t.read, t.filters = true, new(filterTable)
		_, t.filters.array, t.err = g.ask(Address{ID: n.ID}, askFilters)
		t.filters.records = slices.Clone(t.filters.records)
	}
	return t.filters, t.err
}

// Tag returns the VLAN ID that an ng_vlan node has on one of its hooks.
func (g *Graph) Tag(n *Node, hook string) (tag uint16, ok bool) {
	if n == nil || n.Type != TypeVLAN {
		return 0, false
	}
	table, _ := g.filters(n) // A table that could not be read has no hooks.
	return table.tagOf(hook)
}

// UnfilteredHooks returns the hooks of an ng_vlan node that carry no traffic
// for want of a filter, in order. It returns none if it cannot tell.
func (g *Graph) UnfilteredHooks(n *Node) []string {
	if n == nil || n.Type != TypeVLAN {
		return nil
	}
	table, err := g.filters(n)
	if err != nil {
		return nil
	}
	var hooks []string
	for _, link := range g.Links(n) {
		if link.Hook == hookDownstream || link.Hook == hookNoMatch {
			continue
		}
		if _, filtered := table.tagOf(link.Hook); !filtered {
			hooks = append(hooks, link.Hook)
		}
	}
	slices.Sort(hooks)
	return hooks
}
