package view

import (
	"cmp"

	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

// Nodes returns the columns of a row of the nodes command, for a router with a name.
func Nodes(router string) *render.Sheet[nodes.Row] {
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
	addRouter(sheet, false, func(*nodes.Row) string { return router })
	return sheet
}
