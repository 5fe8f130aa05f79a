package render_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/render"
)

func TestEscapes(t *testing.T) {
	for _, c := range []struct{ name, printable, json string }{
		{`a\b`, `a\b`, `"a\\b"`},
		{`DOMAIN\user`, `DOMAIN\user`, `"DOMAIN\\user"`},
		{`DOMAIN\xavier\x1`, `DOMAIN\xavier\x1`, `"DOMAIN\\xavier\\x1"`},
		{"\xff", `\xff`, `"\\xff"`},
		{`\xff`, `\x5cxff`, `"\\x5cxff"`},
		{"\\\xff", `\\xff`, `"\\\\xff"`},
		{"é\ufffd\"", "é\ufffd\"", "\"é\ufffd\\\"\""},
		{"\x1b\u202e", `\x1b\xe2\x80\xae`, `"\u001b\u202e"`},
	} {
		if got := render.Printable(c.name); got != c.printable {
			t.Errorf("Printable(%q) = %s, want %s", c.name, got, c.printable)
		}
		if got := string(render.AppendJSON(nil, []byte(c.name))); got != c.json {
			t.Errorf("AppendJSON(%q) = %s, want %s", c.name, got, c.json)
		}
	}
}

// awkwardNames draws names from pieces that can join up into escapes and guards.
var awkwardNames = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{`\`, `\x`, "x", "5c", "ff", "F", "\xff", "\xc3", "\xa9", "\n", "'", "=", " ", `"`, ",", "\ufffd", "\U000e0001"}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces[:7]), rapid.StringN(1, 2, -1))
	return strings.Join(rapid.SliceOfN(piece, 1, 8).Draw(t, "pieces"), "")
})

var (
	byteEscape = regexp.MustCompile(`\\x[0-9a-fA-F]{2}`)
	guarded    = regexp.MustCompile(`^'+ *[-=+@]`)
)

func unescape(text string) string {
	return byteEscape.ReplaceAllStringFunc(text, func(escape string) string {
		n, _ := strconv.ParseUint(escape[2:], 16, 8)
		return string([]byte{byte(n)})
	})
}

// If every name can be read back from its output, no two names share an output.
func TestDifferentNamesGiveDifferentOutput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range rapid.SliceOfN(awkwardNames, 5, 5).Draw(t, "names") {
			in := func(format render.Format) string {
				return write(t, render.Options{Format: format, NoHeader: true, Columns: []string{"name"}}, name)
			}
			var object struct{ Name string }
			if err := json.Unmarshal([]byte(in(render.JSONLines)), &object); err != nil {
				t.Fatal(err)
			}
			record, err := csv.NewReader(strings.NewReader(in(render.CSV))).Read()
			if err != nil {
				t.Fatal(err)
			}
			if guarded.MatchString(record[0]) {
				record[0] = record[0][1:]
			}
			for _, text := range []string{object.Name, record[0], strings.TrimSuffix(in(render.Table), "\n")} {
				if unescape(text) != name {
					t.Fatalf("%q is written as %q, which reads as %q", name, text, unescape(text))
				}
			}
		}
	})
}

func TestAMessageIsNotEscapedTwice(t *testing.T) {
	message := fmt.Sprintf("%q is \xfe", "\xff")
	const want = `"\xff" is \xfe`
	var decoded string
	err := json.Unmarshal(render.AppendJSONMessage(nil, message), &decoded)
	for _, got := range []string{render.Message(message), decoded} {
		if got != want || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

func TestAnObjectInACellIsNotEscapedTwice(t *testing.T) {
	name := "\xff"
	for format, want := range map[render.Format]string{render.Table: `{"name":"\\xff"}`, render.CSV: `"{""name"":""\\xff""}"`} {
		out := render.NewBuffer(nil, format)
		render.Object(&out.Cell, sheet.Columns[:1], &name)
		if got := string(out.Bytes()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
