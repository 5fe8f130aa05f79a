package ngbridge

import "github.com/ngarp/ngarp/internal/netgraph/ngmsg"

// manyHooks is the count from which a node's hooks are too many to search or list
// for the sake of one.
const manyHooks = 64

// list reads the hooks of the node at an address. Each tells about the peer
// too, so a node whose peers were all listed needs no listing of its own.
func (g *Graph) list(at Address) (*Node, error) {
	payload, records, err := g.ask(at, ngmsg.ListHooks)
	if err != nil {
		return nil, err
	}
	n := g.remember(payload)
	if n.listed {
		return n, nil
	}
	n.listed = true
	n.Hooks = records.Len()
	n.links = g.linkPool.take(n.Hooks)[:0]
	if n.state != nil {
		n.state.hookAt, n.state.indexed = nil, 0
	}
	for record := range records.All() {
		info := ngmsg.LinkInfo(record)
		link := Link{Hook: g.names.keep(info.Hook()), PeerHook: g.names.keep(info.PeerHook()), Peer: g.remember(info.Peer())}
		n.links = append(n.links, link)
		if peer := link.Peer; !peer.listed || peer.failure() != nil {
			if peer.links == nil {
				room := 1
				if peer.HooksKnown() {
					room = min(peer.Hooks, 3)
				}
				peer.links = g.linkPool.take(room)[:0]
			}
			peer.links = append(peer.links, Link{Hook: link.PeerHook, PeerHook: link.Hook, Peer: n})
		}
	}
	return n, nil
}

func (n *Node) allLinksKnown() bool { return len(n.links) >= n.Hooks }

// links returns the known hooks of a node, and why they are not all, if so.
func (g *Graph) links(n *Node) ([]Link, error) {
	if !n.allLinksKnown() && !n.listed {
		if _, err := g.list(Address{ID: n.ID}); err != nil {
			n.ensureState().unlisted = err
		}
		n.listed = true
	}
	if n.allLinksKnown() {
		return n.links, nil
	}
	return n.links, n.failure()
}

// link returns one hook of a node; nil and no error if it is not connected.
func (g *Graph) link(n *Node, hook string) (*Link, error) {
	if link := n.knownLink(hook); link != nil || n.allLinksKnown() {
		return link, nil
	}
	// The way down usually leads to a node with fewer hooks, whose list tells
	// the same. On a PPPoE server it is the only list that fits.
	if n.Hooks > manyHooks {
		if _, err := g.list(Address{ID: n.ID, Hook: hook}); err == nil && n.knownLink(hook) != nil {
			return n.knownLink(hook), nil
		}
	}
	_, err := g.links(n)
	if link := n.knownLink(hook); link != nil {
		return link, nil
	}
	return nil, err
}

// knownLink returns a hook that some list has shown, or nil.
func (n *Node) knownLink(hook string) *Link {
	// Most nodes are asked only for their one lower hook. One that is asked
	// for a different hook by each subscriber needs an index.
	const searchesWithoutIndex = 8
	if len(n.links) > manyHooks {
		t := n.ensureState()
		if t.searches++; t.searches > searchesWithoutIndex {
			return n.indexedLink(hook)
		}
	}
	for i := range n.links {
		if n.links[i].Hook == hook {
			return &n.links[i]
		}
	}
	return nil
}

func (n *Node) indexedLink(hook string) *Link {
	t := n.ensureState()
	if t.hookAt == nil {
		t.hookAt = make(map[string]int, len(n.links))
	}
	for ; t.indexed < len(n.links); t.indexed++ { // Each peer's list may add one more.
		t.hookAt[n.links[t.indexed].Hook] = t.indexed
	}
	if at, known := t.hookAt[hook]; known {
		return &n.links[at]
	}
	return nil
}
