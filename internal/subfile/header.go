package subfile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// header says what the cells of a row are.
type header struct {
	line      int
	separator rune
	fields    []field
	columns   Columns
}

// field is one cell of the header.
type field struct {
	text string
	// column is zero if the field is ignored.
	column Columns
	// unit is what stands in brackets after the name of a limit.
	unit string
}

// plain returns a header without what people vary in it, so that "Limit In" is limit_in.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// cutUnit parts a header such as "limit_in (kbit/s)" into its name and its unit.
func cutUnit(text string) (name, unit string) {
	at := strings.IndexFunc(text, func(r rune) bool { return unicode.Is(unicode.Ps, r) })
	if at < 0 {
		return text, ""
	}
	return text[:at], strings.TrimFunc(text[at:], func(r rune) bool { return unicode.In(r, unicode.Ps, unicode.Pe, unicode.White_Space) })
}

// naming says which column each header stands for.
type naming struct {
	// fields has the headers in their plain form.
	fields map[string]field
	// mapped has the columns that were given another header, which the file must then have.
	mapped Columns
}

// newNaming takes pairs such as description=login, each of which gives a column another header than
// its own. A pair with no header, such as state=, has the column ignored.
func newNaming(pairs []string) (naming, error) {
	n, unnamed := naming{fields: map[string]field{}}, AllColumns
	for _, pair := range pairs {
		left, text, isPair := strings.Cut(pair, "=")
		name, unit := cutUnit(left)
		at := slices.IndexFunc(names[:], func(own string) bool { return plain(own) == plain(name) })
		switch {
		case !isPair || text != "" && plain(text) == "":
			return n, fmt.Errorf("--column %s: write a column and its header in the file, like description=login", pair)
		case at < 0:
			return n, fmt.Errorf("--column %s: %q is no column; the columns are %v", pair, name, AllColumns)
		case !unnamed.Has(1<<at) || n.fields[plain(text)].column != 0:
			return n, fmt.Errorf("--column %s: another --column has that column or that header", pair)
		case text != "":
			n.mapped |= 1 << at
			n.fields[plain(text)] = field{column: 1 << at, unit: unit}
		}
		unnamed &^= 1 << at
	}
	for column := range unnamed.All() {
		if own := plain(column.String()); n.fields[own].column == 0 {
			n.fields[own] = field{column: column}
		}
	}
	return n, nil
}

func (n naming) field(text string) field {
	name, unit := cutUnit(text)
	f := n.fields[plain(text)]
	if short := n.fields[plain(name)]; f.column == 0 && short.column.Has(LimitIn|LimitOut) {
		f = short
	}
	f.text, f.unit = strings.TrimSpace(text), cmp.Or(f.unit, unit)
	return f
}

// These bound the search for the header.
const mostLinesAboveHeader, longestHeader = 100, 64 << 10

// findHeader returns the first row that names the circuit, and where it starts. What stands above is a title.
// A list of PPP users has no circuits, but one word "description" could as well be part of its title.
func (n naming) findHeader(text []byte) (h header, start int, found bool) {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if number > mostLinesAboveHeader+1 {
			break
		}
		if line[0] != '\n' {
			// A cell of the header may have a line break, so the row can be longer than the line.
			h = n.bestHeader(text[start:min(len(text), start+longestHeader)])
			h.line = number
		}
		if h.columns.Has(Circuit) || h.columns.Has(Description) && (h.columns != Description || n.mapped == Description) {
			return h, start, true
		}
		start += len(line)
	}
	return header{}, 0, false
}

// bestHeader splits the first row of a text at the separator that gives the most columns.
func (n naming) bestHeader(text []byte) (best header) {
	most := 0
	for _, separator := range ",;\t|" {
		cells, _ := newCSV(text, separator).Read() // If such a row is chosen, reading it again reports the error.
		h, count := header{separator: separator}, 0
		for _, cell := range cells {
			f := n.field(cell)
			h.fields, h.columns = append(h.fields, f), h.columns|f.column
			if f.column != 0 {
				count++
			}
		}
		if count > most {
			best, most = h, count
		}
	}
	return best
}

func newCSV(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	// A tab counts as space, so trimming would swallow the empty cells between tabs.
	r.TrimLeadingSpace = separator != '\t'
	return r
}
