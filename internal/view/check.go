package view

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/render"
)

// Findings returns the rows of the check command. Their text form is that of a monitoring plugin.
func Findings(verdict *check.Verdict) render.Rows[check.Finding] {
	text := func(w io.Writer, _ render.Options) error { return writeVerdict(w, verdict) }
	sheet := findingSheet()
	addRouterEverywhere(sheet, verdict.Several(), func(f *check.Finding) string { return f.Router })
	return render.Rows[check.Finding]{Sheet: sheet, Items: verdict.Findings(), Text: text}
}

func findingSheet() *render.Sheet[check.Finding] {
	list := func(key string, of func(*check.Finding) []string) render.Column[check.Finding] {
		return render.Column[check.Finding]{Key: key, Write: func(c *render.Cell, f *check.Finding) { c.Texts(of(f)) }}
	}
	keys := strings.Fields("check severity message ips macs interfaces nodes hooks")
	return &render.Sheet[check.Finding]{JSON: keys, CSV: slices.Clone(keys), Table: slices.Clone(keys[:3]), Columns: []render.Column[check.Finding]{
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

// writeVerdict writes the status line, and then a few findings of each kind. Of several routers, the worst come first.
func writeVerdict(w io.Writer, v *check.Verdict) error {
	var (
		summaries, figures []string
		details            strings.Builder
	)
	if len(v.Failed) > 0 {
		const named = 5
		summaries = append(summaries, query.Few(v.Failed, named, pluginName)+" could not be checked")
	}
	results, well := slices.Clone(v.Results), 0
	slices.SortStableFunc(results, func(a, b *check.Result) int { return int(b.Status()) - int(a.Status()) })
	for _, r := range results {
		prefix, label := "", func(name string) string { return name }
		if v.Several() {
			prefix = pluginName(r.Router) + ": "
			label = func(name string) string { return "'" + labelEscapes.Replace(pluginName(r.Router)) + "::" + name + "'" }
		}
		summary, bySeverity := writeFindings(&details, r, prefix)
		if v.Several() && len(r.Findings)+len(r.Unchecked) == 0 {
			well++
		} else {
			summaries = append(summaries, prefix+summary)
		}
		figures = append(figures, fmt.Sprintf("%s=%d %s=%d %s=%d %s=%d %s=%d", label("critical"), bySeverity[check.Critical], label("warning"),
			bySeverity[check.Warning], label("info"), bySeverity[check.OK], label("neighbors"), r.Neighbors, label("circuits"), r.Circuits))
	}
	if well > 0 {
		summaries = append(summaries, "no findings on "+query.Plural(well, "router", "routers"))
	}
	_, err := fmt.Fprintf(w, "NGARP %v - %s | %s\n%s", v.Status(), strings.Join(summaries, "; "), strings.Join(figures, " "), details.String())
	return err
}

func pluginName(name string) string { return pluginText(render.Printable(name)) }

// labelEscapes hides the two characters that would end a label of performance data.
var labelEscapes = strings.NewReplacer("'", `\x27`, "=", `\x3d`)

// writeFindings writes a few of one router's findings of each kind, each with a prefix. It returns the router's part of the status line.
func writeFindings(details *strings.Builder, r *check.Result, prefix string) (line string, bySeverity [check.Critical + 1]int) {
	var summary []string
	byCheck := map[string]int{}
	for _, findings := range split(r.Findings, kindOf) {
		const mostInFull, examples = 10, 5
		kind, shown := kindOf(&findings[0]), findings
		bySeverity[kind.Severity] += len(findings)
		if byCheck[kind.Name] == 0 {
			summary = append(summary, kind.Name)
		}
		byCheck[kind.Name] += len(findings)
		if len(findings) > mostInFull {
			shown = append(shown[:examples:examples], check.Finding{Message: fmt.Sprintf("and %d more; -o json lists all", len(findings)-examples)})
		}
		for _, f := range shown {
			fmt.Fprintf(details, "%s %s: %s%s\n", kind.Severity.Severity(), kind.Name, prefix, pluginName(f.Message))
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
	return strings.Join(summary, ", "), bySeverity
}
