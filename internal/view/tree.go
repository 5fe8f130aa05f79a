package view

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

const (
	mostBranches = 32 // More tags than this at one level are folded into one line.
	mostNames    = 3  // More nodes than this are counted, and not named.
)

// WriteTree draws trunks, outer tags and inner tags, with counts.
func WriteTree(w io.Writer, rows []nodes.Row) error {
	rows = slices.Clone(rows)
	sorting.Stable(rows, func(a, b nodes.Row) int { return join.CompareCircuits(a.Circuit(), b.Circuit()) })
	var out strings.Builder
	var lost []nodes.Row
	for _, trunk := range split(rows, func(r *nodes.Row) string { return r.Circuit().Trunk }) {
		if circuit := trunk[0].Circuit(); circuit.Known() {
			writeBranch(&out, render.Printable(circuit.Trunk), "", trunk, 0)
		} else {
			lost = trunk
		}
	}
	if len(lost) > 0 {
		fmt.Fprintf(&out, "no circuit  %s\n", describe(lost))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// split cuts sorted rows where their key changes.
func split[R any, K comparable](rows []R, key func(*R) K) (runs [][]R) {
	for start, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || key(&rows[end]) != key(&rows[start]) {
			runs, start = append(runs, rows[start:end]), end
		}
	}
	return runs
}

// writeBranch draws the rows that share their first depth tags.
func writeBranch(out *strings.Builder, label, indent string, rows []nodes.Row, depth int) {
	fmt.Fprintf(out, "%s  %s\n", label, describe(rows))
	for len(rows) > 0 && len(rows[0].Circuit().Tags) == depth {
		rows = rows[1:]
	}
	tagOf := func(r *nodes.Row) uint16 { return r.Circuit().Tags[depth] }
	branches := split(rows, tagOf)
	if len(branches) > mostBranches {
		fmt.Fprintf(out, "%s└─ %d tags from %d to %d  %s\n", indent, len(branches), tagOf(&rows[0]), tagOf(&rows[len(rows)-1]), describe(rows))
		return
	}
	for i, branch := range branches {
		fork, below := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, below = "└─ ", "   "
		}
		writeBranch(out, indent+fork+strconv.Itoa(int(tagOf(&branch[0]))), indent+below, branch, depth+1)
	}
}

// describe names a few nodes or counts many, and counts their neighbors.
func describe(rows []nodes.Row) string {
	var names []string
	neighbors, counted := 0, false
	for i := range rows {
		row := &rows[i]
		if row.Neighbors >= 0 {
			neighbors, counted = neighbors+row.Neighbors, true
		}
		if len(rows) > mostNames {
			continue
		}
		if row.Interface != nil {
			names = append(names, render.Printable(string(row.Interface.Name)))
		} else {
			names = append(names, "node "+render.Printable(row.Port.Node.String()))
		}
	}
	if names == nil {
		names = []string{fmt.Sprintf("%d nodes", len(rows))}
	}
	text := strings.Join(names, ", ")
	if counted {
		text += " (" + query.Plural(neighbors, "neighbor", "neighbors") + ")"
	}
	return text
}
