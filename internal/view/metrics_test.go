package view_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
)

func TestMetricsKeepOddNamesValidAndDistinct(t *testing.T) {
	plain := &metrics.Metric{Name: "a", Type: metrics.Gauge, Help: "First."}
	labeled := &metrics.Metric{Name: "b_total", Type: metrics.Counter, Help: "Second.", Labels: []string{"name", "tag"}}
	series := []metrics.Series{{Metric: plain, Value: 1<<64 - 1}}
	for _, name := range []string{`"ü"`, "\xff", `\xff`, "\n", `\n`} {
		series = append(series, metrics.Series{Metric: labeled, Labels: []string{name, ""}})
	}
	for format, want := range map[render.Format]string{
		render.Table: `# HELP a First.
# TYPE a gauge
a 18446744073709551615
# HELP b_total Second.
# TYPE b_total counter
b_total{name="\"ü\"",tag=""} 0
b_total{name="\\xff",tag=""} 0
b_total{name="\\x5cxff",tag=""} 0
b_total{name="\\x0a",tag=""} 0
b_total{name="\\n",tag=""} 0
`,
		render.JSONLines: `{"name":"a","labels":{},"value":18446744073709551615}
{"name":"b_total","labels":{"name":"\"ü\"","tag":null},"value":0}
{"name":"b_total","labels":{"name":"\\xff","tag":null},"value":0}
{"name":"b_total","labels":{"name":"\\x5cxff","tag":null},"value":0}
{"name":"b_total","labels":{"name":"\u000a","tag":null},"value":0}
{"name":"b_total","labels":{"name":"\\n","tag":null},"value":0}
`,
	} {
		var got strings.Builder
		if err := view.Metrics(series).Print(&got, render.Options{Format: format}); err != nil || got.String() != want {
			t.Errorf("got\n%swant\n%s%v", &got, want, err)
		}
	}
}
