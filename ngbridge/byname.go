package ngbridge

import "github.com/ngarp/ngarp/parse"

// This file pairs the nodes that cannot be asked with the interfaces of their names.
// Either can have been renamed, so a port that rests on such a pair is [Unconfirmed].

// pairUnasked gives each interface that no node has claimed the unasked node of its name.
// It must be called only when all other nodes have answered.
func (g *Graph) pairUnasked() {
	if len(g.unasked) == 0 || g.host == nil {
		return
	}
	for ifc := range g.host.All() {
		n := g.unasked[LikelyName(ifc)]
		if n == nil || n.claim.known || !n.mayPairWith(ifc) || g.nodesOf(ifc) != (ownNodes{}) {
			continue
		}
		if n.Type == TypeIface {
			n.listed = true // A hook that it gains from now on must not give the pair a circuit.
		}
		g.pair(n, ifc)
	}
}

func (n *Node) mayPairWith(ifc *parse.Interface) bool {
	switch n.Type {
	case TypeEiface:
		return ifc.Type == parse.IfEthernet
	case TypeIface:
		return ifc.Type == parse.IfVirtual
	}
	// An ether node with a hook could put a wrong trunk into any circuit.
	return ifc.Type == parse.IfVLAN && n.Hooks == 0
}

// pairFromText pairs a node of ngctl text, where no node has an answer to wait for.
func (g *Graph) pairFromText(n *Node) {
	if g.host == nil {
		return
	}
	if g.byLabel == nil {
		g.byLabel = map[string]*parse.Interface{}
		for ifc := range g.host.All() {
			if name := LikelyName(ifc); g.byLabel[name] == nil || name == string(ifc.Name) {
				g.byLabel[name] = ifc
			}
		}
	}
	if ifc := g.byLabel[n.Name]; ifc != nil {
		g.pair(n, ifc)
	}
}

func (g *Graph) pair(n *Node, ifc *parse.Interface) {
	n.claim = claim{name: string(ifc.Name), mac: string(ifc.MAC), index: ifc.Index, asked: true, byName: true}
	g.acceptClaim(n)
}
