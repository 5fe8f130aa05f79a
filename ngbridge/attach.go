package ngbridge

import "github.com/ngarp/ngarp/parse"

// attachment is the finished work on one interface.
type attachment struct {
	port     Port
	standing standing
	// beneath is the way of a frame that is handed to the interface's driver. The
	// interface's own frames can go another way, if its ether node diverts them.
	beneath way
	// fork is the way of its own frames, if that depends on their MAC.
	fork    *way
	hasPort bool
}

// attach finds an interface's nodes and the way beneath it, only once.
func (g *Graph) attach(ifc *parse.Interface) *attachment {
	if a := g.attached.get(ifc.Index); a != nil {
		return a
	}
	a := g.attachmentSlab.one()
	a.beneath = wayInLoop // A walk that comes back here finds this.
	g.attached.set(ifc.Index, a)
	a.standing = g.find(ifc)

	w := wayTooDeep
	if g.depth < deepestWay {
		g.depth++
		w = g.beneath(ifc, a.standing)
		g.depth--
	}
	if !ifc.Up() {
		w.outage = max(w.outage, LinkDown)
	}
	a.beneath = g.stepped(w, Step{Interface: ifc})
	if a.standing.disputed {
		a.standing.maker = nil
	}
	return a
}

func (g *Graph) beneath(ifc *parse.Interface, s standing) way {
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

// ownWay returns the way of the frames that the router itself sends on an interface.
func (g *Graph) ownWay(ifc *parse.Interface, a *attachment) way {
	ether := a.standing.ether
	if ether == nil {
		if a.standing.maker == nil && a.beneath.end != endUnknown && carriesEthernet(ifc) && g.mayHideEther() {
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
