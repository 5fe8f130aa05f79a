package render_test

import (
	"cmp"
	"errors"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/render"
)

var sheet = render.Sheet[string]{
	Table: []string{"name", "empty", "size"}, CSV: []string{"empty"}, JSON: []string{"name", "empty", "size"},
	Columns: []render.Column[string]{
		{Key: "name", Write: func(c *render.Cell, s *string) { render.Text(c, *s); c.Color = render.Red }},
		{Key: "empty", Write: func(*render.Cell, *string) {}},
		{Key: "size", Write: func(c *render.Cell, s *string) { c.Int(int64(len(*s))) }, Compare: bySize},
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

func bySize(a, b *string) int { return cmp.Compare(len(*a), len(*b)) }

func write(t interface{ Fatal(...any) }, o render.Options, rows ...string) string {
	var out strings.Builder
	if err := sheet.Write(&out, o, rows); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWidths(t *testing.T) {
	for name, columns := range map[string]int{"é": 1, "e\u0301": 1, "ש\u05b8": 1, "한": 2, "Ａ": 2, "ｱ": 1, "🙂": 2, "⚡": 2, "\xff": 4} {
		got := write(t, render.Options{NoHeader: true}, name, "12345678")
		want := render.Printable(name) + strings.Repeat(" ", 10-columns)
		if !strings.HasPrefix(got, want) || got[len(want)] == ' ' {
			t.Errorf("%q should take %d columns:\n%s", name, columns, got)
		}
	}
}

func TestALoneCombiningMarkIsAValue(t *testing.T) {
	if got := write(t, render.Options{NoHeader: true}, "\u0300"); got != "\u0300  2\n" {
		t.Errorf("got %q", got)
	}
}

func TestFormats(t *testing.T) {
	const first, second = `{"name":"a","empty":null,"size":1}`, `{"name":null,"empty":null,"size":0}`
	for name, want := range map[string]struct{ two, none string }{
		"TABLE": {"NAME  EMPTY  SIZE\na     -      1\n-     -      0\n", ""},
		"json":  {"[\n" + first + ",\n" + second + "\n]\n", "[]\n"},
		"jsonl": {first + "\n" + second + "\n", ""},
		"Csv":   {"name,empty,size\na,,1\n,,0\n", "name,empty,size\n"},
	} {
		format, err := render.ParseFormat(name)
		o := render.Options{Format: format, Columns: []string{"NAME", "empty", "size", "name"}}
		if two, none := write(t, o, "a", ""), write(t, o); two != want.two || none != want.none || err != nil {
			t.Errorf("%s: got %q and %q, %v", name, two, none, err)
		}
	}
	if _, err := render.ParseFormat("xml"); err == nil {
		t.Error("xml was taken for a format")
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1": "'=1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "  =1": "'  =1", "'=1": "''=1", "\t=1": `\x09=1`,
		"a;=1": `"a;=1"`, `="a"`: `"'=""a"""`, "a,b": `"a,b"`, "a=1": "a=1", "'a": "'a", " ": " ",
	} {
		if got := write(t, render.Options{Format: render.CSV, NoHeader: true, Columns: []string{"name"}}, name); got != want+"\n" {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestSortEqualsAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for key, sign := range map[string]int{"size": 1, "-size": -1} {
			rows := rapid.SliceOf(rapid.StringMatching(`[a-z]{0,3}`)).Draw(t, "rows")
			want := slices.SortedStableFunc(slices.Values(rows), func(a, b string) int { return sign * bySize(&a, &b) })
			if err := sheet.Sort(rows, []string{key}); err != nil || !slices.Equal(rows, want) {
				t.Fatalf("by %s: got %q, %v, want %q", key, rows, err, want)
			}
		}
	})
}

func TestBadKeysAreExplained(t *testing.T) {
	for key, want := range map[string]string{"-name": "cannot be sorted by name", "age": "the columns are name, empty, size"} {
		if err := sheet.Sort(nil, []string{key}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", key, err, want)
		}
	}
}

func TestIPv4WidthIsThatOfTheStandardText(t *testing.T) {
	for n := range 256 {
		ip := netip.AddrFrom4([4]byte{byte(n), 0, 99, byte(255 - n)})
		if got := render.IPv4Width(ip); got != len(ip.String()) {
			t.Errorf("%v: got a width of %d", ip, got)
		}
	}
}

// failsOnce refuses its first write, and counts all of them.
type failsOnce struct{ writes int }

func (f *failsOnce) Write(b []byte) (int, error) {
	f.writes++
	if f.writes == 1 {
		return 0, io.ErrClosedPipe
	}
	return len(b), nil
}

func TestOutputStopsAtTheFirstError(t *testing.T) {
	var w failsOnce
	err := sheet.Write(&w, render.Options{Format: render.JSON}, make([]string, 10_000))
	if !errors.Is(err, io.ErrClosedPipe) || w.writes != 1 {
		t.Errorf("got %v after %d writes", err, w.writes)
	}
}

func TestPlainRowsCostNoAllocation(t *testing.T) {
	for _, format := range []render.Format{render.Table, render.JSON, render.JSONLines, render.CSV} {
		allocations := func(n int) float64 {
			rows, o := slices.Repeat([]string{"name"}, n), render.Options{Format: format, Columns: sheet.JSON}
			return testing.AllocsPerRun(3, func() { _ = sheet.Write(io.Discard, o, rows) })
		}
		if few, many := allocations(1), allocations(5000); many > few+5 {
			t.Errorf("format %d: %v allocations for one row, and %v for many", format, few, many)
		}
	}
}
