package render

import (
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	// gutter is the number of spaces between two columns.
	gutter = 2
	// lastColumn stands for the width of a table's last column, which is not padded.
	lastColumn = -1
	// spaces is what padding is copied from, many bytes at a time.
	spaces = "                                                                "
)

// tableColumn is a column that the table shows, with its width on a terminal.
type tableColumn[P any] struct {
	ColumnOf[P]
	// width is [lastColumn] for the column that ends the line.
	width int
	// shared has the cell of each run of alike rows, if the column is shared.
	shared *sharedCells
}

// sharedCells is formatted cells, one after another.
type sharedCells struct {
	Cell
	// ends has where each cell ends, after a first zero.
	ends []int32
	// widths has how wide each cell is. It is nil while each is as wide as it is long.
	widths []int32
	widest int
}

// writeTable formats most cells twice, once to measure them, because keeping them
// all would take more memory than the rows do. Only shared cells are kept.
func writeTable[P any](w io.Writer, o Options, all []ColumnOf[P], keys []string, rows listing[P]) error {
	wanted, err := pick(all, keys)
	if err != nil || rows.len == 0 {
		return err
	}
	out, runs := NewBuffer(w, Table), runsOf(rows)
	columns := measure(&out.Cell, wanted, o, rows, runs)
	if !o.NoHeader {
		writeHeader(out, columns, o.Color)
	}
	for r, run := 0, -1; r < rows.len; r++ {
		if run+1 < len(runs) && int(runs[run+1]) == r {
			run++
		}
		row := rows.at(r)
		for i := range columns {
			column, start := &columns[i], len(out.buf)
			if column.shared != nil {
				out.endCell(column.width, column.shared.copyTo(&out.Cell, run))
				continue
			}
			used := writeCell(&out.Cell, column.Write, row)
			if o.Color && out.Color != "" && used > 0 {
				out.paint(start)
			}
			out.endCell(column.width, used)
		}
		out.Keep(out.buf)
	}
	return out.Flush()
}

// copyTo appends the cell of a run, and returns its width.
func (k *sharedCells) copyTo(c *Cell, run int) int {
	cell := k.buf[k.ends[run]:k.ends[run+1]]
	c.buf = append(c.buf, cell...)
	if k.widths == nil {
		return len(cell)
	}
	return int(k.widths[run])
}

// runsOf returns the number of the first row of each run of alike rows. It returns none if they
// are too many for their cells to be kept, as after a sort by address.
func runsOf[P any](rows listing[P]) (runs []int32) {
	const mostRuns = 1 << 16
	if rows.alike == nil {
		return nil
	}
	runs = append(make([]int32, 0, min(rows.len, mostRuns)), 0)
	row := rows.at(0)
	for r := 1; r < rows.len; r++ {
		previous := row
		if row = rows.at(r); rows.alike(previous, row) {
			continue
		}
		if len(runs) == mostRuns {
			return nil
		}
		runs = append(runs, int32(r))
	}
	return runs
}

// measure returns the columns that the table shows, with their widths. Unless the
// user named the columns, it leaves out those in which no row has a notable value.
func measure[P any](c *Cell, wanted []ColumnOf[P], o Options, rows listing[P], runs []int32) []tableColumn[P] {
	asked := len(o.Columns) > 0
	firsts := make([]P, len(runs))
	for run, r := range runs {
		firsts[run] = rows.at(int(r))
	}
	var (
		columns  = make([]tableColumn[P], len(wanted))
		unshared []*tableColumn[P]
		sharing  sync.WaitGroup
	)
	for i := range columns {
		column := &columns[i]
		column.ColumnOf = wanted[i]
		switch isShown := asked || column.Notable == nil; {
		case column.Shared && runs != nil:
			sharing.Go(func() {
				if isShown || slices.ContainsFunc(firsts, column.Notable) {
					column.shared = formatShared(column.Write, firsts)
					column.width = column.shared.widest
				}
			})
		case isShown || anyRow(rows, column.Notable):
			unshared = append(unshared, column)
		}
	}
	widen(c, unshared, rows)
	sharing.Wait()
	if !asked {
		columns = slices.DeleteFunc(columns, func(column tableColumn[P]) bool { return column.width == 0 })
	}
	for i := range columns {
		column := &columns[i]
		column.width = max(column.width, 1)
		if !o.NoHeader {
			column.width = max(column.width, len(column.Key))
		}
	}
	if len(columns) > 0 {
		columns[len(columns)-1].width = lastColumn
	}
	return columns
}

