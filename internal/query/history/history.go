// Package history answers who had an address, or where a MAC, a circuit or a user
// was, from logs of the watch command and from captures.
//
// An operator may name a customer on the answer. So a stay is only the time that
// the input proves, and "nobody" is said only of a time that all routers vouch for.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
)

// MostStays bounds the memory of an answer.
const MostStays = 100_000

// spareStays is how many more are gathered before they are merged, so that merging is rare.
const spareStays = MostStays / 10

// ErrTooManyStays says that the answer would have more than [MostStays] rows.
var ErrTooManyStays = fmt.Errorf("the key has more than %d stays; ask about less time with --at, --since or --until, or give a narrower key or fewer files", MostStays)

// Request is the question as the user put it.
type Request struct {
	Key string
	// At is a time with its zone. It covers all that its last digit does.
	At string
	// Since and Until bound the time in place of At. If all three are empty, all times are asked about.
	Since, Until string
}

// Question gathers what inputs say about one key. They can be added in any order.
type Question struct {
	key subject
	// asked is the time that the question is about, and isAt says that it was given as one time.
	asked span
	isAt  bool

	stays []Stay
	// vouched has, for each router, the parts of that time for which some input knows its whole table.
	vouched map[string][]span
	// latest has, for each router, the last time that the input tells of.
	latest map[string]time.Time
	// whyInDoubt, if set, says why somebody may have had the key in that time without a stay.
	whyInDoubt string
	// isPolled says that a run which vouches for that time, or for any if none is asked about, only compared tables.
	isPolled bool
	// isRough says that a log may lack a session even in a time that it vouches for.
	isRough bool
	// begins is the time of the first line that was read of a log.
	begins time.Time
	// isDamaged says that some line of a log, or some of a capture's neighbors, could not be read.
	isDamaged bool
	outcome   query.Outcome
}

// Prepare checks a request.
func Prepare(r Request) (*Question, error) {
	q := &Question{vouched: map[string][]span{}, latest: map[string]time.Time{}, isAt: r.At != ""}
	var keyErr, timeErr error
	q.key, keyErr = newSubject(r.Key)
	q.asked, timeErr = r.span()
	return q, errors.Join(keyErr, timeErr)
}

// keep adds a stay. If a time is asked about, only the stays that are nearest to it must be kept.
func (q *Question) keep(s Stay) error {
	q.stays = append(q.stays, s)
	if len(q.stays) <= MostStays+spareStays {
		return nil
	}
	q.stays = merge(q.stays)
	if q.asked != always && len(q.stays) > MostStays/2 {
		before, after := q.nearest()
		sorting.Sort(q.stays, func(a, b Stay) int { return cmp.Compare(a.distance(q.asked), b.distance(q.asked)) })
		needed := MostStays / 2
		for needed < len(q.stays) && q.stays[needed].distance(q.asked) < time.Second {
			needed++
		}
		q.stays = append(q.stays[:needed], slices.Concat(before, after)...)
	}
	if len(q.stays) > MostStays {
		return ErrTooManyStays
	}
	return nil
}

// Answer returns the stays in order of time. If a time was asked about, they are those that share some of it.
func (q *Question) Answer() ([]Stay, query.Outcome) {
	q.stays = reconcile(merge(q.stays), q.asked)
	for i := range q.stays {
		s := &q.stays[i]
		s.Ongoing = !s.openAt.IsZero() && !s.openAt.Before(q.latest[s.Router])
	}
	sortByTime(q.stays)
	if q.key.Address.IsValid() && !q.key.Address.IsLinkLocalUnicast() {
		markShared(q.stays, q.asked)
	}
	o, stays := q.outcome, q.stays
	if q.isPolled {
		o.Warn("a log was kept without netlink, by comparing tables every few seconds; it lacks any stay that fell between two readings")
	}
	if q.asked != always {
		stays = nil
		for _, s := range q.stays {
			switch {
			case !s.reach().overlaps(q.asked):
			case s.Proof == Glimpsed && q.isAt:
				q.doubt(s.reach(), changing)
			default:
				stays = append(stays, s)
			}
		}
	}
	if len(stays) > MostStays {
		o.Fail(ErrTooManyStays)
		return nil, o
	}
	if len(stays) > 0 {
		stays = inOwnCase(stays)
		if q.isAt && q.whyUnknown() != "" && !q.isCoveredBy(stays) {
			o.Warn("%s covers the time up to %s, and for a part of it the holder is not known", FormatTime(q.asked.from), FormatTime(q.asked.until))
		}
		return stays, o
	}
	if len(q.stays) == 0 && q.key.refusal != nil {
		o.Fail(q.key.refusal)
		return nil, o
	}
	o.Negative()
	switch {
	case q.asked != always:
	case q.isDamaged || len(o.Faults) > 0:
		o.Warn("unknown: %s is in none of the parts of the input that could be read", q.key.Text)
		return nil, o
	default:
		if q.hasLastingDoubt() {
			o.Warn("unknown: %s is in none of these logs and captures, but %s", q.key.Text, q.whyInDoubt)
		} else {
			o.Warn("%s is in none of these logs and captures", q.key.Text)
		}
		return nil, o
	}
	o.Warn("%s", q.verdict())
	before, after := q.nearest()
	for _, s := range before {
		o.Warn("before: %v", s)
	}
	for _, s := range after {
		o.Warn("after: %v", s)
	}
	return nil, o
}

