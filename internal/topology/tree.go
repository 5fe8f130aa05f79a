// Package topology draws netgraph nodes as a tree of circuits or as a Graphviz picture.
package topology

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/internal/render"
)

const (
	mostBranches = 32 // more tags at one level are folded into one line
	mostNames    = 3
)

// WriteTree draws trunks, outer tags and inner tags, with counts.
func WriteTree(w io.Writer, rows []columns.NodeRow) error {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b columns.NodeRow) int { return columns.CompareCircuits(a.Circuit(), b.Circuit()) })
	var out strings.Builder
	var lost []columns.NodeRow
	for _, trunk := range split(rows, func(r *columns.NodeRow) string { return r.Circuit().Trunk }) {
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
func split[K comparable](rows []columns.NodeRow, key func(*columns.NodeRow) K) (runs [][]columns.NodeRow) {
	for start, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || key(&rows[end]) != key(&rows[start]) {
			runs, start = append(runs, rows[start:end]), end
		}
	}
	return runs
}

// writeBranch draws the rows that share their first depth tags.
func writeBranch(out *strings.Builder, label, indent string, rows []columns.NodeRow, depth int) {
	fmt.Fprintf(out, "%s  %s\n", label, describe(rows))
	for len(rows) > 0 && len(rows[0].Circuit().Tags) == depth {
		rows = rows[1:]
	}
	tagOf := func(r *columns.NodeRow) uint16 { return r.Circuit().Tags[depth] }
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
func describe(rows []columns.NodeRow) string {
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
	switch text := strings.Join(names, ", "); {
	case !counted:
		return text
	case neighbors == 1:
		return text + " (1 neighbor)"
	default:
		return fmt.Sprintf("%s (%d neighbors)", text, neighbors)
	}
}
