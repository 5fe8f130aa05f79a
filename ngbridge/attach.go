package ngbridge

import (
	"cmp"

	"github.com/ngarp/ngarp/parse"
)

// attachment is an interface's place in the graph.
type attachment struct {
	nodes ownNodes
	// beneath is the way of a frame that is handed to the interface's driver. The
	// interface's own frames can go another way, if its ether node diverts them.
	beneath way
}

// attach finds an interface's nodes and the way beneath it, only once.
func (g *Graph) attach(ifc *parse.Interface) *attachment {
	if a := g.attached.get(ifc.Index); a != nil {
		return a
	}
	a := g.attachmentPool.keep(attachment{beneath: wayInLoop}) // A walk that comes back here finds this.
	g.attached.set(ifc.Index, a)
	a.nodes = g.find(ifc)
	a.beneath = g.steppedFrom(ifc, g.descend(ifc, a.nodes))
	if a.nodes.disputed {
		a.nodes.maker = nil
	}
	return a
}

// steppedFrom returns a way with an interface as its first step.
func (g *Graph) steppedFrom(ifc *parse.Interface, w way) way {
	return g.stepped(w, Step{Interface: ifc, onParent: ifc.Type == parse.IfVLAN})
}

// descend works out the way beneath an interface.
func (g *Graph) descend(ifc *parse.Interface, s ownNodes) way {
	w := wayTooDeep
	if g.depth < deepestWay {
		g.depth++
		w = g.beneath(ifc, s)
		g.depth--
	}
	if s.maker != nil && s.maker.claim.byName {
		w.doubt = max(w.doubt, pairedByName)
	}
	if !ifc.Up() {
		w.outage = max(w.outage, LinkDown)
	}
	return w
}

func (g *Graph) beneath(ifc *parse.Interface, s ownNodes) way {
	switch {
	case s.disputed:
		return unknown("several nodes claim interface %s", ifc.Name)
	case s.maker != nil:
		return g.leave(s.maker)
	case ifc.Type == parse.IfVLAN:
		return g.throughParent(ifc)
	case ifc.Type == parse.IfBridge:
		return intoMembers(ifc)
	case ifc.Type == parse.IfVirtual:
		return g.withoutNode(ifc)
	case carriesEthernet(ifc):
		return g.asTrunk(ifc, s)
	}
	return way{}
}

// throughParent follows a vlan(4) interface, which adds its tag and hands the
// frame straight to its parent's driver.
func (g *Graph) throughParent(ifc *parse.Interface) way {
	if g.host == nil {
		return unknown("the parent of %s is unknown: there is no interface list", ifc.Name)
	}
	name, tag, err := g.host.VLAN(ifc)
	if err != nil {
		return unknown("the parent of %s is unknown: %v", ifc.Name, err)
	}
	if name == "" {
		return nowhere("%s has no parent", ifc.Name)
	}
	parent := g.host.ByName(name)
	if parent == nil {
		return unknown("the parent of %s, %s, is not in this vnet", ifc.Name, name)
	}
	return g.tagged(g.attach(parent).beneath, tag)
}

// ownWay returns the node of an interface, and the way of the frames that the router itself sends on it.
func (g *Graph) ownWay(ifc *parse.Interface) (*Node, way) {
	// Most interfaces are a subscriber's, which no other way leads through, and need no attachment kept.
	if s := g.nodesOf(ifc); s.hasOnlyMaker() && g.attached.get(ifc.Index) == nil {
		w := g.descend(ifc, s)
		if g.KeepPaths || !w.isStraightToTrunk() { // Otherwise nothing reads the path.
			w = g.steppedFrom(ifc, w)
		}
		return s.maker, w
	}
	a := g.attach(ifc)
	return cmp.Or(a.nodes.maker, a.nodes.ether), g.diverted(ifc, a)
}

// diverted returns the way beneath an interface, unless its ether node sends the router's own frames elsewhere.
func (g *Graph) diverted(ifc *parse.Interface, a *attachment) way {
	ether := a.nodes.ether
	if ether == nil {
		if a.nodes.maker == nil && a.beneath.end != endUnknown && carriesEthernet(ifc) && g.mayHideEther() {
			return g.withoutNode(ifc)
		}
		return a.beneath
	}
	// With the ether node's upper hook connected, the frames leave by that hook.
	upper, err := g.link(ether, hookUpper)
	switch {
	case err != nil:
		return g.blocked(ether, err)
	case upper == nil:
		return a.beneath
	}
	return g.stepped(g.follow(upper), Step{Interface: ifc})
}
