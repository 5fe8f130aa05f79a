package query

import (
	"fmt"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Searchable returns some snapshots in the form that keys are looked for in.
func Searchable(snaps ...*router.Snapshot) []match.Router {
	routers := make([]match.Router, len(snaps))
	for i, snap := range snaps {
		routers[i] = snap.Searchable()
	}
	return routers
}

// OthersStates are those of the rows that show another machine, which is all that
// diff and check look at. With a /30 to each subscriber, that is half the table.
func OthersStates() (states []join.State) {
	for state := range join.StatePeer + 1 {
		if state != join.StateLocal && state != join.StateIncomplete {
			states = append(states, state)
		}
	}
	return states
}

// DemandsOf returns what a snapshot must have for a selection to be judged on it.
// Without that, an empty result would wrongly say that nothing matches. A circuit
// needs no graph, since a vlan(4) has one without; see [match.Selection.Parts].
func DemandsOf(s *match.Selection) (demands []Demand) {
	if len(s.Interfaces) > 0 || s.NeedsPorts() {
		demands = append(demands, Demand{Present: part.Interfaces, Purpose: "cannot filter by interface, node or circuit"})
	}
	if len(s.Nodes) > 0 {
		demands = append(demands, Demand{Present: part.Graph, Purpose: "cannot filter by node"})
	}
	return demands
}

// RefuseUnknown returns an error for the first of some keys that find nobody.
// A comparison would otherwise say of a mistyped key that nothing has changed.
func RefuseUnknown(unknown []match.Key) error {
	if len(unknown) > 0 {
		return fmt.Errorf("%q finds nobody on either side", unknown[0].Text)
	}
	return nil
}
