package ngbridge

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// These bounds are far past any real graph. They keep any input from exhausting memory.
const (
	deepestWay = 1000
	mostTags   = 16
)

// wayEnd says how a way down ends.
type wayEnd uint8

const (
	endNowhere wayEnd = iota // endNowhere certainly reaches no trunk.
	endTrunk                 // endTrunk leaves the router by the way's circuit.
	endTunnel                // endTunnel leaves it inside IP packets.
	endUnknown               // endUnknown could not be followed to its end.
	endFork                  // endFork is at a bridge, where the frame's MAC decides.
)

// doubt says why a way is unconfirmed.
type doubt uint8

const (
	noDoubt        doubt = iota
	pairedByName         // pairedByName rests on a node that was not asked for its interface.
	netgraphUnread       // netgraphUnread ends at an interface that may be an ngeth.
)

// way is where a frame gets to that is sent down from some point. Ways are
// worked out from the bottom up, so that all who share a part of one pay for it once.
type way struct {
	end       wayEnd
	transport Transport
	outage    Outage
	doubt     doubt
	// local says that a way which reaches no trunk ends at another interface of this machine, as it may be meant to.
	local bool
	// straight says that the way has only filters and shapers, and ends at the hook "lower"
	// of the trunk. Frames then come back the same way, and need not be followed.
	straight bool
	// placeEnds says that a tag is missing from the circuit of a way that leads nowhere, so that no further one may follow.
	placeEnds bool
	// circuit has, at a fork, only the tags that are added above the fork. On a
	// way that leads nowhere it is where the way would lead, if that is known.
	circuit Circuit
	note    string
	// extra is nil on most ways. It is shared between ways, and so is never changed.
	extra *wayExtra
	// path has only the interfaces and the nodes that change tags, unless the Graph keeps paths.
	path *Step
}

// wayExtra is the part of a way that few have. It is apart so that the others stay small.
type wayExtra struct {
	// fork is the ng_bridge node of a fork, and entry is the hook that leads into it.
	fork  *Node
	entry string
	// bridge is the if_bridge interface of a fork.
	bridge *parse.Interface
	// socket is the ng_ksocket node that the way ends in, and tunnel is its far end.
	socket *Node
	tunnel netip.Addr
	// unfiltered is the hook that a way which leads nowhere ends at, if it does.
	unfiltered *UnfilteredHook
	// rotations wait until all tags above them are known. The lowest comes first.
	rotations []rotation
}

var (
	wayInLoop  = way{end: endUnknown, note: "the way down runs in a loop"}
	wayTooDeep = way{end: endUnknown, note: fmt.Sprintf("the way down has more than %d steps", deepestWay)}
)

func nowhere(format string, args ...any) way { return way{note: fmt.Sprintf(format, args...)} }

// endsLocally returns a way that ends at another interface of this machine.
func endsLocally(format string, args ...any) way {
	return way{local: true, note: fmt.Sprintf(format, args...)}
}

func unknown(format string, args ...any) way {
	return way{end: endUnknown, note: fmt.Sprintf(format, args...)}
}

// extras returns a copy of the extra part of a way, which is empty on most.
func (w way) extras() wayExtra {
	if w.extra == nil {
		return wayExtra{}
	}
	return *w.extra
}

// same reports whether two ways are known to lead to one place.
func (w way) same(other way) bool {
	if w.end == endUnknown || w.end != other.end || w.transport != other.transport || !w.circuit.Equal(other.circuit) {
		return false
	}
	a, b := w.extras(), other.extras()
	return w.extra == other.extra || a.fork == b.fork && a.bridge == b.bridge && a.tunnel == b.tunnel && len(a.rotations)+len(b.rotations) == 0
}

// blocked returns the way through a node that did not answer.
func (g *Graph) blocked(n *Node, err error) way {
	switch {
	case errors.Is(err, ngmsg.ErrGone):
		g.vanished = true
		return unknown("%s node %v has gone", n.Type, n)
	case errors.Is(err, ngmsg.ErrTooBig):
		const leastAdvised = 8 << 20
		w := unknown("the reply of %s node %v does not fit a socket; set kern.ipc.maxsockbuf to %d",
			n.Type, n, max(2*n.Hooks*ngmsg.LinkInfoSize, leastAdvised))
		g.shortfall = cmp.Or(g.shortfall, errors.New("circuits are missing: "+w.note))
		return w
	case errors.Is(err, ngmsg.ErrNotInText):
		return unknown("the text does not show the way through %s node %v", n.Type, n)
	}
	return unknown("%s node %v could not be asked", n.Type, n)
}

// tagged returns the way of a frame that gets tags and then goes along w.
func (g *Graph) tagged(w way, tags ...uint16) way {
	hasPlace := w.end == endNowhere && w.circuit.Known() && !w.placeEnds
	if w.end != endTrunk && w.end != endFork && !hasPlace {
		return w
	}
	count := len(w.circuit.Tags) + len(tags)
	if count > mostTags {
		return unknown("the way down adds more than %d tags", mostTags)
	}
	w.circuit.Tags = append(append(g.tagPool.take(count)[:0], w.circuit.Tags...), tags...)
	return w
}

// agreement gathers the ways that a node may send a frame along.
type agreement struct {
	way
	node *Node
}

// add takes one more way, and reports whether more could still change the result.
// Dead ends do not count, and all other ways must lead to one place.
func (a *agreement) add(w way) bool {
	switch {
	case w.end == endNowhere && a.end == endNowhere:
		w.local = w.local || a.local
		a.way = w
	case w.end == endUnknown, a.end == endNowhere:
		a.way = w
	case w.end != endNowhere && !w.same(a.way):
		a.way = unknown("the hooks of %s node %v lead to different circuits", a.node.Type, a.node)
	}
	return a.end != endUnknown
}

func (a *agreement) result() way {
	if a.end == endNowhere && a.note == "" {
		return nowhere("%s node %v has no hook that leads down", a.node.Type, a.node)
	}
	return a.way
}

// isStraightToTrunk reports whether the way is straight, and has reached its trunk.
func (w way) isStraightToTrunk() bool { return w.straight && w.end == endTrunk }
