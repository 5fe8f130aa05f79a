package ngbridge

import (
	"cmp"
	"slices"
	"strings"
)

// These are the kernel's names for the hooks that the walk looks for.
const (
	hookDownstream = "downstream" // hookDownstream is the trunk side of an ng_vlan node.
	hookNoMatch    = "nomatch"    // hookNoMatch gets the frames that no filter of an ng_vlan node takes.
	hookEthernet   = "ethernet"   // hookEthernet is the trunk side of an ng_pppoe node.
	hookUpper      = "upper"      // hookUpper is the host's side of an ether node.
	hookPPPLink    = "link"       // hookPPPLink starts the name of each lower hook of an ng_ppp node.
)

// follow returns the way along a link, working it out only once.
func (g *Graph) follow(link *Link) way {
	if link.way == nil {
		link.way = &wayInLoop // A walk that comes back here finds this.
		link.way = g.wayPool.keep(g.enter(link.Peer, link.PeerHook))
	}
	return *link.way
}

// enter returns the way of a frame that arrives at a node by one of its hooks.
func (g *Graph) enter(n *Node, hook string) (w way) {
	if g.depth >= deepestWay {
		return wayTooDeep
	}
	g.depth++
	switch rule := n.rule; {
	case rule.enter != nil:
		w = rule.enter(g, n, hook)
	case rule.passes != nil:
		w = g.pass(n, hook, rule.passes(hook))
	default:
		w = notUnderstood(n)
	}
	g.depth--
	if n.Type == TypeEther {
		w.straight = hook == hookLower && w.path != nil && w.path.next == nil
		return w // The path has the node's interface in its place.
	}
	w.straight = w.straight && (n.Type == TypeVLAN && hook != hookNoMatch || n.rule.shaping != nil)
	return g.stepped(w, Step{Node: n, entry: hook})
}

func notUnderstood(n *Node) way {
	return unknown("what %s node %v does to tags is not known", n.Type, n)
}

// leave returns the way from an eiface or iface node.
func (g *Graph) leave(n *Node) way {
	links, err := g.links(n)
	switch {
	case err != nil:
		return g.blocked(n, err)
	case len(links) == 0:
		return nowhere("node %v has no hook", n)
	case len(links) == 1:
		return g.enter(links[0].Peer, links[0].PeerHook)
	}
	return g.agreed(n, links, "")
}

// agreed returns the way that all hooks whose names have a prefix share.
func (g *Graph) agreed(n *Node, links []Link, prefix string) way {
	links = g.byHook(links)
	all := agreement{node: n}
	for i := range links {
		if strings.HasPrefix(links[i].Hook, prefix) && !all.add(g.follow(&links[i])) {
			break
		}
	}
	return all.result()
}

// down returns the way through the one lower hook that all of a node's upper hooks share.
func (g *Graph) down(n *Node, hook string) way {
	t := n.ensureState()
	if t.down == nil {
		t.down = &wayInLoop
		t.down = g.wayPool.keep(g.through(n, crossing{hook: hook}))
	}
	return *t.down
}

// through returns the way along the hook that a crossing names.
func (g *Graph) through(n *Node, c crossing) way {
	link, err := g.exit(n, c)
	switch {
	case err != nil:
		return g.blocked(n, err)
	case link == nil:
		return nowhere("hook %s of %s node %v is not connected", c.name(), n.Type, n)
	}
	return g.follow(link)
}

// enterEther carries the way on below the node's interface, which sends all that
// comes in by any hook but the upper one.
func (g *Graph) enterEther(n *Node, hook string) way {
	if hook == hookUpper {
		return endsLocally("the way ends in the host, at the upper hook of node %v", n)
	}
	if ifc := g.Interface(n); ifc != nil {
		return g.attach(ifc).beneath
	}
	if name := cmp.Or(n.claim.name, n.Name); g.host == nil && name != "" {
		return way{end: endTrunk, circuit: Circuit{Trunk: name}}
	}
	return unknown("the interface of ether node %v is not known", n)
}

// enterVLAN adds the tag that the node's filter table has for the hook. The
// hook's name often looks like a tag, but means nothing to the kernel.
func (g *Graph) enterVLAN(n *Node, hook string) way {
	switch hook {
	case hookNoMatch:
		return g.down(n, hookDownstream)
	case hookDownstream:
		return g.upThroughVLAN(n)
	}
	table, err := g.filters(n)
	if err != nil {
		return g.blocked(n, err)
	}
	tag, filtered := table[hook]
	if !filtered {
		return g.unfiltered(n, hook)
	}
	return g.tagged(g.down(n, hookDownstream), tag)
}

// upThroughVLAN handles a frame that enters an ng_vlan node from its trunk side.
// That is normally the way up, and so a dead end. If a trunk hangs on the far
// side, tags come off on the way to it, and a circuit cannot say that.
func (g *Graph) upThroughVLAN(n *Node) way {
	links, err := g.links(n)
	if err != nil {
		return g.blocked(n, err)
	}
	for i := range links {
		if links[i].Hook != hookDownstream && g.follow(&links[i]).end != endNowhere {
			return unknown("vlan node %v is entered from downstream, where it takes tags off", n)
		}
	}
	return endsLocally("the way ends at vlan node %v, entered from downstream", n)
}

// byHook returns links in order of hook name. They are learned in any order, and a path must not depend on that.
func (g *Graph) byHook(links []Link) []Link {
	compare := func(a, b Link) int { return strings.Compare(a.Hook, b.Hook) }
	if len(links) > mostSpreadHooks || slices.IsSortedFunc(links, compare) {
		return links
	}
	sorted := g.linkPool.take(len(links))
	copy(sorted, links)
	slices.SortFunc(sorted, compare)
	return sorted
}
