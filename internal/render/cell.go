package render

import (
	"bytes"
	"net/netip"
	"strconv"
	"strings"
)

// Color is a terminal color for a table cell.
type Color string

// These are the colors that a column can choose, as ANSI escape sequences.
const (
	Red    Color = "\x1b[31m"
	Green  Color = "\x1b[32m"
	Yellow Color = "\x1b[33m"
	Dim    Color = "\x1b[2m"

	bold  = "\x1b[1m"
	reset = "\x1b[0m"
)

// Paint returns text that a terminal shows in the color.
func (c Color) Paint(text string) string { return string(c) + text + reset }

// Cell takes one value and writes it in the output's format. A cell that is
// given no value is null in JSON, and empty elsewhere.
type Cell struct {
	// Color may be set by a column. It counts only in a table with color turned on.
	Color Color

	buf     []byte
	format  Format
	unusual bool // The cell holds text whose width may differ from its length in bytes.
}

// InTable reports whether the value is for people to read.
func (c *Cell) InTable() bool { return c.format == Table }

// Text writes a name, which can hold any bytes, with the escapes that the format
// needs. It writes nothing if the name is empty.
func Text[S text](c *Cell, s S) { writeText(c, s, raw) }

func writeText[S text](c *Cell, s S, from origin) {
	switch {
	case len(s) == 0:
	case c.InJSON():
		c.buf = appendJSON(c.buf, s, from)
	case c.format == CSV:
		appendCSV(c, s, from)
	case plainUntil(s) == len(s):
		c.buf = append(c.buf, s...)
	default:
		c.buf, c.unusual = appendPrintable(c.buf, s, from), true
	}
}

// formulaStarts holds the characters that make a spreadsheet run a cell as a
// formula, even if the cell is in quotes or has spaces before them.
const formulaStarts = "=+-@"

// needsGuard reports whether a CSV cell must get an apostrophe in front, which
// tells a spreadsheet that it is text. A name that merely looks like a guarded
// cell is guarded as well, so that =1 and '=1 stay different.
func needsGuard[S text](s S) bool {
	at := 0
	for at < len(s) && s[at] == '\'' {
		at++
	}
	for at < len(s) && s[at] == ' ' {
		at++
	}
	return at < len(s) && strings.IndexByte(formulaStarts, s[at]) >= 0
}

// FromCSV returns the name that a cell of CSV stands for, without the guard and the escapes that [Text] gave it.
func FromCSV(cell string) string {
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		cell = cell[1:]
	}
	if !strings.Contains(cell, `\x`) {
		return cell
	}
	var name []byte
	for cell != "" {
		c, size := cell[0], 1
		if readsAsEscape(cell) {
			size = len(`\xNN`)
			value, _ := strconv.ParseUint(cell[len(`\x`):size], 16, 8)
			c = byte(value)
		}
		name, cell = append(name, c), cell[size:]
	}
	return string(name)
}

func appendCSV[S text](c *Cell, s S, from origin) {
	start := len(c.buf)
	if needsGuard(s) {
		c.buf = append(c.buf, '\'')
	}
	c.buf = appendPrintable(c.buf, s, from)
	// A semicolon needs quotes too: spreadsheets in some locales split cells
	// there, and the second half could start a formula.
	if cell := c.buf[start:]; bytes.ContainsAny(cell, `",;`) {
		doubled := strings.ReplaceAll(string(cell), `"`, `""`)
		c.buf = append(append(append(c.buf[:start], '"'), doubled...), '"')
	}
}

// quote writes a quotation mark if the format puts strings between them.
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

// Address writes an IP address, or nothing if it is not valid. In a table, a
// link-local IPv6 address gets its zone, so that it can be pasted into a command.
func (c *Cell) Address(ip netip.Addr, zone []byte) {
	if !ip.IsValid() {
		return
	}
	Appended(c, ip)
	if c.InTable() && ip.Is6() && ip.IsLinkLocalUnicast() && len(zone) > 0 {
		c.buf = append(c.buf, '%')
		Text(c, zone)
	}
}

// InJSON reports whether the format is JSON or JSON lines, where values can nest.
func (c *Cell) InJSON() bool { return c.format == JSON || c.format == JSONLines }

// Int writes a number.
func (c *Cell) Int(n int64) { c.buf = strconv.AppendInt(c.buf, n, 10) }

// Bool writes true or false.
func (c *Cell) Bool(yes bool) { c.buf = strconv.AppendBool(c.buf, yes) }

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

// List writes n values by calling item for each. They form an array in JSON, and
// are separated by spaces in CSV and by commas in a table.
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
	write()
	if len(c.buf) == start && c.InJSON() {
		c.buf = append(c.buf, "null"...)
	}
}

// Object writes a row as a JSON object. In a table or in CSV, the cell holds the
// text of that object. The keys of the columns must need no escaping.
func Object[P any](c *Cell, columns []ColumnOf[P], row P) {
	if !c.InJSON() {
		object := Cell{format: JSON}
		Object(&object, columns, row)
		writeText(c, object.buf, escaped)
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
