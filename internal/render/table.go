package render

import (
	"io"
	"slices"
	"strings"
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
type tableColumn[R any] struct {
	Column[R]
	// width is [lastColumn] for the column that ends the line.
	width int
	// shared has the cell of each run of alike rows, if the column is shared.
	shared *sharedCells
}

// sharedCells is formatted cells, one after another.
type sharedCells struct {
	Cell
	// ends has where each cell ends, after a first zero, and widths how wide it is.
	ends, widths []int32
}

// writeTable formats most cells twice, once to measure them, because keeping them
// all would take more memory than the rows do. Only shared cells are kept.
func (s *Sheet[R]) writeTable(w io.Writer, o Options, rows []R) error {
	wanted, err := s.columnsFor(o)
	if err != nil || len(rows) == 0 {
		return err
	}
	out, runs := NewBuffer(w, Table), s.runsOf(rows)
	columns := measure(&out.Cell, wanted, o, rows, runs)
	if !o.NoHeader {
		writeHeader(out, columns, o.Color)
	}
	for r, run := 0, -1; r < len(rows); r++ {
		if run+1 < len(runs) && runs[run+1] == &rows[r] {
			run++
		}
		for i := range columns {
			column, start := &columns[i], len(out.buf)
			if column.shared != nil {
				out.endCell(column.width, column.shared.copyTo(&out.Cell, run))
				continue
			}
			used := writeCell(&out.Cell, column.Write, &rows[r])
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
	c.buf = append(c.buf, k.buf[k.ends[run]:k.ends[run+1]]...)
	return int(k.widths[run])
}

// runsOf returns the first row of each run of alike rows. It returns none if they
// are too many for their cells to be kept, as after a sort by address.
func (s *Sheet[R]) runsOf(rows []R) (runs []*R) {
	const mostRuns = 1 << 16
	if s.Alike == nil {
		return nil
	}
	runs = make([]*R, 0, min(len(rows), mostRuns))
	for r := range rows {
		if r > 0 && s.Alike(&rows[r-1], &rows[r]) {
			continue
		}
		if len(runs) == mostRuns {
			return nil
		}
		runs = append(runs, &rows[r])
	}
	return runs
}

// measure returns the columns that the table shows, with their widths. Unless the
// user named the columns, it leaves out those in which no row has a notable value.
func measure[R any](c *Cell, wanted []Column[R], o Options, rows []R, runs []*R) []tableColumn[R] {
	var columns []tableColumn[R]
	asked := len(o.Columns) > 0
	for _, column := range wanted {
		shown := tableColumn[R]{Column: column}
		switch mustBeNotable := !asked && column.Notable != nil; {
		case column.Shared && runs != nil:
			if mustBeNotable && !slices.ContainsFunc(runs, column.Notable) {
				continue
			}
			shown.shared = formatShared(column.Write, runs)
			shown.width = int(slices.Max(shown.shared.widths))
		case mustBeNotable && !anyRow(rows, column.Notable):
			continue
		default:
			shown.width = widest(c, &column, rows)
		}
		if shown.width == 0 && !asked {
			continue
		}
		shown.width = max(shown.width, 1)
		if !o.NoHeader {
			shown.width = max(shown.width, len(column.Key))
		}
		columns = append(columns, shown)
	}
	if len(columns) > 0 {
		columns[len(columns)-1].width = lastColumn
	}
	return columns
}

func formatShared[R any](write func(*Cell, *R), runs []*R) *sharedCells {
	const usualCell = 16
	shared := &sharedCells{ends: make([]int32, len(runs)+1), widths: make([]int32, len(runs))}
	shared.buf = make([]byte, 0, usualCell*len(runs))
	for i, row := range runs {
		shared.widths[i] = int32(writeCell(&shared.Cell, write, row))
		shared.ends[i+1] = int32(len(shared.buf))
	}
	return shared
}

func widest[R any](c *Cell, column *Column[R], rows []R) (most int) {
	for r := range rows {
		used := -1
		if column.Width != nil {
			used = column.Width(&rows[r])
		}
		if used < 0 {
			used = writeCell(c, column.Write, &rows[r])
			c.buf = c.buf[:0]
		}
		most = max(most, used)
	}
	return most
}

func anyRow[R any](rows []R, test func(*R) bool) bool {
	for r := range rows {
		if test(&rows[r]) {
			return true
		}
	}
	return false
}

// writeCell writes a cell and returns its width.
func writeCell[R any](c *Cell, write func(*Cell, *R), row *R) int {
	start := len(c.buf)
	c.Color, c.unusual = "", false
	write(c, row)
	if c.unusual {
		// A width of zero means no value, which a name of only combining marks is not.
		return max(1, width(c.buf[start:]))
	}
	return len(c.buf) - start
}

func writeHeader[R any](out *Buffer, columns []tableColumn[R], color bool) {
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
	for ; n > 0; n -= len(spaces) {
		b = append(b, spaces[:min(n, len(spaces))]...)
	}
	return b
}
