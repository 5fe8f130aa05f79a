package ngbridge

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// enterBridge returns the way through an ng_bridge or ng_hub node. If its other
// links lead to more than one place, the way is a fork.
func (g *Graph) enterBridge(n *Node, entry string) way {
	links, err := g.links(n)
	if errors.Is(err, ngmsg.ErrTooBig) && g.Locate == nil {
		g.listPeersOf(n)
		links, err = g.links(n)
	}
	if err != nil {
		return g.blocked(n, err)
	}
	t := n.ensureState()
	if t.exits == nil {
		t.exits = make([]*Link, len(links))
		for i := range links {
			t.exits[i] = &links[i]
		}
	}

	var result way
	tried := 0
	t.visitors++
	for _, exit := range t.exits {
		tried++
		if exit.Hook == entry {
			continue
		}
		w := g.follow(exit)
		if w.end == endNowhere && !w.local && (t.broken == nil || w.note < t.broken.note) {
			t.broken = exit.way
		}
		if result.end == endNowhere {
			result = w
		} else if w.end != endNowhere && !w.same(result) {
			result = forkAt(n, entry)
			break
		}
	}
	t.visitors--
	if t.visitors == 0 { // A caller further up would otherwise be in the middle of the list.
		t.exits = dropNeedless(t.exits, tried)
	}
	if result.end == endNowhere {
		return noWayOut(n)
	}
	return result
}

// noWayOut returns the way through a bridge or hub that has no link to a trunk. One
// whose links all lead to interfaces of this machine may be meant to have none.
func noWayOut(n *Node) way {
	w := nowhere("no link of %s %v leads to a trunk", n.Type, n)
	if broken := n.state.broken; broken != nil {
		w.circuit, w.placeEnds = broken.circuit, broken.placeEnds
	} else {
		w.local = n.Hooks > 1
	}
	return w
}

func forkAt(n *Node, entry string) way {
	w := unknown("%s %v has several ways down", n.Type, n)
	if n.Type == TypeBridge { // A hub sends each frame along all of them, so no MAC can decide.
		w.end, w.extra = endFork, &wayExtra{fork: n, entry: entry}
	}
	return w
}

// dropNeedless thins out the first exits of a bridge, which have been tried.
// Dead ends go, and so does the third exit to one place, since a frame comes in
// by only one of them. That keeps a bridge of many links linear.
func dropNeedless(exits []*Link, tried int) []*Link {
	var kept []*Link
	for _, exit := range exits[:tried] {
		alike := 0
		for _, other := range kept {
			if exit.way != nil && other.way != nil && exit.way.same(*other.way) {
				alike++
			}
		}
		if exit.way == nil || exit.way.end != endNowhere && alike < 2 {
			kept = append(kept, exit)
		}
	}
	exits = exits[tried-len(kept):]
	copy(exits, kept)
	return exits
}

// listPeersOf learns the hooks of a node whose own list is too big, from the other end.
func (g *Graph) listPeersOf(n *Node) {
	if t := n.ensureState(); !t.peersListed {
		t.peersListed = true
		for _, other := range g.Nodes() {
			g.Links(other)
		}
	}
}

// intoMembers returns the way of a frame that is handed to an if_bridge, which is a fork.
func intoMembers(bridge *parse.Interface) way {
	return way{
		end: endFork, extra: &wayExtra{bridge: bridge},
		note: fmt.Sprintf("%s is a bridge, so each host has the circuit of the member that it is behind", bridge.Name),
	}
}

// choose follows a way through its forks, by the bridges' tables of hosts. It
// also returns the first member of an if_bridge that the way leads through.
func (g *Graph) choose(w way, mac parse.MAC) (_ way, member *parse.Interface) {
	for forks := 0; ; forks++ {
		w = g.rotated(w)
		if w.end != endFork {
			return w, member
		}
		if forks == deepestWay {
			return wayInLoop, member
		}
		var onward way
		if bridge := w.extra.bridge; bridge == nil {
			onward = g.byHostTable(w.extra.fork, w.extra.entry, mac)
		} else if len(w.circuit.Tags) > 0 {
			var behind *parse.Interface
			onward, behind = g.byMemberInVLAN(bridge, mac, w.circuit.Tags[0])
			if behind == nil {
				return onward, member
			}
			if onward.path.untags {
				w.circuit.Tags = w.circuit.Tags[1:]
			}
			member = cmp.Or(member, behind)
		} else {
			var behind *parse.Interface
			onward, behind = g.byMember(bridge, mac)
			member = cmp.Or(member, behind)
		}
		onward.straight = false
		onward.outage = max(onward.outage, w.outage)
		onward.transport = max(onward.transport, w.transport)
		onward.doubt = max(onward.doubt, w.doubt)
		onward.path = g.joinPaths(w.path, onward.path)
		w = g.tagged(onward, w.circuit.Tags...)
	}
}

func (g *Graph) byHostTable(bridge *Node, entry string, mac parse.MAC) way {
	t := g.hosts(bridge)
	if t.err != nil {
		return g.blocked(bridge, t.err)
	}
	hook, heard := t.hosts[string(mac)]
	if !heard || hook == entry {
		return unknown("bridge %v has several ways down, and has heard this MAC on none", bridge)
	}
	return g.through(bridge, crossing{hook: hook})
}

func (g *Graph) byMember(bridge *parse.Interface, mac parse.MAC) (way, *parse.Interface) {
	if g.host == nil {
		return unknown("the hosts of bridge %s are not known", bridge.Name), nil
	}
	name, err := g.host.BridgeMember(bridge, mac)
	if err != nil {
		return unknown("the hosts of bridge %s are not known: %v", bridge.Name, err), nil
	}
	return g.intoMember(bridge, name)
}

// byMemberInVLAN is byMember for a frame with a tag, which since FreeBSD 15 a member can take off.
func (g *Graph) byMemberInVLAN(bridge *parse.Interface, mac parse.MAC, tag uint16) (way, *parse.Interface) {
	port, err := g.host.BridgePort(bridge, mac, tag)
	if err != nil {
		return unknown("what bridge %s does to the tags above it is not known", bridge.Name), nil
	}
	w, member := g.intoMember(bridge, port.Member)
	if member == nil || w.path == nil {
		return w, nil
	}
	w.path = g.stepPool.keep(*w.path)
	w.path.untags, w.path.retagsAs = port.Untagged, port.Protocol
	return w, member
}

func (g *Graph) intoMember(bridge *parse.Interface, name string) (way, *parse.Interface) {
	if name == "" {
		return unknown("bridge %s has not heard this MAC on one of its members", bridge.Name), nil
	}
	member := g.host.ByName(name)
	if member == nil {
		return unknown("the member of bridge %s, %s, has gone", bridge.Name, name), nil
	}
	// The bridge hands frames straight to the member's driver, past its ether node.
	return g.attach(member).beneath, member
}
