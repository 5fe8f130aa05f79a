package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/ngarp/ngarp/internal/render"
)

func severityName(s Status) string { return [...]string{"info", "warning", "critical"}[s] }

// Sheet returns the columns of a finding.
func Sheet() *render.Sheet[Finding] {
	list := func(key string, of func(*Finding) []string) render.Column[Finding] {
		return render.Column[Finding]{Key: key, Write: func(c *render.Cell, f *Finding) { c.Texts(of(f)) }}
	}
	keys := strings.Fields("check severity message ips macs interfaces nodes hooks")
	return &render.Sheet[Finding]{JSON: keys, CSV: keys, Table: keys[:3], Columns: []render.Column[Finding]{
		{Key: "check", Write: func(c *render.Cell, f *Finding) { c.Word(f.Kind.String()) }},
		{Key: "severity", Write: func(c *render.Cell, f *Finding) { c.Word(severityName(f.Kind.Severity())) }},
		{Key: "message", Write: func(c *render.Cell, f *Finding) { render.Text(c, f.Message) }},
		list("ips", func(f *Finding) []string { return f.IPs }),
		list("macs", func(f *Finding) []string { return f.MACs }),
		list("interfaces", func(f *Finding) []string { return f.Interfaces }),
		list("nodes", func(f *Finding) []string { return f.Nodes }),
		list("hooks", func(f *Finding) []string { return f.Hooks }),
	}}
}

// pluginText keeps a name from being taken for performance data, which starts at a bar.
func pluginText(text string) string { return strings.ReplaceAll(render.Printable(text), "|", `\x7c`) }

// WriteUnknown writes the status line of a check that could not run.
func WriteUnknown(w io.Writer, cause error) error {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	_, err := fmt.Fprintf(w, "NGARP %v - %s\n", Unknown, pluginText(first))
	return err
}

// WriteText writes the status line, and then a few findings of each kind.
func (r *Result) WriteText(w io.Writer) error {
	var byKind [kindCount][]string
	var bySeverity [Critical + 1]int
	for _, f := range r.Findings {
		byKind[f.Kind] = append(byKind[f.Kind], f.Message)
		bySeverity[f.Kind.Severity()]++
	}

	var summary []string
	var details strings.Builder
	for kind := range kindCount {
		messages, label := byKind[kind], severityName(kind.Severity())+" "+kind.String()
		if len(messages) == 0 {
			continue
		}
		summary = append(summary, fmt.Sprintf("%d %v", len(messages), kind))
		const mostInFull, examples = 10, 5
		if len(messages) > mostInFull {
			messages = append(messages[:examples:examples], fmt.Sprintf("and %d more; -o json lists all", len(messages)-examples))
		}
		for _, message := range messages {
			fmt.Fprintf(&details, "%s: %s\n", label, pluginText(message))
		}
	}
	if len(summary) == 0 {
		summary = []string{"no findings"}
	}
	if r.partial != "" {
		summary = append(summary, r.partial)
	}
	_, err := fmt.Fprintf(w, "NGARP %v - %s | critical=%d warning=%d info=%d neighbors=%d circuits=%d\n%s",
		r.Status(), strings.Join(summary, ", "), bySeverity[Critical], bySeverity[Warning], bySeverity[OK], r.learned, r.circuits, details.String())
	return err
}
