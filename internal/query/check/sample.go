package check

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/router"
)

const (
	// mostAsked bounds the subscribers that are probed to learn whether an outer tag answers.
	mostAsked = 8
	// mostSingly bounds the suspects of a router, and those who are probed under a tag after a lost answer.
	mostSingly = 64
)

// Samples returns whom to probe. Under each outer tag that could be found silent, that is a group of the few who
// are likeliest to answer. Each suspect is a group of its own.
func Samples(snap *router.Snapshot, o Options) (groups [][]router.Subscriber) {
	rolls := callRoll(snap, o, findIgnored(snap, o))
	for _, roll := range rolls {
		if h := roll.hear(); !roll.Tagged || h.inSession || h.judged < o.MinSilent && h.heardOnce < several {
			continue
		}
		if sample := roll.sample(mostAsked); len(sample) > 0 {
			groups = append(groups, sample)
		}
	}
	return slices.AppendSeq(groups, slices.Chunk(suspects(rolls), 1))
}

// suspects returns those whose fault may rest on the entry of a host that has left.
func suspects(rolls []*tagRoll) (found []router.Subscriber) {
	for _, roll := range rolls {
		for _, m := range roll.those(router.NoRoute, router.WrongAddress) {
			if len(found) < mostSingly && m.CanBeProbed() {
				found = append(found, m.Subscriber)
			}
		}
	}
	return found
}

// FollowUps returns whom to probe singly after [Samples]: the rest of each tag whose only answers were
// lost inside the router. Such an answer ends a sample, and does not tell one line's fault from the tag's.
func FollowUps(snap *router.Snapshot, o Options) (rest []router.Subscriber) {
	if !hasLostAnswer(snap) {
		return nil // This spares a healthy router another diagnosis of everybody.
	}
	for _, roll := range callRoll(snap, o, findIgnored(snap, o)) {
		if h := roll.hear(); roll.Tagged && !h.answered && !h.inSession && slices.ContainsFunc(roll.members, (*member).AnswerWasLost) {
			rest = append(rest, roll.sample(mostSingly)...)
		}
	}
	return rest
}

func hasLostAnswer(snap *router.Snapshot) bool {
	for sub := range snap.Subscribers() {
		if sub.AnswerWasLost() {
			return true
		}
	}
	return false
}

// candidate is a subscriber, and what says how likely it is to answer.
type candidate struct {
	*member
	rank  int
	quiet time.Duration
}

// sample returns those not yet probed who are likeliest to answer.
func (r *tagRoll) sample(most int) (sample []router.Subscriber) {
	likeliestFirst := []router.Status{router.Active, router.UnknownStatus, router.NoEntry, router.NoAnswer, router.NeverHeard}
	candidates := make([]candidate, 0, len(r.members))
	for _, m := range r.members {
		quiet, known := m.Heard()
		if !known {
			quiet = math.MaxInt64
		}
		if m.canSpeak() && len(m.Interface.Probes()) == 0 {
			candidates = append(candidates, candidate{m, slices.Index(likeliestFirst, m.Diagnosis.Status), quiet})
		}
	}
	sorting.Stable(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.quiet, b.quiet)) })
	for _, c := range candidates {
		if len(sample) < most && c.CanBeProbed() {
			sample = append(sample, c.Subscriber)
		}
	}
	return sample
}
