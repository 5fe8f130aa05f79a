package subfile

import (
	"bytes"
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

// naming says which column each plain header stands for.
type naming map[string]field

// newNaming takes pairs such as description=login, each of which gives a column another header than its own.
func newNaming(pairs []string) (n naming, mapped Columns, err error) {
	n = naming{}
	for _, pair := range pairs {
		left, text, _ := strings.Cut(pair, "=")
		name, unit := cutUnit(left)
		at := slices.IndexFunc(names[:], func(own string) bool { return plain(own) == plain(name) })
		switch {
		case plain(text) == "":
			return nil, 0, fmt.Errorf("--column %s: write a column and its header in the file, like description=login", pair)
		case at < 0:
			return nil, 0, fmt.Errorf("--column %s: %q is no column; the columns are %v", pair, name, AllColumns)
		case mapped.Has(1<<at) || n[plain(text)].column != 0:
			return nil, 0, fmt.Errorf("--column %s: another --column has that column or that header", pair)
		}
		mapped |= 1 << at
		n[plain(text)] = field{text: text, column: 1 << at, unit: unit}
	}
	for column := range (AllColumns &^ mapped).All() {
		if own := plain(column.String()); n[own].column == 0 {
			n[own] = field{column: column}
		}
	}
	return n, mapped, nil
}

func (n naming) field(text string) field {
	name, unit := cutUnit(text)
	f := n[plain(text)]
	if short := n[plain(name)]; f.column == 0 && short.column.Has(LimitIn|LimitOut) {
		f = short
	}
	f.text = strings.TrimSpace(text)
	if unit != "" && f.unit == "" {
		f.unit = unit
	}
	return f
}

// These bound the search for the header.
const mostLinesAboveHeader, longestHeader = 100, 64 << 10

// findHeader returns the first line that names the circuit, or else the description and another
// column, and the text after it. What stands above is a title.
func (n naming) findHeader(text []byte) (h header, rest []byte, found bool) {
	for number := 1; number <= mostLinesAboveHeader+1 && len(text) > 0; number++ {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte("\n"))
		h = n.bestHeader(line[:min(len(line), longestHeader)])
		if h.columns.Has(Circuit) || h.columns.Has(Description) && h.columns != Description {
			h.line = number
			return h, text, true
		}
	}
	return header{}, nil, false
}

// bestHeader splits a line at the separator that gives the most columns.
func (n naming) bestHeader(line []byte) (best header) {
	most := 0
	for _, separator := range ",;\t|" {
		cells, _ := newCSV(line, separator).Read() // A line that is no CSV has too few cells to be chosen.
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
