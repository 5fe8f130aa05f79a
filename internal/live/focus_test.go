package live_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/match"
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
	k.Close()
	if err != nil || fake.Open != 0 {
		t.Fatalf("the reading leaves %d sockets open, and its error is %v", fake.Open, err)
	}
	return snap
}

func selectionOf(t *testing.T, request match.Request) match.Selection {
	t.Helper()
	selection, err := request.Selection()
	if err != nil {
		t.Fatal(err)
	}
	return selection
}

// rowsOf spells out some entries.
func rowsOf(entries []join.Row) (rows []string) {
	for _, row := range entries {
		text := fmt.Sprintf("%v %v %s %v %v %v up=%v %q %q %v", row.IP, row.MAC, row.InterfaceName(), row.State, row.Flags,
			row.Expires, row.Up(), row.Interface.Description(), row.Owner().Description(), row.Interface.FIB)
		if row.Port != nil {
			text += fmt.Sprintf(" %v %v %v %q", row.Circuit(), row.Port.Node, row.Port.Tunnel, row.Port.Note)
		}
		rows = append(rows, text)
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

// subscribersOf spells out all that a snapshot says about each subscriber, by interface name.
func subscribersOf(snap *router.Snapshot) map[string]string {
	all := map[string]string{}
	for s := range snap.Subscribers() {
		all[string(s.Interface.Name)] = detailsOf(s)
	}
	return all
}

func detailsOf(s router.Subscriber) string {
	return fmt.Sprint(string(s.Interface.Name), s.Interface.Description(), s.Interface.FIB, s.Port.Circuit, s.Port.Tunnel,
		slices.Collect(s.Port.Path()), s.Status(), s.Bridged(), s.Service(), rowsOf(s.Entries))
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
	fake := scripted.FromRouter(t, synth.ISP(200, 1))
	for name, need := range map[string]router.Need{
		"an address":       {Selection: selectionOf(t, match.Request{Keys: []string{"10.0.7.2"}})},
		"a routed address": {Addresses: []netip.Addr{netip.MustParseAddr("20.0.0.57")}, Routes: true},
		"an interface":     {Selection: selectionOf(t, match.Request{Interfaces: []string{"ngeth7"}})},
		"a circuit":        {Selection: selectionOf(t, match.Request{Circuits: []string{"ix0:101.9"}})},
	} {
		need.Circuits = true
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
