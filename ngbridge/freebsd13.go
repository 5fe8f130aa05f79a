package ngbridge

import (
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// makerHooks are the names of the hooks that an eiface or iface node can have.
var makerHooks = [...]string{"ether", "inet", "inet6"}

// longestPath is the length of the longest address that a control socket takes.
const longestPath = ngmsg.NameSize - 1

// makesInterface reports whether an interface lives and dies with each node of this type.
func (t NodeType) makesInterface() bool { return t == TypeEiface || t == TypeIface }

// safeAddress returns the address by which a question may go. On a kernel that can hang (see [ngmsg.FragileConn]),
// that of a node which makes an interface leads out by one of its hooks and back again.
func (g *Graph) safeAddress(to Address) (_ Address, ok bool) {
	if !g.fragile {
		return to, true
	}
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
		g.findViaPeer(to)
	}
	if len(n.links) == 0 {
		return to, false
	}
	along := Address{ID: n.ID, Hook: n.links[0].Hook + "." + n.links[0].PeerHook}
	var path [2 * longestPath]byte
	if len(along.AppendPath(path[:0])) > longestPath {
		return to, true
	}
	return along, true
}

// findViaPeer learns the node at an address from the hooks of its peer, with no
// question to the node itself. It returns nil unless the node has one of makerHooks.
func (g *Graph) findViaPeer(at Address) *Node {
	for _, hook := range makerHooks {
		at.Hook = hook
		payload, _, err := g.ask(at, ngmsg.GetNodeInfo)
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
func mayLeadToMaker(a Address) bool {
	stem := strings.TrimRight(a.Name, "0123456789")
	return a.ID != 0 || stem == eifacePrefix || stem == ifacePrefix
}
