package subfile_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func read(t *testing.T, text string, mappings ...string) *subfile.File {
	t.Helper()
	file, err := subfile.Read("f.csv", []byte(text), mappings)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return file
}

func withoutLines(rows []subfile.Row) []subfile.Row {
	for i := range rows {
		rows[i].Line = 0
	}
	return rows
}

func each[T any](parse func(string) T, list string) (values []T) {
	for word := range strings.FieldsSeq(list) {
		values = append(values, parse(word))
	}
	return values
}

func on(trunk string, tags ...uint16) ngbridge.Circuit {
	return ngbridge.Circuit{Trunk: trunk, Tags: tags}
}

// frozenRows are what testdata/subscribers-v1.csv means. Neither may ever change.
var frozenRows = []subfile.Row{
	{
		Circuit: on("ix0", 100, 10), Description: "acct-1", Gateways: each(netip.MustParsePrefix, "100.64.0.1/32 2001:db8:a0::1/64 fe80::1/64"),
		IPs: each(netip.MustParseAddr, "100.64.1.10 100.64.1.9 2001:db8:a0::2"), MAC: parse.MAC{2, 0x5b, 0, 0, 0x10, 0x1a},
		Routes: each(netip.MustParsePrefix, "198.51.100.0/29 2001:db8:ff00::/56"), LimitIn: 1_500_000, LimitOut: 50_000_000,
	},
	{Circuit: on("ix0", 200, 20), Description: `=1+1, "Müller"; flat 2`, Interface: "-sub2", FIB: 1, Is8021ad: true, LimitIn: 1234, LimitOut: 10_000_000_000, Suspended: true},
	{Circuit: on("lagg0", 300), Description: "'@a\tb\xff\\x41", Interface: "lagg0.300", IsVLAN: true, Gateways: each(netip.MustParsePrefix, "192.0.2.1/30")},
	{Description: "u1", IPs: each(netip.MustParseAddr, "100.70.0.1"), LimitOut: 11_000_000},
}

func TestTheFrozenSampleKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	saved, err := os.ReadFile("testdata/subscribers-v1.csv")
	if err != nil {
		t.Fatal(err)
	}
	file := read(t, string(saved))
	if !reflect.DeepEqual(withoutLines(file.Rows), frozenRows) || file.Columns != subfile.AllColumns || file.Ignored != nil {
		t.Errorf("it reads as %+v", file)
	}
}

