package ngbridge

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// asTrunk returns the way below an Ethernet interface for which no eiface node
// was found. Nothing in the interface list tells a renamed ngeth from a network
// card, so the interface is its own trunk only if there is proof.
func (g *Graph) asTrunk(ifc *parse.Interface, s ownNodes) way {
	if g.host == nil {
		return g.withoutNode(ifc)
	}
	trunk := way{end: endTrunk, circuit: Circuit{Trunk: string(ifc.Name)}}
	switch {
	case !namedLikeEiface(ifc) && g.noNodeMade(s), !g.mayBeEiface(ifc):
	case namedLikeEiface(ifc):
		return g.withoutNode(ifc)
	case g.conn == nil:
		trunk.doubt = netgraphUnread
	case s.ether == nil || !g.isText && g.Locate != nil || g.err != nil:
		return g.withoutNode(ifc)
	case !g.isText:
		return unknown("%s may be a renamed ngeth, as not every netgraph node was found and answered", ifc.Name)
	}
	lifeless, err := g.host.CheckTrunk(ifc)
	if err != nil {
		return unknown("what is below %s is unknown: %v", ifc.Name, err)
	}
	if lifeless || !ifc.Up() {
		trunk.outage = TrunkDown
	}
	return trunk
}

// mayBeEiface reports whether an interface could be one that an eiface node made,
// going by its looks and by what the host knows.
func (g *Graph) mayBeEiface(ifc *parse.Interface) bool {
	unlikeTheOthers := g.eifaceHeader != 0 && ifc.HeaderLen != 0 && ifc.HeaderLen != g.eifaceHeader
	return ifc.Type == parse.IfEthernet && !unlikeTheOthers && (g.host == nil || !g.host.NoEiface(ifc))
}

// noNodeMade reports whether the graph proves that no eiface node made the
// interface which has these nodes.
func (g *Graph) noNodeMade(s ownNodes) bool {
	switch {
	case g.conn == nil || g.isText || g.err != nil:
		return false
	case s.ether == nil:
		// Once ng_ether is loaded, every network card has a node. An interface with
		// none is then an ngeth whose node has gone or is in another vnet.
		return g.coverage.whole && !g.hasInterfaceNodes
	}
	// An eiface node is older than its interface, and so than that interface's
	// ether node. Only the nodes with a lower ID therefore need to be accounted for.
	return s.ether.ID <= g.coverage.accountedBelow
}

// accountForOlder identifies the eiface nodes that are older than an ether node. A
// trunk's is among the first, so this can prove it one without loading the graph.
func (g *Graph) accountForOlder(ether *Node) {
	const mostOlder = 1024
	if g.fragile || ether.ID > mostOlder { // FreeBSD 13 must not be asked about a node of unknown type.
		return
	}
	for id := max(g.coverage.accountedBelow, 1); id < ether.ID; id++ {
		n, err := g.nodeWithID(id)
		if errors.Is(err, ngmsg.ErrGone) {
			continue
		}
		if err != nil {
			return
		}
		if n.Type == TypeEiface {
			g.identify(n)
			if !n.claim.known {
				return
			}
		}
	}
	g.coverage.accountedBelow = max(g.coverage.accountedBelow, ether.ID)
}

func (g *Graph) nodeWithID(id ID) (*Node, error) {
	if n := g.nodes[id]; n != nil {
		return n, nil
	}
	payload, _, err := g.ask(Address{ID: id}, ngmsg.GetNodeInfo)
	if err != nil {
		return nil, err
	}
	return g.remember(payload), nil
}

// coverage is how far the nodes that were found are known to be all.
type coverage struct {
	// whole says that every node was found.
	whole bool
	// accountedBelow is an ID below which every eiface node is known to have named its interface.
	accountedBelow ID
	// strayEther says that an ether node with hooks did not name its interface.
	strayEther bool
}

// noteCoverage is the last step of loading.
func (g *Graph) noteCoverage(whole bool) {
	g.coverage = coverage{whole: whole, accountedBelow: ^ID(0)}
	if !whole {
		// IDs count up from 1, so an unbroken run of them leaves room for no other node.
		g.coverage.accountedBelow = 1
		for g.nodes[g.coverage.accountedBelow] != nil {
			g.coverage.accountedBelow++
		}
	}
	for _, n := range g.order {
		switch {
		case n.claim.known || !n.Type.IsInterface() || g.tooNew(n):
			continue
		case n.Type == TypeEiface:
			g.coverage.accountedBelow = min(g.coverage.accountedBelow, n.ID)
		case n.Type == TypeEther && n.Hooks > 0:
			g.coverage.strayEther = true
		}
		g.vanished = g.vanished || !g.isText
	}
}

// mayHideEther reports whether an interface for which no node was found may
// still have an ether node, which could send its frames anywhere.
func (g *Graph) mayHideEther() bool {
	return g.conn != nil && !g.isText && (g.err != nil || g.loaded && (!g.coverage.whole || g.coverage.strayEther))
}

func (g *Graph) withoutNode(ifc *parse.Interface) way {
	why := "no netgraph node was found for"
	switch {
	case g.conn == nil, g.err != nil:
		why = "netgraph could not be asked about"
	case g.isText:
		why = "the ngctl text has no node named like"
	}
	return way{end: endUnknown, note: fmt.Sprintf("%s %s", why, ifc.Name)}
}

// These start the first name of every eiface or iface node, and of its interface.
const eifacePrefix, ifacePrefix = "ngeth", "ng"

func namedLikeEiface(ifc *parse.Interface) bool {
	return len(ifc.Name) > len(eifacePrefix) && string(ifc.Name[:len(eifacePrefix)]) == eifacePrefix
}
