package ngbridge

import (
	"errors"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// nodeState is what is kept for a node that many circuits share, or that has settings.
type nodeState struct {
	// read says that the node was asked for its table or settings, and err is why that failed.
	read bool
	err  error
	// filters gives the tag of each hook of an ng_vlan node.
	filters map[string]uint16
	// hookOf is filters the other way round.
	hookOf map[uint16]string
	// namesTags says of each prefix of their names whether the hooks with filters are named for their tags.
	namesTags map[string]bool
	tagging   tagging
	// shaping is what an ng_bpf node does to a session's packets, in and out.
	shaping *[2]shaping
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
	// broken is the way along a link of a bridge that ends in a fault.
	broken *way
	// hookAt gives the position of each of the node's first links, up to indexed.
	hookAt  map[string]int
	indexed int
	// searches counts the times that a hook was looked for among many.
	searches int

	peersListed bool
	// unlisted is why the node's hooks could not be listed.
	unlisted error
}

// failure returns why the node's hooks could not be listed, if it was asked for them in vain.
func (n *Node) failure() error {
	if n.state == nil {
		return nil
	}
	return n.state.unlisted
}

func (n *Node) ensureState() *nodeState {
	if n.state == nil {
		n.state = new(nodeState)
	}
	return n.state
}

// stateOf is [Node.ensureState] for the nodes that each subscriber has.
func (g *Graph) stateOf(n *Node) *nodeState {
	if n.state == nil {
		n.state = g.statePool.keep(nodeState{})
	}
	return n.state
}

func (g *Graph) surveyHosts(n *Node) { g.hosts(n) }

// hosts reads an ng_bridge node's table, only once.
func (g *Graph) hosts(n *Node) *nodeState {
	t := n.ensureState()
	if t.read {
		return t
	}
	_, records, err := g.ask(Address{ID: n.ID}, ngmsg.BridgeTable)
	// A node refuses a cookie that it does not know as if it were gone.
	if errors.Is(err, ngmsg.ErrGone) {
		_, records, err = g.ask(Address{ID: n.ID}, ngmsg.OldBridgeTable)
	}
	t.read, t.err = true, err
	t.hosts = make(map[string]string, records.Len())
	for record := range records.All() {
		mac, hook := ngmsg.HostOf(record)
		t.hosts[string(mac)] = hook
	}
	return t
}

// settingRoom is enough for the settings of every known type of node.
const settingRoom = 128

// setting puts the one question that a node's type has about its settings, only once.
func (g *Graph) setting(n *Node, q ngmsg.Question) ([]byte, error) {
	t := g.stateOf(n)
	if !t.read {
		var payload []byte
		payload, _, t.err = g.ask(Address{ID: n.ID}, q)
		t.read, t.setting = true, g.settingPool.keep([settingRoom]byte{})[:0]
		t.setting = append(t.setting, payload...)
	}
	return t.setting, t.err
}
