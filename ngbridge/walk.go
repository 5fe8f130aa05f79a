package ngbridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

const (
	hookDownstream = "downstream"
	hookNoMatch    = "nomatch"
	hookEthernet   = "ethernet"
	hookUpper      = "upper"

	// Bounds far past any real graph, so that no input can exhaust memory.
	deepestWay = 1000
	mostTags   = 16
)

type wayEnd uint8

const (
	endNowhere wayEnd = iota // certainly reaches no trunk
	endTrunk
	endUnknown
	endFork // a bridge with several ways down
)

// way is where a frame gets to that is sent down from some point.
type way struct {
	end     wayEnd
	circuit Circuit // at a fork, only the tags that were added above it
	note    string
	fork    *Node
	entry   string // the hook by which the fork is entered
}

var wayInLoop = way{end: endUnknown, note: "the way down runs in a loop"}

func nowhere(format string, args ...any) way { return way{note: fmt.Sprintf(format, args...)} }

func unknown(format string, args ...any) way {
	return way{end: endUnknown, note: fmt.Sprintf(format, args...)}
}

// blocked is the way through a node that did not answer.
func (g *Graph) blocked(n *Node, err error) way {
	switch {
	case errors.Is(err, ErrGone):
		return unknown("%s node %v has gone", n.Type, n)
	case errors.Is(err, ErrTooBig):
		w := unknown("the reply of %s node %v does not fit a socket; set kern.ipc.maxsockbuf to %d",
			n.Type, n, max(2*n.Hooks*linkInfoSize, 8<<20))
		g.shortfall = cmp.Or(g.shortfall, errors.New("circuits are missing: "+w.note))
		return w
	case errors.Is(err, errNotInText):
		return unknown("the text does not show the way through %s node %v", n.Type, n)
	}
	return unknown("%s node %v could not be asked", n.Type, n)
}

// tagged returns the way of a frame that gets tags and then goes along w.
func (g *Graph) tagged(w way, tags ...uint16) way {
	if w.end != endTrunk && w.end != endFork {
		return w
	}
	count := len(w.circuit.Tags) + len(tags)
	if count > mostTags {
		return unknown("the way down adds more than %d tags", mostTags)
	}
	w.circuit.Tags = append(append(g.tagSlab.take(count)[:0], w.circuit.Tags...), tags...)
	return w
}

// follow returns the way along a link, working it out only once.
func (g *Graph) follow(link *Link) way {
	if link.way == nil {
		link.way = &wayInLoop
		w := g.enter(link.Peer, link.PeerHook)
		link.way = &w
	}
	return *link.way
}

// leave returns the way from an eiface or iface node.
func (g *Graph) leave(n *Node) way {
	links, err := g.links(n)
	switch {
	case err != nil:
		return g.blocked(n, err)
	case len(links) == 0:
		return nowhere("node %v has no hook", n)
	case n.Type == TypeIface:
		return g.leaveIface(n, links)
	case len(links) == 1:
		return g.enter(links[0].Peer, links[0].PeerHook)
	}
	return g.agreed(n, links, "")
}

// agreed returns the way that all hooks with a prefix share, dead ends aside.
func (g *Graph) agreed(n *Node, links []Link, prefix string) way {
	var result way
	for i := range links {
		if !strings.HasPrefix(links[i].Hook, prefix) {
			continue
		}
		switch w := g.follow(&links[i]); {
		case w.end == endUnknown:
			return w
		case result.end == endNowhere:
			result = w
		case w.end != endNowhere && !w.same(result):
			return unknown("the hooks of %s node %v lead to different circuits", n.Type, n)
		}
	}
	if result.end == endNowhere && result.note == "" {
		return nowhere("%s node %v has no hook that leads down", n.Type, n)
	}
	return result
}

func (w way) same(other way) bool {
	return w.end != endUnknown && w.end == other.end && w.fork == other.fork && w.circuit.Equal(other.circuit)
}

// enter returns the way of a frame that arrives at a node by one of its hooks.
func (g *Graph) enter(n *Node, hook string) way {
	if g.depth >= deepestWay {
		return wayInLoop
	}
	g.depth++
	defer func() { g.depth-- }()
	switch n.Type {
	case TypeEther:
		return g.enterEther(n, hook)
	case TypeVLAN:
		return g.enterVLAN(n, hook)
	case TypeTee:
		return g.through(n, acrossTee(hook)...)
	case TypeBridge:
		return g.enterBridge(n, hook)
	case TypePPP:
		links, err := g.links(n)
		if err != nil {
			return g.blocked(n, err)
		}
		if !strings.HasPrefix(hook, "link") {
			return g.agreed(n, links, "link")
		}
	case TypePPPoE:
		if hook != hookEthernet {
			return g.down(n, hookEthernet)
		}
	case TypeEiface, TypeIface, TypeHole:
	case typeDead:
		return nowhere("the node below has gone")
	default:
		return unknown("what %s node %v does to tags is not known", n.Type, n)
	}
	return nowhere("the way ends at %s node %v", n.Type, n)
}

