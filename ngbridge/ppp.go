package ngbridge

import (
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// Transport is what carries a subscriber's packets.
type Transport uint8

// These are the transports.
const (
	UnknownTransport Transport = iota
	Ethernet
	PPPoE
	L2TP
	PPTP
)

// String returns the transport's name in lower case, or nothing if it is unknown.
func (t Transport) String() string {
	return [...]string{Ethernet: "ethernet", PPPoE: "pppoe", L2TP: "l2tp", PPTP: "pptp"}[t]
}

// enterPPP follows the links of a session. A multilink session has several, and
// has a circuit only if all of them lead to the same one.
func (g *Graph) enterPPP(n *Node, hook string) way {
	links, err := g.links(n)
	switch {
	case err != nil:
		return g.blocked(n, err)
	case strings.HasPrefix(hook, hookPPPLink):
		return endsHere(g, n, hook)
	}
	return g.agreed(n, links, hookPPPLink)
}

func (g *Graph) enterPPPoE(n *Node, hook string) way {
	if hook == hookEthernet {
		return endsHere(g, n, hook)
	}
	w := g.down(n, hookEthernet)
	w.transport = PPPoE
	return w
}

// PPPoEPort returns the circuit that an ng_pppoe node takes calls on, which is
// there even while the node has no session. It returns nil for any other node.
func (g *Graph) PPPoEPort(n *Node) *Port {
	if n.Type != TypePPPoE {
		return nil
	}
	return g.portOf(n, nil, g.enterPPPoE(n, ""))
}

// hookLower is the hook of an ng_l2tp or ng_pptpgre node that leads to its socket.
const hookLower = "lower"

// enterSocket stops at an ng_ksocket node, which sends frames into an IP socket.
// Only a tunnel's node above it can make sense of that.
func enterSocket(_ *Graph, n *Node, _ string) way {
	w := notUnderstood(n)
	w.extra = &wayExtra{socket: n}
	return w
}

// tunnelOf returns the rule for a node that puts sessions into one kind of tunnel.
func tunnelOf(transport Transport) func(*Graph, *Node, string) way {
	return func(g *Graph, n *Node, hook string) way {
		if hook == hookLower {
			return endsHere(g, n, hook)
		}
		w := g.tunnelBelow(n)
		w.transport = transport
		return w
	}
}

func (g *Graph) surveyTunnel(n *Node) { g.tunnelBelow(n) }

// tunnelBelow asks the socket below a tunnel's node for its far end.
func (g *Graph) tunnelBelow(n *Node) way {
	w := g.down(n, hookLower)
	socket := w.extras().socket
	switch {
	case socket == nil && (w.end == endNowhere || w.end == endUnknown):
		return w
	case socket == nil:
		return unknown("%s node %v does not lead to a socket", n.Type, n)
	}
	address, err := g.setting(socket, ngmsg.PeerName)
	if far := ngmsg.AddressIn(address); err == nil && far.IsValid() {
		return way{end: endTunnel, extra: &wayExtra{tunnel: far}, path: w.path}
	}
	return unknown("the far end of the tunnel at ksocket node %v is not known", socket)
}
