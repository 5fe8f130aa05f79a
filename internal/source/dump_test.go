package source_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// lines returns the entries of a dump as [recorded.Entries] does those of the stock tools.
func lines(t *testing.T, d *source.Dump) (entries []string, fault error) {
	t.Helper()
	interfaces, err := join.NewInterfaces(recorded.File(t, "edge", "iflist.bin"), parse.Auto)
	if err != nil {
		t.Fatal(err)
	}
	fault = d.Each(func(n *parse.Neighbor) {
		if n.IP.Is4() {
			entries = append(entries, fmt.Sprintf("%v %v %s", n.IP, n.MAC, interfaces.ByIndex(n.Index).Name))
		}
	})
	slices.Sort(entries)
	return entries, fault
}

func TestEachFormOfADumpGivesTheEntriesOfArp(t *testing.T) {
	data, want := recorded.File(t, "edge", "arp.bin"), recorded.Entries(recorded.File(t, "edge", "arp-an.txt"))
	entries, _, err := join.PackNeighbors(slices.Clone(data), parse.Auto, nil)
	if err != nil {
		t.Fatal(err)
	}
	for form, dump := range map[string]source.Dump{
		"routing socket": {Data: data},
		"netlink":        {Data: recorded.File(t, "edge", "netlink-neigh.bin"), Netlink: true, Saved: true},
		"live":           {Packed: entries},
		"text":           {Decoded: &source.Decoded{Count: entries.Len(), Each: entries.Each}},
	} {
		t.Run(form, func(t *testing.T) {
			got, fault := lines(t, &dump)
			if fault != nil {
				t.Fatal(fault)
			}
			recorded.Same(t, got, want)
			if !dump.Netlink && dump.Estimate() != len(want) {
				t.Errorf("%d entries are expected, and there are %d", dump.Estimate(), len(want))
			}
		})
	}
}

func TestACutDumpKeepsItsWholeEntriesAndNamesItself(t *testing.T) {
	data := recorded.File(t, "edge", "arp.bin")
	dump := source.Dump{Name: "r1/arp.bin", Data: data[:len(data)-1]}
	got, fault := lines(t, &dump)
	if want := len(recorded.Entries(recorded.File(t, "edge", "arp-an.txt"))) - 1; len(got) != want {
		t.Errorf("%d entries are kept, want %d", len(got), want)
	}
	if _, placed := errors.AsType[*parse.Error](fault); !placed || !strings.HasPrefix(fault.Error(), dump.Name) {
		t.Errorf("the fault lacks its file or its place: %v", fault)
	}
}

// The live reader checks the end mark by itself, but a file without one was cut between two messages.
func TestOnlyASavedNetlinkDumpNeedsItsEnd(t *testing.T) {
	data, last := recorded.File(t, "edge", "netlink-neigh.bin"), 0
	for s := parse.NewNetlinkScanner(data); s.Next(); {
		last = s.Offset()
	}
	for _, saved := range []bool{false, true} {
		dump := source.Dump{Data: data[:last], Netlink: true, Saved: saved}
		if fault := dump.Each(func(*parse.Neighbor) {}); (fault != nil) != saved {
			t.Errorf("saved is %t: %v", saved, fault)
		}
	}
}
