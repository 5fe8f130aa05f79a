package kernel

// This file has the netgraph messages for taking a circuit apart. They ask about
// one node at a time and remember nothing, because what is about to be removed
// must be judged by how it is connected now.

import (
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
)

// Links returns the hooks of a node and what each is connected to.
func (n *Netgraph) Links(id ngbridge.ID) ([]ngbridge.Link, error) {
	_, records, err := n.payload(ngbridge.Address{ID: id}, ngmsg.ListHooks)
	var links []ngbridge.Link
	for record := range records.All() {
		link := ngmsg.LinkInfo(record)
		links = append(links, ngbridge.Link{Hook: string(link.Hook()), PeerHook: string(link.PeerHook()), Peer: nodeOf(link.Peer())})
	}
	return links, err
}

// RemoveHook disconnects a hook. A hook that is not there is no error.
func (n *Netgraph) RemoveHook(id ngbridge.ID, hook string) error {
	return n.Tell(ngbridge.Address{ID: id}, ngmsg.RemoveHook, nameFields(hook))
}

// Shutdown removes a node, and with it the interface that it made. On a fragile kernel
// that interface should be down, so that the router sends nothing through the node.
func (n *Netgraph) Shutdown(id ngbridge.ID) error {
	if n.fragile {
		// With no hook, an eiface or iface node gets neither frames nor a Graph's questions.
		// Each message waits for all before it, so one more leaves the node idle.
		const noSuchHook = ""
		for _, hook := range []string{"ether", "inet", "inet6", noSuchHook} {
			_ = n.RemoveHook(id, hook) // A node that has gone fails the shutdown too.
		}
	}
	return n.Tell(ngbridge.Address{ID: id}, ngmsg.Shutdown, nil)
}

// InterfaceName returns the present name of the interface that an eiface or iface node made.
// It asks the node directly, so on a fragile kernel nobody else must be shutting that down.
func (n *Netgraph) InterfaceName(node ngbridge.Address, kind ngbridge.NodeType) (string, error) {
	question := ngmsg.EifaceName
	if kind == ngbridge.TypeIface {
		question = ngmsg.IfaceName
	}
	reply, err := n.Ask(node, question)
	if err != nil {
		return "", err
	}
	return beforeNUL(reply[ngmsg.HeaderSize:]), nil
}
