package sorting_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
)

func TestOrderIsThatOfSlices(t *testing.T) {
	byTens := func(a, b int) int { return a/10 - b/10 }
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.IntRange(0, 99), 0, 200).Draw(t, "values")
		if got, want := sorting.Sorted(slices.Values(values), byTens), slices.SortedFunc(slices.Values(values), byTens); !slices.Equal(got, want) {
			t.Fatalf("Sorted gives %v, want %v", got, want)
		}
		want := slices.SortedStableFunc(slices.Values(values), byTens)
		if sorting.Stable(values, byTens); !slices.Equal(values, want) {
			t.Fatalf("Stable gives %v, want %v", values, want)
		}
	})
}
