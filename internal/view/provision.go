package view

import (
	"fmt"
	"io"
	"strings"

	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/subfile"
)

// Difference is one row of apply: a subscriber who is added, moved or extra, or one column that is set.
type Difference struct {
	*provision.Change
	kind   provision.Kind
	column subfile.Columns
}

// Differences returns the rows of the apply command. A move is followed by a row for each other column that differs.
func Differences(changes []provision.Change) render.Rows[Difference] {
	rows := render.Rows[Difference]{Sheet: differenceSheet(), Items: make([]Difference, 0, len(changes))}
	for i := range changes {
		change := &changes[i]
		if change.Differs == 0 {
			rows.Items = append(rows.Items, Difference{change, change.Kind, 0})
		}
		for column := range change.Differs.All() {
			kind := provision.Set
			if column == subfile.Circuit {
				kind = change.Kind
			}
			rows.Items = append(rows.Items, Difference{change, kind, column})
		}
	}
	if len(changes) == 0 {
		rows.Text = func(w io.Writer, o render.Options) (err error) {
			if !o.NoHeader {
				_, err = fmt.Fprintln(w, "no differences")
			}
			return err
		}
	}
	return rows
}

func differenceSheet() *render.Sheet[Difference] {
	keys := strings.Fields("change circuit description column is should note")
	return &render.Sheet[Difference]{JSON: keys, CSV: keys, Table: keys, Columns: []render.Column[Difference]{
		{Key: "change", Write: func(c *render.Cell, d *Difference) { c.Word(d.kind.String()) }},
		{Key: "circuit", Write: func(c *render.Cell, d *Difference) { render.Text(c, d.Row().Cell(subfile.Circuit)) }},
		{Key: "description", Write: func(c *render.Cell, d *Difference) { render.Text(c, d.Row().Description) }},
		{Key: "column", Write: func(c *render.Cell, d *Difference) { render.Text(c, d.column.String()) }},
		{Key: "is", Write: func(c *render.Cell, d *Difference) {
			if d.column != 0 {
				render.Text(c, d.Is.Has(d.column, d.Should))
			}
		}},
		{Key: "should", Write: func(c *render.Cell, d *Difference) {
			if d.column != 0 {
				render.Text(c, d.Should.Cell(d.column))
			}
		}},
		{Key: "note", Write: func(c *render.Cell, d *Difference) { render.Text(c, d.Note(d.column)) }},
	}}
}
