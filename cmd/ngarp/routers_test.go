package main

import (
	"encoding/csv"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// The tests here use made-up routers, for what no recording has.

var addr = netip.MustParseAddr

func TestAnyBytesInANameStayText(t *testing.T) {
	for _, text := range []string{"\x1b[2J", "a\nb\r", "\xff\xfe", "\u009b\u202e", `=1+1`, " @x", `a;=b,"c\`, "日本語", "-1"} {
		r := synth.QinQ(2, 1)
		r.Interfaces[1].Name, r.Interfaces[2].Name, r.Interfaces[2].Description = []byte(text+"t"), []byte(text), text
		r.Rename(r.Interfaces[2].Node, text)
		r.Learn(r.Interfaces[2], addr("fe80::1"), r.Neighbors[3].MAC)
		for _, command := range [][]string{{"list"}, {"nodes"}, {"check"}, {"inspect"}, {"nodes", "--tree"}, {"nodes", "-o", "dot"}, {"list", "-i", "x" + text}} {
			for _, format := range [][]string{nil, {"-o", "json"}, {"-o", "csv"}} {
				if len(command) > 1 && format != nil {
					continue
				}
				got := on(r, slices.Concat(command, format)...)
				all := got.stdout + got.stderr
				if got.status > 1 || !utf8.ValidString(all) || strings.ContainsFunc(all, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' && r != '\t' }) {
					t.Errorf("%q in %v %v: status %d, %+q", text, command, format, got.status, all)
				}
				if slices.Contains(format, "csv") {
					checkCSV(t, got.stdout)
				}
			}
		}
		want := map[bool]string{true: text, false: `\xff\xfe`}[utf8.ValidString(text)]
		if row := on(r, "list", "10.0.0.2", "-o", "json").rows(t)[0]; row["interface"] != want || row["description"] != want || row["node"] != want {
			t.Errorf("%q in JSON: %q", text, row)
		}
	}
}

func checkCSV(t *testing.T, text string) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	for _, cell := range slices.Concat(records...) {
		cell = strings.TrimSpace(cell)
		if cell != "" && strings.ContainsAny(cell[:1], "=+-@") {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
}

func TestEveryRowPrints(t *testing.T) {
	r := synth.QinQ(1, 0)
	r.Learn(r.AddInterface("ib0", parse.IfInfiniBand), addr("192.0.2.1"), parse.MAC("\x00\x00\x00\x48\xfe\x80abcdefghijklmn"))
	for i := range 1000 {
		r.Learn(&synth.Interface{Interface: parse.Interface{Index: uint16(65535 - i)}}, addr("192.0.2.2"), r.Neighbors[0].MAC)
	}
	got := on(r, "list", "-o", "json")
	if rows := got.rows(t); len(rows) != 1002 || len(rows[0].text("mac")) != 59 || rows[1001]["ifindex"] != 65535.0 || rows[1001]["interface"] != nil ||
		got.status != 0 || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, "1000 entries") {
		t.Errorf("%d rows, status %d, %s", len(rows), got.status, got.stderr)
	}
	if got, want := on(r, "arp", "-n", "192.0.2.1").stdout, "? (192.0.2.1) at 0.0.0.48.fe.80.61.62.63.64.65.66.67.68.69.6a.6b.6c.6d.6e on ib0 expires in 600 seconds [infiniband]\n"; got != want {
		t.Errorf("got %s", got)
	}
}

// without removes the learned entries of some subscribers of a QinQ router.
func without(r *synth.Router, from, to int) *synth.Router {
	r.Neighbors = slices.DeleteFunc(r.Neighbors, func(n parse.Neighbor) bool { return n.Expire > 0 && int(n.Index)-3 >= from && int(n.Index)-3 < to })
	return r
}

func TestChecks(t *testing.T) {
	learning := func(ip string, mac parse.MAC, flags parse.RouteFlags) *synth.Router {
		r := synth.QinQ(2, 1)
		r.Learn(r.Interfaces[2], addr(ip), mac).Flags |= flags
		if mac[0] == 0 {
			r.Learn(r.Interfaces[3], addr(ip).Next(), mac)
		}
		return r
	}
	linkLocal := learning("fe80::2", parse.MAC("abcdef"), 0)
	linkLocal.Learn(linkLocal.Interfaces[3], addr("fe80::2"), parse.MAC("bcdefg"))
	for want, c := range map[string]struct {
		router *synth.Router
		flags  []string
	}{
		"2 CRITICAL - 1 duplicate-ip |":                 {router: learning("10.0.1.2", parse.MAC("abcdef"), 0)},
		"0 OK - no findings | critical=0":               {learning("10.0.1.2", parse.MAC("abcdef"), 0), []string{"--skip", "duplicate-ip"}},
		"0 OK - no findings | critical=0 w":             {router: learning("10.0.1.2", parse.MAC("abcdef"), parse.RouteAnnounce)},
		"0 OK - no findings | critical=0 wa":            {router: learning("10.0.1.1", parse.MAC("abcdef"), 0)},
		"0 OK - no findings | critical=0 war":           {router: linkLocal},
		"0 OK - no findings | critical=0 warn":          {router: learning("10.0.0.8", parse.MAC{0, 0, 0x5e, 0, 2, 7}, 0)},
		"1 WARNING - 1 duplicate-mac |":                 {router: learning("10.0.0.8", parse.MAC{0, 0, 0x5e, 0, 3, 7}, 0)},
		"0 OK - no findings |":                          {router: synth.QinQ(2, 16)},
		"1 WARNING - 2 many-macs |":                     {router: synth.QinQ(2, 17)},
		"1 WARNING - 3 many-macs |":                     {synth.QinQ(3, 2), []string{"--max-macs", "1"}},
		"2 CRITICAL - 1 silent-tag, 8 silent-circuit |": {router: without(synth.QinQ(1008, 1), 1000, 1008)},
		"0 OK - 7 silent-circuit |":                     {router: without(synth.QinQ(1007, 1), 1000, 1007)},
		"2 CRITICAL - 1 silent-tag, 7 silent-circuit |": {without(synth.QinQ(1007, 1), 1000, 1007), []string{"--min-silent", "7"}},
		"0 OK - 999 silent-circuit |":                   {router: without(synth.QinQ(1000, 1), 1, 1000)},
	} {
		got := on(c.router, append([]string{"check"}, c.flags...)...)
		if !strings.HasPrefix(fmt.Sprint(got.status, strings.TrimPrefix(got.stdout, "NGARP")), want) || strings.Count(got.stdout, "\n") > 10 {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
	got := on(learning("10.0.1.2", parse.MAC("abcdef"), 0), "check", "-o", "jsonl").stdout
	if want := `{"check":"duplicate-ip","severity":"critical","message":"10.0.1.2 is on ix0:101.2, ix0:101.3","ips":["10.0.1.2"],` +
		`"macs":["02:5b:00:00:01:00","61:62:63:64:65:66"],"interfaces":["ngeth0","ngeth1"],"nodes":["ngeth0","ngeth1"],"hooks":[],"router":"stdin"}` + "\n"; got != want {
		t.Errorf("got %s", got)
	}
}
