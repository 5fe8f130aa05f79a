package ngbridge

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// Limits is the rate limits that ng_car nodes put on one subscriber, in
// committed bits a second. A rate is zero if there is no limit.
type Limits struct {
	// In is from the subscriber to the router, and Out is the other way.
	In, Out uint64
	// Unknown, if set, says why a limit that may exist is missing from the rates.
	Unknown string
	// Blocked, if set, names a shaper that drops all frames in one direction or in both.
	Blocked string
}

// These are the places in struct ng_car_bulkconf, which is the settings for the
// frames from hook "lower" and then those for the frames from hook "upper".
const (
	carRateAt       = 16 // carRateAt is the offset of cir, the committed rate.
	carOptionsAt    = 36
	carCountPackets = 2 // carCountPackets is NG_CAR_COUNT_PACKETS, with which the rate is not in bits.
)

func (g *Graph) surveyRates(n *Node) { _, _ = g.setting(n, ngmsg.CarConfig) }

// Limits returns the rate limits on a port's way down. It needs [Graph.KeepPaths].
// A limiter below the point where other subscribers' frames join does not count.
func (g *Graph) Limits(port *Port) (limits Limits) {
	interfaces := 0
	for step := range port.Path() {
		if step.Interface != nil {
			interfaces++
		}
		n := step.Node
		switch {
		case interfaces > 1, n != nil && n.rule.shared:
			return limits
		case n == nil:
		case n.Type == typeCar:
			// The walk follows a frame on its way out, and one on its way in takes the other hook.
			limits.Out = lowerRate(limits.Out, g.rate(n, step.entry == hookLower, &limits))
			limits.In = lowerRate(limits.In, g.rate(n, step.entry != hookLower, &limits))
		case n.Type == typeBPF:
			limits.In = lowerRate(limits.In, g.rateBesideBPF(n, mpdHookIn, &limits))
			limits.Out = lowerRate(limits.Out, g.rateBesideBPF(n, mpdHookOut, &limits))
		}
	}
	return limits
}

// lowerRate returns the tighter of two limits, where zero is none.
func lowerRate(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// rate returns an ng_car node's limit on the frames from one of its hooks. If it
// cannot, it returns zero and says why in limits.
func (g *Graph) rate(car *Node, fromLower bool, limits *Limits) uint64 {
	conf, err := g.setting(car, ngmsg.CarConfig)
	if err != nil {
		limits.Unknown = fmt.Sprintf("the rates of car node %v are not known", car)
		return 0
	}
	if !fromLower {
		conf = conf[len(conf)/2:]
	}
	if conf[carOptionsAt]&carCountPackets != 0 {
		limits.Unknown = fmt.Sprintf("car node %v limits packets a second, and not bits", car)
		return 0
	}
	return binary.LittleEndian.Uint64(conf[carRateAt:])
}

// mpd5 hangs each limiter on an ng_bpf node by both of its hooks. The bpf hook
// that feeds one is named for the direction and the rule, as in "0-3-m".
const (
	mpdHookIn      = "0-"
	mpdHookOut     = "1-"
	mpdHookMatched = "-m"
)

// rateBesideBPF returns the limit that mpd5 has set for one direction.
func (g *Graph) rateBesideBPF(bpf *Node, direction string, limits *Limits) (rate uint64) {
	for _, link := range g.Links(bpf) {
		isMPDs := strings.HasPrefix(link.Hook, mpdHookIn) || strings.HasPrefix(link.Hook, mpdHookOut)
		switch {
		case link.Peer.Type != typeCar:
		case !isMPDs && g.bothHooksOn(link.Peer, bpf):
			limits.Unknown = fmt.Sprintf("which direction car node %v limits is not known", link.Peer)
		case strings.HasPrefix(link.Hook, direction) && strings.HasSuffix(link.Hook, mpdHookMatched):
			this := g.rate(link.Peer, link.PeerHook == hookLower, limits)
			if rate != 0 && this != rate {
				limits.Unknown = fmt.Sprintf("bpf node %v has different limits for different kinds of traffic", bpf)
				return 0
			}
			rate = this
		}
	}
	return rate
}

func (g *Graph) bothHooksOn(car, bpf *Node) bool {
	links := g.Links(car)
	return len(links) == 2 && links[0].Peer == bpf && links[1].Peer == bpf
}
