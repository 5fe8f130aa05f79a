package subfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
)

// These are the limits of a file. No router has more interfaces than MostRows.
const (
	MostRows  = 65_535
	MostBytes = 64 << 20
)

// Read reads a file as it was saved. Each of mappings gives a column another header, as in
// description=login. The error names the row and the column of each fault.
func Read(name string, saved []byte, mappings []string) (*File, error) {
	naming, mapped, err := newNaming(mappings)
	if err != nil {
		return nil, err
	}
	if len(saved) > MostBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB, which is the limit for a subscriber file", name, MostBytes>>20)
	}
	text := textfile.Normalize(saved)
	h, rest, found := naming.findHeader(text)
	if !found {
		return nil, fmt.Errorf("%s %s", name, whyNoHeader(text))
	}
	r := &reader{header: h, file: &File{Name: name, Columns: h.columns}, faults: Faults{File: name}, lines: map[string]int{}}
	for column := range (mapped &^ h.columns).All() {
		r.faults.Add(h.line, column, "the header that --column gives it is not there")
	}
	r.checkHeader()
	if r.faults.count == 0 {
		r.readRows(rest)
	}
	if err := r.faults.Err(); err != nil {
		return nil, err
	}
	return r.file, nil
}

func whyNoHeader(text []byte) string {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return "is empty"
	case bytes.IndexByte(text, 0) >= 0:
		return "is not text; save it as CSV in UTF-8"
	}
	return "has no header with a column named circuit; if that has another name, give it as in --column circuit=port"
}

type reader struct {
	header
	file   *File
	faults Faults
	// factors has the bits a second of each field's unit, or zero.
	factors []uint64
	// needed is how many cells a row must have.
	needed int
	// lines has the row of each circuit and of each PPP user.
	lines map[string]int
}

func (r *reader) checkHeader() {
	var seen Columns
	r.factors = make([]uint64, len(r.fields))
	for i, f := range r.fields {
		switch {
		case f.column == 0 && f.text != "":
			r.file.Ignored = append(r.file.Ignored, f.text)
		case seen.Has(f.column):
			r.faults.Add(r.line, f.column, "the header has it twice")
		case f.column.Has(LimitIn|LimitOut) && f.unit != "":
			var err error
			r.factors[i], err = parseUnit(f.unit)
			if err != nil {
				r.faults.Add(r.line, f.column, "%v", err)
			}
		}
		seen |= f.column
		if f.text != "" {
			r.needed = i + 1
		}
	}
}

func (r *reader) readRows(text []byte) {
	records := newCSV(text, r.separator)
	r.file.Rows = make([]Row, 0, min(bytes.Count(text, []byte("\n"))+1, MostRows))
	for count := 0; ; {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if syntax, is := errors.AsType[*csv.ParseError](err); is {
			r.faults.Add(r.line+syntax.StartLine, 0, `a quotation mark is out of place, or the file is cut; write a cell that has one like "5"" dish"`)
			return
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if !slices.ContainsFunc(cells, isFilled) {
			continue
		}
		line, _ := records.FieldPos(0)
		line += r.line
		count++
		if count > MostRows {
			r.faults.Add(line, 0, "the limit for a subscriber file is %d subscribers", MostRows)
			return
		}
		if r.isWhole(line, cells, text[records.InputOffset()-1]) {
			r.addRow(line, cells)
		}
	}
}

func isFilled(cell string) bool { return cell != "" }

// isWhole reports whether a row has the cells of the header, and cannot have lost its end, of which last is the last byte.
func (r *reader) isWhole(line int, cells []string, last byte) bool {
	switch {
	case len(cells) < r.needed:
		r.faults.Add(line, 0, "it has only %d of the header's %d cells; is the file cut?", len(cells), r.needed)
	case slices.ContainsFunc(cells[min(len(cells), len(r.fields)):], isFilled):
		r.faults.Add(line, 0, "it has %d cells, and the header has %d; put quotation marks around a cell with %q in it", len(cells), len(r.fields), r.separator)
	case last != '\n' && len(cells) == r.needed && r.mayBeCut(cells[r.needed-1], r.needed-1, last == '"'):
		r.faults.Add(line, r.fields[r.needed-1].column, "the file ends here with no line end, so the cell may be cut; if it is whole, add a line end")
	default:
		return true
	}
	return false
}

// mayBeCut reports whether a cell could be the start of a longer one with another meaning.
func (r *reader) mayBeCut(cell string, at int, isQuoted bool) bool {
	column := r.fields[at].column
	if isQuoted {
		return column.Has(Description | Interface) // In a name, the last quotation mark may be the first of two.
	}
	showsCut := column.Has(Kind|VLANProto|State) || column.Has(LimitIn|LimitOut) && r.factors[at] == 0
	return column != 0 && (cell == "" || !showsCut)
}

func (r *reader) addRow(line int, cells []string) {
	row, before := Row{Line: line}, r.faults.count
	for i, f := range r.fields[:r.needed] {
		if f.column == 0 || cells[i] == "" {
			continue
		}
		if !utf8.ValidString(cells[i]) {
			r.faults.Add(line, f.column, "%.60q is not UTF-8; save the file as CSV in UTF-8", cells[i])
		} else if err := row.set(f.column, cells[i], r.factors[i]); err != nil {
			r.faults.Add(line, f.column, "%v", err)
		}
	}
	if r.faults.count > before {
		return
	}
	column, key := Circuit, row.Circuit.String()
	if !row.Circuit.Known() {
		column, key = Description, "\x00"+row.Description // No circuit starts with a zero byte.
	}
	switch {
	case !row.Circuit.Known() && row.Description == "":
		r.faults.Add(line, Circuit, "it is empty, and no description names a PPP user")
	case r.lines[key] != 0:
		r.faults.Add(line, column, "row %d has %s too", r.lines[key], row.Cell(column))
	default:
		r.lines[key] = line
		r.file.Rows = append(r.file.Rows, row)
	}
}
