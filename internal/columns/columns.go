// Package columns defines the keys of list and nodes rows, which other commands
// embed. They are a contract: a key is never renamed or dropped.
package columns

import (
	"bytes"
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Extras are the values that are looked up only on demand, and so are not in a row.
type Extras struct {
	Descriptions map[*join.Interface]string
	Hostnames    map[netip.Addr]string
}

type column = render.Column[join.Row]

// List returns the columns of a list row.
func List(extras *Extras) *render.Sheet[join.Row] {
	keys := strings.Fields("ip mac state expires hostname flags interface ifindex link description node node_id node_type trunk tags note")
	return &render.Sheet[join.Row]{
		Columns: slices.Concat(entryColumns(extras), interfaceColumns(extras), portColumns()),
		JSON:    keys,
		CSV:     keys,
		Table:   strings.Fields("ip hostname mac state expires flags interface ifindex link node circuit description note"),
	}
}

var stateColors = [join.StatePeer + 1]render.Color{
	join.StateLocal: render.Dim, join.StateReachable: render.Green, join.StatePeer: render.Green,
	join.StateIncomplete: render.Red, join.StateExpired: render.Red, join.StateProbe: render.Yellow,
}

func entryColumns(extras *Extras) []column {
	return []column{{
		Key:     "ip",
		Write:   func(c *render.Cell, r *join.Row) { c.Address(r.IP, r.InterfaceName()) },
		Compare: func(a, b *join.Row) int { return a.IP.Compare(b.IP) },
		Width:   func(r *join.Row) int { return render.IPv4Width(r.IP) },
	}, {
		Key: "mac",
		Write: func(c *render.Cell, r *join.Row) {
			if len(r.MAC) > 0 {
				render.Appended(c, r.MAC)
			}
		},
		Compare: func(a, b *join.Row) int { return bytes.Compare(a.MAC, b.MAC) },
		Width:   func(r *join.Row) int { return max(3*len(r.MAC)-1, 0) },
	}, {
		Key: "state",
		Write: func(c *render.Cell, r *join.Row) {
			if r.State != join.StateUnknown || c.InTable() && r.IP.IsValid() {
				c.Word(r.State.String())
				c.Color = stateColors[r.State]
			}
		},
		Compare: func(a, b *join.Row) int { return cmp.Compare(a.State.String(), b.State.String()) },
		Width:   func(r *join.Row) int { return len(r.State.String()) },
	}, {
		Key:     "expires",
		Write:   writeExpires,
		Compare: func(a, b *join.Row) int { return cmp.Compare(a.Expires, b.Expires) },
	}, {
		Key:     "hostname",
		Write:   func(c *render.Cell, r *join.Row) { render.Text(c, extras.Hostnames[r.IP]) },
		Compare: func(a, b *join.Row) int { return join.CompareNames(extras.Hostnames[a.IP], extras.Hostnames[b.IP]) },
		Notable: func(r *join.Row) bool { return len(extras.Hostnames) > 0 && extras.Hostnames[r.IP] != "" },
	}, {
		Key:     "flags",
		Write:   func(c *render.Cell, r *join.Row) { c.Texts(flagsOf(r)) },
		Compare: func(a, b *join.Row) int { return slices.Compare(flagsOf(a), flagsOf(b)) },
		Notable: func(r *join.Row) bool { return r.Flags != 0 },
	}}
}

func writeExpires(c *render.Cell, r *join.Row) {
	switch {
	case r.Expires.Finite():
		c.Int(int64(max(r.Expires, 0)))
	case !c.InTable() || r.State == join.StatePeer:
	case r.Expires == join.Permanent:
		c.Word("never")
	default:
		c.Word("unknown")
	}
}

var flagNames = [...][]string{join.Published: {"published"}, join.Router: {"router"}, join.Published | join.Router: {"published", "router"}}

func flagsOf(r *join.Row) []string { return flagNames[r.Flags] }

func linkOf(r *join.Row) string {
	switch {
	case r.Interface == nil:
		return ""
	case r.Interface.Up():
		return "up"
	}
	return "down"
}

func interfaceColumns(extras *Extras) []column {
	description := func(r *join.Row) string { return extras.Descriptions[r.Interface] }
	link := textColumn("link", linkOf)
	link.Notable = func(r *join.Row) bool { return r.Interface != nil && !r.Interface.Up() }
	return []column{{
		Key:     "interface",
		Write:   func(c *render.Cell, r *join.Row) { render.Text(c, r.InterfaceName()) },
		Compare: func(a, b *join.Row) int { return join.CompareNames(a.InterfaceName(), b.InterfaceName()) },
	}, {
		Key: "ifindex",
		Write: func(c *render.Cell, r *join.Row) {
			if r.Index != 0 {
				c.Int(int64(r.Index))
			}
		},
		Compare: func(a, b *join.Row) int { return cmp.Compare(a.Index, b.Index) },
		Notable: func(r *join.Row) bool { return r.Interface == nil && r.Index != 0 },
	}, link, textColumn("description", description)}
}

var noNode ngbridge.Node

func nodeOf(r *join.Row) *ngbridge.Node {
	if r.Port == nil || r.Port.Node == nil {
		return &noNode
	}
	return r.Port.Node
}

func portColumns() []column {
	node := textColumn("node", func(r *join.Row) string { return nodeOf(r).Name })
	node.Write = func(c *render.Cell, r *join.Row) {
		if n := nodeOf(r); n.ID != 0 && c.InTable() {
			render.Text(c, n.String())
		} else {
			render.Text(c, n.Name)
		}
	}
	node.Notable = func(r *join.Row) bool { return nodeOf(r).ID != 0 }
	return []column{node, {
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
			Write:   func(c *render.Cell, r *join.Row) { WriteTags(c, r.Circuit()) },
			Compare: func(a, b *join.Row) int { return slices.Compare(a.Circuit().Tags, b.Circuit().Tags) },
		}, {
			Key:     "circuit",
			Write:   func(c *render.Cell, r *join.Row) { WriteCircuit(c, r.Circuit()) },
			Compare: func(a, b *join.Row) int { return CompareCircuits(a.Circuit(), b.Circuit()) },
			Notable: func(r *join.Row) bool { return r.Circuit().Known() },
		},
		textColumn("note", noteOf),
	}
}

func noteOf(r *join.Row) string {
	if r.Port == nil {
		return ""
	}
	return r.Port.Note
}

func textColumn(key string, text func(*join.Row) string) column {
	return column{
		Key:     key,
		Write:   func(c *render.Cell, r *join.Row) { render.Text(c, text(r)) },
		Compare: func(a, b *join.Row) int { return join.CompareNames(text(a), text(b)) },
		Notable: func(r *join.Row) bool { return text(r) != "" },
	}
}

// WriteTags writes the tags of a circuit, if it is known.
func WriteTags(c *render.Cell, circuit ngbridge.Circuit) {
	if circuit.Known() {
		c.List(len(circuit.Tags), func(i int) { c.Int(int64(circuit.Tags[i])) })
	}
}

// WriteCircuit writes a circuit as ix0:100.12.
func WriteCircuit(c *render.Cell, circuit ngbridge.Circuit) {
	var text [64]byte
	render.Text(c, circuit.AppendTo(text[:0]))
}

// CompareCircuits orders circuits by trunk and then by tags.
func CompareCircuits(a, b ngbridge.Circuit) int {
	if a.Trunk != b.Trunk {
		return join.CompareNames(a.Trunk, b.Trunk)
	}
	return slices.Compare(a.Tags, b.Tags)
}
