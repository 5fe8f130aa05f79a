// Package oui names the maker of a network card from its MAC, by the lists that
// the IEEE publishes as oui.csv, mam.csv and oui36.csv. The view of a subscriber
// uses it. No list is built in, since one would be out of date within weeks.
package oui

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
)

// maxSize is the size in bytes of the largest list that is read. The IEEE's has about 4 MB.
const maxSize = 64 << 20

// Makers maps the first hexadecimal digits of a MAC, in lower case, to a name.
type Makers map[string]string

// prefixDigits holds the lengths of the blocks that the IEEE assigns, the longest first.
var prefixDigits = []int{9, 7, 6}

// These are the headings of the two columns that are used.
const prefixHeading, nameHeading = "Assignment", "Organization Name"

// Read reads a list. The name is that of its file, for messages.
func Read(name string, r io.Reader) (Makers, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s: a list of vendors may have at most %d MiB", name, maxSize>>20)
	}
	records := csv.NewReader(bytes.NewReader(textfile.Normalize(data)))
	records.ReuseRecord, records.FieldsPerRecord = true, -1
	makers, err := read(records)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return makers, nil
}

func read(records *csv.Reader) (Makers, error) {
	header, err := records.Read()
	column := func(heading string) int {
		return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), heading) })
	}
	prefixAt, nameAt := column(prefixHeading), column(nameHeading)
	if err != nil || prefixAt < 0 || nameAt < 0 {
		return nil, fmt.Errorf("line 1: this is not the IEEE's oui.csv, which has the columns %q and %q with commas between them", prefixHeading, nameHeading)
	}
	makers := Makers{}
	for {
		record, err := records.Read()
		switch {
		case errors.Is(err, io.EOF):
			return makers, nil
		case err != nil:
			return nil, err
		case strings.TrimSpace(strings.Join(record, "")) == "", len(record) > prefixAt && strings.TrimSpace(record[prefixAt]) == prefixHeading:
			continue // Several lists may have been joined, each with its header.
		}
		line, _ := records.FieldPos(0)
		if len(record) <= max(prefixAt, nameAt) {
			return nil, fmt.Errorf("line %d: it has too few columns", line)
		}
		prefix := strings.ToLower(strings.TrimSpace(record[prefixAt]))
		if !slices.Contains(prefixDigits, len(prefix)) || strings.Trim(prefix, "0123456789abcdef") != "" {
			return nil, fmt.Errorf("line %d: %q is not 6, 7 or 9 hexadecimal digits; a spreadsheet may have taken it for a number", line, record[prefixAt])
		}
		makers[prefix] = strings.TrimSpace(record[nameAt])
	}
}

// Of returns the maker of a MAC, or nothing if it is not listed.
func (m Makers) Of(mac []byte) string {
	const ethernetLength = 6
	if len(m) == 0 || len(mac) != ethernetLength {
		return ""
	}
	digits := hex.EncodeToString(mac)
	for _, length := range prefixDigits {
		if name, listed := m[digits[:length]]; listed {
			return name
		}
	}
	return ""
}
