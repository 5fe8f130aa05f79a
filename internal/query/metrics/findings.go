package metrics

import (
	"slices"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

var findings = &Metric{
	Name: "ngarp_findings", Type: Gauge, Labels: []string{"check", "severity"},
	Help: "What ngarp check finds. A check that lacks its input has no series.",
}

func findingSeries(snap *router.Snapshot) (series []Series) {
	if !snap.Gaps.Whole(partsRead) {
		return nil
	}
	result, _, err := check.Run(asCheckReadsIt(snap), check.Defaults())
	if err != nil {
		return nil
	}
	counts := map[*check.Check]uint64{}
	for i := range result.Findings {
		counts[result.Findings[i].Check]++
	}
	for i := range check.Checks {
		c := &check.Checks[i]
		series = append(series, findings.series(counts[c], c.Name, c.Severity.Severity()))
	}
	return series
}

// asCheckReadsIt returns a snapshot without the entries that the checks do not ask
// for. They would take the router's own address on many circuits for a conflict.
func asCheckReadsIt(snap *router.Snapshot) *router.Snapshot {
	wanted, narrowed := check.Need().Filter.States, *snap
	narrowed.Entries = slices.DeleteFunc(slices.Clone(snap.Entries), func(row join.Row) bool { return !slices.Contains(wanted, row.State) })
	return &narrowed
}
