package ngbridge

import (
	"slices"
	"strings"
)

// A FragileConn is a [Conn] that knows whether its kernel can hang, as FreeBSD 13's
// can. If the order to shut an eiface or iface node down arrives there while the node
// handles anything else, netgraph's thread waits for itself until the next boot.
//
// mpd5 takes a node's hooks away before it shuts the node down. On a fragile kernel
// a [Graph] therefore sends its questions along a hook, which fails once that is gone.
type FragileConn interface {
	Fragile() bool
}

func isFragile(conn Conn) bool {
	knowing, ok := conn.(FragileConn)
	return ok && knowing.Fragile()
}

// makerHooks are the names of the hooks that an eiface or iface node can have.
var makerHooks = [...]string{"ether", "inet", "inet6"}

// longestPath is the length of the longest address that a control socket takes.
const longestPath = nameSize - 1

// makesInterface reports whether an interface lives and dies with each node of this type.
func (t NodeType) makesInterface() bool { return t == TypeEiface || t == TypeIface }

// alongHook returns the address by which a question may go on a fragile kernel. For
// a node that makes an interface, that leads out by one of its hooks and back again.
func (g *Graph) alongHook(to Address) (_ Address, ok bool) {
	n := g.nodes[to.ID]
	if n == nil || to.Hook != "" || !n.Type.makesInterface() {
		return to, true
	}
	// Only an operator shuts an eiface node down, and seldom. With no hook, one
	// must still be asked, or it could be what made any of the trunks.
	if n.Hooks == 0 && len(n.links) == 0 {
		return to, n.Type == TypeEiface
	}
	if len(n.links) == 0 {
		if g.meetAtPeer(to); len(n.links) == 0 {
			return to, false
		}
	}
	along := Address{ID: n.ID, Hook: n.links[0].Hook + "." + n.links[0].PeerHook}
	var path [2 * longestPath]byte
	if len(along.AppendPath(path[:0])) > longestPath {
		return to, true
	}
	return along, true
}

// meetAtPeer learns the node at an address from the hooks of its peer, with no
// question to the node itself. It returns nil unless the node has one of makerHooks.
func (g *Graph) meetAtPeer(at Address) *Node {
	for _, at.Hook = range makerHooks {
		payload, _, err := g.ask(at, askNodeInfo)
		if err != nil {
			continue
		}
		peer := g.remember(payload)
		if !peer.listed {
			_, _ = g.list(at) // If this fails, the node is not among the links below.
		}
		if i := slices.IndexFunc(peer.links, func(l Link) bool { return l.PeerHook == at.Hook && l.Peer.isAt(at) }); i >= 0 {
			return peer.links[i].Peer
		}
	}
	return nil
}

func (n *Node) isAt(at Address) bool { return n.ID == at.ID || at.ID == 0 && n.Name == at.Name }

// mayLeadToMaker reports whether an address is of a kind that a search uses for eiface and iface nodes.
func (a Address) mayLeadToMaker() bool {
	stem := strings.TrimRight(a.Name, "0123456789")
	return a.ID != 0 || stem == eifacePrefix || stem == ifacePrefix
}
