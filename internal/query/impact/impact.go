// Package impact answers who is worse off after a change: it compares the
// subscribers of one or more routers before and after, for diff --by subscriber.
package impact

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Kind is a kind of change.
type Kind uint8

// These are the kinds, the worst first.
const (
	Gone  Kind = iota // Gone means that only the earlier side has the subscriber.
	Down              // Down means that it was up, and now it or its trunk is not.
	Fault             // Fault means that it was active, and now has a fault or does not answer.
	Quiet             // Quiet means that it had received packets, has received none since, and was not probed.
	Address
	Route
	Limit
	Moved // Moved means that its circuit, tunnel or router changed.
	New
)

func (k Kind) String() string {
	return [...]string{"gone", "down", "fault", "quiet", "address", "route", "limit", "moved", "new"}[k]
}

// Change is one thing that happened to one subscriber. One side is nil if it is Gone or New.
type Change struct {
	Kind          Kind
	Before, After *router.Subscriber
}

// Subscriber returns the earlier side if there is one, as that is where to look.
func (c *Change) Subscriber() *router.Subscriber { return cmp.Or(c.Before, c.After) }

// Group is the subscribers that usually fail together: those behind one access
// switch, which is one outer tag, or those in one tunnel.
type Group struct {
	Router string
	// Place is the trunk and outer tag, or the far end of the tunnel. It is empty if there is neither.
	Place string
}

// GroupOf returns the group of a subscriber.
func GroupOf(sub *router.Subscriber) Group {
	g := Group{Router: sub.Snapshot.Router, Place: sub.Port.OuterTag().String()}
	if sub.Port.Tunnel.IsValid() {
		g.Place = "tunnel " + sub.Port.Tunnel.String()
	}
	return g
}

// Question is a request that has been checked. A change is selected if either side of it is.
type Question struct{ selection match.Selection }

// Prepare checks a request, which cannot select single entries.
func Prepare(r match.Request) (*Question, error) {
	if r.IPv4 || r.IPv6 || r.NoNetgraph || len(r.States) > 0 {
		return nil, errors.New("--by subscriber compares all that a subscriber has; of the filters it takes --interface, --node and --circuit")
	}
	selection, err := r.Selection()
	selection.KeepsOthers = true // Those who are not selected still decide who pairs with whom.
	return &Question{selection}, err
}

// Need says what must be read of each router.
func (q *Question) Need() router.Need {
	return router.Need{Selection: q.selection, Statuses: true, Descriptions: true}
}

// Comparison is two sides whose subscribers have been paired. Probes still count that are added before its changes are asked for.
type Comparison struct {
	pairs *comparison
	// filter is nil if everybody is selected.
	filter *match.Filter
}

// Compare pairs the subscribers of two sides.
func (q *Question) Compare(before, after []*router.Snapshot) (Comparison, query.Outcome, error) {
	outcome, err := q.judge(before, after)
	if err != nil {
		return Comparison{}, outcome, err
	}
	c := Comparison{pairs: newComparison(before, after)}
	if unknown := c.pairs.unknownLimits(); unknown > 0 {
		outcome.Warn("the limits of %s are not known on both sides, and are not compared", query.Plural(unknown, "subscriber", "subscribers"))
	}
	if counted := c.pairs.onlyCounted(); counted > 0 {
		outcome.Warn("the routes of %s are only counted, so a change may not show; --routes walks the large routing table", query.Plural(counted, "subscriber", "subscribers"))
	}
	if q.selection.Narrows() {
		c.filter = q.selection.Filter(query.Searchable(slices.Concat(before, after)...)...)
		err = query.RefuseUnknown(c.filter.Unknown())
	}
	return c, outcome, err
}

func (c Comparison) selects(sides ...*router.Subscriber) bool {
	return c.filter == nil || slices.ContainsFunc(sides, func(sub *router.Subscriber) bool { return sub != nil && c.filter.Line(sub.Interface, sub.Port) })
}

// wereActive yields the later side of each selected subscriber who was active before.
func (c Comparison) wereActive(yield func(*party) bool) {
	for i := range c.pairs.before {
		was := &c.pairs.before[i]
		if is := was.partner; is != nil && !was.Infrastructure && was.status() == router.Active && c.selects(&was.Subscriber, &is.Subscriber) && !yield(is) {
			return
		}
	}
}

// WereActive returns those to probe: the later side of each selected subscriber who was active before.
func (c Comparison) WereActive() []router.Subscriber {
	subscribers := make([]router.Subscriber, 0, len(c.pairs.before))
	for is := range c.wereActive {
		subscribers = append(subscribers, is.Subscriber)
	}
	return subscribers
}

// Unprobed counts those of [Comparison.WereActive] who may be cut off beyond the router without it showing.
func (c Comparison) Unprobed() (count int) {
	for is := range c.wereActive {
		if _, probed := is.Answered(); !probed && !is.Session() && is.status() != router.Standby {
			count++
		}
	}
	return count
}

// Changes returns the changes, in order of router, place and kind.
func (c Comparison) Changes() []Change {
	changes := slices.DeleteFunc(c.pairs.changes(), func(ch Change) bool { return !c.selects(ch.Before, ch.After) })
	sorting.Stable(changes, func(x, y Change) int {
		a, b := x.Subscriber(), y.Subscriber()
		return cmp.Or(join.CompareNames(a.Snapshot.Router, b.Snapshot.Router), join.CompareCircuits(a.Port.Circuit, b.Port.Circuit),
			a.Port.Tunnel.Compare(b.Port.Tunnel), cmp.Compare(x.Kind, y.Kind))
	})
	return changes
}

// judge refuses the sides if a part that tells who exists is incomplete, and says what it cannot compare.
func (q *Question) judge(before, after []*router.Snapshot) (outcome query.Outcome, err error) {
	all := slices.Concat(before, after)
	for i, snap := range all {
		other := all[0]
		if i < len(before) {
			other = after[0]
		}
		// Without descriptions or circuits on one side, everybody would seem to have gone.
		identity := query.Demand{Whole: part.Interfaces, Purpose: "no verdict"}
		for _, one := range (part.Graph | part.Links).Each() {
			if other.Gaps.Whole(one) {
				identity.Whole |= one
			}
		}
		side, err := query.Judge(snap, append(query.DemandsOf(&q.selection), identity, query.Comparable(snap, other, part.Neighbors|part.Circuits))...)
		if err != nil {
			return outcome, err
		}
		outcome.Merge(side)
	}
	for _, lack := range []struct {
		part part.Set
		what string
	}{{part.Routes, "routes"}, {part.Graph, "circuits and limits"}} {
		if at := slices.IndexFunc(all, func(snap *router.Snapshot) bool { return !snap.Gaps.Without(part.TooLarge).Whole(lack.part) }); at >= 0 {
			outcome.Warn("%s are not compared: %v", lack.what, all[at].Gaps.Reason(lack.part))
		}
	}
	warnOfOddSides(before, after, &outcome)
	return outcome, nil
}

// warnOfOddSides names the routers whose counters cannot be compared.
func warnOfOddSides(before, after []*router.Snapshot, outcome *query.Outcome) {
	later := map[string]*router.Snapshot{}
	for _, snap := range after {
		later[snap.Router] = snap
	}
	for _, was := range before {
		is := later[was.Router]
		if !SeveralRouters(before, after) {
			is = after[0]
		}
		if is == nil {
			outcome.Warn("the later side has no router named %s, so its subscribers have all moved or gone", was.Router)
		} else if query.Backwards(was, is) {
			outcome.Warn("%s is older than %s, so who went quiet is not known", is.Name, was.Name)
		}
	}
}
