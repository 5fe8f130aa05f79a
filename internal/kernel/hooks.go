package kernel

// This file has the netgraph messages for taking a circuit apart. They ask about
// one node at a time and remember nothing, because what is about to be removed
// must be judged by how it is connected now.

import (
	"fmt"

	"github.com/ngarp/ngarp/ngbridge"
)

// These cookies are NGM_GENERIC_COOKIE, NGM_EIFACE_COOKIE and NGM_IFACE_COOKIE.
const cookieGeneric, cookieEiface, cookieIface = 1137070366, 948105892, 1108312559

var (
	ngmShutdown        = ngbridge.Question{Cookie: cookieGeneric, Command: 1}
	ngmRmHook          = ngbridge.Question{Cookie: cookieGeneric, Command: 5}
	ngmListHooks       = ngbridge.Question{Cookie: cookieGeneric, Command: 0x30000007}
	ngmEifaceGetIfname = ngbridge.Question{Cookie: cookieEiface, Command: 1}
	ngmIfaceGetIfname  = ngbridge.Question{Cookie: cookieIface, Command: 1}
)

// These are NG_HOOKSIZ, which is also the size of a node's name and type, and
// the sizes of struct nodeinfo and struct linkinfo.
const ngNameSize, nodeInfoSize, linkInfoSize = 32, 72, 136

// Links returns the hooks of a node and what each is connected to.
func (n *Netgraph) Links(id ngbridge.ID) ([]ngbridge.Link, error) {
	reply, err := n.Ask(ngbridge.Address{ID: id}, ngmListHooks)
	if err != nil {
		return nil, err
	}
	list := reply[ngbridge.HeaderSize:]
	if len(list) < nodeInfoSize || decodeNodeInfo(list).Hooks > (len(list)-nodeInfoSize)/linkInfoSize {
		return nil, fmt.Errorf("the %v reply is cut short", ngmListHooks)
	}
	links := make([]ngbridge.Link, decodeNodeInfo(list).Hooks)
	for i := range links {
		info := list[nodeInfoSize+i*linkInfoSize:]
		links[i] = ngbridge.Link{
			Hook: beforeNUL(info[:ngNameSize]), PeerHook: beforeNUL(info[ngNameSize : 2*ngNameSize]), Peer: decodeNodeInfo(info[2*ngNameSize:]),
		}
	}
	return links, nil
}

func decodeNodeInfo(info []byte) *ngbridge.Node {
	const idAt, hooksAt = 64, 68
	return &ngbridge.Node{
		Name: beforeNUL(info[:ngNameSize]), Type: ngbridge.NodeType(beforeNUL(info[ngNameSize:idAt])),
		ID: ngbridge.ID(le.Uint32(info[idAt:])), Hooks: int(le.Uint32(info[hooksAt:]) & (1<<31 - 1)),
	}
}

// RemoveHook disconnects a hook. A hook that is not there is no error.
func (n *Netgraph) RemoveHook(id ngbridge.ID, hook string) error {
	ourhook := make([]byte, ngNameSize)
	copy(ourhook[:ngNameSize-1], hook)
	return n.Tell(ngbridge.Address{ID: id}, ngmRmHook, ourhook)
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
	return n.Tell(ngbridge.Address{ID: id}, ngmShutdown, nil)
}

// InterfaceName returns the present name of the interface that an eiface or iface node made.
// It asks the node directly, so on a fragile kernel nobody else must be shutting that down.
func (n *Netgraph) InterfaceName(node ngbridge.Address, kind ngbridge.NodeType) (string, error) {
	question := ngmEifaceGetIfname
	if kind == ngbridge.TypeIface {
		question = ngmIfaceGetIfname
	}
	reply, err := n.Ask(node, question)
	if err != nil {
		return "", err
	}
	return beforeNUL(reply[ngbridge.HeaderSize:]), nil
}
