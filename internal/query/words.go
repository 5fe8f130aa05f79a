package query

import (
	"fmt"
	"strings"
)

// Plural returns a count with the form of a word that goes with it.
func Plural[N int | uint64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Few names the first items of a list that may have thousands, and counts the rest.
// It names them all if they fit on a line, or if the count would stand for only one.
func Few[T any](items []T, shown int, name func(T) string) string {
	const separator, room = ", ", 72
	var names []string
	width := -len(separator)
	for _, item := range items {
		text := name(item)
		names, width = append(names, text), width+len(separator)+len(text)
		if width > room && len(names) > shown+1 {
			return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], separator), len(items)-shown)
		}
	}
	return strings.Join(names, separator)
}
