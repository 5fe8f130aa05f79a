package render_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/render"
)

var sheet = render.Sheet[string]{
	Table: []string{"name", "empty", "size"}, CSV: []string{"empty"},
	Columns: []render.Column[string]{
		{Key: "name", Write: func(c *render.Cell, s *string) { render.Text(c, *s); c.Color = render.Red }},
		{Key: "empty", Write: func(*render.Cell, *string) {}},
		{Key: "size", Write: func(c *render.Cell, s *string) { c.Int(int64(len(*s))) }},
	},
}

func TestAlignmentCountsColumnsNotBytes(t *testing.T) {
	for want, o := range map[string]render.Options{
		"NAME    SIZE\n日本語  9\né\\x1b   3\n":                 {},
		"\x1b[31m日本語\x1b[0m  9\n\x1b[31mé\\x1b\x1b[0m   3\n": {Color: true, NoHeader: true},
		"EMPTY\n-\n-\n":       {Columns: []string{"empty"}},
		"empty\n\"\"\n\"\"\n": {Format: render.CSV},
	} {
		var out strings.Builder
		if err := sheet.Write(&out, o, []string{"日本語", "é\x1b"}); err != nil || out.String() != want {
			t.Errorf("%+v: got %q, %v", o, out.String(), err)
		}
	}
}
