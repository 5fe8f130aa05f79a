package diff

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

var kindColors = [kindCount]render.Color{Gone: render.Red, New: render.Green, Moved: render.Yellow, Unheard: render.Red}

// Sheet returns the columns of a change. In JSON each side is a list row; in CSV
// its keys have a prefix; a table shows "old -> new" where they differ.
func Sheet(before, after *columns.Extras) *render.Sheet[Change] {
	sheet := &render.Sheet[Change]{
		Columns: []render.Column[Change]{
			{Key: "change", Write: func(c *render.Cell, ch *Change) { c.Word(ch.Kind.String()); c.Color = kindColors[ch.Kind] }},
			{Key: "ip", Write: func(c *render.Cell, ch *Change) { c.Address(ch.Row().IP, ch.Row().InterfaceName()) }},
			transition("mac", func(b []byte, r *join.Row) []byte { return r.MAC.AppendTo(b) }),
			transition("interface", func(b []byte, r *join.Row) []byte { return append(b, r.InterfaceName()...) }),
			transition("circuit", func(b []byte, r *join.Row) []byte { return r.Circuit().AppendTo(b) }),
		},
		JSON:  strings.Fields("change ip before after"),
		CSV:   strings.Fields("change ip"),
		Table: strings.Fields("change ip mac interface circuit"),
	}
	addSide(sheet, "before", before, func(ch *Change) *join.Row { return ch.Before })
	addSide(sheet, "after", after, func(ch *Change) *join.Row { return ch.After })
	return sheet
}

func addSide(sheet *render.Sheet[Change], key string, extras *columns.Extras, side func(*Change) *join.Row) {
	list := columns.List(extras)
	object, _ := list.Pick(list.JSON) // its own keys
	sheet.Columns = append(sheet.Columns, render.Column[Change]{Key: key, Write: func(c *render.Cell, ch *Change) {
		if row := side(ch); row != nil {
			render.Object(c, object, row)
		}
	}})
	sheet.Columns = append(sheet.Columns, render.Adapt(list.Columns, key+"_", side)...)
	for _, part := range strings.Fields("mac state interface node trunk tags") {
		sheet.CSV = append(sheet.CSV, key+"_"+part)
	}
}

func transition(key string, text func([]byte, *join.Row) []byte) render.Column[Change] {
	var was, is []byte
	return render.Column[Change]{Key: key, Write: func(c *render.Cell, ch *Change) {
		was = text(was[:0], ch.Row())
		if ch.Before != nil && ch.After != nil {
			if is = text(is[:0], ch.After); !bytes.Equal(was, is) {
				was, is = orNone(was), orNone(is)
				was = append(append(was, " -> "...), is...)
			}
		}
		render.Text(c, was)
	}}
}

func orNone(text []byte) []byte {
	if len(text) == 0 {
		return append(text, "none"...)
	}
	return text
}

// tally counts the changes under one trunk and outer tag.
type tally struct {
	outer  ngbridge.Circuit
	counts [kindCount]int
}

// WriteSummary writes the count of each kind of change by trunk and outer tag.
// The changes must be in the order that [Compare] gives.
func WriteSummary(w io.Writer, o render.Options, changes []Change) error {
	if len(changes) == 0 {
		_, err := io.WriteString(w, "no changes\n")
		return err
	}
	var tallies []tally
	for i := range changes {
		outer := changes[i].Row().Circuit()
		outer.Tags = outer.Tags[:min(1, len(outer.Tags))]
		if len(tallies) == 0 || !tallies[len(tallies)-1].outer.Equal(outer) {
			tallies = append(tallies, tally{outer: outer})
		}
		tallies[len(tallies)-1].counts[changes[i].Kind]++
	}

	sheet := render.Sheet[tally]{Table: []string{"trunk:outer"}, Columns: []render.Column[tally]{{
		Key: "trunk:outer",
		Write: func(c *render.Cell, t *tally) {
			if columns.WriteCircuit(c, t.outer); !t.outer.Known() {
				c.Word("no circuit")
			}
		},
	}}}
	for kind := range kindCount {
		if slices.ContainsFunc(tallies, func(t tally) bool { return t.counts[kind] > 0 }) {
			sheet.Table = append(sheet.Table, kind.String())
			sheet.Columns = append(sheet.Columns, render.Column[tally]{
				Key: kind.String(), Write: func(c *render.Cell, t *tally) { c.Int(int64(t.counts[kind])) },
			})
		}
	}
	if _, err := io.WriteString(w, "\n"); err != nil {
		return err
	}
	return sheet.Write(w, render.Options{Color: o.Color}, tallies)
}
