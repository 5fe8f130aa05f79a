// Package list answers where an address, prefix or MAC is: it selects ARP and
// NDP entries, and the peers of point-to-point interfaces.
package list

import (
	"errors"
	"net/netip"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
	"github.com/ngarp/ngarp/router/part"
)

// Request is the question as a user writes it.
type Request struct {
	query.Selection
	// Routes are addresses whose next hops are wanted.
	Routes []string
}

// Question is a request that has been checked.
type Question struct {
	request Request
	filter  join.Filter
	routed  []netip.Addr
}

// Prepare checks a request.
func Prepare(request Request) (*Question, error) {
	filter, err := request.Filter()
	routed, routeErr := parseRouted(request.Routes)
	return &Question{request, filter, routed}, errors.Join(err, routeErr)
}

// Need says what must be read to answer the question.
func (q *Question) Need() router.Need {
	return router.Need{Filter: q.filter, Addresses: q.routed, SkipIdle: true, Circuits: !q.request.NoNetgraph}
}

// Answer returns the rows that the question selects. They may be the snapshot's own.
func (q *Question) Answer(snap *router.Snapshot) ([]join.Row, query.Outcome, error) {
	demands := query.DemandsOf(&q.filter)
	if len(q.routed) > 0 {
		demands = append(demands, query.Demand{Present: part.Routes})
	}
	outcome, err := query.Judge(snap, demands...)
	if err != nil {
		return nil, outcome, err
	}
	rows := snap.Entries
	if len(q.routed) > 0 {
		rows = nextHops(snap, &outcome)
	}
	outcome.WarnUnnamed(snap, rows)
	if len(rows) == 0 && (q.request.Narrows() || len(q.routed) > 0) {
		outcome.Negative()
		if len(q.routed) == 0 && len(outcome.Faults) == 0 {
			outcome.Warn("no entry matches%s", q.hint())
		}
	}
	return rows, outcome, nil
}

// hint suggests what to try when one address has no entry.
func (q *Question) hint() string {
	if args := q.request.Args; len(args) == 1 {
		if ip, err := netip.ParseAddr(args[0]); err == nil && !ip.IsLinkLocalUnicast() {
			return "; for an address in a routed subnet, try --route " + ip.String()
		}
	}
	return ""
}
