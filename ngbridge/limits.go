package ngbridge

import (
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// Limits is the rate limits that ng_car and ng_pipe nodes put on one subscriber,
// in committed bits a second. A rate is zero if there is no limit.
type Limits struct {
	// In is from the subscriber to the router, and Out is the other way.
	In, Out uint64
	// Unknown, if set, says why a limit that may exist is missing from the rates.
	Unknown string
	// Blocked, if set, names a shaper that drops all frames in one direction or in both.
	Blocked string
}

// shaping is what happens to the frames of one direction.
type shaping struct {
	rate             uint64
	unknown, blocked clause
}

func (s *shaping) isPlain() bool { return s.unknown.format == "" && s.blocked.format == "" }

// then returns the effect of two shapers in a row.
func (s shaping) then(next shaping) shaping {
	return shaping{lowerRate(s.rate, next.rate), cmp.Or(s.unknown, next.unknown), cmp.Or(s.blocked, next.blocked)}
}

// lowerRate returns the tighter of two limits, where zero is none.
func lowerRate(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// nodesOnPath yields the nodes on a port's way down, and for each whether other subscribers' frames pass it too.
func nodesOnPath(port *Port) iter.Seq2[Step, bool] {
	return func(yield func(Step, bool) bool) {
		interfaces, shared := 0, false
		for step := range port.Path() {
			if step.Node == nil {
				interfaces++
				continue
			}
			shared = shared || interfaces > 1 || step.Node.rule.shared
			if !yield(step, shared) {
				return
			}
		}
	}
}

// Limits returns the rate limits on a port's way down. It needs [Graph.KeepPaths].
// A shaper below the point where other subscribers' frames join counts only if it blocks.
func (g *Graph) Limits(port *Port) Limits {
	var in, out shaping
	for step, shared := range nodesOnPath(port) {
		n := step.Node
		var thisIn, thisOut shaping
		switch {
		case n.rule.shaping != nil:
			// The walk follows a frame on its way out, and one on its way in takes the other hook.
			thisIn, thisOut = n.rule.shaping(g, n, step.entry != hookLower), n.rule.shaping(g, n, step.entry == hookLower)
		case n.Type == typeBPF:
			thisIn, thisOut = g.shapingAtBPF(n)
		default:
			continue
		}
		if shared {
			thisIn, thisOut = shaping{blocked: thisIn.blocked}, shaping{blocked: thisOut.blocked}
		}
		in, out = in.then(thisIn), out.then(thisOut)
	}
	if step := port.shaperIn; step != nil {
		in = in.then(shaping{blocked: step.Node.rule.shaping(g, step.Node, step.entry == hookLower).blocked})
	}
	if in.isPlain() && out.isPlain() {
		return Limits{In: in.rate, Out: out.rate}
	}
	return Limits{In: in.rate, Out: out.rate, Unknown: g.text(cmp.Or(in.unknown, out.unknown)), Blocked: g.text(cmp.Or(in.blocked, out.blocked))}
}

// These are the places in struct ng_car_bulkconf, which is the settings for the
// frames from hook "lower" and then those for the frames from hook "upper".
const (
	carRateAt                         = 16 // carRateAt is the offset of cir, the committed rate.
	carGreenAt, carYellowAt, carRedAt = 32, 33, 34
	carModeAt, carOptionsAt           = 35, 36

	carForward, carMark = 1, 3 // These are the two actions that pass a packet.
	carShape            = 3    // carShape is NG_CAR_SHAPE, which queues what is over the rate and calls nothing red.
	carCountPackets     = 2    // carCountPackets is NG_CAR_COUNT_PACKETS, with which the rate is not in bits.
)

func (g *Graph) surveyShaper(n *Node) {
	n.rule.shaping(g, n, true)
	_, _, _ = g.ask(Address{ID: n.ID}, n.rule.shaper.counters) // Only the recording needs the answer.
}

// carShaping returns what an ng_car node does to the frames from one of its hooks.
func (g *Graph) carShaping(car *Node, fromLower bool) (s shaping) {
	conf, err := g.setting(car, ngmsg.CarConfig)
	if err != nil {
		return shaping{unknown: clause{format: "the rates of car node %[2]v are not known", node: car}}
	}
	if !fromLower {
		conf = conf[len(conf)/2:]
	}
	passes := func(color int) bool { return conf[color] == carForward || conf[color] == carMark }
	if !passes(carGreenAt) && !passes(carYellowAt) && !passes(carRedAt) {
		s.blocked = clause{format: "car node %[2]v drops packets of every color", node: car}
	}
	switch {
	case passes(carRedAt) && conf[carModeAt] != carShape:
	case conf[carOptionsAt]&carCountPackets != 0:
		s.unknown = clause{format: "car node %[2]v limits packets a second, and not bits", node: car}
	default:
		s.rate = binary.LittleEndian.Uint64(conf[carRateAt:])
	}
	return s
}

// These are the places in struct ng_pipe_cfg. It starts with the bandwidth, if both
// directions have the same. The part for each starts with its own.
const (
	pipeFromUpperAt, pipeFromLowerAt = 24, 72
	// pipeErrorsAt is the offset of ber in such a part. One bit in so many is damaged.
	pipeErrorsAt = 8
	// pipeLosesAll is the ber up to which the kernel gives even an ARP packet no chance.
	pipeLosesAll = 10
)

// pipeShaping returns what an ng_pipe node does to the frames from one of its hooks.
func (g *Graph) pipeShaping(pipe *Node, fromLower bool) (s shaping) {
	conf, err := g.setting(pipe, ngmsg.PipeConfig)
	if err != nil {
		return s // Captures before format 4 have no answer, and most pipes only delay.
	}
	own := conf[pipeFromUpperAt:]
	if fromLower {
		own = conf[pipeFromLowerAt:]
	}
	s.rate = cmp.Or(binary.LittleEndian.Uint64(conf), binary.LittleEndian.Uint64(own))
	if ber := binary.LittleEndian.Uint64(own[pipeErrorsAt:]); ber != 0 && ber <= pipeLosesAll {
		s.blocked = clause{format: "pipe node %[2]v loses every frame", node: pipe}
	}
	return s
}
