// Package view says how the rows of each question look: their columns, and the
// cards, trees and pictures that stand in for a table. Package render then
// writes them. The keys are a contract, so none is ever renamed or dropped.
package view

import (
	"bytes"
	"cmp"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

type column = render.Column[join.Row]

// List returns the columns of a row of the list command. The host names may be
// nil. The routers are the names that [join.Row.Origin] numbers; without them
// there is no router column.
func List(hostnames map[netip.Addr]string, routers ...string) *render.Sheet[join.Row] {
	sheet := placedSheet(slices.Concat(entryColumns(hostnames), placement()),
		"ip mac state expires hostname flags interface ifindex link description node node_id node_type trunk tags note",
		"ip hostname mac state expires flags interface ifindex link node circuit description note")
	sheet.Alike = func(a, b *join.Row) bool { return a.Interface == b.Interface && a.Port == b.Port && a.Index == b.Index }
	if len(routers) > 0 {
		addRouter(sheet, len(routers) > 1, func(r *join.Row) string { return routers[r.Origin] })
	}
	return sheet
}

// addRouter adds the column of the router's name, which a table has only if it shows several.
func addRouter[R any](sheet *render.Sheet[R], several bool, name func(*R) string) {
	sheet.Columns = append(sheet.Columns, render.Column[R]{
		Key:     "router",
		Write:   func(c *render.Cell, r *R) { render.Text(c, name(r)) },
		Compare: func(a, b *R) int { return join.CompareNames(name(a), name(b)) },
	})
	sheet.JSON = append(sheet.JSON, "router")
	if several {
		sheet.Table = slices.Insert(sheet.Table, 0, "router")
	}
}

var stateColors = [join.StatePeer + 1]render.Color{
	join.StateLocal: render.Dim, join.StateReachable: render.Green, join.StatePeer: render.Green,
	join.StateIncomplete: render.Red, join.StateExpired: render.Red, join.StateProbe: render.Yellow,
}

func entryColumns(hostnames map[netip.Addr]string) []column {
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
		Width:   expiresWidth,
	}, {
		Key:     "hostname",
		Write:   func(c *render.Cell, r *join.Row) { render.Text(c, hostnames[r.IP]) },
		Compare: func(a, b *join.Row) int { return join.CompareNames(hostnames[a.IP], hostnames[b.IP]) },
		Notable: func(r *join.Row) bool { return len(hostnames) > 0 && hostnames[r.IP] != "" },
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

// expiresWidth declines all but the two commonest cases.
func expiresWidth(r *join.Row) int {
	switch {
	case r.State == join.StateLocal && r.Expires == join.Permanent:
		return len("never")
	case r.Expires.Finite():
		width := 1
		for left := r.Expires; left >= 10; left /= 10 {
			width++
		}
		return width
	}
	return -1
}

var flagNames = [...][]string{join.Published: {"published"}, join.Router: {"router"}, join.Published | join.Router: {"published", "router"}}

func flagsOf(r *join.Row) []string { return flagNames[r.Flags] }
