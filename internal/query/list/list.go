// Package list answers where an address, a MAC or a subscriber is: it selects ARP and
// NDP entries, and the peers of point-to-point interfaces.
package list

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// Request is the question as a user writes it.
type Request struct {
	match.Request
	// Routes are addresses whose next hops are wanted.
	Routes []string
	// FIB is the routing table for Routes, if one is named.
	FIB *int
}

// Question is a request that has been checked.
type Question struct {
	request   Request
	selection match.Selection
	routed    []netip.Addr
	fib       join.FIB
}

// Prepare checks a request.
func Prepare(request Request) (*Question, error) {
	selection, err := request.Selection()
	routed, routeErr := parseRouted(request.Routes)
	fib, fibErr := request.checkFIB()
	return &Question{request, selection, routed, fib}, errors.Join(err, routeErr, fibErr)
}

func (r *Request) checkFIB() (join.FIB, error) {
	switch {
	case r.FIB == nil:
		return join.FIB{}, nil
	case len(r.Routes) == 0:
		return join.FIB{}, errors.New("--fib says where --route looks, and needs it")
	case *r.FIB < 0 || *r.FIB > math.MaxUint16:
		return join.FIB{}, fmt.Errorf("--fib takes a number from 0 to %d, not %d", math.MaxUint16, *r.FIB)
	}
	return join.KnownFIB(uint16(*r.FIB)), nil
}

// Need says what must be read to answer the question.
func (q *Question) Need() router.Need {
	if len(q.routed) > 0 {
		// The selection is applied afterwards, to tell a hop that it removes from one with no entry.
		all := q.selection
		all.KeepsOthers, all.NoIPv4, all.NoIPv6 = true, false, false
		return router.Need{Selection: all, Addresses: q.routed, FIB: q.fib, Circuits: !q.request.NoNetgraph}
	}
	return router.Need{Selection: q.selection, Circuits: !q.request.NoNetgraph}
}

// Answer returns the rows that the question selects, router by router. Those of
// a single router may be its snapshot's own.
func (q *Question) Answer(snaps []*router.Snapshot) (rows []join.Row, outcome query.Outcome, err error) {
	var hopless query.Outcome
	filter := q.selection.Filter(query.Searchable(snaps...)...)
	if err := filter.Mistyped(); err != nil {
		return nil, outcome, err
	}
	for i, snap := range snaps {
		one, err := query.Judge(snap, q.demands()...)
		if err != nil {
			return nil, outcome, err
		}
		found := snap.Entries
		if len(q.routed) > 0 {
			found = nextHops(snap, filter, len(snaps) > 1, &hopless)
		} else if q.selection.Searches() {
			found = slices.DeleteFunc(slices.Clone(found), func(row join.Row) bool { return !filter.Entry(&row) })
		}
		one.WarnUnnamed(snap, found)
		if len(found) > 0 && q.selection.HasCircuits() {
			one.WarnUnsaved(snap, q.selection.Parts(), "more entries may match")
		}
		if len(found) > 0 {
			one.WarnUnsaved(snap, query.FilteredTables(snap), "there may be more entries")
		}
		outcome.Merge(one)
		if i == 0 {
			rows = found[:len(found):len(found)]
			continue
		}
		for _, row := range found {
			row.Origin = uint16(i)
			rows = append(rows, row)
		}
	}
	if len(q.routed) > 0 {
		warnOfUnrouted(q.routed, snaps, &outcome)
		outcome.Merge(hopless)
	}
	switch {
	case len(rows) > 0:
	case len(q.routed) > 0:
		outcome.Negative()
	case q.selection.Narrows():
		outcome.NoMatch(q.selection.Parts()|query.PartialTables(snaps...)|partialPeers(snaps), "no entry matches"+q.hint(), snaps...)
	default:
		for _, snap := range snaps {
			outcome.WarnUnsaved(snap, query.FilteredTables(snap), "there may be entries")
		}
	}
	return rows, outcome, nil
}

// partialPeers returns the interface list if a text shows some point-to-point
// interfaces and may lack others, whose peers would be rows too.
func partialPeers(snaps []*router.Snapshot) part.Set {
	for _, snap := range snaps {
		if snap.Live || snap.Gaps.Extent(part.Interfaces) != part.Partial {
			continue
		}
		for ifc := range snap.Interfaces.All() {
			if ifc.Flags&parse.InterfacePointToPoint != 0 {
				return part.Interfaces
			}
		}
	}
	return 0
}

func (q *Question) demands() []query.Demand {
	if len(q.routed) == 0 {
		return query.DemandsOf(&q.selection)
	}
	// A better route may be in a part of the table that is lost.
	return append(query.DemandsOf(&q.selection), query.Demand{Whole: part.Routes})
}

// hint suggests what to try when one address has no entry.
func (q *Question) hint() string {
	if keys := q.selection.Keys.All(); len(keys) == 1 && keys[0].Address.IsValid() && !keys[0].Address.IsLinkLocalUnicast() {
		return "; for an address in a routed subnet, try --route " + keys[0].Address.String()
	}
	return ""
}
