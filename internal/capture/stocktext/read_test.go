package stocktext_test

import (
	"bytes"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

const (
	arpLine = "? (192.0.2.1) at 02:00:5e:10:00:01 on igb0 expires in 1187 seconds [ethernet]\n"
	arpNext = "? (192.0.2.2) at 02:00:5e:10:00:02 on igb0 permanent [ethernet]\n"
	heading = "igb0: flags=8843<UP,BROADCAST,RUNNING,SIMPLEX,MULTICAST> metric 0 mtu 1500\n"
)

func read(t testing.TB, text string) *stocktext.Text {
	t.Helper()
	saved, err := stocktext.Read([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

// entries describes each entry of both tables in one line.
func entries(text *stocktext.Text) (lines []string) {
	indexes := make([]uint16, len(text.Interfaces))
	for i := range indexes {
		indexes[i] = uint16(i + 1)
	}
	for _, table := range []stocktext.Table{stocktext.ARP, stocktext.NDP} {
		text.EachNeighbor(table, indexes, func(n *parse.Neighbor) {
			name, left := "?", fmt.Sprint(join.Clock{}.Lifetime(n))
			if n.Index != 0 {
				name = string(text.Interfaces[n.Index-1].Name)
			}
			left = strings.NewReplacer(fmt.Sprint(join.UnknownLifetime), "unknown", fmt.Sprint(join.Permanent), "permanent").Replace(left)
			line := fmt.Sprintf("%v|%v|%s|%s|%d", n.IP, n.MAC, name, left, n.State)
			if n.Flags&parse.RouteGateway != 0 {
				line += "|router"
			}
			if n.Flags&parse.RouteAnnounce != 0 {
				line += "|published"
			}
			lines = append(lines, line)
		})
	}
	return lines
}

func unread(text *stocktext.Text) (count int) {
	for _, section := range text.Sections {
		count += section.Unread.Count
	}
	return count
}

func TestEntries(t *testing.T) {
	const mac = "02:00:5e:10:00:01"
	for line, want := range map[string]string{
		arpLine: "192.0.2.1|" + mac + "|igb0|1187|0",
		"? (192.0.2.7) at (incomplete) on igb0 expired [ethernet]":                              "192.0.2.7||igb0|0|0",
		"? (192.0.2.1) at " + mac + " on my port permanent published [vlan]":                    "192.0.2.1|" + mac + "|my port|permanent|0|published",
		"? (192.0.2.1) at " + mac + " on permanent permanent":                                   "192.0.2.1|" + mac + "|permanent|permanent|0",
		"? (192.0.2.1) at " + mac + " expires in 3 seconds [ethernet]":                          "192.0.2.1|" + mac + "|?|3|0",
		"? (192.0.2.1) at 0.0.0.48.fe.80.0.1 on ib0 expires in ? seconds [infiniband]":          "192.0.2.1|00:00:00:48:fe:80:00:01|ib0|unknown|0",
		"fe80::1%cust30 " + mac + " cust30 23h41m7s  S R":                                       "fe80::1|" + mac + "|cust30|85267|2|router",
		"2001:db8::1 " + mac + " em0 25s R R":                                                   "2001:db8::1|" + mac + "|em0|25|1|router",
		"2001:db8::1 " + mac + " R permanent R Rp":                                              "2001:db8::1|" + mac + "|R|permanent|1|router|published",
		"2001:db8::1 (incomplete) em0 expired   I  3":                                           "2001:db8::1||em0|0|0",
		"2001:db8::1 " + mac + " em0 1d0h0m0s S":                                                "2001:db8::1|" + mac + "|em0|86400|2",
		"2001:db8::1 " + mac + " em0 1d23h59m5 S":                                               "2001:db8::1|" + mac + "|em0|unknown|2",
		"fe80::1%my port " + mac + " my port 4s D":                                              "fe80::1|" + mac + "|my port|4|3",
		`{"arp": {"arp-cache": [{"ip-address":"192.0.2.1","incomplete":true,"expired":true}]}}`: "192.0.2.1||?|0|0",
	} {
		if text := read(t, line); !slices.Equal(entries(text), []string{want}) || unread(text)+text.Stray.Count > 0 {
			t.Errorf("%s\n got %q\nwant %q", line, entries(text), want)
		}
	}
}

// log returns a terminal session with all that was recorded of one router.
func log(t testing.TB, name string) string {
	var text strings.Builder
	for _, step := range [][2]string{
		{"arp -an", "arp-an.txt"}, {"ndp -an", "ndp-an.txt"}, {"ifconfig -a", "ifconfig-a.txt"},
		{"ifconfig bridge0 addr", "bridge0-addr.txt"}, {"ngctl list -l", "ngctl-list-l.txt"},
	} {
		if recorded.Has(name, step[1]) {
			fmt.Fprintf(&text, "root@edge1:~ # %s\n%s", step[0], recorded.File(t, name, step[1]))
		}
	}
	return text.String() + "root@edge1:~ # "
}

func eachLine(text string, change func(string) string) string {
	var changed strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		changed.WriteString(change(line) + "\n")
	}
	return changed.String()
}

func wrapWords(width int) func(string) string {
	return func(line string) string {
		line = strings.ReplaceAll(strings.TrimRight(line, " "), "\t", "        ")
		var wrapped string
		for len(line) > width {
			at := strings.LastIndexByte(line[:width+1], ' ')
			if at < 0 {
				at = strings.IndexByte(line, ' ')
			}
			if at < 0 || strings.TrimSpace(line[:at]) == "" {
				break
			}
			wrapped, line = wrapped+line[:at]+"\n", line[at+1:]
		}
		return wrapped + line
	}
}

func TestTextAsPeoplePasteIt(t *testing.T) {
	blanks := regexp.MustCompile(`[ \t]+`)
	changes := map[string]func(string) string{
		"no-break spaces": strings.NewReplacer(" ", "\u00a0", "\t", "\u00a0\u00a0").Replace,
		"quoted":          func(line string) string { return "> > " + line },
		"indented":        func(line string) string { return "    " + line },
		"collapsed":       func(line string) string { return strings.TrimSpace(blanks.ReplaceAllString(line, " ")) },
		"double-spaced":   func(line string) string { return line + "\n" },
		"wrapped at 72":   wrapWords(72),
		"wrapped at 64":   wrapWords(64),
		"wrapped, quoted": func(line string) string { return "> " + strings.ReplaceAll(wrapWords(70)(line), "\n", "\n> ") },
		"script(1)":       func(line string) string { return "\x1b]0;title\a\x1b[1;32mx\b" + line + "\x1b[0m\x1b[K" },
		"80 columns": func(line string) string {
			line = strings.ReplaceAll(line, "\t", "        ")
			if len(line) > 80 {
				return line[:80] + "\n" + line[80:]
			}
			return line
		},
	}
	for _, name := range recorded.Names(t, "") {
		clean := log(t, name)
		want := read(t, clean)
		if unread(want)+want.Stray.Count > 0 || want.Len(stocktext.ARP) != bytes.Count(recorded.File(t, name, "arp-an.txt"), []byte("\n")) {
			t.Errorf("%s: %d entries, %+v, %+v", name, want.Len(stocktext.ARP), want.Sections, want.Stray)
		}
		if len(clean) > 100<<10 {
			continue
		}
		for how, change := range changes {
			got := read(t, eachLine(clean, change))
			if got.Sections != want.Sections || got.Stray.Count > 0 {
				t.Errorf("%s, %s: %+v, %+v", name, how, got.Sections, got.Stray)
			} else if !slices.Equal(entries(got), entries(want)) || !reflect.DeepEqual(got.Interfaces, want.Interfaces) ||
				!reflect.DeepEqual(got.Hosts, want.Hosts) || !reflect.DeepEqual(ngctlWords(got), ngctlWords(want)) {
				t.Errorf("%s, %s: the content differs", name, how)
			}
		}
	}
}

func ngctlWords(text *stocktext.Text) []string {
	return slices.DeleteFunc(strings.Fields(string(text.Ngctl)), func(word string) bool { return word[0] == '-' })
}

func TestJSONSaysWhatTheTextSays(t *testing.T) {
	seconds := regexp.MustCompile(`\|\d+\|`) // The two were recorded a moment apart.
	for _, name := range recorded.Names(t, "edge") {
		for _, tool := range []string{"arp", "ndp"} {
			if !recorded.Has(name, tool+"-an.json") {
				continue
			}
			document := string(recorded.File(t, name, tool+"-an.json"))
			want := seconds.ReplaceAllString(strings.Join(entries(read(t, string(recorded.File(t, name, tool+"-an.txt")))), "\n"), "|N|")
			for _, text := range []string{document, "$ " + tool + " -an --libxo json,pretty\n" + strings.ReplaceAll(document, "{", "{\n  ") + "$ "} {
				got := read(t, text)
				if seconds.ReplaceAllString(strings.Join(entries(got), "\n"), "|N|") != want || unread(got)+got.Stray.Count > 0 {
					t.Errorf("%s, %s: %q, %+v", name, tool, entries(got), got.Sections)
				}
			}
		}
	}
}

func TestNoLineIsDroppedInSilence(t *testing.T) {
	for name, c := range map[string]struct {
		text                string
		table               stocktext.Table
		count, first, stray int
	}{
		"garbled":         {arpLine + "? (192.0.2.300) at x\n" + arpNext, stocktext.ARP, 1, 2, 0},
		"cut at the end":  {arpLine + "? (192.0.2.2) at 02:00:5e:10:00:02 on igb", stocktext.ARP, 1, 2, 0},
		"cut at the head": {"00:02 on igb0 permanent [ethernet]\n" + arpLine, stocktext.ARP, 1, 1, 0},
		"shortened":       {arpLine + "\n[900 more]\n\n" + arpNext, stocktext.ARP, 1, 3, 0},
		"an error":        {arpLine + "arp: out of memory\n", stocktext.ARP, 1, 2, 0},
		"a letter":        {"Hello,\nthis is it:\n" + arpLine + "\nThanks\n", stocktext.ARP, 0, 0, 3},
		"another command": {"# arp -an\n" + arpLine + "# uname\nFreeBSD\n", stocktext.ARP, 0, 0, 1},
		"a name for ndp":  {"gw.example.net 02:00:5e:10:00:01 igb0 4s R R\n", stocktext.NDP, 1, 1, 0},
		"a new setting":   {heading + "\tfrobnicate 7\n\tstatus: active\n", stocktext.Ifconfig, 1, 2, 0},
		"cut JSON":        {"\n{\"arp\": {\"arp-cache\": [\n{\"ip-address\":\"192.0", stocktext.ARP, 1, 3, 0},
		"a bad element":   {`{"arp": {"arp-cache": [{"ip-address":7}, {"ip-address":"x"}]}}`, stocktext.ARP, 2, 1, 0},
		"a cut node":      {"There are 2 total nodes:\n  Name: a   Type: ether  ID: 0000", stocktext.Ngctl, 1, 2, 0},
	} {
		text := read(t, c.text)
		if got := text.Sections[c.table].Unread; got.Count != c.count || got.Number != c.first || text.Stray.Count != c.stray || unread(text) != c.count {
			t.Errorf("%s: %+v, and stray %+v", name, text.Sections, text.Stray)
		}
	}
}

func TestDetailsNeverPassToAnotherInterface(t *testing.T) {
	const details = "\tdescription: acct-2\n\tinet 192.0.2.9 netmask 0xffffff00\n"
	for _, between := range []string{"igb1: flags=88", "igb1 flags 8843 mtu 1500", "[...]", "\n...\n", "# uname"} {
		text := read(t, heading+"\tnd6 options=29<PERFORMNUD,IFDISABLED,AUTO_LINKLOCAL>\n"+between+"\n"+details)
		if ifc := text.Interfaces[0]; ifc.Description != "" || len(ifc.Addresses) > 0 || unread(text)+text.Stray.Count < 2 {
			t.Errorf("after %q: %+v", between, ifc)
		}
	}
}

func TestIfconfig(t *testing.T) {
	for details, want := range map[string]string{
		"inet 192.0.2.1/24 broadcast 192.0.2.255":                       "Addresses:[{Prefix:192.0.2.1/24 Peer:192.0.2.255",
		"inet 192.0.2.1 netmask 255.255.254.0":                          "Addresses:[{Prefix:192.0.2.1/23 ",
		"inet6 2001:db8::1 --> 2001:db8::2 prefixlen 128 tentative":     "Addresses:[{Prefix:2001:db8::1/128 Peer:2001:db8::2",
		"description: root@cpe # a\u00a0b: flags=1":                     "Description:root@cpe # a\u00a0b: flags=1 FIB",
		"vlan: 0 vlanproto: 0x0000 vlanpcp: 0 parent interface: <none>": "HasVLAN:true Parent: Tag:0",
		"vlan: 7 parent interface: ix0":                                 "HasVLAN:true Parent:ix0 Tag:7",
		"fib: 3":                                                        "FIB:3",
		"laggport: ix0 flags=1c<ACTIVE,COLLECTING,DISTRIBUTING>":        "Ports:[ix0]",
	} {
		text := read(t, heading+"\t"+details+"\n")
		if got := fmt.Sprintf("%+v", *text.Interfaces[0]); !strings.Contains(got, want) || unread(text) > 0 {
			t.Errorf("%s: %s", details, got)
		}
	}
}

func TestPrompts(t *testing.T) {
	for prompt, narrowed := range map[string]bool{
		"admin@edge1:~ # arp -an":                           false,
		"[root@edge1 ~]# /usr/sbin/arp -a -n | more":        false,
		"[2.7.2-RELEASE][admin@fw.home.arpa]/root: arp -an": false,
		"% sudo arp -an 2>&1 | tee saved":                   false,
		"arp -an":                                           false,
		"edge1# arp -an | grep 192":                         true,
		"$ arp -n 192.0.2.1":                                true,
		"root@edge1:/usr/home # date; arp -an -i igb0":      true,
		"user@edge1 ~ $ grep 192.0.2.1 saved":               true,
	} {
		text := read(t, prompt+"\n"+arpLine)
		if got := text.Sections[stocktext.ARP].Narrowed; (got != "") != narrowed || text.Stray.Count > 0 {
			t.Errorf("%s: narrowed by %q, stray %+v", prompt, got, text.Stray)
		}
	}
	for text, empty := range map[string]bool{"# arp -an\n# ": true, "# arp -an\n": false, "# arp -an > saved\n# ": false, "# arp -da\n# ": false, "# arp -an\nnot found\n# ": false} {
		if read(t, text).Has(stocktext.ARP) != empty {
			t.Errorf("%q shows an empty table: want %v", text, empty)
		}
	}
	if _, err := stocktext.Read([]byte("a@north:~ # arp -an\n" + arpLine + "a@south:~ # arp -an\n" + arpNext)); err == nil || !strings.Contains(err.Error(), `line 4: the prompts show two routers, "north" and "south"`) {
		t.Errorf("two routers: %v", err)
	}
}

func TestTwoReadingsInOneText(t *testing.T) {
	changed := strings.Replace(arpLine, "00:01", "00:99", 1)
	text := read(t, arpLine+arpNext+"# arp -an\n"+changed)
	if got := entries(text); len(got) != 2 || !strings.Contains(got[0], "00:99") || text.Sections[stocktext.ARP].Repeated != "192.0.2.1" {
		t.Errorf("%q, %+v", got, text.Sections)
	}
	text = read(t, arpLine+arpNext+"# arp -n 192.0.2.1\n"+arpLine)
	if text.Len(stocktext.ARP) != 2 || text.Sections[stocktext.ARP] != (stocktext.Section{Present: true}) {
		t.Errorf("one entry looked up again: %+v", text.Sections)
	}
}

// largeTable returns the output of arp -an, arp -a or ndp -an on a router with many interfaces.
func largeTable(format string, lines, interfaces int) (text []byte) {
	for i := range lines {
		text = fmt.Appendf(text, format, byte(i>>16), byte(i>>8), byte(i), i%interfaces)
	}
	return text
}

const (
	arpFormat   = "? (10.%[1]d.%[2]d.%[3]d) at 02:00:00:%02[1]x:%02[2]x:%02[3]x on ngeth%[4]d expires in 1157 seconds [ethernet]\n"
	namesFormat = "host-%[1]d-%[2]d-%[3]d.example.net (10.%[1]d.%[2]d.%[3]d) at 02:00:00:%02[1]x:%02[2]x:%02[3]x on ngeth%[4]d expires in 1157 seconds [ethernet]\n"
	ndpFormat   = "2001:db8:%[1]x:%[2]x::%-18[3]x 02:00:00:%02[1]x:%02[2]x:%02[3]x ngeth%[4]d 23h59m44s S \n"
)

func TestTheLimitOnInterfaces(t *testing.T) {
	read(t, string(largeTable(arpFormat, stocktext.MostInterfaces, stocktext.MostInterfaces)))
	if _, err := stocktext.Read(largeTable(arpFormat, 1<<16, 1<<16)); err == nil || !strings.Contains(err.Error(), "line 65536: the text names more than 65535 interfaces") {
		t.Error(err)
	}
}

func TestATableTakesLessMemoryThanItsText(t *testing.T) {
	text := largeTable(arpFormat, 100000, 1000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	saved, err := stocktext.Read(text)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || saved.Len(stocktext.ARP) != 100000 || used > uint64(len(text)) {
		t.Errorf("%d bytes for a text of %d: %v", used, len(text), err)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, format := range [][2]string{{"arp", arpFormat}, {"names", namesFormat}, {"ndp", ndpFormat}} {
		for _, lines := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(format[0], "/", lines), func(b *testing.B) {
				text := largeTable(format[1], lines, 30000)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := stocktext.Read(text); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(len(text)), "text-B")
			})
		}
	}
}
