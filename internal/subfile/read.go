package subfile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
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
	naming, err := newNaming(mappings)
	if err != nil {
		return nil, err
	}
	if len(saved) > MostBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB, which is the limit for a subscriber file", name, MostBytes>>20)
	}
	text := textfile.Normalize(saved)
	if before, _, found := bytes.Cut(text, []byte{0}); found {
		return nil, fmt.Errorf("%s is not text, since row %d has a zero byte; save it as CSV in UTF-8", name, countLines(before))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	h, start, found := naming.findHeader(text)
	if !found {
		return nil, fmt.Errorf("%s does not start with a header that has a column named circuit; if that has another name, give it as in --column circuit=port", name)
	}
	r := &reader{header: h, file: &File{Name: name, Columns: h.columns}, faults: Faults{File: name}, lines: map[string]int{}}
	r.checkTitle(text[:start])
	for column := range (naming.mapped &^ h.columns).All() {
		r.faults.Add(h.line, column, "the header that --column gives it is not there")
	}
	r.checkHeader()
	if r.faults.count == 0 {
		r.readRows(text[start:])
	}
	if err := r.faults.Err(); err != nil {
		return nil, err
	}
	return r.file, nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) + 1 }

type reader struct {
	header
	file   *File
	faults Faults
	// factors has the bits a second of each field's unit, or zero.
	factors []uint64
	// needed is how many cells a row must have.
	needed int
	// firstLine is the first row below the header, and width is how many cells it has.
	firstLine, width int
	// lines has the row of each circuit and of each PPP user.
	lines map[string]int
}

// checkTitle refuses a subscriber above the header, where sorting a whole sheet can put some.
func (r *reader) checkTitle(title []byte) {
	at := slices.IndexFunc(r.fields, func(f field) bool { return f.column == Circuit })
	for i, line := range bytes.Split(title, []byte("\n")) {
		cells, _ := newCSV(line, r.separator).Read() // A title need not be CSV.
		if at < 0 || len(cells) <= at {
			continue
		}
		// A time of day, such as "Printed 10:30", would pass for a circuit too.
		circuit, err := parseCircuit(strings.TrimSpace(cells[at]))
		if err == nil && len(circuit.Tags) > 0 && !strings.Contains(circuit.Trunk, " ") && strings.ContainsFunc(circuit.Trunk, unicode.IsLetter) {
			r.faults.Add(i+1, Circuit, "%v stands above the header, which is row %d", circuit, r.line)
		}
	}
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

// readRows reads a text that starts with the header.
func (r *reader) readRows(text []byte) {
	records, above := newCSV(text, r.separator), r.line-1
	r.file.Rows = make([]Row, 0, min(countLines(text), MostRows))
	for count := 0; ; {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if syntax, is := errors.AsType[*csv.ParseError](err); is {
			r.faults.Add(above+syntax.StartLine, r.columnAt(len(cells)), `a quotation mark is out of place, or the file is cut; write a cell that has one like "5"" dish"`)
			return
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		line, _ := records.FieldPos(0)
		line += above
		last := text[records.InputOffset()-1]
		switch {
		case line == r.line && last != '\n':
			r.faults.Add(line, 0, "the file ends within its header; is it cut?")
		case line == r.line || !slices.ContainsFunc(cells, isFilled):
		case count == MostRows:
			r.faults.Add(line, 0, "the limit for a subscriber file is %d subscribers", MostRows)
			return
		default:
			count++
			if r.isWhole(line, cells, last) {
				r.addRow(line, cells)
			}
		}
	}
}

// columnAt returns the column of a row's cell, or zero.
func (r *reader) columnAt(cell int) Columns {
	if cell >= len(r.fields) {
		return 0
	}
	return r.fields[cell].column
}

func isFilled(cell string) bool { return cell != "" }

// isWhole reports whether a row has the cells of the header, and cannot have lost its end, of which last is the last byte.
func (r *reader) isWhole(line int, cells []string, last byte) bool {
	const remedy = "put quotation marks around a cell with %q in it"
	switch {
	case len(cells) < r.needed:
		r.faults.Add(line, 0, "it has only %d of the header's %d cells; is the file cut?", len(cells), r.needed)
	case slices.ContainsFunc(cells[min(len(cells), len(r.fields)):], isFilled):
		r.faults.Add(line, 0, "it has %d cells, and the header has %d; "+remedy, len(cells), len(r.fields), r.separator)
	case r.width != 0 && len(cells) != r.width:
		// Some programs end every row with a separator. In only some rows, it shows that a cell was split, and those after it moved.
		r.faults.Add(line, 0, "it has %d cells, and row %d has %d; "+remedy, len(cells), r.firstLine, r.width, r.separator)
	case last != '\n' && len(cells) == r.needed && r.mayBeCut(cells[r.needed-1], r.needed-1, last == '"'):
		r.faults.Add(line, r.columnAt(r.needed-1), "the file ends here with no line end, so the cell may be cut; if it is whole, add a line end")
	default:
		r.firstLine, r.width = cmp.Or(r.firstLine, line), len(cells)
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

// withoutFormula returns the text of a cell like ="007", with which billing systems keep a spreadsheet from making a number of it.
func withoutFormula(cell string) string {
	inner, isFormula := strings.CutPrefix(cell, `="`)
	text, rest, isClosed := strings.Cut(inner, `"`)
	if isFormula && isClosed && rest == "" {
		return strings.TrimSpace(text)
	}
	return cell
}

func (r *reader) addRow(line int, cells []string) {
	row, before := Row{Line: line}, r.faults.count
	for i, f := range r.fields[:r.needed] {
		cell := withoutFormula(cells[i])
		if f.column == 0 || cell == "" {
			continue
		}
		if !utf8.ValidString(cell) {
			r.faults.Add(line, f.column, "%.60q is not UTF-8; save the file as CSV in UTF-8", cell)
		} else if err := row.set(f.column, cell, r.factors[i]); err != nil {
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
