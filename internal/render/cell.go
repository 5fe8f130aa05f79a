package render

import (
	"bytes"
	"net/netip"
	"strconv"
	"strings"
)

// Color is a terminal color for a table cell.
type Color string

// The colors.
const (
	Red    Color = "\x1b[31m"
	Green  Color = "\x1b[32m"
	Yellow Color = "\x1b[33m"
	Dim    Color = "\x1b[2m"

	bold  = "\x1b[1m"
	reset = "\x1b[0m"
)

// Cell takes one value and writes it in the output's format. A cell that is
// given no value is null in JSON, and empty elsewhere.
type Cell struct {
	Color Color

	buf     []byte
	format  Format
	unusual bool // it holds text whose width may not be its length
}

// InTable reports whether the value is for people to read.
func (c *Cell) InTable() bool { return c.format == Table }

// Text writes a value that can hold any bytes; nothing if it is empty.
func Text[S text](c *Cell, s S) {
	switch {
	case len(s) == 0:
	case c.InJSON():
		c.buf = AppendJSON(c.buf, s)
	case c.format == CSV:
		appendCSV(c, s)
	case plainUntil(s) == len(s):
		c.buf = append(c.buf, s...)
	default:
		c.buf, c.unusual = AppendPrintable(c.buf, s), true
	}
}

func appendCSV[S text](c *Cell, s S) {
	start := len(c.buf)
	first := 0
	for first < len(s)-1 && s[first] == ' ' {
		first++
	}
	// A spreadsheet would run a cell that starts so, even in quotes.
	if strings.IndexByte("=+-@", s[first]) >= 0 {
		c.buf = append(c.buf, '\'')
	}
	c.buf = AppendPrintable(c.buf, s)
	// Some locales split at semicolons, which could start a formula in mid-cell.
	if cell := c.buf[start:]; bytes.ContainsAny(cell, `",;`) {
		doubled := strings.ReplaceAll(string(cell), `"`, `""`)
		c.buf = append(append(append(c.buf[:start], '"'), doubled...), '"')
	}
}

func (c *Cell) quote() {
	if c.InJSON() {
		c.buf = append(c.buf, '"')
	}
}

// Word writes a string that needs no escaping.
func (c *Cell) Word(word string) {
	c.quote()
	c.buf = append(c.buf, word...)
	c.quote()
}

// Appended writes a value whose text needs no escaping, such as an address.
func Appended[T interface{ AppendTo([]byte) []byte }](c *Cell, value T) {
	c.quote()
	c.buf = value.AppendTo(c.buf)
	c.quote()
}

// Address writes an IP address; nothing if it is not valid. In a table, a
// link-local IPv6 address gets its zone.
func (c *Cell) Address(ip netip.Addr, zone []byte) {
	if !ip.IsValid() {
		return
	}
	c.quote()
	c.buf = AppendIP(c.buf, ip)
	c.quote()
	if c.InTable() && ip.Is6() && ip.IsLinkLocalUnicast() && len(zone) > 0 {
		c.buf = append(c.buf, '%')
		Text(c, zone)
	}
}

// InJSON reports whether values can nest.
func (c *Cell) InJSON() bool { return c.format == JSON || c.format == JSONLines }

// Int writes a number.
func (c *Cell) Int(n int64) { c.buf = strconv.AppendInt(c.buf, n, 10) }

// Uint writes a number.
func (c *Cell) Uint(n uint64) { c.buf = strconv.AppendUint(c.buf, n, 10) }

// Texts writes a list of strings.
func (c *Cell) Texts(items []string) {
	if c.format == CSV {
		Text(c, strings.Join(items, " "))
		return
	}
	c.List(len(items), func(i int) { c.value(func() { Text(c, items[i]) }) })
}

// List writes n values: an array in JSON, and words in CSV.
func (c *Cell) List(n int, item func(i int)) {
	separator := byte(',')
	if c.format == CSV {
		separator = ' '
	}
	if c.InJSON() {
		c.buf = append(c.buf, '[')
	}
	for i := range n {
		if i > 0 {
			c.buf = append(c.buf, separator)
		}
		item(i)
	}
	if c.InJSON() {
		c.buf = append(c.buf, ']')
	}
}

// value runs write, and supplies JSON's null if it wrote nothing.
func (c *Cell) value(write func()) {
	start := len(c.buf)
	if write(); len(c.buf) == start && c.InJSON() {
		c.buf = append(c.buf, "null"...)
	}
}

// Object writes a row as a JSON object; in other formats, as the text of one.
func Object[R any](c *Cell, columns []Column[R], row *R) {
	if !c.InJSON() {
		object := Cell{format: JSON}
		Object(&object, columns, row)
		Text(c, object.buf)
		return
	}
	c.buf = append(c.buf, '{')
	for i := range columns {
		if i > 0 {
			c.buf = append(c.buf, ',')
		}
		c.buf = append(append(append(c.buf, '"'), columns[i].Key...), '"', ':')
		c.value(func() { columns[i].Write(c, row) })
	}
	c.buf = append(c.buf, '}')
}
