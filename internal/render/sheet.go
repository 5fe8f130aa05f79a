// Package render writes rows as a table, JSON, JSON lines or CSV. It is the last
// step of every command, and knows nothing about routers: a [Sheet] tells it which
// columns a kind of row has, and each [Column] writes its value into a [Cell].
//
// A listing can have millions of rows, so the package uses no reflection and makes
// no allocation for a row of plain text. It also holds the one rule for showing a
// name that is not plain text, which is [AppendPrintable].
//
// The compiler copies generic code for each type of struct, but all types of pointer
// share one copy. To keep the program small, only a thin layer knows the type R of a
// row, and the rest knows only the type P, which is a pointer to R.
package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Format is an output format.
type Format uint8

// These are the output formats.
const (
	Table     Format = iota // Table is aligned columns for people to read.
	JSON                    // JSON is one array, with an object for each row.
	JSONLines               // JSONLines is an object on each line, with no array around them.
	CSV                     // CSV is comma-separated values that are safe to open in a spreadsheet.
)

// formatNames holds the name by which a user asks for each format.
var formatNames = [...]string{Table: "table", JSON: "json", JSONLines: "jsonl", CSV: "csv"}

// ParseFormat returns the format that has a name, in upper or lower case.
func ParseFormat(name string) (Format, error) {
	if i := slices.Index(formatNames[:], strings.ToLower(name)); i >= 0 {
		return Format(i), nil
	}
	return 0, fmt.Errorf("%q is no output format; use table, json, jsonl or csv", name)
}

// Options say how to write rows.
type Options struct {
	Format   Format
	Columns  []string // Columns holds the keys to write. If it is empty, the sheet chooses.
	NoHeader bool     // NoHeader leaves out the first line of a table or of CSV.
	Color    bool     // Color lets a table use the colors of its cells.
}

// Column is one key of a row.
type Column[R any] = ColumnOf[*R]

// ColumnOf is a [Column] that is named by the pointer to its row.
type ColumnOf[P any] struct {
	// Key is the column's name in JSON and CSV, and in capitals its heading.
	Key string
	// Write puts the row's value into the cell, or nothing if the row has none.
	Write func(*Cell, P)
	// Compare orders two rows. It is nil if rows cannot be sorted by the column.
	Compare func(a, b P) int
	// Notable, if set, says whether a row makes the column worth its room in a
	// table. Without it, any value does.
	Notable func(P) bool
	// Width, if set, gives a cell's width in a table at less cost than writing it.
	// It may decline, with a negative number.
	Width func(P) int
	// Shared says that the cell has no color, and is the same in rows that [Sheet.Alike] pairs.
	// A table formats such columns side by side, so their functions must change nothing but the cell.
	Shared bool
}

// Adapt turns the columns of a part of a row into columns of the row, with a
// prefix on their keys. Where part returns nil, the cells have no value.
func Adapt[P, Part any](columns []Column[Part], prefix string, part func(P) *Part) []ColumnOf[P] {
	adapted := make([]ColumnOf[P], len(columns))
	for i, column := range columns {
		adapted[i] = ColumnOf[P]{Key: prefix + column.Key, Write: func(c *Cell, row P) {
			if p := part(row); p != nil {
				column.Write(c, p)
			}
		}}
		if column.Notable != nil {
			adapted[i].Notable = func(row P) bool { return part(row) != nil && column.Notable(part(row)) }
		}
		// A part with a prefix, such as one side of a difference, may be missing
		// from a row, so rows cannot be sorted by it.
		if column.Compare != nil && prefix == "" {
			adapted[i].Compare = func(a, b P) int { return column.Compare(part(a), part(b)) }
		}
	}
	return adapted
}

// Sheet is all the columns of a kind of row, and which each format usually has.
type Sheet[R any] struct {
	Columns []Column[R]
	// JSON, CSV and Table hold the keys that each format has unless others are asked for.
	JSON, CSV, Table []string
	// Alike, if set, reports whether two rows agree in every shared column. A table
	// then formats those columns once for each run of such rows.
	Alike func(a, b *R) bool
}

