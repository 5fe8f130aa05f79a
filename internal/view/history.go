package view

import (
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/render"
)

// Stays returns the columns of a row of the history command.
func Stays() *render.Sheet[history.Stay] {
	type stay = history.Stay
	keys := strings.Fields("from until ip mac description interface trunk tags tunnel router note")
	return &render.Sheet[stay]{
		JSON: slices.Concat(keys, strings.Fields("prefix fib duration ongoing")), CSV: keys,
		Table: strings.Fields("from until duration ongoing ip prefix fib mac interface circuit tunnel router description note"),
		Columns: []render.Column[stay]{
			{Key: "from", Write: func(c *render.Cell, s *stay) { c.Word(history.FormatTime(s.From)) }},
			{Key: "until", Write: func(c *render.Cell, s *stay) { c.Word(history.FormatTime(s.Until)) }},
			{Key: "ip", Write: func(c *render.Cell, s *stay) { c.Address(s.IP, []byte(s.Interface)) }},
			{Key: "duration", Write: writeStayDuration},
			{Key: "ongoing", Write: func(c *render.Cell, s *stay) {
				switch {
				case !c.InTable():
					c.Bool(s.Ongoing)
				case s.Ongoing:
					c.Word("yes")
				}
			}},
			{Key: "prefix", Write: func(c *render.Cell, s *stay) {
				if s.Prefix.IsValid() {
					render.Appended(c, s.Prefix)
				}
			}},
			{Key: "fib", Write: func(c *render.Cell, s *stay) {
				if s.FIB.Known && (s.FIB.Number != 0 || !c.InTable()) {
					c.Uint(uint64(s.FIB.Number))
				}
			}},
			{Key: "mac", Write: func(c *render.Cell, s *stay) { render.Text(c, s.MAC) }},
			{Key: "description", Write: func(c *render.Cell, s *stay) { render.Text(c, s.Description) }},
			{Key: "interface", Write: func(c *render.Cell, s *stay) { render.Text(c, s.Interface) }},
			{Key: "trunk", Write: func(c *render.Cell, s *stay) { render.Text(c, s.Trunk) }},
			{Key: "tags", Write: func(c *render.Cell, s *stay) { writeTags(c, s.Circuit()) }},
			{Key: "circuit", Write: func(c *render.Cell, s *stay) { writeCircuit(c, s.Circuit()) }},
			{Key: "tunnel", Write: func(c *render.Cell, s *stay) { c.Address(s.Tunnel, nil) }},
			{Key: "router", Write: func(c *render.Cell, s *stay) { render.Text(c, s.Router) }},
			{Key: "note", Write: func(c *render.Cell, s *stay) { render.Text(c, s.Note()) }},
		},
	}
}

// writeStayDuration writes whole seconds, and nothing for a stay of which only an instant is known.
func writeStayDuration(c *render.Cell, s *history.Stay) {
	switch {
	case s.Proof != history.Logged:
	case c.InTable():
		c.Word(s.Duration().Truncate(time.Second).String())
	default:
		c.Int(int64(s.Duration() / time.Second))
	}
}
