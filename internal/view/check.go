package view

import (
	"fmt"
	"io"
	"strings"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/render"
)

// Findings returns the rows of the check command. Their text form is that of a monitoring plugin.
func Findings(result *check.Result) render.Rows[check.Finding] {
	text := func(w io.Writer, _ render.Options) error { return writeVerdict(w, result) }
	return render.Rows[check.Finding]{Sheet: findingSheet(), Items: result.Findings, Text: text}
}

func findingSheet() *render.Sheet[check.Finding] {
	list := func(key string, of func(*check.Finding) []string) render.Column[check.Finding] {
		return render.Column[check.Finding]{Key: key, Write: func(c *render.Cell, f *check.Finding) { c.Texts(of(f)) }}
	}
	keys := strings.Fields("check severity message ips macs interfaces nodes hooks")
	return &render.Sheet[check.Finding]{JSON: keys, CSV: keys, Table: keys[:3], Columns: []render.Column[check.Finding]{
		{Key: "check", Write: func(c *render.Cell, f *check.Finding) { c.Word(f.Check.Name) }},
		{Key: "severity", Write: func(c *render.Cell, f *check.Finding) { c.Word(f.Severity.Severity()) }},
		{Key: "message", Write: func(c *render.Cell, f *check.Finding) { render.Text(c, f.Message) }},
		list("ips", func(f *check.Finding) []string { return f.IPs }),
		list("macs", func(f *check.Finding) []string { return f.MACs }),
		list("interfaces", func(f *check.Finding) []string { return f.Interfaces }),
		list("nodes", func(f *check.Finding) []string { return f.Nodes }),
		list("hooks", func(f *check.Finding) []string { return f.Hooks }),
	}}
}

// pluginText keeps a name from being taken for performance data, which starts at a bar.
func pluginText(text string) string { return strings.ReplaceAll(text, "|", `\x7c`) }

// WriteUnknown writes the status line of a check that could not run.
func WriteUnknown(w io.Writer, cause error) error {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	_, err := fmt.Fprintf(w, "NGARP %v - %s\n", check.Unknown, pluginText(render.Message(first)))
	return err
}

// findingKind is what the findings have in common that are shown together.
type findingKind struct {
	Name     string
	Severity check.Status
}

func kindOf(f *check.Finding) findingKind { return findingKind{f.Check.Name, f.Severity} }

// writeVerdict writes the status line, and then a few findings of each kind.
func writeVerdict(w io.Writer, r *check.Result) error {
	var (
		status     check.Status
		bySeverity [check.Critical + 1]int
		summary    []string
		byCheck    = map[string]int{}
		details    strings.Builder
	)
	for _, findings := range split(r.Findings, kindOf) {
		const mostInFull, examples = 10, 5
		kind, shown := kindOf(&findings[0]), findings
		status = max(status, kind.Severity)
		bySeverity[kind.Severity] += len(findings)
		if byCheck[kind.Name] == 0 {
			summary = append(summary, kind.Name)
		}
		byCheck[kind.Name] += len(findings)
		if len(findings) > mostInFull {
			shown = append(shown[:examples:examples], check.Finding{Message: fmt.Sprintf("and %d more; -o json lists all", len(findings)-examples)})
		}
		for _, f := range shown {
			fmt.Fprintf(&details, "%s %s: %s\n", kind.Severity.Severity(), kind.Name, pluginText(render.Printable(f.Message)))
		}
	}
	for i, name := range summary {
		summary[i] = fmt.Sprintf("%d %s", byCheck[name], name)
	}
	if len(summary) == 0 {
		summary = []string{"no findings"}
	}
	for _, unchecked := range r.Unchecked {
		summary = append(summary, pluginText(render.Message(unchecked)))
	}
	_, err := fmt.Fprintf(w, "NGARP %v - %s | critical=%d warning=%d info=%d neighbors=%d circuits=%d\n%s", status, strings.Join(summary, ", "),
		bySeverity[check.Critical], bySeverity[check.Warning], bySeverity[check.OK], r.Neighbors, r.Circuits, details.String())
	return err
}
