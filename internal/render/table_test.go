package render_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/render"
)

func TestSharedCellsArePaddedByTheirWidth(t *testing.T) {
	sheet := render.Sheet[string]{Table: []string{"name", "end"}, Alike: func(a, b *string) bool { return *a == *b }, Columns: []render.Column[string]{
		{Key: "name", Shared: true, Write: func(c *render.Cell, name *string) { render.Text(c, *name) }},
		{Key: "end", Write: func(c *render.Cell, _ *string) { render.Text(c, "|") }},
	}}
	var out strings.Builder
	err := sheet.Write(&out, render.Options{NoHeader: true}, []string{"a", "abc", "abc", "ééé", "", "ab"})
	if want := "a    |\nabc  |\nabc  |\nééé  |\n-    |\nab   |\n"; out.String() != want || err != nil {
		t.Errorf("got %q, want %q: %v", out.String(), want, err)
	}
}
