package subfile

import (
	"io"

	"github.com/ngarp/ngarp/internal/render"
)

// Sheet returns the columns of the file, for any output format.
func Sheet() *render.Sheet[Row] {
	sheet := &render.Sheet[Row]{JSON: names[:], CSV: names[:], Table: names[:]}
	for column := range AllColumns.All() {
		write := func(c *render.Cell, row *Row) { render.Text(c, row.Cell(column)) }
		sheet.Columns = append(sheet.Columns, render.Column[Row]{Key: column.String(), Write: write})
	}
	return sheet
}

// Write writes a file with every column. No spreadsheet runs a cell of it as a formula.
func Write(w io.Writer, rows []Row) error {
	return Sheet().Write(w, render.Options{Format: render.CSV}, rows)
}
