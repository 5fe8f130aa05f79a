package diff

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Request is the question as a user writes it. A change is selected if either side of it is.
type Request struct {
	match.Request
	// Unheard also reports the learned entries that did nothing but age.
	Unheard bool
}

// Question is a request that has been checked.
type Question struct {
	request   Request
	selection match.Selection
}

// Prepare checks a request.
func Prepare(request Request) (*Question, error) {
	selection, err := request.Selection()
	return &Question{request, selection}, err
}

// Need says what must be read on each side. Both are read whole, because a move
// out of the selection would otherwise look like a loss.
func (q *Question) Need() router.Need {
	all := match.Selection{NoIPv4: q.selection.NoIPv4, NoIPv6: q.selection.NoIPv6, States: query.OthersStates()}
	if q.selection.Searches() || q.selection.HasCircuits() {
		all = q.selection
		all.KeepsOthers = true
	}
	return router.Need{Selection: all, Circuits: !q.request.NoNetgraph, Subscribers: q.selection.HasCircuits()}
}

// Answer returns what changed between two snapshots.
func (q *Question) Answer(before, after *router.Snapshot) ([]Change, query.Outcome, error) {
	var outcome query.Outcome
	parts := part.Neighbors | part.Interfaces
	if !q.request.NoNetgraph {
		parts |= part.Circuits
	}
	for _, sides := range [][2]*router.Snapshot{{before, after}, {after, before}} {
		snap := sides[0]
		side, err := query.Judge(snap, append(query.DemandsOf(&q.selection), query.Comparable(snap, sides[1], parts))...)
		if err != nil {
			return nil, outcome, err
		}
		side.WarnUnnamed(snap, snap.Entries)
		outcome.Merge(side)
	}
	o, err := q.commonGround(before, after, &outcome)
	if err != nil {
		return nil, outcome, err
	}
	filter := q.selection.Filter(query.Searchable(before, after)...)
	changes := slices.DeleteFunc(compare(before, after, o), func(c Change) bool {
		return (c.Before == nil || !filter.Entry(c.Before)) && (c.After == nil || !filter.Entry(c.After))
	})
	if err := refuseUnprovenPeers(changes, before, after); err != nil {
		return nil, outcome, err
	}
	if len(changes) > 0 {
		outcome.Negative()
		return changes, outcome, nil
	}
	// An unknown circuit matches no filter, so finding no change proves nothing without the whole graph.
	demand := query.Demand{Whole: q.selection.Parts() & part.Graph, Purpose: "cannot filter by node or circuit"}
	for _, snap := range []*router.Snapshot{before, after} {
		if _, err := query.Judge(snap, demand); err != nil {
			return nil, outcome, err
		}
	}
	// An address or a MAC that has no entry on either side has truly not changed.
	hasNoEntry := func(k match.Key) bool { return k.NamesEntries() && slices.Contains(q.selection.Keys.All(), k) }
	return nil, outcome, query.RefuseUnknown(slices.DeleteFunc(filter.Unknown(), hasNoEntry))
}

// refuseUnprovenPeers returns an error if a peer seems new or gone, and the side that lacks it has only some interfaces.
func refuseUnprovenPeers(changes []Change, before, after *router.Snapshot) error {
	for _, c := range changes {
		row, lacking := c.Before, after
		if row == nil {
			row, lacking = c.After, before
		}
		if (c.Before == nil || c.After == nil) && row.State == join.StatePeer && !lacking.Gaps.Whole(part.Interfaces) {
			_, err := query.Judge(lacking, query.Demand{Whole: part.Interfaces, Purpose: "no verdict"})
			return err
		}
	}
	return nil
}

// commonGround limits the comparison to what both snapshots know.
func (q *Question) commonGround(a, b *router.Snapshot, outcome *query.Outcome) (options, error) {
	oneSided := func(p part.Set) bool { return a.Gaps.Has(p) != b.Gaps.Has(p) }
	shared := func(p part.Set) bool { return a.Gaps.Has(p) && b.Gaps.Has(p) }
	o := options{Unheard: q.request.Unheard, NoIPv4: oneSided(part.ARP), NoIPv6: oneSided(part.NDP), NoPeers: oneSided(part.Interfaces)}
	o.NoCircuits = o.NoPeers || query.KnowsCircuits(a) != query.KnowsCircuits(b)
	for _, gap := range []struct {
		open bool
		what string
	}{{o.NoIPv4, "ARP entries"}, {o.NoIPv6, "NDP entries"}, {o.NoPeers, "peers"}, {o.NoCircuits, "circuits"}} {
		if gap.open {
			outcome.Warn("%s are not compared: only one of %s and %s has them", gap.what, a.Name, b.Name)
		}
	}
	switch {
	case !shared(part.ARP) && !shared(part.NDP):
		return o, fmt.Errorf("%s and %s have no neighbor table in common", a.Name, b.Name)
	case o.Unheard && !shared(part.Clocks):
		return o, errors.New("--unheard needs the clocks of both readings, which are in a capture's meta.json")
	case o.Unheard && query.Backwards(a, b):
		return o, fmt.Errorf("--unheard needs the earlier reading first, and %s is older than %s", b.Name, a.Name)
	case o.Unheard && query.Rebooted(a, b):
		o.Unheard = false
		outcome.Warn("the router started again between %s and %s, so every entry that it has was heard since", a.Name, b.Name)
	}
	o.ClockJumped = query.ClockJumped(a, b)
	return o, nil
}
