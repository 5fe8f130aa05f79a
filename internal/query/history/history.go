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

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/watchlog"
)

// MostStays bounds the memory of an answer.
const MostStays = 100_000

// spareStays is how many more are gathered before they are merged, so that merging is rare.
const spareStays = MostStays / 10

// ErrTooManyStays says that the answer would have more than [MostStays] rows.
var ErrTooManyStays = fmt.Errorf("the key has more than %d stays; ask about one time with --at, or give a narrower key or fewer files", MostStays)

// Request is the question as the user put it.
type Request struct {
	Key string
	// At is a time with its zone, or empty to ask about all times.
	At string
}

// Question gathers what inputs say about one key. They can be added in any order.
type Question struct {
	key subject
	// at is zero if all times are asked about.
	at time.Time

	stays []Stay
	// vouched says, for each router, whether some input knows its whole table at the time that is asked about.
	vouched map[string]bool
	// inDoubt says that an entry which could match was changing at that time.
	inDoubt bool
	// isPolled says that a run which vouches for that time, or for any if none is asked about, only compared tables.
	isPolled bool
	// isDamaged says that some line of a log, or some of a capture's neighbors, could not be read.
	isDamaged bool
	outcome   query.Outcome
}

// Prepare checks a request.
func Prepare(r Request) (*Question, error) {
	q := &Question{vouched: map[string]bool{}}
	var keyErr, timeErr error
	q.key, keyErr = newSubject(r.Key)
	if r.At != "" {
		q.at, timeErr = ParseTime(r.At)
	}
	return q, errors.Join(keyErr, timeErr)
}

// keep adds a stay. If a time is asked about, only the stays that are nearest to it must be kept.
func (q *Question) keep(s Stay) error {
	q.stays = append(q.stays, s)
	if len(q.stays) <= MostStays+spareStays {
		return nil
	}
	q.stays = merge(q.stays)
	if !q.at.IsZero() && len(q.stays) > MostStays/2 {
		before, after := q.nearest()
		slices.SortFunc(q.stays, func(a, b Stay) int { return cmp.Compare(a.distance(q.at), b.distance(q.at)) })
		needed := MostStays / 2
		for needed < len(q.stays) && q.stays[needed].distance(q.at) < time.Second {
			needed++
		}
		q.stays = append(q.stays[:needed], slices.Concat(before, after)...)
	}
	if len(q.stays) > MostStays {
		return ErrTooManyStays
	}
	return nil
}

// Answer returns the stays in order of time. If a time was asked about, they are those that cover it.
func (q *Question) Answer() ([]Stay, query.Outcome) {
	q.stays = merge(q.stays)
	slices.SortStableFunc(q.stays, func(a, b Stay) int { return cmp.Or(a.From.Compare(b.From), a.Until.Compare(b.Until)) })
	o, stays := q.outcome, q.stays
	if q.isPolled {
		o.Warn("a log was kept without netlink, by comparing tables every few seconds; it lacks any stay that fell between two readings")
	}
	if !q.at.IsZero() {
		stays = slices.DeleteFunc(slices.Clone(stays), func(s Stay) bool { return !s.covers(q.at) })
	}
	if len(stays) > MostStays {
		o.Fail(ErrTooManyStays)
		return nil, o
	}
	if len(stays) > 0 {
		return inOwnCase(stays), o
	}
	if len(q.stays) == 0 && q.key.refusal != nil {
		o.Fail(q.key.refusal)
		return nil, o
	}
	o.Negative()
	switch {
	case !q.at.IsZero():
	case q.isDamaged || len(o.Faults) > 0:
		o.Warn("unknown: %s is in none of the parts of the input that could be read", q.key.Text)
		return nil, o
	default:
		o.Warn("%s is in none of these logs and captures", q.key.Text)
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

// verdict says why no stay covers the time that is asked about.
func (q *Question) verdict() string {
	subject := fmt.Sprintf("%s at %s", q.key.Text, FormatTime(q.at))
	var blind []string
	for router, vouched := range q.vouched {
		if !vouched {
			blind = append(blind, router)
		}
	}
	slices.Sort(blind)
	switch {
	case len(blind) > 1:
		return fmt.Sprintf("unknown: it is not known who had %s; no log or capture of %s and of %s covers that time",
			subject, blind[0], query.Plural(len(blind)-1, "other router", "other routers"))
	case len(blind) == 1:
		return fmt.Sprintf("unknown: it is not known who had %s; no log or capture of %s covers that time", subject, blind[0])
	case len(q.vouched) == 0 || len(q.outcome.Faults) > 0:
		return fmt.Sprintf("unknown: it is not known who had %s; the input is empty or damaged", subject)
	case q.inDoubt:
		return fmt.Sprintf("unknown: it is not known who had %s; an entry was changing, or was not fully known, at that time", subject)
	}
	return fmt.Sprintf("nobody had %s, as far as ARP, NDP and PPP sessions go; routed prefixes are not followed", subject)
}

// nearest returns the last stay before the time that is asked about, and the first after it. Each may be missing.
func (q *Question) nearest() (before, after []Stay) {
	for _, s := range q.stays {
		switch {
		case s.From.After(q.at):
			if after == nil || s.From.Before(after[0].From) {
				after = []Stay{s}
			}
		case before == nil || s.Until.After(before[0].Until):
			before = []Stay{s}
		}
	}
	return before, after
}

// doubt notes that a holder may or may not have had its entry between two times.
func (q *Question) doubt(h *watchlog.Holder, from, until time.Time) {
	q.inDoubt = q.inDoubt || (span{from, until}).holds(q.at) && q.key.mayMatch(h)
}

// vouch notes a router, and whether an input knows its whole table at the time that is asked about.
func (q *Question) vouch(router string, knows bool) { q.vouched[router] = q.vouched[router] || knows }
