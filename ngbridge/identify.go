package ngbridge

import (
	"errors"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// claim is what a node says about its interface. It proves nothing until it
// matches the host's list: the interface may be in a jail, where the same name
// or index belongs to another.
type claim struct {
	name, mac string
	// next is another node that claims the same index.
	next         *Node
	index        uint16
	asked, known bool
	// byName says that the node could not be asked, and that only its name pairs it with the interface.
	byName bool
}

// identify asks a node which interface it stands for, only once.
func (g *Graph) identify(n *Node) {
	// A node that is too new may be half built, and must not be asked.
	if n.claim.asked || !n.Type.IsInterface() || g.tooNew(n) {
		return
	}
	n.claim.asked = true
	var err error
	switch n.Type {
	case TypeEiface:
		err = g.askEiface(n)
	case TypeIface:
		err = g.askIndexAndName(n, ngmsg.IfaceIndex, ngmsg.IfaceName)
	default:
		err = g.askIndexAndName(n, ngmsg.EtherIndex, ngmsg.EtherName)
	}
	switch {
	case err == nil:
		g.acceptClaim(n)
	case errors.Is(err, ngmsg.ErrNotInText):
		g.isText = true
		g.pairFromText(n)
	case errors.Is(err, ngmsg.ErrNotAsked), n.Type == TypeIface && n.Hooks+len(n.links) == 0:
		g.unasked[n.Name] = n // On FreeBSD 13, an iface node can be asked only along a hook.
	}
}

func (g *Graph) acceptClaim(n *Node) {
	n.claim.known = true
	n.claim.next = g.claims.get(n.claim.index)
	g.claims.set(n.claim.index, n)
	if g.eifaceHeader == 0 && n.Type == TypeEiface && !g.isText {
		if ifc := g.Interface(n); ifc != nil {
			g.eifaceHeader = ifc.HeaderLen
		}
	}
}

// recall gives an eiface node the answer that [Graph.Recall] has for it, if any.
func (g *Graph) recall(n *Node) {
	if ifc := g.Recall(n); ifc != nil {
		n.claim = claim{asked: true, index: ifc.Index, name: g.names.keep(ifc.Name), mac: g.names.keep(ifc.MAC)}
		g.acceptClaim(n)
	}
}

// askEiface gets index, name and MAC with one question.
func (g *Graph) askEiface(n *Node) error {
	payload, _, err := g.ask(Address{ID: n.ID}, ngmsg.EifaceAddress)
	if err != nil {
		return err
	}
	link, attached := parse.DecodeLinkAddress(payload)
	if !attached {
		return ngmsg.ErrGone
	}
	n.claim.index, n.claim.name, n.claim.mac = link.Index, n.Name, g.names.keep(link.MAC)
	if string(link.Name) != n.Name {
		n.claim.name = g.names.keep(link.Name)
	}
	return nil
}

func (g *Graph) askIndexAndName(n *Node, index, name ngmsg.Question) error {
	payload, _, err := g.ask(Address{ID: n.ID}, index)
	if err != nil {
		return err
	}
	n.claim.index = uint16(ngmsg.InterfaceIndex(payload))
	// An ether node is always in the vnet of its interface. Where its own name
	// agrees with its index, a second question adds nothing.
	if n.Type == TypeEther && g.host != nil {
		if ifc := g.host.ByIndex(n.claim.index); ifc != nil && n.Name == LikelyName(ifc) {
			n.claim.name = g.names.keep(ifc.Name)
			return nil
		}
	}
	payload, _, err = g.ask(Address{ID: n.ID}, name)
	if err == nil {
		n.claim.name = g.names.keep(ngmsg.InterfaceName(payload))
	}
	return err
}

// LikelyName returns the name that netgraph gives the node of a new interface.
func LikelyName(ifc *parse.Interface) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(ifc.Name), ".", "_"), ":", "_")
}

// standsFor reports whether all that a node claims is true of an interface.
func (n *Node) standsFor(ifc *parse.Interface) bool {
	if ifc == nil || !n.claim.known || n.claim.index != ifc.Index || n.claim.name != string(ifc.Name) {
		return false
	}
	switch n.Type {
	case TypeEiface:
		return ifc.Type == parse.IfEthernet && (len(ifc.MAC) == 0 || n.claim.mac == string(ifc.MAC))
	case TypeIface:
		return ifc.Type == parse.IfVirtual
	}
	return true
}

