// Package sorting has the sorts of package slices in a form that is compiled only once.
//
// The compiler makes a copy of [slices.SortFunc] for each type of element, and each copy adds some 25 KB to the
// program. FreeBSD maps a program's resident pages when it starts, so every command pays for them. The sorts here
// give the same order, but allocate and are slower. Use package slices for a sort that is run for each subscriber
// or over all entries, and for numbers, strings, pointers and addresses, whose copies the program has anyway.
package sorting

import (
	"iter"
	"slices"
	"sort"
)

// Sort is like [slices.SortFunc].
func Sort[E any](s []E, compare func(a, b E) int) {
	if len(s) > 1 {
		sort.Slice(s, func(i, j int) bool { return compare(s[i], s[j]) < 0 })
	}
}

// Stable is like [slices.SortStableFunc].
func Stable[E any](s []E, compare func(a, b E) int) {
	if len(s) > 1 {
		sort.SliceStable(s, func(i, j int) bool { return compare(s[i], s[j]) < 0 })
	}
}

// Sorted is like [slices.SortedFunc].
func Sorted[E any](values iter.Seq[E], compare func(a, b E) int) []E {
	s := slices.Collect(values)
	Sort(s, compare)
	return s
}
