package ngbridge

import (
	"errors"
	"slices"
)

// tables is what is kept for a node that many circuits share.
type tables struct {
	read    bool
	err     error
	filters map[string]uint16 // ng_vlan: hook to tag
	hosts   map[string]string // ng_bridge: MAC to hook
	down    *way              // ng_vlan, ng_pppoe: the way through the one lower hook
	exits   []*Link           // ng_bridge: links not yet found to be dead ends
	hookAt  map[string]int    // ng_netflow: the position of each of the first links
	indexed int

	peersListed bool
}

func (n *Node) shared() *tables {
	if n.tables == nil {
		n.tables = new(tables)
	}
	return n.tables
}

// table reads a node's table once: reading it holds up the node's traffic.
func (g *Graph) table(n *Node) *tables {
	t := n.shared()
	if t.read {
		return t
	}
	t.read = true
	var records array
	if n.Type == TypeVLAN {
		_, records, t.err = g.ask(Address{ID: n.ID}, askFilters)
		t.filters = make(map[string]uint16, records.len())
		for record := range records.all() {
			hook, tag := filterOf(record)
			t.filters[g.names.keep(hook)] = tag
		}
		return t
	}
	// A node refuses a cookie that it does not know as if it were gone.
	if _, records, t.err = g.ask(Address{ID: n.ID}, askHosts); errors.Is(t.err, ErrGone) {
		_, records, t.err = g.ask(Address{ID: n.ID}, askHostsOld)
	}
	t.hosts = make(map[string]string, records.len())
	for record := range records.all() {
		mac, hook := hostOf(record)
		t.hosts[g.names.keep(mac)] = hook
	}
	return t
}

// Tag returns the VLAN ID that an ng_vlan node has on one of its hooks.
func (g *Graph) Tag(n *Node, hook string) (tag uint16, ok bool) {
	if n != nil && n.Type == TypeVLAN {
		tag, ok = g.table(n).filters[hook]
	}
	return tag, ok
}

// UnfilteredHooks returns the hooks of an ng_vlan node that carry no traffic
// for want of a filter, in order. It returns none if it cannot tell.
func (g *Graph) UnfilteredHooks(n *Node) []string {
	if n == nil || n.Type != TypeVLAN || g.table(n).err != nil {
		return nil
	}
	var hooks []string
	for _, link := range g.Links(n) {
		if _, filtered := n.tables.filters[link.Hook]; !filtered && link.Hook != hookDownstream && link.Hook != hookNoMatch {
			hooks = append(hooks, link.Hook)
		}
	}
	slices.Sort(hooks)
	return hooks
}
