package ngbridge

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// Port is what lies behind an interface. It is shared, and must not be changed.
type Port struct {
	// Node is nil if the interface has none.
	Node    *Node
	Circuit Circuit
	// Note says why something is missing, or that it is unconfirmed.
	Note string
	// Unplugged, if set, names what certainly keeps frames from passing between
	// the trunk and the interface, in one direction or in both.
	Unplugged string
	// Unfiltered is the hook that Unplugged names, if that is one without a filter.
	Unfiltered *UnfilteredHook
	// Filtered, if set, says why the trunk's card may discard the frames that come
	// in. That depends on its driver, so it counts only if the subscriber is silent.
	// It needs [Graph.KeepPaths].
	Filtered string
	// Tunnel is the far end of the L2TP or PPTP tunnel that takes the place of a circuit.
	Tunnel netip.Addr
	// Member is, for a host on an if_bridge, the member that it is behind.
	Member    *parse.Interface
	Transport Transport
	Outage    Outage
	Certainty Certainty

	path *Step
	// place is where an unplugged port was, if it has no circuit.
	place     *Circuit
	protocols []uint16
	// shaperIn is a shaper that only the frames on their way in pass.
	shaperIn *Step
}

// Certainty says how far a port can be trusted.
type Certainty uint8

// These are the certainties, the least certain last.
const (
	// Confirmed rests on the kernel's answers alone. Such a port with no circuit and no tunnel leads nowhere.
	Confirmed Certainty = iota
	// Unconfirmed rests on a name, or on netgraph adding nothing. The note says which.
	Unconfirmed
	// Unknown says that the way down could not be followed to its end.
	Unknown
)

// Unsure reports whether the way down could not be followed to its end.
func (p *Port) Unsure() bool { return p.Certainty == Unknown }

// Place returns the circuit, or for an unplugged port as much of where it was as the graph still shows.
func (p *Port) Place() Circuit {
	if p.place != nil {
		return *p.place
	}
	return p.Circuit
}

// TagProtocols returns the TPID of each tag of the circuit, outermost first, or
// nil if they are not known. It needs [Graph.KeepPaths]. The result is shared.
func (p *Port) TagProtocols() []uint16 { return p.protocols }

// Detached returns a copy of a port, which may be nil, that keeps no Graph or dump in memory. It has no path.
func (p *Port) Detached() *Port {
	if p == nil {
		return nil
	}
	clone := func(c Circuit) Circuit { return Circuit{Trunk: strings.Clone(c.Trunk), Tags: slices.Clone(c.Tags)} }
	detached := &Port{Circuit: clone(p.Circuit), Note: p.Note, Tunnel: p.Tunnel, Transport: p.Transport, Outage: p.Outage, Certainty: p.Certainty}
	if p.place != nil {
		detached.place = new(clone(*p.place))
	}
	if n := p.Node; n != nil {
		detached.Node = &Node{Name: strings.Clone(n.Name), Type: n.Type, Hooks: n.Hooks, ID: n.ID}
	}
	if p.Member != nil {
		detached.Member = new(*p.Member)
		detached.Member.Name, detached.Member.MAC = slices.Clone(p.Member.Name), nil
	}
	return detached
}

// markUnconfirmed lowers the certainty, and starts the note with the reason.
func (p *Port) markUnconfirmed(reason string) {
	p.Certainty = max(p.Certainty, Unconfirmed)
	p.Note = joinNotes("unconfirmed: "+reason, p.Note)
}

// Outage says which interface on the way down is switched off or lacks carrier.
type Outage uint8

// These are the outages, the worst last.
const (
	NoOutage  Outage = iota
	LinkDown         // LinkDown is the port's own interface, or one between it and the trunk.
	TrunkDown        // TrunkDown is the trunk.
)

