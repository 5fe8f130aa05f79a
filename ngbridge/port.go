package ngbridge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

// Circuit is the bottom interface that frames leave by, and the VLAN tags that
// they then carry, outermost first. The zero Circuit is an unknown one.
type Circuit struct {
	Trunk string
	Tags  []uint16
}

// Known reports whether there is a circuit.
func (c Circuit) Known() bool { return c.Trunk != "" }

// Equal reports whether two circuits are the same, or both unknown.
func (c Circuit) Equal(other Circuit) bool {
	return c.Trunk == other.Trunk && slices.Equal(c.Tags, other.Tags)
}

// AppendTo appends the circuit in the form ix0:100.12.
func (c Circuit) AppendTo(b []byte) []byte {
	b = append(b, c.Trunk...)
	separator := byte(':')
	for _, tag := range c.Tags {
		b, separator = strconv.AppendUint(append(b, separator), uint64(tag), 10), '.'
	}
	return b
}

func (c Circuit) String() string { return string(c.AppendTo(nil)) }

// Port is what lies behind an interface. It is shared, and must not be changed.
type Port struct {
	Node    *Node // nil if the interface has none
	Circuit Circuit
	Note    string // why something is missing, or that it is unconfirmed
}

// attachment is the finished work on one interface.
type attachment struct {
	port     Port
	standing standing
	beneath  way  // for frames handed to its driver
	fork     *way // the way of its own frames, if that depends on the MAC
	hasPort  bool
}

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
	a := g.attach(ifc)
	if !a.hasPort {
		w := a.beneath
		// With the upper hook connected, the host's own frames go through it.
		if ether := a.standing.ether; ether != nil {
			if upper, err := g.link(ether, hookUpper); err != nil {
				w = g.blocked(ether, err)
			} else if upper != nil {
				w = g.follow(upper)
			}
		}
		a.hasPort, a.port = true, g.portOf(cmp.Or(a.standing.maker, a.standing.ether), w)
		if w.end == endFork {
			fork := w
			a.fork = &fork
		}
		if g.conn == nil && ifc.Type != parse.IfVLAN {
			a.port = Port{}
		}
	}
	if a.fork == nil || len(mac) == 0 {
		return &a.port
	}
	port := g.portOf(a.port.Node, g.choose(*a.fork, mac))
	return &port
}

// NodePort returns the circuit of a node, whether or not its interface is here.
func (g *Graph) NodePort(n *Node) *Port {
	if n == nil || !n.Type.IsInterface() {
		return &Port{Node: n}
	}
	ifc := g.Interface(n)
	if ifc != nil {
		port := g.Port(ifc, nil)
		switch {
		case port.Node == n:
			return port
		case n.Type == TypeEther:
			return &Port{n, port.Circuit, port.Note}
		}
	}
	var w way
	if n.Type != TypeEther {
		w = g.leave(n)
	}
	var why string
	switch {
	case ifc != nil:
		why = "another node claims the same interface"
	case g.isText && g.host != nil:
		why = "unconfirmed: no interface has this node's name"
	case g.isText:
		why = noteNoHost
	case !n.claim.known:
		why = "the node did not name its interface, and may have gone"
	case g.host == nil:
		why = fmt.Sprintf("%s; the node says %s", noteNoHost, n.claim.name)
	default:
		why = fmt.Sprintf("its interface, %s with index %d, is not in this vnet", n.claim.name, n.claim.index)
	}
	port := Port{Node: n, Note: joinNotes(why, w.note)}
	if w.end == endTrunk {
		port.Circuit = w.circuit
	}
	return &port
}

func (g *Graph) portOf(n *Node, w way) Port {
	port := Port{Node: n, Note: w.note}
	if w.end == endTrunk {
		port.Circuit = w.circuit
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

func (g *Graph) attach(ifc *parse.Interface) *attachment {
	if a := g.attached.get(ifc.Index); a != nil {
		return a
	}
	a := g.attachmentSlab.one()
	a.beneath = wayInLoop
	g.attached.set(ifc.Index, a)
	a.standing = g.find(ifc)
	if g.depth++; g.depth <= deepestWay {
		a.beneath = g.beneath(ifc, a.standing)
	}
	g.depth--
	if a.standing.disputed {
		a.standing.maker = nil
	}
	return a
}

func (g *Graph) beneath(ifc *parse.Interface, s standing) way {
	switch {
	case s.disputed:
		return way{end: endUnknown, note: "several nodes claim interface " + string(ifc.Name)}
	case s.maker != nil:
		return g.leave(s.maker)
	case ifc.Type == parse.IfVLAN:
		return g.throughParent(ifc)
	case !mayHaveNode(ifc):
		return way{}
	case ifc.Type == parse.IfVirtual:
		return g.withoutNode(ifc)
	}
	trunk := way{end: endTrunk, circuit: Circuit{Trunk: g.names.keep(ifc.Name)}}
	switch {
	case !MayBeEiface(ifc), s.ether != nil && g.err == nil:
	case namedLikeEiface(ifc), g.hasInterfaceNodes, g.err != nil, g.Locate != nil:
		return g.withoutNode(ifc)
	case g.conn == nil:
		trunk.note = "unconfirmed: netgraph was not read, and may add tags below " + trunk.circuit.Trunk
	}
	return trunk
}

func (g *Graph) withoutNode(ifc *parse.Interface) way {
	why := "no netgraph node was found for "
	switch {
	case g.conn == nil, g.err != nil:
		why = "netgraph could not be asked about "
	case g.isText:
		why = "the ngctl text has no node named like "
	}
	return way{end: endUnknown, note: why + string(ifc.Name)}
}

func (g *Graph) throughParent(ifc *parse.Interface) way {
	if g.host == nil {
		return unknown("the parent of %s is unknown: there is no interface list", ifc.Name)
	}
	name, tag, err := g.host.VLAN(ifc)
	if err != nil {
		return way{end: endUnknown, note: fmt.Sprintf("the parent of %s is unknown: %v", ifc.Name, err)}
	}
	if name == "" {
		return way{note: fmt.Sprintf("%s has no parent", ifc.Name)}
	}
	parent := g.host.ByName(name)
	if parent == nil {
		return way{end: endUnknown, note: fmt.Sprintf("the parent of %s, %s, is not in this vnet", ifc.Name, name)}
	}
	return g.tagged(g.attach(parent).beneath, tag)
}
