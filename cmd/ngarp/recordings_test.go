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
			if recorded.Same(t, got, recorded.Entries(recorded.File(t, name, file))); len(got) > 0 && (r.status != 0 || r.stderr != "") {
				t.Errorf("%s %s: status %d, %s", name, flag, r.status, r.stderr)
			}
		}
	}
}

func TestNodesEqualWhatWasBuilt(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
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
		for line := range strings.Lines(string(recorded.File(t, name, "ngctl-list.txt"))) {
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
	case name == "edge-14-i386": // the two entries with a negative expiry
		replace(`(:3[23] on ngeth0) expired`, "$1 permanent")
		replace(`(:3[23]","interface":"ngeth0",)"expired"`, `$1"permanent"`)
	case name == "edge-12-amd64":
		replace(`\]\}\n\}`, "]}}")
	case name == "edge-10-amd64" && file == "ndp-an.txt": // the dump has no state or router flag
		replace(`(?m) [RS?] R?(p?)$`, " $1")
	case !strings.HasPrefix(name, "edge"): // recorded a few seconds after the dump
		replace(`in \d+ seconds`, "")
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

func TestLiveAndCapturedEqualTheRecording(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		fake := scripted.FromFolder(t, recorded.Path(name))
		captured := runOn(fake, nil, "capture", "--routes", "-").stdout
		repacked := run("capture", "--routes", "-", "--from", recorded.Path(name)).stdout
		for _, command := range everyCommand {
			args := strings.Fields(command)
			want := run(append(args, "--from", recorded.Path(name))...)
			for how, got := range map[string]result{
				"live": runOn(fake, nil, args...), "captured": runOn(nil, []byte(captured), append(args, "--from", "-")...),
				"repacked": runOn(nil, []byte(repacked), append(args, "--from", "-")...),
			} {
				if got != want || want.stdout == "" {
					t.Errorf("%s, %s, %s:\n got %+v\nwant %+v", name, command, how, got, want)
				}
			}
		}
	}
}

// The fixture was written by the first release. It must never be made again.
func TestFormatVersion1Opens(t *testing.T) {
	for _, command := range everyCommand {
		args := strings.Fields(command)
		if got, want := run(append(args, "--from", "testdata/capture-v1.tgz")...), run(append(args, "--from", recorded.Path("edge"))...); got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", command, got, want)
		}
	}
}
