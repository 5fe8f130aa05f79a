package ngbridge

import (
	"errors"
	"strings"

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
	// presumed says that the node was not asked, since its witnesses left no doubt.
	presumed bool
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
		err = g.askIndexAndName(n, askIfaceIndex, askIfaceName)
	default:
		err = g.askIndexAndName(n, askEtherIndex, askEtherName)
	}
	if errors.Is(err, errNotInText) {
		g.isText, err = true, g.claimByName(n)
	}
	if err == nil {
		g.acceptClaim(n)
	}
}

func (g *Graph) acceptClaim(n *Node) {
	n.claim.known, n.claim.next = true, g.claims.get(n.claim.index)
	g.claims.set(n.claim.index, n)
	if g.eifaceHeader == 0 && n.Type == TypeEiface && !g.isText {
		if ifc := g.Interface(n); ifc != nil {
			g.eifaceHeader = ifc.HeaderLen
		}
	}
}

// askEiface gets index, name and MAC with one question.
func (g *Graph) askEiface(n *Node) error {
	payload, _, err := g.ask(Address{ID: n.ID}, askEifaceAddress)
	if err != nil {
		return err
	}
	link, attached := parse.DecodeLinkAddress(payload)
	if !attached {
		return ErrGone
	}
	n.claim.index, n.claim.name, n.claim.mac = link.Index, g.names.keep(link.Name), g.names.keep(link.MAC)
	return nil
}

func (g *Graph) askIndexAndName(n *Node, index, name Question) error {
	payload, _, err := g.ask(Address{ID: n.ID}, index)
	if err != nil {
		return err
	}
	n.claim.index = le.Uint16(payload)
	// An ether node is always in the vnet of its interface. Where its own name
	// agrees with its index, a second question adds nothing.
	if n.Type == TypeEther && g.host != nil {
		if ifc := g.host.ByIndex(n.claim.index); ifc != nil && isLabel(n.Name, ifc.Name) {
			n.claim.name = g.names.keep(ifc.Name)
			return nil
		}
	}
	if payload, _, err = g.ask(Address{ID: n.ID}, name); err == nil {
		n.claim.name = g.names.keep(beforeNUL(payload[:interfaceNameSize]))
	}
	return err
}

func (g *Graph) claimByName(n *Node) error {
	if g.host == nil {
		return errNotInText
	}
	if g.byLabel == nil {
		g.byLabel = map[string]*parse.Interface{}
		for ifc := range g.host.All() {
			if g.byLabel[LikelyName(ifc)] == nil || LikelyName(ifc) == string(ifc.Name) {
				g.byLabel[LikelyName(ifc)] = ifc
			}
		}
	}
	ifc := g.byLabel[n.Name]
	if ifc == nil {
		return errNotInText
	}
	n.claim.index, n.claim.name, n.claim.mac = ifc.Index, string(ifc.Name), string(ifc.MAC)
	return nil
}

// LikelyName returns the name that netgraph gives the node of a new interface.
func LikelyName(ifc *parse.Interface) string {
	if ifc == nil {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(ifc.Name), ".", "_"), ":", "_")
}

// isLabel is name == LikelyName(ifc) without the allocation.
func isLabel(name string, interfaceName []byte) bool {
	if len(name) != len(interfaceName) {
		return false
	}
	for i, c := range interfaceName {
		if name[i] != c && (name[i] != '_' || c != '.' && c != ':') {
			return false
		}
	}
	return true
}

// standsFor reports whether all that a node claims is true of an interface.
func (n *Node) standsFor(ifc *parse.Interface) bool {
	if ifc == nil || !n.claim.known || n.claim.index != ifc.Index || n.claim.name != string(ifc.Name) {
		return false
	}
	switch n.Type {
	case TypeEiface:
		return ifc.Type == parse.IfEthernet && (n.claim.presumed || len(ifc.MAC) == 0 || n.claim.mac == string(ifc.MAC))
	case TypeIface:
		return ifc.Type == parse.IfVirtual
	}
	return true
}

// Interface returns the interface that a node stands for, or nil.
func (g *Graph) Interface(n *Node) *parse.Interface {
	if n == nil {
		return nil
	}
	g.identify(n)
	if !n.claim.known || g.host == nil {
		return nil
	}
	if ifc := g.host.ByIndex(n.claim.index); n.standsFor(ifc) {
		return ifc
	}
	return nil
}

// Absent reports whether a node says that it stands for an interface which the
// host does not have, as happens when the interface moves into a jail.
func (g *Graph) Absent(n *Node) bool {
	return n != nil && g.Interface(n) == nil && n.claim.known && g.host != nil && !g.isText
}

// standing is the nodes of one interface. One that netgraph made can have an
// ether node as well.
type standing struct {
	maker, ether *Node
	// disputed says that two nodes claim to have made the interface.
	disputed bool
}

func (g *Graph) standingOf(ifc *parse.Interface) (s standing) {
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
func (s standing) hasOnlyMaker() bool { return s.maker != nil && s.ether == nil && !s.disputed }

// found reports whether the interface has a node, or is of a kind that has none.
func (s standing) found(ifc *parse.Interface) bool {
	return s.maker != nil || s.ether != nil || !mayHaveNode(ifc)
}

// settled reports whether no further search could change an interface's standing.
// An ether node does not settle it, since an ngeth can have one as well.
func (g *Graph) settled(ifc *parse.Interface) bool {
	s := g.standingOf(ifc)
	return s.found(ifc) && (s.maker != nil || g.noNodeMade(s) || !g.mayBeEiface(ifc))
}

// find returns the nodes of an interface. It tries the node of the same name,
// and reads the whole graph only if that does not settle it.
func (g *Graph) find(ifc *parse.Interface) standing {
	if g.loaded || g.settled(ifc) {
		return g.standingOf(ifc)
	}
	if g.Locate != nil {
		if at, ok := g.Locate(ifc); ok {
			g.visit(at, ifc)
		}
		return g.standingOf(ifc)
	}
	g.visit(Address{Name: LikelyName(ifc)}, ifc)
	if ether := g.standingOf(ifc).ether; ether != nil && !g.settled(ifc) {
		g.accountForOlder(ether)
	}
	if !g.settled(ifc) {
		g.Load()
	}
	return g.standingOf(ifc)
}

// visit learns the node at an address where that of ifc is expected, its hooks and its interface.
func (g *Graph) visit(at Address, ifc *parse.Interface) {
	var n *Node
	if g.fragile && (ifc.Type == parse.IfVirtual || g.mayBeEiface(ifc)) {
		n = g.meetAtPeer(at)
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
