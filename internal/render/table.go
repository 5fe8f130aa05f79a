package render

import (
	"io"
	"strings"
)

const (
	// gutter is the number of spaces between two columns.
	gutter = 2
	// spaces is what padding is copied from, many bytes at a time.
	spaces = "                                                                "
)

// tableColumn is a column that the table shows, with its width on a terminal.
type tableColumn[R any] struct {
	Column[R]
	width int
}

// writeTable formats each cell twice, once to measure it. Keeping the cells
// would take more memory than the rows do.
func (s *Sheet[R]) writeTable(w io.Writer, o Options, rows []R) error {
	wanted, err := s.columnsFor(o)
	if err != nil || len(rows) == 0 {
		return err
	}
	out := NewBuffer(w, Table)
	columns := measure(&out.Cell, wanted, o, rows)
	if !o.NoHeader {
		writeHeader(out, columns, o.Color)
	}
	for r := range rows {
		for i := range columns {
			start := len(out.buf)
			used := draw(&out.Cell, columns[i].Write, &rows[r])
			if used == 0 {
				// A dash stands for no value, so that the eye can follow the columns.
				out.buf, used = append(out.buf, '-'), 1
			}
			if o.Color && out.Color != "" {
				out.paint(start)
			}
			out.endCell(i == len(columns)-1, columns[i].width-used)
		}
		out.Keep(out.buf)
	}
	return out.Flush()
}

// measure returns the columns that the table shows, with their widths. Unless the
// user named the columns, it leaves out those in which no row has a notable value.
func measure[R any](c *Cell, wanted []Column[R], o Options, rows []R) []tableColumn[R] {
	var columns []tableColumn[R]
	asked := len(o.Columns) > 0
	for _, column := range wanted {
		if !asked && column.Notable != nil && !anyRow(rows, column.Notable) {
			continue
		}
		widest := 0
		for r := range rows {
			used := -1
			if column.Width != nil {
				used = column.Width(&rows[r])
			}
			if used < 0 {
				used = draw(c, column.Write, &rows[r])
				c.buf = c.buf[:0]
			}
			widest = max(widest, used)
		}
		if widest == 0 && !asked {
			continue
		}
		if !o.NoHeader {
			widest = max(widest, len(column.Key))
		}
		columns = append(columns, tableColumn[R]{column, max(widest, 1)})
	}
	return columns
}

func anyRow[R any](rows []R, test func(*R) bool) bool {
	for r := range rows {
		if test(&rows[r]) {
			return true
		}
	}
	return false
}

// draw writes a cell and returns its width.
func draw[R any](c *Cell, write func(*Cell, *R), row *R) int {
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
	for i, column := range columns {
		start := len(out.buf)
		out.buf = append(out.buf, strings.ToUpper(column.Key)...)
		if color {
			out.Color = bold
			out.paint(start)
		}
		out.endCell(i == len(columns)-1, column.width-len(column.Key))
	}
}

// paint wraps the cell that begins at start in its color. A column chooses the color
// while it writes, so the text has to be moved up to make room in front of it.
func (c *Cell) paint(start int) {
	c.buf = append(c.buf, c.Color...)
	copy(c.buf[start+len(c.Color):], c.buf[start:])
	copy(c.buf[start:], c.Color)
	c.buf = append(c.buf, reset...)
}

// endCell pads a cell up to the next column. The last cell of a row gets no padding.
func (c *Cell) endCell(last bool, padding int) {
	if last {
		c.buf = append(c.buf, '\n')
		return
	}
	c.buf = AppendSpaces(c.buf, padding+gutter)
}

// AppendSpaces appends n spaces, or none if n is negative.
func AppendSpaces(b []byte, n int) []byte {
	for ; n > 0; n -= len(spaces) {
		b = append(b, spaces[:min(n, len(spaces))]...)
	}
	return b
}
