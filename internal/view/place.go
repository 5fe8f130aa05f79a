package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// placement is every column that says where an interface is. To add a column, add a row here.
func placement() []column {
	columns := []column{
		{
			Key:     "interface",
			Write:   func(c *render.Cell, r *join.Row) { render.Text(c, r.InterfaceName()) },
			Compare: func(a, b *join.Row) int { return join.CompareNames(a.InterfaceName(), b.InterfaceName()) },
		},
		{
			Key: "ifindex",
			Write: func(c *render.Cell, r *join.Row) {
				if r.Index != 0 && (r.Interface == nil || r.Interface.Knows(join.IndexFact)) {
					c.Int(int64(r.Index))
				}
			},
			Compare: func(a, b *join.Row) int { return cmp.Compare(a.Index, b.Index) },
			Notable: func(r *join.Row) bool { return r.Interface == nil && r.Index != 0 },
		},
		notableIf(textColumn("link", LinkOf), func(r *join.Row) bool { return LinkOf(r) == "down" }),
		textColumn("description", func(r *join.Row) string { return r.Description() }),
		{
			Key:     "node",
			Write:   writeNode,
			Compare: func(a, b *join.Row) int { return join.CompareNames(nodeOf(a).Name, nodeOf(b).Name) },
			Notable: func(r *join.Row) bool { return nodeOf(r).ID != 0 },
		},
		{
			Key: "node_id",
			Write: func(c *render.Cell, r *join.Row) {
				if id := nodeOf(r).ID; id != 0 {
					render.Appended(c, id)
				}
			},
			Compare: func(a, b *join.Row) int { return cmp.Compare(nodeOf(a).ID, nodeOf(b).ID) },
		},
		textColumn("node_type", func(r *join.Row) string { return string(nodeOf(r).Type) }),
		textColumn("trunk", func(r *join.Row) string { return r.Circuit().Trunk }),
		{
			Key:     "tags",
			Write:   func(c *render.Cell, r *join.Row) { writeTags(c, r.Circuit()) },
			Compare: func(a, b *join.Row) int { return slices.Compare(a.Circuit().Tags, b.Circuit().Tags) },
		},
		{
			Key:     "circuit",
			Write:   func(c *render.Cell, r *join.Row) { writeCircuit(c, r.Circuit()) },
			Compare: func(a, b *join.Row) int { return join.CompareCircuits(a.Circuit(), b.Circuit()) },
			Notable: func(r *join.Row) bool { return r.Circuit().Known() },
		},
		textColumn("note", func(r *join.Row) string { return portOf(r).Note }),
		notableIf(
			textColumn("transport", func(r *join.Row) string { return portOf(r).Transport.String() }),
			func(r *join.Row) bool { return portOf(r).Transport > ngbridge.Ethernet },
		),
		{
			Key:     "tunnel",
			Write:   func(c *render.Cell, r *join.Row) { c.Address(portOf(r).Tunnel, nil) },
			Compare: func(a, b *join.Row) int { return portOf(a).Tunnel.Compare(portOf(b).Tunnel) },
			Notable: func(r *join.Row) bool { return portOf(r).Tunnel.IsValid() },
		},
		{
			Key: "fib",
			Write: func(c *render.Cell, r *join.Row) {
				if fib := fibOf(r); fib.Known {
					c.Int(int64(fib.Number))
				}
			},
			Compare: func(a, b *join.Row) int { return cmp.Compare(fibOf(a).Number, fibOf(b).Number) },
			Notable: func(r *join.Row) bool { return fibOf(r).Number != 0 },
		},
		notableIf(textColumn("member", memberOf), func(r *join.Row) bool { return portOf(r).Member != nil }),
	}
	for i := range columns {
		columns[i].Shared = true
	}
	return columns
}

// Placement returns the columns that say where an interface is, for a row that embeds a [join.Row].
func Placement[P any](row func(P) *join.Row) []render.ColumnOf[P] {
	return render.Adapt(placement(), "", row)
}

// placedSheet returns a sheet from its first keys, which are given as words.
// The columns that have joined since go at the end of JSON, and in the table
// before the description, since that and the note are long. The default columns of CSV are fixed.
func placedSheet[R any](columns []render.Column[R], fixedKeys, tableKeys string) *render.Sheet[R] {
	joined := strings.Fields("transport tunnel fib member")
	fixed, table := strings.Fields(fixedKeys), strings.Fields(tableKeys)
	return &render.Sheet[R]{
		Columns: columns, CSV: fixed, JSON: slices.Concat(fixed, joined),
		Table: slices.Insert(table, slices.Index(table, "description"), joined...),
	}
}

func textColumn(key string, text func(*join.Row) string) column {
	return column{
		Key:     key,
		Write:   func(c *render.Cell, r *join.Row) { render.Text(c, text(r)) },
		Compare: func(a, b *join.Row) int { return join.CompareNames(text(a), text(b)) },
		Notable: func(r *join.Row) bool { return text(r) != "" },
	}
}

// notableIf makes a table show a column only if some row passes a test.
func notableIf(c column, test func(*join.Row) bool) column {
	c.Notable = test
	return c
}

// LinkOf returns "up" or "down", or nothing if the state of the link is not known.
func LinkOf(r *join.Row) string {
	switch {
	case !r.Interface.Knows(join.LinkFact):
		return ""
	case r.Up():
		return "up"
	}
	return "down"
}

func fibOf(r *join.Row) join.FIB {
	if r.Interface == nil {
		return join.FIB{}
	}
	return r.Interface.FIB
}

func memberOf(r *join.Row) string {
	if member := portOf(r).Member; member != nil {
		return string(member.Name)
	}
	return ""
}

// noPort and noNode stand in where a row has none, so that every column is empty there.
var (
	noPort ngbridge.Port
	noNode ngbridge.Node
)

func portOf(r *join.Row) *ngbridge.Port { return cmp.Or(r.Port, &noPort) }
func nodeOf(r *join.Row) *ngbridge.Node { return cmp.Or(portOf(r).Node, &noNode) }

// writeNode shows an unnamed node by its ID in a table, where there is no node_id column.
func writeNode(c *render.Cell, r *join.Row) {
	if n := nodeOf(r); n.ID != 0 && c.InTable() {
		render.Text(c, n.String())
	} else {
		render.Text(c, n.Name)
	}
}

func writeTags(c *render.Cell, circuit ngbridge.Circuit) {
	if circuit.Known() {
		c.List(len(circuit.Tags), func(i int) { c.Int(int64(circuit.Tags[i])) })
	}
}

func writeCircuit(c *render.Cell, circuit ngbridge.Circuit) {
	var text [64]byte
	render.Text(c, circuit.AppendTo(text[:0]))
}
