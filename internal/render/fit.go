package render

import (
	"slices"
	"sort"
	"unicode/utf8"
)

// First returns the n rows that [Sheet.Sort] would put first, at about one comparison for each of the others.
func First[R any](s *Sheet[R], rows []R, keys []string, n int) ([]R, error) {
	compare, err := comparer(s.Columns, keys)
	if err != nil || n <= 0 {
		return nil, err
	}
	best := make([]*R, 0, min(n, len(rows))+1)
	for i := range rows {
		row := &rows[i]
		if len(best) == n && compare(row, best[n-1]) >= 0 {
			continue
		}
		at := sort.Search(len(best), func(j int) bool { return compare(row, best[j]) < 0 })
		best = slices.Insert(best, at, row)
		best = best[:min(len(best), n)]
	}
	first := make([]R, len(best))
	for i, row := range best {
		first[i] = *row
	}
	return first, nil
}

// Clip shortens a line of printable text to some terminal columns. It marks the cut, so that half a number is not taken for a whole one.
func Clip(line string, columns int) string {
	const mark = ">"
	text := []byte(line)
	if width(text) <= columns {
		return line
	}
	end := 0
	for used := len(mark); ; {
		_, size := utf8.DecodeRune(text[end:])
		used += width(text[end : end+size])
		if used > columns {
			return line[:end] + mark
		}
		end += size
	}
}
