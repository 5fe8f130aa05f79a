package view

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

var kindColors = [diff.KindCount]render.Color{diff.Gone: render.Red, diff.New: render.Green, diff.Moved: render.Yellow, diff.Unheard: render.Red}

// Changes returns the rows of the diff command. In JSON each side is a list row; in CSV
// its keys have a prefix; a table shows "old -> new" where they differ.
func Changes(changes []diff.Change, routerBefore, routerAfter string) render.Rows[diff.Change] {
	sheet := &render.Sheet[diff.Change]{
		Columns: []render.Column[diff.Change]{
			{Key: "change", Write: func(c *render.Cell, ch *diff.Change) { c.Word(ch.Kind.String()); c.Color = kindColors[ch.Kind] }},
			{Key: "ip", Write: func(c *render.Cell, ch *diff.Change) { c.Address(ch.Row().IP, ch.Row().InterfaceName()) }},
			transition("mac", func(b []byte, r *join.Row) []byte { return r.MAC.AppendTo(b) }),
			transition("interface", func(b []byte, r *join.Row) []byte { return append(b, r.InterfaceName()...) }),
			transition("circuit", func(b []byte, r *join.Row) []byte { return r.Circuit().AppendTo(b) }),
		},
		JSON:  strings.Fields("change ip before after"),
		CSV:   strings.Fields("change ip"),
		Table: strings.Fields("change ip mac interface circuit"),
	}
	const csvKeys = "mac state interface node trunk tags"
	addSide(sheet, "before", List(nil, routerBefore), csvKeys, func(ch *diff.Change) *join.Row { return ch.Before })
	addSide(sheet, "after", List(nil, routerAfter), csvKeys, func(ch *diff.Change) *join.Row { return ch.After })
	footer := func(w io.Writer, o render.Options) error { return writeSummary(w, o, changes) }
	return render.Rows[diff.Change]{Sheet: sheet, Items: changes, Footer: footer}
}

// addSide adds one side of a change: as an object under a key, and as columns with that key for a prefix.
func addSide[C, R any](sheet *render.Sheet[C], key string, of *render.Sheet[R], csvKeys string, side func(*C) *R) {
	object, _ := of.Pick(of.JSON) // A sheet always has its own keys.
	sheet.Columns = append(sheet.Columns, render.Column[C]{Key: key, Write: func(c *render.Cell, change *C) {
		if row := side(change); row != nil {
			render.Object(c, object, row)
		}
	}})
	sheet.Columns = append(sheet.Columns, render.Adapt(of.Columns, key+"_", side)...)
	for name := range strings.FieldsSeq(csvKeys) {
		sheet.CSV = append(sheet.CSV, key+"_"+name)
	}
}

func transition(key string, text func([]byte, *join.Row) []byte) render.Column[diff.Change] {
	var was, is []byte
	return render.Column[diff.Change]{Key: key, Write: func(c *render.Cell, ch *diff.Change) {
		was = text(was[:0], ch.Row())
		if ch.Before != nil && ch.After != nil {
			is = text(is[:0], ch.After)
			if !bytes.Equal(was, is) {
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
	counts [diff.KindCount]int
}

// writeSummary writes the count of each kind of change by trunk and outer tag.
// The changes must be in order of circuit.
func writeSummary(w io.Writer, o render.Options, changes []diff.Change) error {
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
			writeCircuit(c, t.outer)
			if !t.outer.Known() {
				c.Word("no circuit")
			}
		},
	}}}
	for kind := range diff.KindCount {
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
