package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
)

func TestListEqualsTheStockTools(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		for flag, file := range map[string]string{"-4": "arp-an.txt", "-6": "ndp-an.txt"} {
			if !recorded.Has(name, file) {
				continue
			}
			var got []string
			r := run("list", flag, "--from", recorded.Path(name), "-o", "json", "--columns", "ip,mac,interface,state")
			for _, row := range r.rows(t) {
				if row["state"] != "peer" {
					got = append(got, row.text("ip")+" "+row.text("mac")+" "+row.text("interface"))
				}
			}
			slices.Sort(got)
			recorded.Same(t, got, recorded.Entries(recorded.File(t, name, file)))
			if len(got) > 0 && (r.status != 0 || r.stderr != "") {
				t.Errorf("%s %s: status %d, %s", name, flag, r.status, r.stderr)
			}
		}
	}
}

func TestListGivesEachSubscribersPlace(t *testing.T) {
	for _, name := range recorded.WithSubscribers(t) {
		rows, found := run("list", "--from", recorded.Path(name), "-o", "json").rows(t), 0
		for _, want := range recorded.Subscribers(t, name) {
			for _, row := range rows {
				if row["ip"] != want["ip"] || cmp.Or(row["member"], row["interface"]) != want["interface"] {
					continue
				}
				found++
				for _, key := range []string{"trunk", "tags", "transport", "tunnel", "fib", "note"} {
					if row.words(key) != want[key] {
						t.Errorf("%s, %s: %s is %q, want %q", name, want["description"], key, row.words(key), want[key])
					}
				}
				if wantLink := map[bool]string{true: "down", false: "up"}[name == "isp-down"]; row["link"] != wantLink {
					t.Errorf("%s, %s: the link is %v", name, want["description"], row["link"])
				}
			}
		}
		if found < 8 {
			t.Errorf("%s: only %d subscribers have an entry", name, found)
		}
	}
}

func TestNodesEqualWhatWasBuilt(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		if !recorded.Has(name, "circuits.tsv") {
			continue
		}
		var got []string
		for _, row := range run("nodes", "--from", recorded.Path(name), "-o", "json").rows(t) {
			tags, _ := row["tags"].([]any)
			if row["node_type"] != "ether" || len(tags) > 0 {
				fields := []string{row.text("interface"), row.text("node"), row.text("node_type"), row.text("trunk"), strings.ReplaceAll(strings.Trim(fmt.Sprint(tags), "[]"), " ", ".")}
				for i := range fields {
					fields[i] = cmp.Or(fields[i], "-")
				}
				got = append(got, strings.Join(fields, "\t"))
			}
		}
		slices.Sort(got)
		recorded.Same(t, got, recorded.Circuits(t, name))
	}
}

func TestNodesAllEqualsNgctlList(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		var got, want []string
		for _, row := range run("nodes", "--all", "--from", recorded.Path(name), "-o", "json").rows(t) {
			if row["node_type"] != "socket" {
				got = append(got, fmt.Sprint("Name: ", cmp.Or(row.text("node"), "<unnamed>"), " Type: ", row["node_type"], " ID: ", row["node_id"], " Num hooks: ", row["hooks"]))
			}
		}
		file := "ngctl-list.txt"
		if !recorded.Has(name, file) {
			file = "ngctl-list-l.txt"
		}
		for line := range strings.Lines(string(recorded.File(t, name, file))) {
			if strings.Contains(line, "Name:") && !strings.Contains(line, "Type: socket") {
				want = append(want, strings.Join(strings.Fields(line), " "))
			}
		}
		recorded.Same(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	}
}