func TestWhatIsWrittenReadsBackAndHasNoFormula(t *testing.T) {
	t.Parallel()
	var written bytes.Buffer
	if err := subfile.Write(&written, frozenRows); err != nil {
		t.Fatal(err)
	}
	text := written.String()
	if got := withoutLines(read(t, text).Rows); !reflect.DeepEqual(got, frozenRows) {
		t.Errorf("%s reads as %+v", text, got)
	}
	if !strings.Contains(text, `,"'=1+1, ""Müller""; flat 2",'-sub2,`) {
		t.Errorf("the cells are not guarded: %s", text)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean = "circuit,description,mac,limit_in,state\nix0:100.10,Zoë,02:00:5e:00:00:01,1500k,suspended\nix0:100.1,,,,\n"
	want := []subfile.Row{
		{Circuit: on("ix0", 100, 10), Description: "Zoë", MAC: parse.MAC{2, 0, 0x5e, 0, 0, 1}, LimitIn: 1_500_000, Suspended: true},
		{Circuit: on("ix0", 100, 1)},
	}
	changed := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16 := []byte{0xff, 0xfe}
	for _, r := range changed(",", "\t", "\n", "\r\n") {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for name, text := range map[string]string{
		"clean":                clean,
		"semicolons":           "sep=;\n" + changed(",", ";", "1500k", "1,5 Mbit/s"),
		"UTF-16 with tabs":     string(utf16),
		"byte-order mark":      "\ufeff" + changed("\n", "\r\n"),
		"title and empty rows": "Subscribers, by \"circuit\n\n" + changed("\n", "\n,,,,\n\n"),
		"letter case":          changed("circuit", "CIRCUIT", "limit_in", "Limit In", "suspended", "Suspended", "5e", "5E", "1500k", "1.5MBIT/S"),
		"spaces":               changed(",", " , "),
		"a separator too many": changed("\n", ",\n"),
		"unit in the header":   changed("limit_in", "limit_in (kbit/s)", "1500k", "1\u00a0500"),
		"a header that wraps":  changed("limit_in", "\"limit_in\n(kbit/s)\"", "1500k", "1500"),
		"a time in the title":  "Printed 10:30,,,,\n10:30,,,,\n" + clean,
		"text as a formula":    changed("Zoë", `"=""Zoë"""`, "ix0:100.10", `"=""ix0:100.10"""`, ",,,,", `,"=""""",,,`),
		"exponent":             changed("limit_in", "limit_in [bps]", "1500k", "1.50E+06"),
		"a switch's MAC":       changed("02:00:5e:00:00:01", "0200.5e00.0001"),
		"no last line end":     strings.TrimSuffix(clean, "\n") + "up",
	} {
		if got := withoutLines(read(t, text).Rows); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestOtherHeaders(t *testing.T) {
	t.Parallel()
	file := read(t, "Port,Login,description,Down,fib\nix0:7,ann,Main St,20,1.0\n", "circuit=port", "description=login", "limit_out (Mbit/s)=down")
	want := &subfile.File{
		Name: "f.csv", Columns: subfile.Circuit | subfile.Description | subfile.LimitOut | subfile.FIB, Ignored: []string{"description"},
		Rows: []subfile.Row{{Line: 2, Circuit: on("ix0", 7), Description: "ann", LimitOut: 20_000_000, FIB: 1}},
	}
	if !reflect.DeepEqual(file, want) {
		t.Errorf("%+v", file)
	}
	for text, c := range map[string]struct {
		mapping string
		want    subfile.Columns
	}{
		"circuit,state\nix0:7,Ohio\n": {"state=", subfile.Circuit},
		"login,amount\nann,5\n":       {"description=login", subfile.Description},
	} {
		if file := read(t, text, c.mapping); file.Columns != c.want || len(file.Rows) != 1 || len(file.Ignored) != 1 {
			t.Errorf("--column %s: %+v", c.mapping, file)
		}
	}
	for mapping, want := range map[string]string{"description=login": "column description: the header that", "speed=down": `"speed" is no column`, "ip": "like description=login"} {
		if _, err := subfile.Read("f.csv", []byte("circuit\n"), []string{mapping}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("--column %s: %v", mapping, err)
		}
	}
}

func TestFaultsNameThePlaceAndTheCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, want string }{
		{"", "f.csv is empty"},
		{"PK\x03\x04\x00", "is not text"},
		{"ix0:1,a\n", "does not start with a header that has a column named circuit"},
		{"circuit,ip,IP\n", "row 1, column ip: the header has it twice"},
		{"circuit,limit_in (MB/s)\n", "row 1, column limit_in: MB/s means bytes"},
		{"Title\n\ncircuit\n\n100.1\n", `row 5, column circuit: "100.1" has no trunk`},
		{"circuit\n10-Jan\n", "a number or a date"},
		{"circuit\nix0:4095\n", "tags from 1 to 4094"},
		{"circuit\nix0:0.5\n", "tags from 1 to 4094"},
		{"c\x00i\x00r\x00c\x00u\x00i\x00t\x00\n\x00", "is not text"},
		{"circuit,remark\nix0:1,a\nix0:2,\x00\x00\x00\n", "row 3 has a zero byte"},
		{"circuit,descr", "row 1: the file ends within its header"},
		{"description\nann\n", "does not start with a header"},
		{"acct-1,ix0:1\ndescription,circuit\nzoe,ix0:2\n", "row 1, column circuit: ix0:1 stands above the header, which is row 2"},
		{"circuit,limit_in (Mbit/s),remark\nix0:1,2,\nix0:2,1,5,\n", "row 3: it has 4 cells, and row 2 has 3"},
		{"circuit,description,interface\nix0:1,Roe, Ann,\nix0:2,Bo,\n", "row 3: it has 3 cells, and row 2 has 4"},
		{"circuit,\"limit_in\n(kbit/s)\"\nix0:1,x\n", "row 3, column limit_in"},
		{"circuit,\"ip\nix0:1,\n", "row 1: a quotation mark"},
		{"circuit\nix0:1.2\nix0:1.02\n", "row 3, column circuit: row 2 has ix0:1.2 too"},
		{"circuit,description\n,u\n,u\n", "row 3, column description: row 2 has u too"},
		{"circuit,ip\n,10.0.0.1\n", "row 2, column circuit: it is empty"},
		{"circuit,limit_in\nix0:1,1,5M\n", "row 2: it has 3 cells"},
		{"circuit,description\nix0:1,\"a\nix0:2,b\n", "row 2, column description: a quotation mark"},
		{"circuit,description\nix0:1,M\xfcller\n", "is not UTF-8"},
		{"circuit\n" + strings.Repeat("x\n", 30), "f.csv: and 10 more"},
	} {
		if _, err := subfile.Read("f.csv", []byte(c.text), nil); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q: %v, want %s", c.text, err, c.want)
		}
	}
}

func TestCellsThatAreRefused(t *testing.T) {
	t.Parallel()
	for column, cells := range map[string]map[string]string{
		"limit_in":    {"50": "no unit", "0": "no limit or no service", "1,500M": "thousands mark", "5 5M": "no rate", "50MB": "bytes", "50Mi": "no unit", "-5M": "not from", "5000G": "not from"},
		"mac":         {"1.12233E+11": "spreadsheet", "1122334455": "spreadsheet", "02:00:5e": "no MAC", "ff:ff:ff:ff:ff:ff": "not the MAC of a host"},
		"ip":          {"10.0.0.0/24": "is a prefix", "10.0.0.01": "leading zeros", "224.0.0.1": "not the address", "10.0.0.1 10.0.0.1": "twice"},
		"gateway":     {"10.0.0.1": "with its length", "10.0.0.1/24 10.0.0.1/32": "twice", "fe80::1ff:fe00:1/64": "by itself"},
		"routes":      {"10.0.0.1/24": "which is 10.0.0.0/24", "0.0.0.0/0": "cannot be routed"},
		"interface":   {"a-name-of-sixteen": "the kernel takes 15", "ngeth0": "the kernel hands out"},
		"description": {"4.91512E+11": "rounded", `a\x00`: "zero byte"},
		"fib":         {"-1": "not the number", "1.5": "not the number", "65536": "not the number"},
		"state":       {"off": "neither up nor suspended"},
	} {
		for cell, want := range cells {
			_, err := subfile.Read("f.csv", fmt.Appendf(nil, "circuit;%s\nix0:1;%s\n", column, cell), nil)
			if got := fmt.Sprint(err); !strings.HasPrefix(got, "f.csv: row 2, column "+column+": ") || !strings.Contains(got, want) {
				t.Errorf("%s %q: %v, want %s", column, cell, err, want)
			}
		}
	}
}

func TestACutFileNeverHasAShorterRow(t *testing.T) {
	t.Parallel()
	for header, cell := range map[string]string{
		"description": `"5"" dish"`, "interface": "sub12", "fib": "12", "kind": "vlan", "vlanproto": "802.1ad", "state": "suspended",
		"gateway": "10.0.0.1/32", "ip": "10.0.0.25 10.0.0.26", "mac": "02:00:00:00:00:12", "routes": `"16.0.0.0/29 17.0.0.0/29"`,
		"limit_in": "15 Mbit/s", "limit_out (kbit/s)": "15M", "remark": "none",
	} {
		text := fmt.Sprintf("circuit,%s\nix0:100.12,%s\n", header, cell)
		whole := read(t, text).Rows
		for size := range len(text) {
			file, err := subfile.Read("f.csv", []byte(text[:size]), nil)
			if err == nil && len(file.Rows) > 0 && !reflect.DeepEqual(file.Rows, whole) {
				t.Errorf("%q reads as %+v", text[:size], file.Rows)
			}
		}
	}
}

func TestTheLimits(t *testing.T) {
	t.Parallel()
	text := []byte("circuit\n")
	for i := range subfile.MostRows {
		text = fmt.Appendf(text, "ix0:%d.%d\n", 1+i/1000, 1+i%1000)
	}
	if rows := read(t, string(text)).Rows; len(rows) != subfile.MostRows {
		t.Errorf("%d rows", len(rows))
	}
	for want, tooMuch := range map[string][]byte{"row 65537: the limit": append(text, "ix1:1\n"...), "larger than 64 MiB": make([]byte, subfile.MostBytes+1)} {
		if _, err := subfile.Read("f.csv", tooMuch, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}
