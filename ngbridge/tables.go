package ngbridge

import (
	"errors"
	"slices"
)

// tables is what is kept for a node that many circuits share, or that has settings.
type tables struct {
	// read says that the node was asked for its table or settings, and err is why that failed.
	read bool
	err  error
	// filters is the table of an ng_vlan node.
	filters *filterTable
	// hosts gives the hook behind which an ng_bridge node has heard each MAC.
	hosts map[string]string
	// setting is the reply about the settings of any other node.
	setting []byte

	// down is the way through the one lower hook that all upper hooks share.
	down *way
	// exits are the links of a bridge that can still matter, and visitors counts
	// the walks that are in the middle of them.
	exits    []*Link
	visitors int
	// hookAt gives the position of each of the node's first links, up to indexed.
	hookAt  map[string]int
	indexed int

	peersListed bool
}

func (n *Node) shared() *tables {
	if n.tables == nil {
		n.tables = new(tables)
	}
	return n.tables
}

func (g *Graph) surveyHosts(n *Node) { g.hosts(n) }

// hosts reads an ng_bridge node's table, only once.
func (g *Graph) hosts(n *Node) *tables {
	t := n.shared()
	if t.read {
		return t
	}
	var records array
	// A node refuses a cookie that it does not know as if it were gone.
	if _, records, t.err = g.ask(Address{ID: n.ID}, askHosts); errors.Is(t.err, ErrGone) {
		_, records, t.err = g.ask(Address{ID: n.ID}, askHostsOld)
	}
	t.read, t.hosts = true, make(map[string]string, records.len())
	for record := range records.all() {
		mac, hook := hostOf(record)
		t.hosts[g.names.keep(mac)] = hook
	}
	return t
}

// setting puts the one question that a node's type has about its settings, only once.
func (g *Graph) setting(n *Node, q Question) ([]byte, error) {
	t := n.shared()
	if !t.read {
		var payload []byte
		payload, _, t.err = g.ask(Address{ID: n.ID}, q)
		t.read, t.setting = true, slices.Clone(payload)
	}
	return t.setting, t.err
}
