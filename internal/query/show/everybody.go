package show

import (
	"cmp"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Everybody returns the subscribers of a router, in order of circuit and then of tunnel.
func Everybody(snap *router.Snapshot) ([]Row, query.Outcome, error) {
	outcome, err := query.Judge(snap, Demand())
	if err != nil {
		return nil, outcome, err
	}
	outcome.WarnUnsaved(snap, part.Interfaces|part.Graph, "there may be more subscribers")
	rows := make([]Row, 0, snap.Interfaces.Len())
	for sub := range snap.Subscribers() {
		if !sub.IsBetweenUses() {
			rows = append(rows, Row{Subscriber: sub})
		}
	}
	slices.SortFunc(rows, func(a, b Row) int {
		if a.Port.Circuit.Known() != b.Port.Circuit.Known() {
			return cmp.Compare(b.Port.Circuit.Trunk, a.Port.Circuit.Trunk) // Those with no trunk come last.
		}
		if order := join.CompareCircuits(a.Port.Circuit, b.Port.Circuit); order != 0 {
			return order
		}
		return cmp.Or(a.Port.Tunnel.Compare(b.Port.Tunnel), join.CompareNames(a.Interface.Name, b.Interface.Name))
	})
	return rows, outcome, nil
}

// Group is the subscribers that are counted together.
type Group struct {
	Router string
	ngbridge.OuterTag
	// Transport is set only where there is no trunk, and not if the circuit is unknown.
	Transport ngbridge.Transport
}

// Count is the subscribers of one group.
type Count struct {
	Group
	Subscribers uint64
	ByStatus    [router.StatusCount]uint64
}

func groupOf(sub *router.Subscriber) Group {
	g := Group{Router: sub.Snapshot.Router, OuterTag: sub.Port.OuterTag()}
	if g.Trunk == "" && !sub.Port.Unsure() {
		g.Transport = cmp.Or(sub.Port.Transport, ngbridge.Ethernet)
	}
	return g
}

// Summarize counts diagnosed rows by status. The groups come router by router, and those with no trunk last.
func Summarize(rows []Row) (counts []Count) {
	places, routers := map[Group]int{}, map[string]int{}
	for i := range rows {
		row := &rows[i]
		if row.Infrastructure || row.IsBetweenUses() {
			continue
		}
		g := groupOf(&row.Subscriber)
		at, seen := places[g]
		if !seen {
			at, counts = len(counts), append(counts, Count{Group: g})
			places[g], routers[g.Router] = at, cmp.Or(routers[g.Router], len(counts))
		}
		counts[at].Subscribers++
		counts[at].ByStatus[row.Diagnosis.Status]++
	}
	sorting.Sort(counts, func(a, b Count) int {
		return cmp.Or(cmp.Compare(routers[a.Router], routers[b.Router]), a.ComparePlace(b.Group))
	})
	return counts
}

// ComparePlace orders groups by trunk and tag, and puts those with no trunk last.
func (g Group) ComparePlace(other Group) int {
	if (g.Trunk == "") != (other.Trunk == "") {
		return cmp.Compare(other.Trunk, g.Trunk)
	}
	return cmp.Or(join.CompareNames(g.Trunk, other.Trunk), cmp.Compare(g.Tag, other.Tag), cmp.Compare(other.Transport, g.Transport))
}
