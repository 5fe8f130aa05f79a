package live_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// read reads a scripted kernel, and fails the test if that leaves a socket open.
func read(t *testing.T, fake *scripted.Kernel, need router.Need) *router.Snapshot {
	t.Helper()
	k := kernel.New(fake)
	fake.Calls = nil
	snap, err := router.FromSource(live.Source{Kernel: k}).Read(t.Context(), need)
	if k.Close(); err != nil || fake.Open != 0 {
		t.Fatalf("the reading leaves %d sockets open, and its error is %v", fake.Open, err)
	}
	return snap
}

// rowsOf spells out the entries that pass a filter.
func rowsOf(entries []join.Row, filter join.Filter) (rows []string) {
	for _, row := range entries {
		if filter.Match(&row) {
			rows = append(rows, fmt.Sprintf("%v %v %s %v %v %v up=%v %q %v %v %v %q", row.IP, row.MAC, row.InterfaceName(), row.State, row.Flags,
				row.Expires, row.Up(), row.Interface.Description(), row.Circuit(), row.Port.Node, row.Port.Tunnel, row.Port.Note))
		}
	}
	return rows
}

// eachRouter runs a test on the recordings that between them have renamed
// ngeths, both kinds of bridge, two FIBs, a dead trunk and PPP sessions.
func eachRouter(t *testing.T, test func(*testing.T, *scripted.Kernel)) {
	for _, name := range []string{"edge", "edge-15-amd64", "isp", "isp-down", "bras"} {
		t.Run(name, func(t *testing.T) { test(t, scripted.FromFolder(t, recorded.Path(name))) })
	}
}

func TestAWholeReadingHasTheEntriesOfTheStockTools(t *testing.T) {
	for _, name := range []string{"edge", "isp"} {
		var got []string
		for _, row := range read(t, scripted.FromFolder(t, recorded.Path(name)), router.Need{}).Entries {
			if row.State != join.StatePeer {
				got = append(got, fmt.Sprintf("%v %v %s", row.IP, row.MAC, row.InterfaceName()))
			}
		}
		want := recorded.Entries(slices.Concat(recorded.File(t, name, "arp-an.txt"), recorded.File(t, name, "ndp-an.txt")))
		recorded.Same(t, slices.Sorted(slices.Values(got)), want)
	}
}

func TestAFilteredReadingHasTheRowsOfTheWholeOne(t *testing.T) {
	eachRouter(t, func(t *testing.T, fake *scripted.Kernel) {
		need := router.Need{Circuits: true, SkipIdle: true, Descriptions: true}
		whole, filters := read(t, fake, need).Entries, map[string]join.Filter{}
		for _, row := range whole {
			for _, target := range []string{row.IP.String(), row.MAC.String()} {
				var f join.Filter
				if f.Targets.Add(target) == nil { // A peer has no MAC, and may have no address.
					filters[target] = f
				}
			}
			filters["on "+string(row.InterfaceName())] = join.Filter{Interfaces: []string{string(row.InterfaceName())}}
			for circuit := row.Circuit(); circuit.Known(); circuit.Tags = circuit.Tags[:len(circuit.Tags)-1] {
				filters["in "+circuit.String()] = join.Filter{Circuits: []join.CircuitPattern{join.CircuitPattern(circuit)}}
				if len(circuit.Tags) == 0 {
					break
				}
			}
		}
		for name, filter := range filters {
			need.Filter = filter
			narrow := read(t, fake, need)
			if got, want := rowsOf(narrow.Entries, join.Filter{}), rowsOf(whole, filter); !slices.Equal(got, want) || narrow.Gaps.Faults() != nil {
				t.Errorf("%s gives\n%s\nwant\n%s\n%v", name, strings.Join(got, "\n"), strings.Join(want, "\n"), narrow.Gaps.Faults())
			}
		}
	})
}

// subscribersOf spells out all that a snapshot says about each subscriber, by interface name.
func subscribersOf(snap *router.Snapshot) map[string]string {
	all := map[string]string{}
	for s := range snap.Subscribers() {
		all[string(s.Interface.Name)] = fmt.Sprint(s.Interface.Description(), s.Interface.FIB, s.Port.Circuit, s.Port.Tunnel,
			slices.Collect(s.Port.Path()), s.Status(), s.Bridged(), s.Service(), rowsOf(s.Entries, join.Filter{}))
	}
	return all
}

