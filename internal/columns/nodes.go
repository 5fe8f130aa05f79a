package columns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

// NodeRow is a row of the nodes command. Row has no entry, only the interface,
// if there is one, and a port that has the node.
type NodeRow struct {
	join.Row
	Neighbors int // learned entries; negative if unknown
}

// Placement returns the columns that say where an interface is.
func Placement(extras *Extras) []render.Column[join.Row] {
	return slices.Concat(interfaceColumns(extras), portColumns())
}

// Nodes returns the columns of a nodes row.
func Nodes(extras *Extras) *render.Sheet[NodeRow] {
	keys := strings.Fields("node node_id node_type interface ifindex link description trunk tags hooks neighbors note")
	count := func(key string, of func(*NodeRow) int) render.Column[NodeRow] {
		return render.Column[NodeRow]{
			Key: key,
			Write: func(c *render.Cell, r *NodeRow) {
				if of(r) >= 0 {
					c.Int(int64(of(r)))
				}
			},
			Compare: func(a, b *NodeRow) int { return cmp.Compare(of(a), of(b)) },
		}
	}
	return &render.Sheet[NodeRow]{
		Columns: append(render.Adapt(Placement(extras), "", func(r *NodeRow) *join.Row { return &r.Row }),
			count("hooks", func(r *NodeRow) int { return r.Port.Node.Hooks }),
			count("neighbors", func(r *NodeRow) int { return r.Neighbors })),
		JSON:  keys,
		CSV:   keys,
		Table: strings.Fields("node node_id node_type hooks interface link circuit neighbors description note"),
	}
}