// Port returns the node and circuit of an interface. Where a bridge has several
// ways down, mac decides; it may be nil.
func (g *Graph) Port(ifc *parse.Interface, mac parse.MAC) *Port {
	if g.conn == nil && ifc.Type != parse.IfVLAN && ifc.Type != parse.IfBridge {
		return &g.unread
	}
	shared := g.ports.get(ifc.Index)
	if shared == nil {
		shared = g.addPort(ifc)
	}
	// A port that ends at a fork is unsure, so the others are spared the lookup.
	if !shared.Unsure() || len(mac) == 0 {
		return shared
	}
	// The router's own MAC is behind no link of a bridge.
	fork := g.forks[ifc.Index]
	if fork == nil || ifc.Type == parse.IfBridge && slices.Equal(mac, ifc.MAC) {
		return shared
	}
	w, member := g.choose(*fork, mac)
	port := g.portOf(shared.Node, ifc, w)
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
		g.forks[ifc.Index] = new(w)
	}
	port := g.portOf(n, ifc, w)
	g.ports.set(ifc.Index, port)
	return port
}

// NodePort returns the circuit of a node, whether or not its interface is here.
func (g *Graph) NodePort(n *Node) *Port {
	if !n.Type.IsInterface() {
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
	port := g.portOf(nil, nil, w)
	port.Node = n
	const noHost = "there is no interface list"
	switch {
	case ifc != nil:
		port.Note = joinNotes("another node claims the same interface", port.Note)
	case g.isText && g.host != nil:
		port.markUnconfirmed("no interface has this node's name")
	case g.isText:
		port.markUnconfirmed(noHost)
	case !n.claim.known:
		port.Note = joinNotes("the node did not name its interface, and may have gone", port.Note)
	case g.host == nil:
		port.markUnconfirmed(noHost + "; the node says " + n.claim.name)
	default:
		port.Note = joinNotes(fmt.Sprintf("its interface, %s with index %d, is not in this vnet", n.claim.name, n.claim.index), port.Note)
	}
	return port
}

// portOf returns the port at the top of a way. The node or the interface may be nil.
func (g *Graph) portOf(n *Node, ifc *parse.Interface, w way) *Port {
	if w.end == endTrunk {
		w = g.rotated(w)
	}
	port := g.portPool.keep(Port{Node: n, Note: w.note, Transport: w.transport, Outage: w.outage})
	if g.KeepPaths {
		port.path = w.path
	}
	switch w.end {
	case endTrunk:
		port.Circuit = w.circuit
	case endTunnel:
		port.Tunnel = w.extra.tunnel
	case endUnknown, endFork:
		port.Certainty = Unknown
	case endNowhere:
	}
	byName := w.doubt == pairedByName || n != nil && n.claim.byName
	switch {
	case g.isText && (byName || n != nil):
		port.markUnconfirmed("matched by name, from ngctl text")
	case byName:
		port.markUnconfirmed("matched by name, as the node was not asked")
	case w.doubt == netgraphUnread && w.end == endTrunk:
		port.markUnconfirmed("netgraph was not read, and may add tags below " + w.circuit.Trunk)
	}
	if w.end == endTrunk && g.KeepPaths {
		port.protocols = g.protocolsOf(w)
		port.Filtered = g.filteredBy(port, w)
	}
	if port.Certainty == Confirmed && !g.isText {
		g.findBreak(port, ifc, w)
	}
	return port
}

// findBreak says in a port what keeps its frames from passing, if anything certainly does.
func (g *Graph) findBreak(port *Port, ifc *parse.Interface, w way) {
	// A session is put together and taken apart hook by hook, so only a break below its PPPoE server is a fault.
	mayBeSession := ifc == nil || ifc.Type == parse.IfVirtual
	switch {
	case w.isStraightToTrunk() && ifc != nil && g.nodesOf(ifc).hasOnlyMaker():
	case w.end == endTrunk:
		lost, shaper := g.followIn(ifc, w)
		port.Unplugged = lost
		if shaper.Node != nil && g.KeepPaths {
			port.shaperIn = g.stepPool.keep(shaper)
		}
	case w.end == endNowhere && !w.local && (!mayBeSession || w.transport == PPPoE):
		port.Unplugged, port.Unfiltered = w.note, w.extras().unfiltered
		if w.circuit.Known() {
			port.place = g.placePool.keep(w.circuit)
		}
	}
}

func joinNotes(first, second string) string {
	if second == "" {
		return first
	}
	return first + "; " + second
}
