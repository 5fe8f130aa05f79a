package query

import (
	"slices"
	"strings"
	"testing"
)

func TestFewCutsOnlyWhatDoesNotFit(t *testing.T) {
	long := strings.Repeat("x", 40)
	for want, items := range map[string][]string{
		"":                                 nil,
		"a, b, c, d, e":                    strings.Fields("a b c d e"),
		long + ", " + long + ", " + long:   {long, long, long},
		long + ", " + long + " and 2 more": {long, long, long, long},
		"a, a and 998 more":                slices.Repeat([]string{"a"}, 1000),
	} {
		if got := Few(items, 2, func(s string) string { return s }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