// allowed hides what a stand-in cannot, or should not, reproduce.
func allowed(name, file, text string) []string {
	replace := func(pattern, with string) { text = regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	replace(`1s 5s`, "S Flags")
	switch {
	case name == "edge-14-i386": // Two entries of this recording have a negative expiry.
		replace(`(:3[23] on ngeth0) expired`, "$1 permanent")
		replace(`(:3[23]","interface":"ngeth0",)"expired"`, `$1"permanent"`)
	case name == "edge-12-amd64":
		replace(`\]\}\n\}`, "]}}")
	case name == "edge-10-amd64" && file == "ndp-an.txt": // The dump of FreeBSD 10 has no state or router flag.
		replace(`(?m) [RS?] R?(p?)$`, " $1")
	case !strings.HasPrefix(name, "edge"): // The text of these was saved a few seconds after the dump.
		replace(`in \d+ seconds`, "")
		replace(` (\d+[dhms])+ +([RSDPI]) `, " $2 ")
	}
	return strings.SplitAfter(text, "\n")
}

func TestArpAndNdpEqualTheStockTools(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		for file, command := range map[string]string{
			"arp-an.txt": "arp -an", "ndp-an.txt": "ndp -n -a", "arp-an.json": "arp --libxo json -na", "ndp-an.json": "ndp -an --libxo=json",
		} {
			if !recorded.Has(name, file) {
				continue
			}
			t.Run(name+"/"+file, func(t *testing.T) {
				offline := run(append([]string{"--from", recorded.Path(name)}, strings.Fields(command)...)...)
				recorded.Same(t, allowed(name, file, offline.stdout), allowed(name, file, string(recorded.File(t, name, file))))
				if offline.status != 0 || offline.stderr != "" || strings.Contains(offline.stdout, "1s 5s") {
					t.Errorf("status %d, %s", offline.status, offline.stderr)
				}
				if strings.HasPrefix(name, "edge") && runOn(scripted.FromFolder(t, recorded.Path(name)), nil, strings.Fields(command)...) != offline {
					t.Error("the same bytes from a kernel give another result")
				}
			})
		}
	}
}

var everyCommand = []string{
	"list -o json", "list -o json -i ngeth2", "list -o json 100.64.1.2", "list -o json --route 100.64.201.10", "nodes --all -o json",
	"nodes -o dot", "check", "iface show vlan7 -o json", "iface show ngeth4", "arp -an -i ngeth0", "ndp -n fe80::2%ngeth3",
}

func commandsFor(recording string) []string {
	switch {
	case strings.HasPrefix(recording, "isp"):
		return []string{"list -o json", "list -o json -i ngeth1", "list -o json -i bridge0", "list -o json --route 203.0.113.1 --fib 1", "nodes --all -o json", "check"}
	case strings.HasPrefix(recording, "bras"):
		return []string{"list -o json", "list -o json -6", "list -o json -i ppp-u8", "list -o json --route 198.18.0.73", "nodes --all -o json", "check"}
	}
	return everyCommand
}

// withoutBridgeNotes hides why a host of the edge router's bridge has no member. Those
// recordings lack the bridge's table, while a kernel that replays them has an empty one.
func withoutBridgeNotes(text string) []string {
	return strings.SplitAfter(regexp.MustCompile(`("ip":"100.64.43.9".*"note":)"[^"]*"`).ReplaceAllString(text, "$1"), "\n")
}

func TestLiveAndCapturedEqualTheRecording(t *testing.T) {
	for _, name := range slices.Concat(recorded.Names(t, "edge"), recorded.WithSubscribers(t)) {
		fake := scripted.FromFolder(t, recorded.Path(name))
		captured := runOn(fake, nil, "capture", "--routes", "--no-probe", "-").stdout
		repacked := run("capture", "--routes", "-", "--from", recorded.Path(name)).stdout
		for _, command := range commandsFor(name) {
			args := strings.Fields(strings.Replace(command, "check", "check --no-probe", 1))
			want := run(append(args, "--from", recorded.Path(name))...)
			for how, got := range map[string]result{
				"live": runOn(fake, nil, args...), "captured": runOn(nil, []byte(captured), append(args, "--from", "-")...),
				"repacked": runOn(nil, []byte(repacked), append(args, "--from", "-")...),
			} {
				if got.status != want.status || got.stderr != want.stderr || want.stdout == "" {
					t.Errorf("%s, %s, %s: status %d and %q, want %d and %q", name, command, how, got.status, got.stderr, want.status, want.stderr)
				}
				recorded.Same(t, withoutBridgeNotes(got.anyRouter().stdout), withoutBridgeNotes(want.anyRouter().stdout))
			}
		}
	}
}

// The fixture was written by the first release. It must never be made again.
func TestFormatVersion1Opens(t *testing.T) {
	for _, command := range everyCommand {
		args := strings.Fields(command)
		if got, want := run(append(args, "--from", "testdata/capture-v1.tgz")...), run(append(args, "--from", recorded.Path("edge"))...); got.anyRouter() != want.anyRouter() {
			t.Errorf("%s:\n got %+v\nwant %+v", command, got, want)
		}
	}
}
