package ngbridge

import "slices"

// pass returns the way through a node that leaves the tags alone.
func (g *Graph) pass(n *Node, entry string, c crossing) way {
	switch {
	case c.any:
		return g.spread(n, entry)
	case c.hook == "":
		return nowhere("%s node %v drops what comes in by hook %s", n.Type, n, entry)
	}
	return g.through(n, c)
}

// exit returns the link that a crossing names, or nil if that is not connected.
func (g *Graph) exit(n *Node, c crossing) (*Link, error) {
	if link := n.knownLink(c.hook + c.number); link != nil {
		return link, nil // The name is then put together without an allocation.
	}
	link, err := g.link(n, c.name())
	if link == nil && err == nil && c.spare != "" {
		return g.link(n, c.spare)
	}
	return link, err
}

// mostSpreadHooks is far more than the filters of one subscriber have. It keeps
// a filter that all subscribers share from being searched for each of them.
const mostSpreadHooks = 256

// reached is a link that a spreading frame may take.
type reached struct {
	*Link
	// from is the position of the link that led here, or negative at the start.
	from int
}

// spread returns the way of a frame that a node may send out by any other hook.
//
// Such nodes are wired in circles on purpose: mpd5 hangs a rate limiter on an
// ng_bpf by both of its hooks. So the frame is followed breadth first through all
// nodes that leave tags alone, and the ways out of that group must agree.
func (g *Graph) spread(start *Node, entry string) way {
	const usualHooks = 16
	queue, err := g.onward(make([]reached, 0, usualHooks), start, entry, -1)
	if err != nil {
		return g.blocked(start, err)
	}
	flooded, all := []*Node{start}, agreement{node: start}
	for i := 0; i < len(queue) && all.end != endUnknown; i++ {
		if len(queue) > mostSpreadHooks {
			return unknown("the filters at %s node %v have more than %d hooks", start.Type, start, mostSpreadHooks)
		}
		at := queue[i]
		passes := at.Peer.rule.passes
		if passes == nil {
			all.add(g.steppedBack(g.follow(at.Link), queue, at.from))
			continue
		}
		if passes(at.PeerHook).any {
			if slices.Contains(flooded, at.Peer) {
				continue
			}
			flooded = append(flooded, at.Peer)
		}
		queue, err = g.onward(queue, at.Peer, at.PeerHook, i)
		if err != nil {
			return g.blocked(at.Peer, err)
		}
	}
	return all.result()
}

// onward adds to a queue the links by which a frame may leave a passing node.
func (g *Graph) onward(queue []reached, n *Node, entry string, from int) ([]reached, error) {
	c := n.rule.passes(entry)
	if c.any {
		links, err := g.links(n)
		links = g.byHook(links)
		for i := 0; i < len(links) && len(queue) <= mostSpreadHooks; i++ {
			if links[i].Hook != entry {
				queue = append(queue, reached{&links[i], from})
			}
		}
		return queue, err
	}
	if c.hook == "" {
		return queue, nil
	}
	link, err := g.exit(n, c)
	if link != nil && !slices.ContainsFunc(queue, func(r reached) bool { return r.Peer == link.Peer && r.PeerHook == link.PeerHook }) {
		queue = append(queue, reached{link, from})
	}
	return queue, err
}

// steppedBack puts the nodes that a spreading frame came through in front of a way's path.
func (g *Graph) steppedBack(w way, queue []reached, from int) way {
	for ; from >= 0; from = queue[from].from {
		w = g.stepped(w, Step{Node: queue[from].Peer, entry: queue[from].PeerHook})
	}
	return w
}
