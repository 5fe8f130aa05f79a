package ngbridge

import (
	"cmp"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// presumeIdleEthers spares a question for each vlan(4) interface. Each has an ether
// node, which is renamed along with it. One with no hook has no say in any circuit,
// and is paired with its namesake on the same witnesses as in [Graph.presumeEifaces].
//
// It must be called only when every node is known.
func (g *Graph) presumeIdleEthers() {
	pairs := g.idleNamesakes()
	if len(pairs) <= fewEifaces {
		return
	}
	pairs = slices.DeleteFunc(markOutOfOrder(pairs), func(p namesake) bool { return p.ifc == nil })
	paired := make(map[*Node]bool, len(pairs))
	for _, p := range pairs {
		paired[p.node] = true
	}
	for _, n := range g.order {
		if n.Type == TypeEther && !paired[n] {
			g.identify(n)
		}
	}
	// Each interface has one ether node. If an answer claims a paired interface, or a
	// vlan(4) is left with none, some node bears another's name.
	unclaimed := 0
	for ifc := range g.host.All() {
		if ifc.Type == parse.IfVLAN && g.standingOf(ifc).ether == nil {
			unclaimed++
		}
	}
	if unclaimed != len(pairs) || slices.ContainsFunc(pairs, func(p namesake) bool { return g.standingOf(p.ifc).ether != nil }) {
		return
	}
	for _, p := range pairs {
		p.node.claim = claim{name: g.names.keep(p.ifc.Name), index: p.ifc.Index, asked: true, presumed: true}
		g.acceptClaim(p.node)
	}
}

// idleNamesakes returns the ether nodes that have no hook and the name of a
// vlan(4) interface, in the order of their creation.
func (g *Graph) idleNamesakes() (pairs []namesake) {
	idle := map[string]*Node{}
	for _, n := range g.order {
		if n.Type == TypeEther && n.Hooks == 0 && n.Name != "" && !n.claim.asked && !g.tooNew(n) {
			idle[n.Name] = n
		}
	}
	if g.host == nil || g.isText || len(idle) <= fewEifaces {
		return nil
	}
	var position int32
	for ifc := range g.host.All() {
		if position++; ifc.Type != parse.IfVLAN {
			continue
		}
		// Two interfaces can have one likely name, and it is the older one's node that bears it.
		if name := LikelyName(ifc); idle[name] != nil {
			pairs = append(pairs, namesake{idle[name], ifc, position})
			delete(idle, name)
		}
	}
	slices.SortFunc(pairs, func(a, b namesake) int { return cmp.Compare(a.node.ID, b.node.ID) })
	return pairs
}

// presumeIdleIfaces pairs each iface node that has no hook, and gave no answer, with the
// interface of its name. Such a node is not asked on a fragile kernel. It gives no
// circuit, so a wrong pair could do no more than put a wrong node beside an idle interface.
//
// It must be called only when all other nodes are identified.
func (g *Graph) presumeIdleIfaces() {
	for _, n := range g.order {
		if n.Type != TypeIface || n.Hooks+len(n.links) > 0 || n.claim.known || g.host == nil || g.isText || g.tooNew(n) {
			continue
		}
		if ifc := g.host.ByName(n.Name); ifc != nil && ifc.Type == parse.IfVirtual && g.standingOf(ifc).maker == nil {
			n.listed = true // A hook that it gains from now on must not give the pair a circuit.
			n.claim = claim{name: n.Name, index: ifc.Index, asked: true, presumed: true}
			g.acceptClaim(n)
		}
	}
}
