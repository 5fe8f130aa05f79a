package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

// Nodes returns the columns of a row of the nodes command.
func Nodes(nameRouters bool) *render.Sheet[nodes.Row] {
	count := func(key string, of func(*nodes.Row) int) render.Column[nodes.Row] {
		return render.Column[nodes.Row]{
			Key: key,
			Write: func(c *render.Cell, r *nodes.Row) {
				if of(r) >= 0 {
					c.Int(int64(of(r)))
				}
			},
			Compare: func(a, b *nodes.Row) int { return cmp.Compare(of(a), of(b)) },
		}
	}
	columns := append(Placement(func(r *nodes.Row) *join.Row { return &r.Row }),
		count("hooks", (*nodes.Row).Hooks),
		count("neighbors", func(r *nodes.Row) int { return r.Neighbors }))
	sheet := placedSheet(columns,
		"node node_id node_type interface ifindex link description trunk tags hooks neighbors note",
		"node node_id node_type hooks interface link circuit neighbors description note")
	addRouterEverywhere(sheet, nameRouters, func(r *nodes.Row) string { return r.Router })
	return sheet
}

// addRouterEverywhere is [addRouter] for a sheet whose CSV also gains the column if it shows several routers.
func addRouterEverywhere[R any](sheet *render.Sheet[R], several bool, name func(*R) string) {
	addRouter(sheet, several, name)
	if several {
		sheet.CSV = append(slices.Clip(sheet.CSV), "router")
	}
}

// WriteTrees draws a tree for each router, under its name.
func WriteTrees(w io.Writer, rows []nodes.Row) error {
	gap := ""
	for _, own := range split(rows, func(r *nodes.Row) string { return r.Router }) {
		if _, err := fmt.Fprintf(w, "%srouter %s\n", gap, render.Printable(own[0].Router)); err != nil {
			return err
		}
		if err := WriteTree(w, own); err != nil {
			return err
		}
		gap = "\n"
	}
	return nil
}