// These are the reasons why nobody can be named although a log or a capture covers the time.
const (
	changing          = "an entry or a route was changing, or was not fully known, at that time"
	notConfirmed      = "no reading confirmed the descriptions, circuits and routes after that time"
	notFollowed       = "some routes were too many, or changed too fast, to be followed"
	circuitHidden     = "the circuit of some entry or route was not known for certain"
	nameHidden        = "the description of some entry or route was not known"
	onlyTakenOver     = "a log took it over from the one before, and no reading confirmed it"
	noRoutesInLog     = "a log of format 1 has no routes, and the address may have been routed to a customer"
	noRoutesInCapture = "a capture lacks some or all routes, and the address may have been routed to a customer"
)

func (q *Question) isCoveredBy(stays []Stay) bool {
	var spans []span
	for i := range stays {
		spans = append(spans, stays[i].reach())
	}
	return q.asked.without(union(spans)) == nil
}

// verdict says why no stay covers the time that is asked about.
func (q *Question) verdict() string {
	var when string
	switch from, until := FormatTime(q.asked.from), FormatTime(q.asked.until); {
	case q.isAt:
		when = "at " + from
	case q.asked.from.IsZero():
		when = "until " + until
	case q.asked.until.Equal(always.until):
		when = "since " + from
	default:
		when = "from " + from + " until " + until
	}
	if why := q.whyUnknown(); why != "" {
		return fmt.Sprintf("unknown: it is not known who had %s %s; %s", q.key.Text, when, why)
	}
	return fmt.Sprintf("nobody had %s %s", q.key.Text, when)
}

// whyUnknown is empty if the input proves that the stays are all that there were in the time that is asked about.
func (q *Question) whyUnknown() string {
	var blind []string
	for router, vouched := range q.vouched {
		if q.asked.without(union(vouched)) != nil {
			blind = append(blind, router)
		}
	}
	slices.Sort(blind)
	covers := "covers all of that time"
	if len(blind) > 0 && len(q.vouched[blind[0]]) == 0 {
		covers = "covers that time"
	}
	switch {
	case len(blind) > 1:
		return fmt.Sprintf("no log or capture of %s and of %s %s", blind[0], query.Plural(len(blind)-1, "other router", "other routers"), covers)
	case len(blind) == 1:
		return fmt.Sprintf("no log or capture of %s %s", blind[0], covers)
	case len(q.vouched) == 0 || len(q.outcome.Faults) > 0:
		return "the input is empty or damaged"
	}
	return q.whyInDoubt
}

// nearest returns the last stay before the time that is asked about, and the first after it. Each may be missing.
func (q *Question) nearest() (before, after []Stay) {
	for _, s := range q.stays {
		switch {
		case s.From.After(q.asked.until):
			if after == nil || s.From.Before(after[0].From) {
				after = []Stay{s}
			}
		case before == nil || s.Until.After(before[0].Until):
			before = []Stay{s}
		}
	}
	return before, after
}

// doubt notes that somebody may have had the key during a time, without a stay.
func (q *Question) doubt(during span, why string) {
	if during.overlaps(q.asked) && !q.hasLastingDoubt() {
		q.whyInDoubt = why
	}
}

// hasLastingDoubt reports whether there is more doubt than every log has around its changes and at its end.
func (q *Question) hasLastingDoubt() bool {
	return q.whyInDoubt != "" && q.whyInDoubt != changing && q.whyInDoubt != notConfirmed
}

// vouch notes a router, and a time for which an input knows its whole table.
func (q *Question) vouch(router string, known span) {
	spans := q.vouched[router]
	if known.overlaps(q.asked) {
		spans = append(spans, known)
	}
	q.vouched[router] = spans
}

// hear notes that the input tells of a router at some time.
func (q *Question) hear(router string, at time.Time) {
	if at.After(q.latest[router]) {
		q.latest[router] = at
	}
}
