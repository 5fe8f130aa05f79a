package query_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/router"
)

// graphIs returns a snapshot whose only gap is in the graph.
func graphIs(extent part.Extent, cause part.Cause) *router.Snapshot {
	return &router.Snapshot{Gaps: part.Gaps{{Parts: part.Graph, Extent: extent, Cause: cause, Reason: errors.New("why")}}}
}

func TestJudge(t *testing.T) {
	present, whole := query.Demand{Present: part.Graph}, query.Demand{Whole: part.Graph}
	for name, c := range map[string]struct {
		snap   *router.Snapshot
		demand query.Demand
		want   string // want is the warnings, the faults, the status and the refusal.
	}{
		"no gap":                 {new(router.Snapshot), whole, "[] [] 0 <nil>"},
		"not saved":              {graphIs(part.Absent, part.NotSaved), query.Demand{}, "[] [] 0 <nil>"},
		"unreadable":             {graphIs(part.Absent, part.Unreadable), query.Demand{}, "[nodes and circuits are missing: why] [] 0 <nil>"},
		"absent and needed":      {graphIs(part.Absent, part.NotSaved), present, "[] [] 0 why"},
		"partial and needed":     {graphIs(part.Partial, part.Unreadable), present, "[why] [] 0 <nil>"},
		"partial, not enough":    {graphIs(part.Partial, part.Unreadable), whole, "[] [] 0 why"},
		"damaged":                {graphIs(part.Partial, part.Damaged), present, "[] [why] 2 <nil>"},
		"damaged, not enough":    {graphIs(part.Partial, part.Damaged), whole, "[] [] 0 why"},
		"damaged, for a verdict": {graphIs(part.Partial, part.Damaged), query.Demand{Undamaged: true}, "[] [] 0 why"},
		"with a purpose": {
			graphIs(part.Absent, part.NotSaved), query.Demand{Present: part.Graph, Purpose: "cannot"},
			"[] [] 0 cannot: the netgraph graph is missing: why",
		},
	} {
		o, err := query.Judge(c.snap, c.demand)
		if got := fmt.Sprint(o.Warnings, o.Faults, o.Status, err); got != c.want {
			t.Errorf("%s gives %s, want %s", name, got, c.want)
		}
	}
}

func TestNoMatchIsAnAnswerOnlyWhereAllIsKnown(t *testing.T) {
	for parts, want := range map[part.Set]int{part.ARP: query.StatusNegative, part.Graph: query.StatusError} {
		var o query.Outcome
		o.NoMatch(parts, "nothing", new(router.Snapshot), graphIs(part.Partial, part.NotSaved))
		if o.Status != want || len(o.Warnings)+len(o.Faults) != 1 {
			t.Errorf("a filter on %v gives %+v, want the status %d", parts, o, want)
		}
	}
}
