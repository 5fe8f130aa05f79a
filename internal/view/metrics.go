package view

import (
	"io"
	"strconv"

	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/render"
)

// Metrics returns the rows of the metrics command. Their text form is the one that Prometheus scrapes.
func Metrics(series []metrics.Series) render.Rows[metrics.Series] {
	text := func(w io.Writer, _ render.Options) error { return writeExposition(w, series) }
	return render.Rows[metrics.Series]{Sheet: seriesSheet(), Items: series, Text: text}
}

func seriesSheet() *render.Sheet[metrics.Series] {
	labelsOf := map[*metrics.Metric][]render.Column[metrics.Series]{}
	keys := []string{"name", "labels", "value"}
	return &render.Sheet[metrics.Series]{JSON: keys, CSV: keys, Table: keys, Columns: []render.Column[metrics.Series]{
		{Key: "name", Write: func(c *render.Cell, s *metrics.Series) { c.Word(s.Metric.Name) }},
		{Key: "labels", Write: func(c *render.Cell, s *metrics.Series) {
			if labelsOf[s.Metric] == nil {
				labelsOf[s.Metric] = labelColumns(s.Metric)
			}
			render.Object(c, labelsOf[s.Metric], s)
		}},
		{Key: "value", Write: func(c *render.Cell, s *metrics.Series) { c.Uint(s.Value) }},
	}}
}

func labelColumns(metric *metrics.Metric) (columns []render.Column[metrics.Series]) {
	for i, name := range metric.Labels {
		write := func(c *render.Cell, s *metrics.Series) { render.Text(c, s.Labels[i]) }
		columns = append(columns, render.Column[metrics.Series]{Key: name, Write: write})
	}
	return columns
}

// writeExposition writes version 0.0.4 of Prometheus's text format.
func writeExposition(w io.Writer, series []metrics.Series) error {
	out := render.NewBuffer(w, render.Table)
	for i := range series {
		s := &series[i]
		line := out.Bytes()
		if m := s.Metric; i == 0 || m != series[i-1].Metric {
			line = append(line, "# HELP "+m.Name+" "+m.Help+"\n# TYPE "+m.Name+" "+string(m.Type)+"\n"...)
		}
		line = appendLabels(append(line, s.Metric.Name...), s)
		out.Keep(append(strconv.AppendUint(append(line, ' '), s.Value, 10), '\n'))
	}
	return out.Flush()
}

func appendLabels(b []byte, s *metrics.Series) []byte {
	if len(s.Labels) == 0 {
		return b
	}
	separator := byte('{')
	for i, name := range s.Metric.Labels {
		b = append(append(append(b, separator), name...), '=')
		b, separator = appendLabelValue(b, s.Labels[i]), ','
	}
	return append(b, '}')
}

// appendLabelValue quotes a name. Prometheus takes only UTF-8, so the name is first
// made printable as for a table, which keeps different names different.
func appendLabelValue(b []byte, name string) []byte {
	var room [64]byte // Most names fit here, and then cost no allocation.
	b = append(b, '"')
	for _, c := range render.AppendPrintable(room[:0], name) {
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, '"')
}
