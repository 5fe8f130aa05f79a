package oui

// This file reads the forms that a list comes in.

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// These are the headings of the two columns of the IEEE's CSV files that are used.
const prefixHeading, nameHeading = "Assignment", "Organization Name"

// ieeeColumns is how many columns those files have: registry, prefix, name and address.
const ieeeColumns = 4

// These mark the two lines of an entry in the IEEE's text files.
const hexMark, base16Mark = "(hex)", "(base 16)"

// list is one file while it is read.
type list struct {
	makers Makers
	blocks int
}

func (l *list) add(b block, name string) {
	l.makers[b] = strings.Clone(strings.TrimSpace(name))
	l.blocks++
}

func (l *list) read(text string) error {
	number, at := 0, 0
	for line := range strings.Lines(text) {
		if t, found := tableAt(line); found {
			// What comes before is a title, or a list in another form, so its faults do not count.
			_ = l.readText(text[:at])
			return l.readTable(t, text[at:], number)
		}
		number, at = number+1, at+len(line)
	}
	return l.readText(text)
}

func (l *list) readText(text string) error {
	if strings.Contains(text, hexMark) || strings.Contains(text, base16Mark) {
		return l.readRegistry(text)
	}
	return l.readPrefixes(text)
}

// table says how the rows of a CSV file are laid out.
type table struct {
	separator        rune
	prefixAt, nameAt int
}

func (t table) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.Comment, r.FieldsPerRecord, r.ReuseRecord = t.separator, '#', -1, true
	r.TrimLeadingSpace = t.separator != '\t'
	return r
}

// tableAt reports whether a line is the header of a CSV file, or a row of one that has lost it.
func tableAt(line string) (table, bool) {
	if lower := strings.ToLower(line); !strings.Contains(lower, "assignment") && !strings.HasPrefix(lower, "ma-") {
		return table{}, false
	}
	for _, separator := range ",;\t|" {
		cells := strings.Split(line, string(separator))
		column := func(heading string) int {
			return slices.IndexFunc(cells, func(cell string) bool { return isHeading(cell, heading) })
		}
		if t := (table{separator, column(prefixHeading), column(nameHeading)}); t.prefixAt >= 0 && t.nameAt >= 0 {
			return t, true
		}
		if len(cells) >= ieeeColumns && slices.Contains([]string{"MA-L", "MA-M", "MA-S"}, cells[0]) {
			return table{separator, 1, 2}, true
		}
	}
	return table{}, false
}

func isHeading(cell, heading string) bool {
	return strings.EqualFold(strings.Trim(cell, "\"\ufeff \t\n"), heading)
}

// readTable reads oui.csv, mam.csv or oui36.csv. The text starts after some lines of the file.
func (l *list) readTable(t table, text string, linesBefore int) error {
	records := t.reader(strings.Repeat("\n", linesBefore) + text)
	for {
		record, err := records.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case strings.TrimSpace(strings.Join(record, "")) == "", len(record) > t.prefixAt && isHeading(record[t.prefixAt], prefixHeading):
			continue // Several lists may have been joined, each with its header.
		}
		line, _ := records.FieldPos(0)
		if len(record) <= max(t.prefixAt, t.nameAt) {
			return fmt.Errorf("line %d: it has too few columns", line)
		}
		b, ok := parseBlock(strings.TrimSpace(record[t.prefixAt]))
		if !ok {
			return fmt.Errorf("line %d: %q is not 6, 7 or 9 hexadecimal digits; a spreadsheet may have taken it for a number", line, record[t.prefixAt])
		}
		l.add(b, record[t.nameAt])
	}
}

// readRegistry reads oui.txt, mam.txt or oui36.txt. In the last two, the hex line has
// 24 bits that many makers share, and the next line has the maker's range within them.
func (l *list) readRegistry(text string) error {
	var shared, maker string
	// A hex line counts alone only if no base 16 line follows, as in a file that went through grep.
	var waiting bool
	settle := func() {
		if b, ok := parseBlock(shared); ok && waiting {
			l.add(b, maker)
		}
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if prefix, name, found := strings.Cut(line, hexMark); found {
			settle()
			shared, maker, waiting = strings.TrimSpace(prefix), name, true
		} else if prefix, name, found := strings.Cut(line, base16Mark); found {
			b, ok := parseBlock(rangePrefix(shared, strings.TrimSpace(prefix)))
			if !ok {
				return fmt.Errorf("line %d: %q is no block of MACs, or lacks its %s line", number, strings.TrimSpace(prefix), hexMark)
			}
			l.add(b, name)
			shared, waiting = "", false
		}
	}
	settle()
	return nil
}

// rangePrefix turns 00-55-DA and A00000-AFFFFF into 00-55-DAA. What is no range stays as it is.
func rangePrefix(shared, text string) string {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		return text
	}
	for strings.HasSuffix(first, "0") && strings.HasSuffix(strings.ToUpper(last), "F") {
		first, last = first[:len(first)-1], last[:len(last)-1]
	}
	if shared == "" || first != last {
		return ""
	}
	return shared + first
}

// readPrefixes reads nmap's "PREFIX NAME" and Wireshark's "PREFIX<tab>SHORT<tab>NAME".
// Older files of Wireshark have the whole name in a comment. It reports the first bad line.
func (l *list) readPrefixes(text string) (err error) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if line == "" || line[0] == '#' {
			continue
		}
		end := max(strings.IndexFunc(line, unicode.IsSpace), 0)
		if b, ok := parseBlock(line[:end]); ok {
			l.add(b, wholeName(line[:end], strings.TrimSpace(line[end:])))
		} else if err == nil {
			err = fmt.Errorf("line %d: this is not the IEEE's oui.csv, with the columns %q and %q, nor its oui.txt, nor a MAC prefix and a name as nmap and Wireshark list them",
				number, prefixHeading, nameHeading)
		}
	}
	return err
}

// wholeName picks the longer of Wireshark's two names. In nmap's form, whose prefix
// has no separators, all that follows is the name.
func wholeName(prefix, names string) string {
	end := strings.IndexFunc(names, unicode.IsSpace)
	if end < 0 || !strings.ContainsAny(prefix, ":-.") {
		return names
	}
	short, rest := names[:end], names[end:]
	if rest[0] == ' ' && !strings.Contains(rest, "\t") && !strings.HasPrefix(rest, "  ") && !strings.HasPrefix(rest, " #") {
		return names // This is one name of several words.
	}
	long, _, _ := strings.Cut(strings.TrimLeft(rest, "# \t"), "\t")
	return cmp.Or(long, short)
}

// parseBlock reads hexadecimal digits, with or without separators, and perhaps a slash and a number of bits.
func parseBlock(text string) (block, bool) {
	const digitBits = 4
	text, length, hasLength := strings.Cut(text, "/")
	digits := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == '-' || r == '.' }), "")
	prefix, err := strconv.ParseUint(digits, 16, macBits)
	given := digitBits * len(digits)
	if err != nil || given > macBits {
		return block{}, false
	}
	if !hasLength {
		// Any other number of digits is what a spreadsheet has made of a prefix.
		return block{prefix, given}, slices.Contains([]int{24, 28, 36, macBits}, given)
	}
	bits, err := strconv.Atoi(length)
	if err != nil || bits < 1 || bits > macBits {
		return block{}, false
	}
	return block{prefix << (macBits - given) >> (macBits - bits), bits}, true
}