// Interface returns the interface that a node stands for, or nil.
func (g *Graph) Interface(n *Node) *parse.Interface {
	g.identify(n)
	if !n.claim.known && g.unasked[n.Name] == n && g.Locate == nil {
		g.Load() // Its name counts only once all other nodes have answered.
	}
	if !n.claim.known || g.host == nil {
		return nil
	}
	if ifc := g.host.ByIndex(n.claim.index); n.standsFor(ifc) {
		return ifc
	}
	return nil
}

// Absent reports whether a node says that it stands for an interface which the
// host does not have, as happens when the interface moves into a jail. A session
// that is just ending does not count.
func (g *Graph) Absent(n *Node) bool {
	if g.Interface(n) != nil || !n.claim.known || g.host == nil || g.isText {
		return false
	}
	return n.Type != TypeIface || !g.isEnding(n)
}

// isEnding reports whether an iface node belongs to a session that ended during the reading. mpd5
// gives the interface its first name back, takes the node's hooks away, and then shuts the node down.
func (g *Graph) isEnding(n *Node) bool {
	if ifc := g.host.ByIndex(n.claim.index); ifc != nil && ifc.Type == parse.IfVirtual && g.nodesOf(ifc).maker == nil {
		return true
	}
	payload, _, err := g.ask(Address{ID: n.ID}, ngmsg.GetNodeInfo)
	return errors.Is(err, ngmsg.ErrGone) || err == nil && ngmsg.NodeInfo(payload).Hooks() == 0
}

// ownNodes is the nodes of one interface. One that netgraph made can have an
// ether node as well.
type ownNodes struct {
	maker, ether *Node
	// disputed says that two nodes claim to have made the interface.
	disputed bool
}

func (g *Graph) nodesOf(ifc *parse.Interface) (s ownNodes) {
	for n := g.claims.get(ifc.Index); n != nil; n = n.claim.next {
		switch {
		case !n.standsFor(ifc):
		case n.Type == TypeEther:
			s.ether = n
		case s.maker != nil:
			s.disputed = true
		default:
			s.maker = n
		}
	}
	return s
}

// hasOnlyMaker reports whether the node that made the interface is its one node.
func (s ownNodes) hasOnlyMaker() bool { return s.maker != nil && s.ether == nil && !s.disputed }

// found reports whether the interface has a node, or is of a kind that has none.
func (s ownNodes) found(ifc *parse.Interface) bool {
	return s.maker != nil || s.ether != nil || !mayHaveNode(ifc)
}

// settled reports whether no further search could change an interface's nodes.
// An ether node does not settle it, since an ngeth can have one as well.
func (g *Graph) settled(ifc *parse.Interface) bool {
	s := g.nodesOf(ifc)
	return s.found(ifc) && (s.maker != nil || g.noNodeMade(s) || !g.mayBeEiface(ifc))
}

// find returns the nodes of an interface. It tries the node of the same name,
// and reads the whole graph only if that does not settle it.
func (g *Graph) find(ifc *parse.Interface) ownNodes {
	if g.loaded || g.settled(ifc) {
		return g.nodesOf(ifc)
	}
	if g.Locate != nil {
		if at, ok := g.Locate(ifc); ok {
			g.visit(at, ifc)
		}
		return g.nodesOf(ifc)
	}
	g.visit(Address{Name: LikelyName(ifc)}, ifc)
	if ether := g.nodesOf(ifc).ether; ether != nil && !g.settled(ifc) {
		g.accountForOlder(ether)
	}
	if !g.settled(ifc) {
		g.Load()
	}
	return g.nodesOf(ifc)
}

// visit learns the node at an address where that of ifc is expected, its hooks and its interface.
func (g *Graph) visit(at Address, ifc *parse.Interface) {
	var n *Node
	if g.fragile && (ifc.Type == parse.IfVirtual || g.mayBeEiface(ifc)) {
		n = g.findViaPeer(at)
	} else {
		n, _ = g.list(at) // A node that is not there leaves the interface unsettled.
	}
	if n != nil {
		g.identify(n)
	}
}

func carriesEthernet(ifc *parse.Interface) bool {
	return ifc.Type == parse.IfEthernet || ifc.Type == parse.IfVLAN || ifc.Type == parse.IfBridge || ifc.Type == parse.IfLAG
}

func mayHaveNode(ifc *parse.Interface) bool {
	return carriesEthernet(ifc) || ifc.Type == parse.IfVirtual
}