// Pick returns the columns that have the given keys, in that order. Case does not
// matter, and a key that is repeated counts once.
func (s *Sheet[R]) Pick(keys []string) ([]Column[R], error) { return pick(s.Columns, keys) }

func pick[P any](columns []ColumnOf[P], keys []string) ([]ColumnOf[P], error) {
	var picked []ColumnOf[P]
	for _, key := range keys {
		matches := func(c ColumnOf[P]) bool { return strings.EqualFold(c.Key, key) }
		i := slices.IndexFunc(columns, matches)
		if i < 0 {
			var all []string
			for _, c := range columns {
				all = append(all, c.Key)
			}
			return nil, fmt.Errorf("%q is no column; the columns are %s", key, strings.Join(all, ", "))
		}
		if !slices.ContainsFunc(picked, matches) {
			picked = append(picked, columns[i])
		}
	}
	return picked, nil
}

// keysFor returns the keys that were asked for, or else the format's usual ones.
func (s *Sheet[R]) keysFor(o Options) []string {
	switch {
	case len(o.Columns) > 0:
		return o.Columns
	case o.Format == Table:
		return s.Table
	case o.Format == CSV:
		return s.CSV
	}
	return s.JSON
}

// comparer returns the order that some keys give, descending where a key starts with a minus.
func comparer[P any](columns []ColumnOf[P], keys []string) (func(a, b P) int, error) {
	var compare []func(a, b P) int
	for _, key := range keys {
		name, descending := strings.CutPrefix(key, "-")
		picked, err := pick(columns, []string{name})
		if err != nil {
			return nil, err
		}
		by := picked[0].Compare
		if by == nil {
			return nil, fmt.Errorf("rows cannot be sorted by %s", name)
		}
		if descending {
			by = func(a, b P) int { return picked[0].Compare(b, a) }
		}
		compare = append(compare, by)
	}
	return func(a, b P) int {
		for _, by := range compare {
			if c := by(a, b); c != 0 {
				return c
			}
		}
		return 0
	}, nil
}

// Sort orders rows by columns, descending where a key starts with a minus. Rows
// that tie keep their order.
func (s *Sheet[R]) Sort(rows []R, keys []string) error {
	compare, err := comparer(s.Columns, keys)
	if err != nil || len(keys) == 0 {
		return err
	}
	order := sortedPositions(len(rows), func(a, b int32) int { return cmp.Or(compare(&rows[a], &rows[b]), int(a-b)) })
	permute(rows, order)
	return nil
}

// sortedPositions orders the numbers below n. Sorting positions can keep ties in order without the cost of a stable sort.
func sortedPositions(n int, compare func(a, b int32) int) []int32 {
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, compare)
	return order
}

// permute moves the row at order[i] to position i, for every i. It follows each
// cycle of the permutation in place, because a copy of the rows would double the
// memory of a long listing. A position that is done is marked as order[i] == i.
func permute[R any](rows []R, order []int32) {
	for i := range order {
		at := i
		for int(order[at]) != i {
			from := int(order[at])
			rows[at], rows[from], order[at] = rows[from], rows[at], int32(at)
			at = from
		}
		order[at] = int32(at)
	}
}

// Write writes all rows in the format that the options name.
func (s *Sheet[R]) Write(w io.Writer, o Options, rows []R) error {
	return write(w, o, s.Columns, s.keysFor(o), listing[*R]{len(rows), func(r int) *R { return &rows[r] }, s.Alike})
}

// listing is the rows to write, reached by their numbers.
type listing[P any] struct {
	len int
	at  func(r int) P
	// alike is [Sheet.Alike].
	alike func(a, b P) bool
}

func write[P any](w io.Writer, o Options, all []ColumnOf[P], keys []string, rows listing[P]) error {
	if o.Format == Table {
		return writeTable(w, o, all, keys, rows)
	}
	stream, err := newStream(w, o, all, keys)
	if err != nil {
		return err
	}
	for r := range rows.len {
		stream.Row(rows.at(r))
	}
	return stream.Close()
}
