package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

// fromFiles returns --from for each of some files that a recording has, and whether it has them all.
func fromFiles(name string, files ...string) (args []string, all bool) {
	for _, file := range files {
		if found, _ := filepath.Glob(recorded.Path(name, file+"*")); len(found) > 0 {
			args = append(args, "--from", found[0])
		}
	}
	return args, len(args) == 2*len(files)
}

// listed returns some columns of each row, in a fixed order.
func listed(t *testing.T, columns string, args ...string) []string {
	t.Helper()
	got := run(append([]string{"list", "-o", "csv", "--columns", columns}, args...)...)
	if got.status != 0 {
		t.Fatalf("%v: %s", args, got.stderr)
	}
	return slices.Sorted(strings.Lines(got.stdout))
}

func TestTextListsWhatTheDumpsList(t *testing.T) {
	const entries = "unknown,local,static,incomplete,reachable,stale,delay,probe,expired"
	for _, name := range recorded.Names(t, "") {
		t.Run(name, func(t *testing.T) {
			texts, both := fromFiles(name, "arp-an.txt", "ndp-an.txt")
			dumps := []string{"--from", recorded.Path(name), "--state", entries}
			if !both {
				dumps = append(dumps, "-4")
			}
			recorded.Same(t, listed(t, "ip,mac,interface", texts...), listed(t, "ip,mac,interface", dumps...))
			if !recorded.Has(name, "ifconfig-a.txt") {
				return
			}
			texts, _ = fromFiles(name, "arp-an.txt", "ndp-an.txt", "ifconfig-a.txt", "bridge0-addr.txt")
			for _, filter := range [][]string{nil, {"--state", "local"}, {"--state", "peer,local"}} {
				const columns = "ip,mac,interface,description,fib"
				recorded.Same(t, listed(t, columns, append(filter, texts...)...), listed(t, columns, append(filter, dumps[:2]...)...))
			}
			// Text can tell the circuit of a vlan(4) interface, also where that is behind a bridge.
			truth := listed(t, "interface,mac,trunk,tags,member", dumps[:2]...)
			for _, line := range listed(t, "interface,mac,trunk,tags,member", texts...) {
				isVLAN := strings.Contains(strings.Split(line, ",")[0], ".") || strings.HasPrefix(line, "vlan") || strings.HasPrefix(line, "bridge0,02:aa")
				if isVLAN && !slices.Contains(truth, line) {
					t.Errorf("the text gives %s", line)
				}
			}
		})
	}
}

func TestArpAndNdpPrintSavedTextBack(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		for _, c := range []struct{ file, command string }{
			{"arp-an.txt", "arp -an"}, {"ndp-an.txt", "ndp -an"}, {"arp-an.json", "arp -an --libxo json"}, {"ndp-an.json", "ndp -an --libxo json"},
		} {
			if !recorded.Has(name, c.file) {
				continue
			}
			saved := recorded.File(t, name, c.file)
			got := runOn(nil, saved, append(strings.Fields(c.command), "--from", "-")...)
			// FreeBSD 14 garbles ndp's heading, and 12 breaks the last line of its JSON.
			want := strings.NewReplacer("1s 5s", "S Flags", "]}\n}", "]}}").Replace(string(saved))
			if got.status != 0 || got.stderr != "" {
				t.Errorf("%s/%s: %s", name, c.file, got.stderr)
			}
			recorded.Same(t, strings.Split(got.stdout, "\n"), strings.Split(want, "\n"))
		}
	}
}

func TestFormatVersion2Opens(t *testing.T) {
	for _, command := range []string{"list -o json", "list -o json --route 100.64.1.10", "nodes --all -o json", "show acct-1007 acct-1030 -o json", "check", "arp -an", "ndp -an"} {
		args := strings.Fields(command)
		got, want := run(append(args, "--from", "testdata/capture-v2.tgz")...), run(append(args, "--from", recorded.Path("isp"))...)
		got.stdout = strings.ReplaceAll(got.stdout, "capture-v2.tgz", "isp")
		if got != want || got.stdout == "" {
			t.Errorf("%s:\n got %+v\nwant %+v", command, got, want)
		}
	}
}

func BenchmarkListOfAMillionLines(b *testing.B) {
	var text []byte
	for i := range 1_000_000 {
		text = fmt.Appendf(text, "? (10.%[1]d.%[2]d.%[3]d) at 02:00:00:%02[1]x:%02[2]x:%02[3]x on ngeth%[4]d expires in 1157 seconds [ethernet]\n", byte(i>>16), byte(i>>8), byte(i), i/32)
	}
	path := filepath.Join(b.TempDir(), "arp-an.txt")
	must(b, os.WriteFile(path, text, 0o600))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if got := run("list", "--from", path, "--state", "reachable", "--columns", "flags", "-o", "csv"); got.status != 0 {
			b.Fatal(got.stderr)
		}
	}
	b.ReportMetric(float64(len(text)), "text-B")
}
