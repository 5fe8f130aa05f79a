package render

import "io"

// Buffer gathers output, and writes it in large pieces. After a write fails, it
// drops all further output and [Buffer.Flush] returns that error, so callers need
// to check only once, at the end.
type Buffer struct {
	Cell
	w   io.Writer
	err error
}

const (
	// flushAt is how much output is gathered before it is written.
	flushAt = 60 << 10
	// rowRoom is the room for the row that passes flushAt, so that the buffer
	// seldom has to grow.
	rowRoom = 4 << 10
)

// NewBuffer returns a Buffer whose cells are in a format.
func NewBuffer(w io.Writer, format Format) *Buffer {
	return &Buffer{Cell: Cell{format: format, buf: make([]byte, 0, flushAt+rowRoom)}, w: w}
}

// Bytes returns the unwritten output, to append to and hand to [Buffer.Keep].
func (b *Buffer) Bytes() []byte { return b.buf }

// Keep takes back the slice that [Buffer.Bytes] gave, with whatever was appended
// to it, and writes it out if enough has gathered.
func (b *Buffer) Keep(buf []byte) {
	b.buf = buf
	if len(buf) >= flushAt {
		_ = b.Flush() // The error is kept, and the last Flush reports it.
	}
}

// Flush writes all output, and returns the first error of any write.
func (b *Buffer) Flush() error {
	if b.err == nil && len(b.buf) > 0 {
		_, b.err = b.w.Write(b.buf)
	}
	b.buf = b.buf[:0]
	return b.err
}

// Stream writes rows as they come. It cannot write a table, whose widths depend on
// all the rows.
type Stream[P any] struct {
	out     *Buffer
	columns []ColumnOf[P]
	started bool // A row has been written, so the next one in a JSON array needs a comma.
}

// Stream starts the output with the header of CSV or the opening bracket of JSON.
func (s *Sheet[R]) Stream(w io.Writer, o Options) (*Stream[*R], error) {
	return newStream(w, o, s.Columns, s.keysFor(o))
}

func newStream[P any](w io.Writer, o Options, all []ColumnOf[P], keys []string) (*Stream[P], error) {
	columns, err := pick(all, keys)
	if err != nil {
		return nil, err
	}
	out := NewBuffer(w, o.Format)
	if o.Format == JSON {
		out.buf = append(out.buf, '[')
	}
	if o.Format == CSV && !o.NoHeader {
		for _, column := range columns {
			out.buf = append(append(out.buf, column.Key...), ',')
		}
		out.buf[len(out.buf)-1] = '\n'
	}
	return &Stream[P]{out: out, columns: columns}, nil
}

// Row writes one row.
func (s *Stream[P]) Row(row P) {
	out := s.out
	switch out.format {
	case JSON:
		if s.started {
			out.buf = append(out.buf, ',')
		}
		out.buf, s.started = append(out.buf, '\n'), true
		Object(&out.Cell, s.columns, row)
	case JSONLines:
		Object(&out.Cell, s.columns, row)
		out.buf = append(out.buf, '\n')
	default:
		start := len(out.buf)
		for i := range s.columns {
			s.columns[i].Write(&out.Cell, row)
			if len(s.columns) == 1 && len(out.buf) == start {
				out.buf = append(out.buf, `""`...) // CSV readers would skip an empty line.
			}
			out.buf = append(out.buf, ',')
		}
		// The comma after the last cell becomes the end of the line.
		out.buf[len(out.buf)-1] = '\n'
	}
	out.Keep(out.buf)
}

// Flush writes the rows so far, and returns the first error of any write.
func (s *Stream[P]) Flush() error { return s.out.Flush() }

// Close ends the output, and returns the first error of any write.
func (s *Stream[P]) Close() error {
	out := s.out
	if out.format == JSON {
		if s.started {
			out.buf = append(out.buf, '\n')
		}
		out.buf = append(out.buf, "]\n"...)
	}
	return out.Flush()
}