func formatShared[P any](write func(*Cell, P), firsts []P) *sharedCells {
	const usualCell = 16
	shared := &sharedCells{ends: make([]int32, len(firsts)+1)}
	shared.buf = make([]byte, 0, usualCell*len(firsts))
	for i, row := range firsts {
		shared.add(i, writeCell(&shared.Cell, write, row))
	}
	return shared
}

// add notes the end and the width of the cell that was written last.
func (k *sharedCells) add(run, width int) {
	k.ends[run+1], k.widest = int32(len(k.buf)), max(k.widest, width)
	if k.widths == nil && int32(width) != k.ends[run+1]-k.ends[run] {
		k.widths = make([]int32, len(k.ends))
		for earlier := range run {
			k.widths[earlier] = k.ends[earlier+1] - k.ends[earlier]
		}
	}
	if k.widths != nil {
		k.widths[run] = int32(width)
	}
}

// widen gives each of some columns the width of its widest cell.
func widen[P any](c *Cell, columns []*tableColumn[P], rows listing[P]) {
	for r := range rows.len {
		row := rows.at(r)
		for _, column := range columns {
			used := -1
			if column.Width != nil {
				used = column.Width(row)
			}
			if used < 0 {
				used = writeCell(c, column.Write, row)
				c.buf = c.buf[:0]
			}
			column.width = max(column.width, used)
		}
	}
}

func anyRow[P any](rows listing[P], test func(P) bool) bool {
	for r := range rows.len {
		if test(rows.at(r)) {
			return true
		}
	}
	return false
}

// writeCell writes a cell and returns its width.
func writeCell[P any](c *Cell, write func(*Cell, P), row P) int {
	start := len(c.buf)
	c.Color, c.unusual = "", false
	write(c, row)
	if c.unusual {
		// A width of zero means no value, which a name of only combining marks is not.
		return max(1, width(c.buf[start:]))
	}
	return len(c.buf) - start
}

func writeHeader[P any](out *Buffer, columns []tableColumn[P], color bool) {
	for _, column := range columns {
		start := len(out.buf)
		out.buf = append(out.buf, strings.ToUpper(column.Key)...)
		if color {
			out.Color = bold
			out.paint(start)
		}
		out.endCell(column.width, len(column.Key))
	}
}

// paint wraps the cell that begins at start in its color. A column chooses the color
// while it writes, so the text has to be moved up to make room in front of it.
func (c *Cell) paint(start int) {
	c.buf = slices.Insert(c.buf, start, []byte(c.Color)...)
	c.buf = append(c.buf, reset...)
}

// endCell pads a cell that has used some of its column's width, or ends the line.
func (c *Cell) endCell(width, used int) {
	if used == 0 {
		// A dash stands for no value, so that the eye can follow the columns.
		c.buf, used = append(c.buf, '-'), 1
	}
	if width == lastColumn {
		c.buf = append(c.buf, '\n')
		return
	}
	c.buf = AppendSpaces(c.buf, width-used+gutter)
}

// AppendSpaces appends n spaces, or none if n is negative.
func AppendSpaces(b []byte, n int) []byte {
	const few = "                " // A constant is appended with no call.
	if n >= 0 && n <= len(few) {
		return append(b, few...)[:len(b)+n]
	}
	for ; n > 0; n -= len(spaces) {
		b = append(b, spaces[:min(n, len(spaces))]...)
	}
	return b
}
