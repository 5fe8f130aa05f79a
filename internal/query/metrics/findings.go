package metrics

import (
	"slices"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/router"
)

var findings = &Metric{
	Name: "ngarp_findings", Type: Gauge, Labels: []string{"check", "severity"},
	Help: "What ngarp check finds. A check that lacks its input has no series.",
}

func findingSeries(snap *router.Snapshot) (series []Series) {
	result := check.Find(snap, check.Defaults())
	counts := map[*check.Check]uint64{}
	for i := range result.Findings {
		counts[result.Findings[i].Check]++
	}
	for i := range check.Checks {
		if c := &check.Checks[i]; !slices.Contains(result.NotRun, c) {
			series = append(series, findings.series(counts[c], c.Name, c.Severity.Severity()))
		}
	}
	return series
}
