// Package nodes answers which netgraph node is which interface, and on which circuit.
package nodes

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Request is the question as a user writes it. A key may also be a glob, or the name of a node that has no interface.
type Request struct {
	match.Request
	// All includes the nodes that stand for no interface.
	All bool
}

// Row is one node. The embedded row has no entry, only the interface, if there
// is one, and a port that has the node.
type Row struct {
	join.Row
	// Neighbors counts the learned entries. It is negative if that is not known.
	Neighbors int
	Router    string
}

// Hooks counts the node's hooks. It is negative if that is not known.
func (r *Row) Hooks() int {
	if !r.Port.Node.HooksKnown() {
		return -1
	}
	return r.Port.Node.Hooks
}

// Question is a request that has been checked.
type Question struct {
	request   Request
	selection match.Selection
}

// Prepare checks a request.
func Prepare(request Request) (*Question, error) {
	selection, err := request.Selection()
	selection.KeepsOthers = true // The entries of every node are counted.
	return &Question{request, selection}, err
}

// Need says what must be read to answer the question.
func (q *Question) Need() router.Need {
	return router.Need{Selection: q.selection, Nodes: true, OptionalEntries: true}
}

// Demand is what a snapshot must have.
func Demand() query.Demand { return query.Demand{Present: part.Graph} }

// Answer returns the nodes that the question selects, router by router and in order of interface name.
func (q *Question) Answer(snaps ...*router.Snapshot) (rows []Row, outcome query.Outcome, err error) {
	listed := make([][]router.Node, len(snaps))
	for i, snap := range snaps {
		one, err := query.Judge(snap, Demand())
		if err != nil {
			return nil, outcome, err
		}
		outcome.Merge(one)
		listed[i] = slices.DeleteFunc(slices.Clone(snap.Nodes), func(n router.Node) bool { return !q.request.All && !n.Type.IsInterface() })
	}
	names, keys := q.splitKeys(listed)
	places := q.selection
	places.Keys = match.Keys{}
	var searched []match.Router
	if len(keys.Keys.All()) > 0 || places.Searches() {
		searched = query.Searchable(snaps...)
	}
	byKey, byPlace := keys.Filter(searched...), places.Filter(searched...)
	if err := errors.Join(byKey.Mistyped(), byPlace.Mistyped()); err != nil {
		return nil, outcome, err
	}
	for i, snap := range snaps {
		selected := slices.DeleteFunc(listed[i], func(n router.Node) bool {
			named := len(q.request.Keys) == 0 || isNamed(n, names) || keys.Narrows() && byKey.Line(n.Interface, n.Port)
			return !named || !byPlace.Line(n.Interface, n.Port)
		})
		rows = appendRows(rows, snap, selected)
	}
	if len(rows) == 0 && q.selection.Narrows() {
		outcome.NoMatch((&match.Selection{Circuits: places.Circuits, Places: places.Places}).Parts(), "no node matches", snaps...)
	}
	return rows, outcome, nil
}

func appendRows(rows []Row, snap *router.Snapshot, nodes []router.Node) []Row {
	learned, first := countLearned(snap), len(rows)
	rows = slices.Grow(rows, len(nodes))
	for _, n := range nodes {
		row := Row{Row: join.Row{Port: n.Port, Interface: n.Interface}, Neighbors: -1, Router: snap.Router}
		if n.Interface != nil {
			row.Index = n.Interface.Index
		}
		if n.Interface != nil && learned != nil {
			row.Neighbors = int(learned[row.Index])
		}
		rows = append(rows, row)
	}
	sorting.Stable(rows[first:], func(a, b Row) int {
		if (a.Interface == nil) != (b.Interface == nil) {
			return cmp.Compare(len(b.InterfaceName()), len(a.InterfaceName())) // A node with no interface comes last.
		}
		return join.CompareNames(a.InterfaceName(), b.InterfaceName())
	})
	return rows
}

// splitKeys tells the keys that name one of some nodes from those that must be looked for among the subscribers.
func (q *Question) splitKeys(listed [][]router.Node) (names match.Patterns, others *match.Selection) {
	var keys []match.Key
	for _, k := range q.selection.Keys.All() {
		isNode := func(n router.Node) bool { return isNamed(n, match.Patterns{k.Text}) }
		if slices.ContainsFunc(listed, func(nodes []router.Node) bool { return slices.ContainsFunc(nodes, isNode) }) {
			names = append(names, k.Text)
		} else {
			keys = append(keys, k)
		}
	}
	return names, &match.Selection{Keys: match.NewKeys(keys)}
}

func isNamed(n router.Node, names match.Patterns) bool {
	return names.MatchNode(n.Node) || n.Interface != nil && names.Match(string(n.Interface.Name))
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
