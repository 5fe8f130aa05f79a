package ngbridge

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// Port is what lies behind an interface. It is shared, and must not be changed.
type Port struct {
	// Node is nil if the interface has none.
	Node    *Node
	Circuit Circuit
	// Note says why something is missing, or that it is unconfirmed.
	Note string
	// Tunnel is the far end of the L2TP or PPTP tunnel that takes the place of a circuit.
	Tunnel netip.Addr
	// Member is, for a host on an if_bridge, the member that it is behind.
	Member    *parse.Interface
	Transport Transport
	Outage    Outage
	// Unsure says that the way down could not be followed to its end. Without it,
	// a port with no circuit and no tunnel is known to lead nowhere.
	Unsure bool

	path *Step
}

// Outage says which interface on the way down is switched off or lacks carrier.
type Outage uint8

// These are the outages, the worst last.
const (
	NoOutage  Outage = iota
	LinkDown         // LinkDown is the port's own interface, or one between it and the trunk.
	TrunkDown        // TrunkDown is the trunk.
)

const (
	noteByName = "unconfirmed: matched by name, from ngctl text"
	noteNoHost = "unconfirmed: there is no interface list"
)

// Port returns the node and circuit of an interface. Where a bridge has several
// ways down, mac decides; it may be nil.
func (g *Graph) Port(ifc *parse.Interface, mac parse.MAC) *Port {
	if ifc == nil {
		return new(Port)
	}
	if g.conn == nil && ifc.Type != parse.IfVLAN && ifc.Type != parse.IfBridge {
		return &g.unread
	}
	shared := g.ports.get(ifc.Index)
	if shared == nil {
		shared = g.addPort(ifc)
	}
	// A port that ends at a fork is unsure, so the others are spared the lookup.
	if !shared.Unsure || len(mac) == 0 {
		return shared
	}
	// The router's own MAC is behind no link of a bridge.
	fork := g.forks[ifc.Index]
	if fork == nil || ifc.Type == parse.IfBridge && slices.Equal(mac, ifc.MAC) {
		return shared
	}
	w, member := g.choose(*fork, mac)
	port := g.portSlab.one()
	*port = g.portOf(shared.Node, w)
	port.Member, port.Transport = member, shared.Transport
	return port
}

// addPort works out the port that all hosts on an interface share.
func (g *Graph) addPort(ifc *parse.Interface) *Port {
	n, w := g.ownWay(ifc)
	if carriesEthernet(ifc) {
		w.transport = max(w.transport, Ethernet)
	}
	if w.end == endFork {
		if g.forks == nil {
			g.forks = map[uint16]*way{}
		}
		g.forks[ifc.Index] = new(w)
	}
	port := g.portSlab.one()
	*port = g.portOf(n, w)
	g.ports.set(ifc.Index, port)
	return port
}

// NodePort returns the circuit of a node, whether or not its interface is here.
func (g *Graph) NodePort(n *Node) *Port {
	if n == nil || !n.Type.IsInterface() {
		return &Port{Node: n}
	}
	ifc := g.Interface(n)
	if ifc != nil {
		port := g.Port(ifc, nil)
		if port.Node == n {
			return port
		}
		if n.Type == TypeEther { // It is the second node of an interface that netgraph made.
			second := *port
			second.Node = n
			return &second
		}
	}
	var w way
	if n.Type != TypeEther {
		w = g.leave(n)
	}
	port := g.portOf(nil, w)
	port.Node, port.Note = n, joinNotes(g.whyNoInterface(n, ifc != nil), port.Note)
	return &port
}

func (g *Graph) whyNoInterface(n *Node, disputed bool) string {
	switch {
	case disputed:
		return "another node claims the same interface"
	case g.isText && g.host != nil:
		return "unconfirmed: no interface has this node's name"
	case g.isText:
		return noteNoHost
	case !n.claim.known:
		return "the node did not name its interface, and may have gone"
	case g.host == nil:
		return fmt.Sprintf("%s; the node says %s", noteNoHost, n.claim.name)
	}
	return fmt.Sprintf("its interface, %s with index %d, is not in this vnet", n.claim.name, n.claim.index)
}

func (g *Graph) portOf(n *Node, w way) Port {
	if w.end == endTrunk {
		w = g.rotated(w)
	}
	port := Port{Node: n, Note: w.note, Transport: w.transport, Outage: w.outage, path: w.path}
	switch w.end {
	case endTrunk:
		port.Circuit = w.circuit
	case endTunnel:
		port.Tunnel = w.rare.tunnel
	case endUnknown, endFork:
		port.Unsure = true
	case endNowhere:
	}
	if g.isText && n != nil {
		port.Note = joinNotes(noteByName, w.note)
	}
	return port
}

func joinNotes(first, second string) string {
	if second == "" {
		return first
	}
	return first + "; " + second
}
