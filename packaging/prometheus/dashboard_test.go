package prometheus_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

type panel struct {
	ID      int
	Title   string
	Targets []struct{ Expr string }
}

func dashboardPanels(t *testing.T) []panel {
	var dashboard struct{ Panels []panel }
	must(t, json.Unmarshal([]byte(readText(t, "dashboard.json")), &dashboard))
	return dashboard.Panels
}

// Grafana tells panels apart by their IDs.
func TestEachPanelHasItsOwnID(t *testing.T) {
	titles := map[int]string{}
	for _, panel := range dashboardPanels(t) {
		if other, taken := titles[panel.ID]; taken {
			t.Errorf("%q has the ID of %q", panel.Title, other)
		}
		titles[panel.ID] = panel.Title
	}
}

// dashboardQueries returns the query of each panel, for all routers.
func dashboardQueries(t *testing.T) (queries []string) {
	for _, panel := range dashboardPanels(t) {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$router", ".*"))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no query")
	}
	return queries
}

func TestOnlyMetricsThatExistAreNamedAndAllAreDocumented(t *testing.T) {
	written := slices.Compact(metricName.FindAllString(metricsOf(t, "switch-cut")+metricsOf(t, "bras"), -1))
	manual := readText(t, filepath.Join(recorded.Root(), "docs", "monitoring.md"))
	for _, text := range append(dashboardQueries(t), readText(t, alertRules), manual) {
		for _, name := range metricName.FindAllString(text, -1) {
			if !slices.Contains(written, name) {
				t.Errorf("ngarp writes no %s", name)
			}
		}
	}
	for _, name := range written {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
