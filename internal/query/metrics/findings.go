package metrics

import (
	"slices"

	"github.com/ngarp/ngarp/internal/query/check"
)

var findings = &Metric{
	Name: "ngarp_findings", Type: Gauge, Labels: []string{"check", "severity"},
	Help: "What ngarp check finds. A check that lacks its input has no series.",
}

func findingSeries(result *check.Result) (series []Series) {
	type kind struct {
		check    *check.Check
		severity check.Status
	}
	counts := map[kind]uint64{}
	for i := range result.Findings {
		counts[kind{result.Findings[i].Check, result.Findings[i].Severity}]++
	}
	for i := range check.Checks {
		c := &check.Checks[i]
		if slices.Contains(result.NotRun, c) {
			continue
		}
		for _, severity := range c.Severities {
			series = append(series, findings.series(counts[kind{c, severity}], c.Name, severity.Severity()))
		}
	}
	return series
}
