// Package nodes answers which netgraph node is which interface, and on which circuit.
package nodes

import (
	"cmp"
	"math"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Request is the question as a user writes it. Its Args are names of nodes or of interfaces.
type Request struct {
	query.Selection
	// All includes the nodes that stand for no interface.
	All bool
}

// Row is one node. The embedded row has no entry, only the interface, if there
// is one, and a port that has the node.
type Row struct {
	join.Row
	// Neighbors counts the learned entries. It is negative if that is not known.
	Neighbors int
}

// Question is a request that has been checked.
type Question struct {
	request Request
	filter  join.Filter
}

// Prepare checks a request.
func Prepare(request Request) (*Question, error) {
	places := query.Selection{Interfaces: request.Interfaces, Nodes: request.Nodes, Circuits: request.Circuits}
	filter, err := places.Filter()
	return &Question{request, filter}, err
}

// Need says what must be read to answer the question.
func (q *Question) Need() router.Need {
	return router.Need{Nodes: true, OptionalEntries: true, AnyOrder: true}
}

// Answer returns the nodes that the question selects, in order of interface name.
func (q *Question) Answer(snap *router.Snapshot) ([]Row, query.Outcome, error) {
	outcome, err := query.Judge(snap, query.Demand{Present: part.Graph})
	if err != nil {
		return nil, outcome, err
	}
	learned, names := countLearned(snap), join.Patterns(q.request.Args)
	rows := make([]Row, 0, len(snap.Nodes))
	for _, n := range snap.Nodes {
		if !q.request.All && !n.Type.IsInterface() {
			continue
		}
		row := Row{Row: join.Row{Port: n.Port, Interface: n.Interface}, Neighbors: -1}
		if n.Interface != nil {
			row.Index = n.Interface.Index
		}
		if n.Interface != nil && learned != nil {
			row.Neighbors = int(learned[row.Index])
		}
		named := len(names) == 0 || names.MatchNode(n.Node) || n.Interface != nil && names.Match(string(n.Interface.Name))
		if named && q.filter.Match(&row.Row) {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		if (a.Interface == nil) != (b.Interface == nil) {
			return cmp.Compare(len(b.InterfaceName()), len(a.InterfaceName())) // A node with no interface comes last.
		}
		return join.CompareNames(a.InterfaceName(), b.InterfaceName())
	})
	if len(rows) == 0 && q.request.Narrows() {
		outcome.NoMatch(query.PartsOf(&join.Filter{Circuits: q.filter.Circuits}), "no node matches", snap)
	}
	return rows, outcome, nil
}

// countLearned counts the learned entries by interface index. It returns nil
// if the snapshot has neither neighbor table.
func countLearned(snap *router.Snapshot) []int32 {
	if !snap.Gaps.Has(part.ARP) && !snap.Gaps.Has(part.NDP) {
		return nil
	}
	learned := make([]int32, math.MaxUint16+1)
	for i := range snap.Entries {
		if row := &snap.Entries[i]; row.Learned() && row.Interface != nil {
			learned[row.Index]++
		}
	}
	return learned
}