func TestAnAddressLeadsToTheSubscribersOfTheWholeReading(t *testing.T) {
	eachRouter(t, func(t *testing.T, fake *scripted.Kernel) {
		need := router.Need{Subscribers: true, Routes: true, Limits: true, Descriptions: true, FIBs: true}
		whole := read(t, fake, need)
		want, owners := subscribersOf(whole), map[netip.Addr][]string{}
		for s := range whole.Subscribers() {
			for _, a := range s.Addresses() {
				owners[a.IP] = append(owners[a.IP], string(s.Interface.Name))
			}
			for _, prefix := range s.Service().Routes {
				if prefix.Bits() > 0 {
					owners[prefix.Addr()] = append(owners[prefix.Addr()], string(s.Interface.Name))
				}
			}
		}
		if len(owners) == 0 {
			t.Fatal("no subscriber has an address")
		}
		for ip, names := range owners {
			need.Addresses = []netip.Addr{ip}
			got := subscribersOf(read(t, fake, need))
			for _, name := range names {
				if got[name] != want[name] {
					t.Errorf("%v gives %s as\n%s\nwant\n%s", ip, name, got[name], want[name])
				}
			}
		}
	})
}

// The tests above would also pass if nothing were ever narrowed.
func TestALookupListsFewInterfaces(t *testing.T) {
	var byAddress join.Filter
	if err := byAddress.Targets.Add("10.0.7.2"); err != nil {
		t.Fatal(err)
	}
	fake := scripted.FromRouter(t, synth.ISP(200, 1))
	for name, need := range map[string]router.Need{
		"an address":       {Filter: byAddress},
		"a routed address": {Addresses: []netip.Addr{netip.MustParseAddr("20.0.0.57")}, Routes: true},
		"an interface":     {Interface: "ngeth7"},
		"a circuit":        {Filter: join.Filter{Circuits: []join.CircuitPattern{{Trunk: "ix0", Tags: []uint16{101, 9}}}}},
	} {
		need.Circuits, need.SkipIdle = true, true
		snap := read(t, fake, need)
		if ifc := snap.Interfaces.ByName("ngeth7"); snap.Interfaces.Len() > 2 || ifc == nil || ifc.Port.Circuit.String() != "ix0:101.9" {
			t.Errorf("%s lists %d interfaces, and ngeth7 is %+v", name, snap.Interfaces.Len(), ifc)
		}
	}
}

func TestManyVLANsGetTheirParentsWithOneQuestionEach(t *testing.T) {
	model := synth.VLANs(300)
	fake := scripted.FromRouter(t, model)
	entries := read(t, fake, router.Need{Circuits: true}).Entries
	for _, row := range entries {
		if want := model.Named(string(row.InterfaceName())).Circuit; !row.Circuit().Equal(want) {
			t.Fatalf("%s is on %v, want %v", row.InterfaceName(), row.Circuit(), want)
		}
	}
	if len(entries) != 300 || fake.Count("vlan") != 300 {
		t.Errorf("%d entries took %d questions", len(entries), fake.Count("vlan"))
	}
}

func TestAnEntryThatOutlivedItsInterfaceGetsNoName(t *testing.T) {
	before, after := synth.QinQ(3, 0), synth.QinQ(3, 0)
	// ngeth1 goes and leaves its index to another. ngeth2 is new too, but keeps its entry.
	usurper, now := after.Named("ngeth1"), uint32(after.Uptime)
	usurper.Name, usurper.Epoch, after.Named("ngeth2").Epoch = []byte("usurper"), now, now
	after.Neighbors = slices.DeleteFunc(after.Neighbors, func(n parse.Neighbor) bool { return n.Index == usurper.Index })
	fake := scripted.FromRouter(t, before)
	fake.Before = func(call string) error {
		if call == "interfaces" {
			fake.Become(after)
		}
		return nil
	}
	var got []string
	for _, row := range read(t, fake, router.Need{}).Entries {
		got = append(got, fmt.Sprintf("%v %s", row.IP, row.InterfaceName()))
	}
	recorded.Same(t, got, []string{"10.0.0.1 ngeth0", "10.0.2.1 ngeth2", "10.0.1.1 "})
}

func TestAnAddressThatNarrowsNothingStillTakesOneDumpOfRoutes(t *testing.T) {
	dumpsFor := func(addresses ...netip.Addr) int {
		fake := scripted.FromRouter(t, synth.ISP(200, 1))
		read(t, fake, router.Need{Addresses: addresses, Routes: true, Circuits: true})
		return fake.Count("routes")
	}
	if got, want := dumpsFor(netip.MustParseAddr("192.0.2.1")), dumpsFor(); got != want || want == 0 {
		t.Errorf("%d calls, where a reading of all takes %d", got, want)
	}
}
