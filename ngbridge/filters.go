package ngbridge

import (
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// surveyVLAN reads a node for the sake of a capture. A failure shows in the circuits that need it.
func (g *Graph) surveyVLAN(n *Node) {
	_, _ = g.filters(n)
	g.tagging(n)
}

// filters reads an ng_vlan node's table, only once: reading it holds up the node's traffic.
func (g *Graph) filters(n *Node) (tagOf map[string]uint16, err error) {
	t := n.ensureState()
	if t.read {
		return t.filters, t.err
	}
	_, records, err := g.ask(Address{ID: n.ID}, ngmsg.VLANTable)
	t.read, t.err = true, err
	t.filters = make(map[string]uint16, records.Len())
	for record := range records.All() {
		hook, tag := ngmsg.FilterOf(record)
		t.filters[g.names.keep(hook)] = tag
	}
	return t.filters, err
}

// hookOfTag returns the hook that an ng_vlan node sends a tag to, or nothing.
func (g *Graph) hookOfTag(n *Node, tag uint16) (string, error) {
	table, err := g.filters(n)
	t := n.ensureState()
	if t.hookOf == nil {
		t.hookOf = make(map[uint16]string, len(table))
		for hook, filter := range table {
			t.hookOf[filter] = hook
		}
	}
	return t.hookOf[tag], err
}

// Tag returns the VLAN ID that an ng_vlan node has on one of its hooks.
func (g *Graph) Tag(n *Node, hook string) (tag uint16, ok bool) {
	if n.Type != TypeVLAN {
		return 0, false
	}
	table, _ := g.filters(n) // A table that could not be read has no hooks.
	tag, ok = table[hook]
	return tag, ok
}

// UnfilteredHooks returns the hooks of an ng_vlan node that carry no traffic
// for want of a filter, in order. It returns none if it cannot tell.
func (g *Graph) UnfilteredHooks(n *Node) []string {
	if n.Type != TypeVLAN {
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
		if _, filtered := table[link.Hook]; !filtered {
			hooks = append(hooks, link.Hook)
		}
	}
	slices.Sort(hooks)
	return hooks
}
