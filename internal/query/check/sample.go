package check

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ngarp/ngarp/router"
)

// mostAsked bounds the subscribers that are probed under one outer tag.
const mostAsked = 8

// Samples returns whom to probe: under each outer tag that could be found silent, the few who are likeliest to answer.
func Samples(snap *router.Snapshot, o Options) (groups [][]router.Subscriber) {
	for _, roll := range callRoll(snap, o, findIgnored(snap, o)) {
		if h := roll.hear(); !roll.Tagged || h.inSession || h.judged < o.MinSilent && h.heardOnce < several {
			continue
		}
		if sample := roll.sample(); len(sample) > 0 {
			groups = append(groups, sample)
		}
	}
	return groups
}

// candidate is a subscriber, and what says how likely it is to answer.
type candidate struct {
	*member
	rank  int
	quiet time.Duration
}

func (r *tagRoll) sample() (sample []router.Subscriber) {
	likeliestFirst := []router.Status{router.Active, router.UnknownStatus, router.NoEntry, router.NoAnswer, router.NeverHeard}
	candidates := make([]candidate, 0, len(r.members))
	for _, m := range r.members {
		quiet, known := m.Heard()
		if !known {
			quiet = math.MaxInt64
		}
		if m.canSpeak() {
			candidates = append(candidates, candidate{m, slices.Index(likeliestFirst, m.Diagnosis.Status), quiet})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.quiet, b.quiet)) })
	for _, c := range candidates {
		if len(sample) < mostAsked && c.CanBeProbed() {
			sample = append(sample, c.Subscriber)
		}
	}
	return sample
}
