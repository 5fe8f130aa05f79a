package ngbridge

import (
	"cmp"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// mpd5 hangs each limiter on an ng_bpf node by both of its hooks. The bpf hook
// that feeds one is named for the direction and the rule, as in "0-3-m".
const (
	mpdHookIn      = "0-"
	mpdHookOut     = "1-"
	mpdHookMatched = "-m"
	// These are the hooks by which a session's packets enter the node, on their way in and out.
	mpdEntryIn, mpdEntryOut = "ppp", "iface"
)

// mostPrograms bounds the programs that are followed for one session. mpd5 has at most two for each rule.
const mostPrograms = 256

const differentLimits = "bpf node %[2]v has different limits for different kinds of traffic"

func (g *Graph) surveyPrograms(n *Node) { g.shapingAtBPF(n) }

// shapingAtBPF returns the limits that mpd5 has set at an ng_bpf node, which it works out only once.
func (g *Graph) shapingAtBPF(bpf *Node) (in, out shaping) {
	t := g.stateOf(bpf)
	if t.shaping == nil {
		t.shaping = g.shapingPool.keep([2]shaping{g.mpdShaping(bpf, mpdEntryIn, mpdHookIn), g.mpdShaping(bpf, mpdEntryOut, mpdHookOut)})
	}
	return t.shaping[0], t.shaping[1]
}

func (g *Graph) mpdShaping(bpf *Node, entry, direction string) shaping {
	g.Links(bpf)
	if bpf.knownLink(mpdEntryIn) != nil && bpf.knownLink(mpdEntryOut) != nil {
		rules := mpdRules{g: g, bpf: bpf}
		if result := rules.enter(entry); !rules.unread {
			return result.shaping
		}
	}
	return g.shapingByHookNames(bpf, direction)
}

// mpdRules follows packets through the programs of an ng_bpf node.
type mpdRules struct {
	g        *Graph
	bpf      *Node
	programs int
	// unread says that a program could not be read, or is not set yet.
	unread bool
}

// ruling is what the rules from some point on do to packets.
type ruling struct {
	shaping
	// last is the last limiter, if all packets pass it, and lastRate is its rate.
	last     *Node
	lastRate uint64
}

// enter runs the program of a hook.
func (r *mpdRules) enter(hook string) ruling {
	r.programs++
	if r.unread || r.programs > mostPrograms {
		r.unread = true
		return ruling{}
	}
	payload, _, err := r.g.ask(Address{ID: r.bpf.ID, About: hook}, ngmsg.BPFProgram)
	if err != nil {
		r.unread = true
		return ruling{}
	}
	program := ngmsg.Program(payload)
	r.unread = len(program.IfMatch())+len(program.IfNotMatch()) == 0
	matched, unmatched := r.bpf.knownLink(string(program.IfMatch())), r.bpf.knownLink(string(program.IfNotMatch()))
	switch matches, constant := program.Constant(); {
	case constant && matches:
		return r.leave(matched)
	case constant:
		return r.leave(unmatched)
	}
	return r.either(r.leave(matched), r.leave(unmatched))
}

// leave follows the packets that a program sends along a link, which is nil if it drops them.
func (r *mpdRules) leave(link *Link) ruling {
	switch {
	case link == nil:
		return ruling{shaping: shaping{blocked: clause{format: "bpf node %[2]v drops every packet", node: r.bpf}}}
	case link.Peer == r.bpf:
		return r.enter(link.PeerHook)
	case link.Peer.Type != typeCar:
		return ruling{}
	}
	car := link.Peer
	back, _ := r.g.exit(car, car.rule.passes(link.PeerHook))
	if back == nil || back.Peer != r.bpf {
		r.unread = true
		return ruling{}
	}
	own := r.g.carShaping(car, link.PeerHook == hookLower)
	rest := r.enter(back.PeerHook)
	if rest.last == nil {
		rest.last, rest.lastRate = car, own.rate
	}
	rest.shaping = own.then(rest.shaping)
	return rest
}

// either joins the rulings for two kinds of traffic. A limit counts only if it holds for both.
func (r *mpdRules) either(a, b ruling) ruling {
	switch {
	case a.blocked != clause{}:
		return b
	case b.blocked != clause{}, a == b:
		return a
	}
	joined := ruling{shaping: shaping{unknown: cmp.Or(a.unknown, b.unknown)}}
	if a.rate != 0 || b.rate != 0 {
		joined.unknown = clause{format: differentLimits, node: r.bpf}
	}
	if a.last == b.last {
		joined.last, joined.lastRate, joined.rate = a.last, a.lastRate, a.lastRate
	}
	return joined
}

// shapingByHookNames returns the limit for one direction where the programs are not known.
// It takes each limiter to get all traffic.
func (g *Graph) shapingByHookNames(bpf *Node, direction string) (s shaping) {
	for _, link := range g.Links(bpf) {
		isMPDs := strings.HasPrefix(link.Hook, mpdHookIn) || strings.HasPrefix(link.Hook, mpdHookOut)
		switch {
		case link.Peer.Type != typeCar:
		case !isMPDs && g.bothHooksOn(link.Peer, bpf):
			s.unknown = clause{format: "which direction car node %[2]v limits is not known", node: link.Peer}
		case strings.HasPrefix(link.Hook, direction) && strings.HasSuffix(link.Hook, mpdHookMatched):
			this := g.carShaping(link.Peer, link.PeerHook == hookLower)
			if s.rate != 0 && this.rate != s.rate {
				return shaping{unknown: clause{format: differentLimits, node: bpf}}
			}
			s.rate, s.unknown = this.rate, cmp.Or(this.unknown, s.unknown)
		}
	}
	return s
}

func (g *Graph) bothHooksOn(car, bpf *Node) bool {
	links := g.Links(car)
	return len(links) == 2 && links[0].Peer == bpf && links[1].Peer == bpf
}
