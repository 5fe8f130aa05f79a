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
func Few[T any](items []T, shown int, name func(T) string) string {
	var names []string
	for _, item := range items[:min(shown, len(items))] {
		names = append(names, name(item))
	}
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-shown)
	}
	return strings.Join(names, ", ")
}