// down returns the way through the one lower hook that all of a node's upper hooks share.
func (g *Graph) down(n *Node, hook string) way {
	t := n.shared()
	if t.down == nil {
		t.down = &wayInLoop
		w := g.through(n, hook)
		t.down = &w
	}
	return *t.down
}

// through returns the way along the first of some hooks that is connected.
func (g *Graph) through(n *Node, hooks ...string) way {
	link, err := g.firstLink(n, hooks...)
	switch {
	case err != nil:
		return g.blocked(n, err)
	case link == nil:
		return nowhere("hook %s of %s node %v is not connected", hooks[0], n.Type, n)
	}
	return g.follow(link)
}

func (g *Graph) enterEther(n *Node, hook string) way {
	if hook == hookUpper {
		return nowhere("the way ends in the host, at the upper hook of node %v", n)
	}
	if ifc := g.Interface(n); ifc != nil {
		return g.attach(ifc).beneath
	}
	if name := cmp.Or(n.claim.name, n.Name); g.host == nil && name != "" {
		return way{end: endTrunk, circuit: Circuit{Trunk: name}}
	}
	return unknown("the interface of ether node %v is not known", n)
}

func (g *Graph) enterVLAN(n *Node, hook string) way {
	switch hook {
	case hookNoMatch:
		return g.down(n, hookDownstream)
	case hookDownstream:
		// This is the way up, unless a trunk hangs there and tags come off.
		links, err := g.links(n)
		if err != nil {
			return g.blocked(n, err)
		}
		for i := range links {
			if links[i].Hook != hookDownstream && g.follow(&links[i]).end != endNowhere {
				return unknown("vlan node %v is entered from downstream, where it takes tags off", n)
			}
		}
		return nowhere("the way ends at vlan node %v, entered from downstream", n)
	}
	t := g.table(n)
	if t.err != nil {
		return g.blocked(n, t.err)
	}
	tag, filtered := t.filters[hook]
	if !filtered {
		return nowhere("hook %s of vlan node %v has no filter", hook, n)
	}
	return g.tagged(g.down(n, hookDownstream), tag)
}

var (
	teeFromLeft  = []string{"right", "left2right"}
	teeFromRight = []string{"left", "right2left"}
)

// acrossTee follows the kernel: a frame crosses the tee, or takes the mirror hook
// if the far side is missing, and a mirror hook sends to the side it copies.
func acrossTee(hook string) []string {
	switch hook {
	case "left":
		return teeFromLeft
	case "right":
		return teeFromRight
	case "left2right":
		return teeFromRight[:1]
	}
	return teeFromLeft[:1]
}

func (g *Graph) enterBridge(n *Node, entry string) way {
	links, err := g.links(n)
	if errors.Is(err, ErrTooBig) && g.Locate == nil {
		g.listPeersOf(n)
		links, err = g.links(n)
	}
	if err != nil {
		return g.blocked(n, err)
	}
	t := n.shared()
	if t.exits == nil {
		t.exits = make([]*Link, len(links))
		for i := range links {
			t.exits[i] = &links[i]
		}
	}

	var result way
	for _, exit := range t.exits {
		if exit.Hook == entry {
			continue
		}
		if w := g.follow(exit); result.end == endNowhere {
			result = w
		} else if w.end != endNowhere && !w.same(result) {
			result = way{end: endFork, fork: n, entry: entry, note: fmt.Sprintf("bridge %v has several ways down", n)}
			break
		}
	}
	// Dropping dead ends keeps a bridge of many links linear. The list is
	// copied, because a caller further up may be in the middle of it.
	deadEnd := func(exit *Link) bool { return exit.way != nil && exit.way.end == endNowhere }
	if slices.ContainsFunc(t.exits, deadEnd) {
		t.exits = slices.DeleteFunc(slices.Clone(t.exits), deadEnd)
	}
	if result.end == endNowhere {
		return nowhere("no link of bridge %v leads to a trunk", n)
	}
	return result
}

// listPeersOf learns the hooks of a node whose own list is too big, from the other end.
func (g *Graph) listPeersOf(n *Node) {
	if t := n.shared(); !t.peersListed {
		t.peersListed = true
		for _, other := range g.Nodes() {
			g.Links(other)
		}
	}
}

// choose follows a way through its forks, by the bridges' host tables.
func (g *Graph) choose(w way, mac parse.MAC) way {
	for steps := 0; w.end == endFork; steps++ {
		if steps == deepestWay {
			return wayInLoop
		}
		t := g.table(w.fork)
		if t.err != nil {
			return g.blocked(w.fork, t.err)
		}
		hook, heard := t.hosts[string(mac)]
		if !heard || hook == w.entry {
			return unknown("bridge %v has several ways down, and has heard this MAC on none", w.fork)
		}
		w = g.tagged(g.through(w.fork, hook), w.circuit.Tags...)
	}
	return w
}
