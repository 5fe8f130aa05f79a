package ngbridge

import (
	"encoding/binary"
	"hash/crc32"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// shaperType says how to ask one type of shaper for its settings and its drops.
type shaperType struct {
	settings, counters ngmsg.Question
	// dropsAt has, for the frames from each hook, the offsets of the counters that add up to its drops.
	dropsAt map[side][]int
}

// side is the hook by which the frames of one direction enter a shaper.
type side uint8

const (
	notPassed side = iota
	fromLower
	fromUpper
)

func sideOf(hook string) side {
	if hook == hookLower {
		return fromLower
	}
	return fromUpper
}

var (
	// These are dropped_pkts in struct ng_car_bulkstats.
	carType = shaperType{ngmsg.CarConfig, ngmsg.CarCounters, map[side][]int{fromLower: {8}, fromUpper: {56}}}
	// These are in_disc_frames and out_disc_frames in struct ng_pipe_stats.
	pipeType = shaperType{ngmsg.PipeConfig, ngmsg.PipeCounters, map[side][]int{fromUpper: {24, 40}, fromLower: {72, 88}}}
)

// Shaper is an ng_car or ng_pipe node that only one subscriber's frames pass.
// It needs no Graph to be kept, and a later Graph can count its drops again.
type Shaper struct {
	ID ID
	// Counted says that the node told its drops when it was last asked.
	Counted bool

	in, out           side
	settings          uint32 // settings is a checksum.
	kind              *shaperType
	dropsIn, dropsOut uint64
}

// Drops is the packets that some shapers have dropped in one direction.
type Drops struct {
	Packets uint64
	// Known is false if the direction has no shaper, or one that did not tell.
	Known bool
}

// DropsOf adds up what some shapers had dropped when they were last asked.
func DropsOf(shapers []Shaper) (in, out Drops) {
	for _, s := range shapers {
		if !s.Counted {
			return Drops{}, Drops{}
		}
		in = Drops{in.Packets + s.dropsIn, in.Known || s.in != notPassed}
		out = Drops{out.Packets + s.dropsOut, out.Known || s.out != notPassed}
	}
	return in, out
}

// AppendShapers appends the shapers that only a port's own frames pass. It needs [Graph.KeepPaths].
func (g *Graph) AppendShapers(shapers []Shaper, port *Port) []Shaper {
	add := func(n *Node, in, out side) {
		settings, _ := g.setting(n, n.rule.shaper.settings) // Graph.Limits tells if they are not known.
		shapers = append(shapers, Shaper{ID: n.ID, in: in, out: out, kind: n.rule.shaper, settings: crc32.ChecksumIEEE(settings)})
	}
	for step, shared := range nodesOnPath(port) {
		switch n := step.Node; {
		case shared:
			return shapers
		case n.rule.shaper != nil && step.entry == hookLower:
			add(n, fromUpper, fromLower)
		case n.rule.shaper != nil:
			add(n, fromLower, fromUpper)
		case n.Type == typeBPF:
			for _, link := range g.Links(n) {
				switch {
				case link.Peer.Type != typeCar || !strings.HasSuffix(link.Hook, mpdHookMatched):
				case strings.HasPrefix(link.Hook, mpdHookIn):
					add(link.Peer, sideOf(link.PeerHook), notPassed)
				case strings.HasPrefix(link.Hook, mpdHookOut):
					add(link.Peer, notPassed, sideOf(link.PeerHook))
				}
			}
		}
	}
	return shapers
}

// CountDrops asks some shapers what they have dropped so far. It clears no counter.
func (g *Graph) CountDrops(shapers []Shaper) {
	for _, kind := range []*shaperType{&carType, &pipeType} {
		ids := make([]ID, 0, len(shapers))
		for _, s := range shapers {
			if s.kind == kind {
				ids = append(ids, s.ID)
			}
		}
		g.announce(ids, kind.counters)
		for i := range shapers {
			if shapers[i].kind == kind {
				g.countDropsOf(&shapers[i])
			}
		}
	}
}

func (g *Graph) countDropsOf(s *Shaper) {
	counters, _, err := g.ask(Address{ID: s.ID}, s.kind.counters)
	s.Counted = err == nil
	if s.Counted {
		s.dropsIn, s.dropsOut = sumAt(counters, s.kind.dropsAt[s.in]), sumAt(counters, s.kind.dropsAt[s.out])
	}
}

func sumAt(counters []byte, offsets []int) (sum uint64) {
	for _, at := range offsets {
		sum += binary.LittleEndian.Uint64(counters[at:])
	}
	return sum
}

// HasChanged reports whether a shaper has gone, or has other settings than when it was found.
func (g *Graph) HasChanged(s Shaper) bool {
	settings, _, err := g.ask(Address{ID: s.ID}, s.kind.settings)
	return err != nil || crc32.ChecksumIEEE(settings) != s.settings
}
