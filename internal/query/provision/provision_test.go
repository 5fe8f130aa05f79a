package provision_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

var ip = netip.MustParseAddr

// twoSubscribers has acct-0 on ix0:101.2 in 10.0.0.0/24, with a shaper, a host route and a
// prefix that is routed to it, and acct-1 on ix0:101.3 in 10.0.1.0/24, with only a learned entry.
func twoSubscribers() *synth.Router {
	r := synth.ISP(2, 0)
	first := r.Named("ngeth0")
	r.Shape(first, 5_000_000, 50_000_000)
	r.Route(first, "100.64.1.1/32", netip.Addr{})
	r.Route(first, "198.18.0.0/29", ip("100.64.1.1"))
	return r
}

func addStatic(r *synth.Router, name, address string, lastByte byte) {
	entry := r.Learn(r.Named(name), ip(address), parse.MAC{2, 0, 0, 0, 0, lastByte})
	entry.Expire, entry.Flags = 0, entry.Flags|parse.RouteStatic
}

func addLearnedRoute(r *synth.Router) {
	const proto1 = 0x8000
	r.Route(r.Named("ngeth1"), "203.0.113.0/24", ip("10.0.1.2"))
	r.Routes[len(r.Routes)-1].Flags = parse.RouteUp | parse.RouteGateway | proto1
}

func snapshotOf(t *testing.T, r *synth.Router) *router.Snapshot {
	return snapshot.Of(t, "r", r, provision.Need(false))
}

func fileOf(t *testing.T, text string) *subfile.File {
	t.Helper()
	file, err := subfile.Read("f", []byte(strings.ReplaceAll(text, "|", "\n")+"\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// compare returns the changes and then the faults as words. The file has | between its rows.
func compare(t *testing.T, snap *router.Snapshot, text string, prune bool) string {
	t.Helper()
	changes, err := provision.Compare(snap, fileOf(t, text), provision.Read(snap), prune)
	var words []string
	for _, c := range changes {
		word := fmt.Sprint(c.Kind, " ", c.Row().Circuit, " ", c.Differs)
		if !c.Row().Circuit.Known() {
			word = fmt.Sprint(c.Kind, " ", c.Row().Description, " ", c.Differs)
		}
		if c.Kind == provision.Extra && !c.Removes() {
			word += "stays"
		}
		words = append(words, strings.TrimSpace(word))
	}
	if err != nil {
		words = append(words, err.Error())
	}
	return strings.Join(words, "; ")
}

func TestCompare(t *testing.T) {
	t.Parallel()
	snap := snapshotOf(t, twoSubscribers())
	for text, want := range map[string]string{
		"circuit|ix0:101.2|ix0:101.3": "",
		"circuit|ix0:101.2|ix0:7":     "add ix0:7; extra ix0:101.3",
		// An address in the gateway's subnet leaves no trace on the router.
		"circuit,ip,interface|ix0:101.2,100.64.1.1,|ix0:101.3,10.0.1.9,":       "",
		"circuit,limit_in,state|ix0:101.2,,up|ix0:101.3,1M,suspended":          "set ix0:101.2 limit_in; set ix0:101.3 limit_in, state",
		"circuit,ip,routes|ix0:101.2,100.64.1.2,198.18.0.0/29|ix0:101.3,,":     "set ix0:101.2 ip",
		"circuit,ip|ix0:101.2,10.0.0.9 100.64.1.1|ix0:101.3,":                  "set ix0:101.2 ip",
		"circuit,ip,mac|ix0:101.2,100.64.1.1,|ix0:101.3,10.0.1.2,025b00000100": "set ix0:101.3 mac",
		"circuit,ip,routes|ix0:101.2,,|ix0:101.3,100.64.1.1,198.18.0.0/29":     "set ix0:101.2 ip, routes; set ix0:101.3 ip, routes",
		"circuit,description|ix0:101.2,acct-1|ix0:101.3,acct-0":                "move ix0:101.2 circuit; move ix0:101.3 circuit",
		"circuit,description|ix0:9,acct-0|ix0:101.2,new|ix0:101.3,acct-1":      "move ix0:9 circuit; add ix0:101.2",
		"circuit,description|ix0:9,acct-0|ix0:101.3,acct-0":                    "add ix0:9; set ix0:101.3 description; extra ix0:101.2",
		"circuit,kind,vlanproto,interface|ix0:101.3,vlan,802.1ad,b":            "set ix0:101.3 interface, kind, vlanproto; extra ix0:101.2",
	} {
		if got := compare(t, snap, text, false); got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestAMoveKeepsWhatTheFileLacks(t *testing.T) {
	t.Parallel()
	snap := snapshotOf(t, twoSubscribers())
	changes, _ := provision.Compare(snap, fileOf(t, "circuit,description,limit_in|ix0:9,acct-0,1M"), provision.Read(snap), false)
	if got, want := cellsOf(changes[0].Should), "ix0:9,acct-0,,0,ngeth,802.1q,10.0.0.1/24,100.64.1.1,,198.18.0.0/29,1M,50M,up"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestRowsThatCannotBeApplied(t *testing.T) {
	t.Parallel()
	r := twoSubscribers()
	addStatic(r, "ngeth1", "10.0.1.7", 7)
	uplink := r.AddTrunk("ix1")
	r.AddAddress(uplink, netip.MustParsePrefix("192.0.2.1/24"))
	r.Route(uplink, "203.0.113.0/24", ip("192.0.2.2"))
	snap := snapshotOf(t, r)
	for _, c := range []struct {
		text, want string
		pruneHelps bool
	}{
		{text: "circuit|em0:1", want: "row 2, column circuit: the router has no interface em0"},
		{text: "circuit|lo0:1", want: "lo0 is no Ethernet interface"},
		{text: "circuit|ngeth1:1", want: "ngeth1 is no trunk"},
		{text: "circuit|ix0:1.2.3", want: "one tag or two"},
		{text: "circuit,fib|ix0:1,1", want: "row 2, column fib: the router has no FIB 1"},
		{text: "circuit,ip|ix0:1,100.64.9.9|ix0:2,100.64.9.9", want: "row 3, column ip: row 2 has 100.64.9.9 too"},
		{text: "circuit,ip|ix0:1,192.0.2.1", want: "192.0.2.1 is the router's own address on ix1"},
		{text: "circuit,ip,gateway|ix0:1,100.64.9.9,|ix0:2,,100.64.9.9/32", want: "row 2, column ip: 100.64.9.9 is the gateway of row 3"},
		{text: "circuit,gateway|ix0:1,10.9.0.1/24|ix0:2,10.9.0.2/24", want: "row 3, column gateway: row 2 has 10.9.0.0/24 too"},
		{text: "circuit,gateway|ix0:1,192.0.2.9/24", want: "192.0.2.0/24 is routed to ix1"},
		{text: "circuit,ip,routes|ix0:1,100.64.9.9,203.0.113.0/24", want: "column routes: 203.0.113.0/24 is routed to ix1"},
		{text: "circuit,ip,routes|ix0:1,100.64.9.9,2001:db8::/56", want: "needs an ip of its family"},
		{text: "circuit,ip|ix0:101.2,", want: "198.18.0.0/29 needs an ip"},
		{text: "circuit,mac|ix0:1,02:00:00:00:00:01", want: "column mac: a static entry"},
		{text: "circuit,kind,limit_in|ix0:1,vlan,1M", want: "cannot have a limit"},
		{text: "circuit,interface|ix0:1,ix1", want: "row 2, column interface: ix1 is the name of another interface"},
		{text: "circuit,limit_in|ix0:1,1001M", want: "column limit_in: ng_car takes no limit above 1G"},
		{text: "circuit,limit_out|ix0:101.2,2G", want: "column limit_out: ng_car takes no limit above 1G"},
		{text: "circuit,gateway,ip,routes|ix0:1,,100.64.9.9,198.18.9.0/29", want: "column routes: an IPv4 route needs an IPv4 gateway"},
		{text: "circuit|ix0:101.2|ix0:101", want: "row 3, column circuit: row 2 has ix0:101.2, and a tag cannot both end"},
		{text: "circuit,kind|ix0:101.2,|ix0:101.9,vlan", want: "row 3, column circuit: row 2 has ix0:101.2, and an outer tag serves only one kind"},
		{text: "circuit,vlanproto|ix0:7.1,|ix0:7.2,802.1ad", want: "only one vlanproto"},
		{text: "port,description,state|ix0:101.3,acct-1,", want: "row 2: ngeth1 on ix0:101.3 has its description, but a file with no column named circuit"},
		{text: "circuit,gateway|ix0:1,100.64.1.1/32", want: "column gateway: 100.64.1.1 is the address of ngeth0", pruneHelps: true},
		{text: "circuit,ip|ix0:1,10.0.1.7", want: "column ip: 10.0.1.7 is the address of ngeth1", pruneHelps: true},
		{text: "circuit,interface|ix0:1,a|ix0:2,a", want: "row 3, column interface: row 2 has a too"},
		{text: "circuit,description|,acct-1", want: "row 2, column circuit: with none the row is for a PPP user, but ngeth1"},
		{text: "circuit,ip|ix0:1,100.64.1.1", want: "100.64.1.1 is routed to ngeth0 on ix0:101.2, which is not in the file", pruneHelps: true},
		{text: "circuit,description|ix0:101.3,acct-0", want: "ix0:101.3 is the circuit of ngeth1", pruneHelps: true},
	} {
		if got := compare(t, snap, c.text, false); !strings.Contains(got, c.want) {
			t.Errorf("%s: %q, want %q", c.text, got, c.want)
		}
		if got := compare(t, snap, c.text, true); strings.Contains(got, "f: row") == c.pruneHelps {
			t.Errorf("%s with prune: %q", c.text, got)
		}
	}
}

func TestWhatManyMayShare(t *testing.T) {
	t.Parallel()
	r := twoSubscribers()
	r.RoutesInFIB1 = []parse.Route{{Prefix: netip.MustParsePrefix("127.0.0.1/32"), Index: 1}}
	const rest = ",100.64.0.1/32 fe80::1/64,100.64.9.9 fe80::2"
	if got := compare(t, snapshotOf(t, r), "circuit,fib,gateway,ip|ix0:1,0"+rest+"|ix0:2,1"+rest+"|ix0:3,0,100.64.0.1/32 fe80::1/64,fe80::2", false); strings.Contains(got, "f: row") {
		t.Error(got)
	}
}

func TestWhatACaptureIsComparedWithNeedsNoGateway(t *testing.T) {
	t.Parallel()
	snap := snapshotOf(t, twoSubscribers())
	for _, snap.Live = range []bool{false, true} {
		if got := compare(t, snap, "circuit,ip,routes|ix0:1,100.64.9.9,198.18.9.0/29", false); strings.Contains(got, "needs an IPv4 gateway") != snap.Live {
			t.Errorf("live is %v: %s", snap.Live, got)
		}
	}
}

func TestAListWithNoKindsMayAddToTheTagOfAVLAN(t *testing.T) {
	t.Parallel()
	snap := snapshot.Recorded(t, "isp", provision.Need(false))
	if got := compare(t, snap, "circuit|lagg0:300.10|lagg0:300.11", false); !strings.HasPrefix(got, "add lagg0:300.11; extra") || strings.Contains(got, "f: row") {
		t.Error(got)
	}
}

func cellsOf(row *subfile.Row) string {
	var cells []string
	for column := range subfile.AllColumns.All() {
		cells = append(cells, row.Cell(column))
	}
	return strings.Join(cells, ",")
}

func TestExportHasWhatWasSetUpAndNotWhatWasLearned(t *testing.T) {
	t.Parallel()
	r := twoSubscribers()
	second := r.Named("ngeth1")
	second.Name, second.Flags = []byte("shop"), 0
	addStatic(r, "ngeth0", "100.64.1.1", 7)
	r.AddAddress(second, netip.MustParsePrefix("fe80::1ff:fe00:4/64"))
	r.Route(second, "100.64.1.2/32", netip.Addr{})
	r.Route(second, "100.64.1.3/32", netip.Addr{})
	r.Route(second, "198.18.0.8/29", ip("100.64.1.3"))
	r.Route(second, "2001:db8::/56", ip("fe80::2"))
	r.Route(second, "203.0.113.0/24", ip("10.0.1.2"))
	r.Routes[len(r.Routes)-1].Flags &^= parse.RouteStatic
	rows, outcome, err := provision.Export(snapshotOf(t, r), subfile.AllColumns)
	if err != nil || len(rows) != 2 || outcome.Warnings != nil {
		t.Fatal(rows, outcome, err)
	}
	recorded.Same(t, []string{cellsOf(&rows[0]), cellsOf(&rows[1])}, []string{
		"ix0:101.2,acct-0,,0,ngeth,802.1q,10.0.0.1/24,100.64.1.1,02:00:00:00:00:07,198.18.0.0/29,5M,50M,up",
		"ix0:101.3,acct-1,shop,0,ngeth,802.1q,10.0.1.1/24,100.64.1.3 100.64.1.2 fe80::2,,198.18.0.8/29 2001:db8::/56,,,suspended",
	})
}

func TestWhomExportLeavesOutPruneLeavesAlone(t *testing.T) {
	t.Parallel()
	for why, spoil := range map[string]func(r *synth.Router, ifc *synth.Interface){
		"the default route": func(r *synth.Router, ifc *synth.Interface) { r.Route(ifc, "0.0.0.0/0", ip("10.0.1.2")) },
		"passes car node":   func(r *synth.Router, ifc *synth.Interface) { r.Shape(ifc, 1000, 1000); r.Shape(ifc, 2000, 2000) },
		"one MAC": func(r *synth.Router, _ *synth.Interface) {
			addStatic(r, "ngeth1", "10.0.1.7", 7)
			addStatic(r, "ngeth1", "10.0.1.8", 8)
		},
		"do not all lead to one address": func(r *synth.Router, ifc *synth.Interface) { r.Route(ifc, "198.18.0.8/29", netip.Addr{}) },
		"has no host route":              func(r *synth.Router, _ *synth.Interface) { addStatic(r, "ngeth1", "100.64.1.7", 7) },
		"has 100.64.1.1 too":             func(r *synth.Router, ifc *synth.Interface) { r.Route(ifc, "100.64.1.1/32", netip.Addr{}) },
		"its gateway":                    func(r *synth.Router, ifc *synth.Interface) { r.AddAddress(ifc, netip.MustParsePrefix("127.0.0.2/32")) },
		"no IPv4 address": func(r *synth.Router, ifc *synth.Interface) {
			ifc.Addresses = nil
			r.Route(ifc, "100.64.1.7/32", netip.Addr{})
			r.Route(ifc, "198.18.0.8/29", ip("100.64.1.7"))
		},
		"is in FIB 1": func(r *synth.Router, ifc *synth.Interface) {
			r.Route(ifc, "100.64.1.7/32", netip.Addr{})
			r.Routes, r.RoutesInFIB1 = r.Routes[:2], r.Routes[2:]
		},
	} {
		r := twoSubscribers()
		spoil(r, r.Named("ngeth1"))
		snap := snapshotOf(t, r)
		rows, outcome, err := provision.Export(snap, subfile.AllColumns)
		if said := fmt.Sprint(outcome.Warnings); err != nil || len(rows) != 1 || !strings.Contains(said, "ngeth1 on ix0:101.3 is left out") || !strings.Contains(said, why) {
			t.Errorf("%s: %d rows, %s, %v", why, len(rows), said, err)
		}
		if got := compare(t, snap, "circuit|ix0:101.2", true); got != "extra ix0:101.3 stays" {
			t.Errorf("%s: %s", why, got)
		}
	}
}

func TestPruneLeavesWhatMayBeAnUplink(t *testing.T) {
	t.Parallel()
	r := twoSubscribers()
	addLearnedRoute(r)
	if got := compare(t, snapshotOf(t, r), "circuit|ix0:101.2", true); got != "extra ix0:101.3 stays" {
		t.Error(got)
	}
}

func TestNoChangeLosesWhatTheFileLacks(t *testing.T) {
	t.Parallel()
	r := twoSubscribers()
	addStatic(r, "ngeth1", "10.0.1.7", 7)
	addStatic(r, "ngeth1", "10.0.1.8", 8)
	snap := snapshotOf(t, r)
	snap.Live = true
	for text, refused := range map[string]bool{
		"circuit,description|ix0:9,acct-1": true, "circuit,description,mac|ix0:9,acct-1,": false, "circuit,limit_in|ix0:101.3,1M": false,
	} {
		if got := compare(t, snap, text, false); strings.Contains(got, "cannot be changed by a file without mac") != refused {
			t.Errorf("%s: %s", text, got)
		}
	}
}

// The expected values are from the subscribers.tsv that was written when the router was built.
func TestSessions(t *testing.T) {
	t.Parallel()
	snap := snapshot.Recorded(t, "bras", provision.Need(false))
	text := "description,ip,routes,limit_in (bit/s),limit_out (bit/s),state|offline,,,,,"
	for _, user := range recorded.Subscribers(t, "bras") {
		text += strings.ReplaceAll(fmt.Sprintf("|%s,%s,%s,%s,%s,", user["description"], user["ip"], user["route"], user["limit_in"], user["limit_out"]), "-", "")
	}
	if got, offline := compare(t, snap, text, true), provision.CountOffline(fileOf(t, text), provision.Read(snap)); got != "" || offline != 1 {
		t.Errorf("%q, and %d are offline", got, offline)
	}
	text = strings.NewReplacer("11000000,", "12000000,suspended", "100.70.0.2", "", "100.70.0.3", "100.70.0.33", "u4,", "u44,").Replace(text)
	got := slices.Sorted(strings.SplitSeq(compare(t, snap, text, true), "; "))
	if len(got) != 3 || !strings.HasPrefix(got[0], "extra u4 ") || !strings.HasSuffix(got[0], "stays") || got[1] != "set u1 limit_out, state" || got[2] != "set u3 ip" {
		t.Errorf("%q", got)
	}
	if got := compare(t, snap, "circuit", true); got != "" {
		t.Errorf("a file with no PPP user: %q", got)
	}
}

func TestCheckPrune(t *testing.T) {
	t.Parallel()
	const none = provision.NoMaxRemove
	for _, c := range []struct {
		all, kept, maxRemove int
		allowed              bool
	}{
		{100, 90, none, true}, {100, 89, none, false}, {20, 15, none, true}, {20, 14, none, false},
		{3, 0, none, false}, {3, 0, 3, true}, {100, 50, 49, false}, {100, 99, 0, false}, {0, 0, none, true},
	} {
		text := "circuit"
		for i := range c.kept {
			text += fmt.Sprint("|ix0:101.", 2+i)
		}
		snap, file := snapshotOf(t, synth.ISP(c.all, 0)), fileOf(t, text)
		existing := provision.Read(snap)
		changes, _ := provision.Compare(snap, file, existing, true)
		if err := provision.CheckPrune(file, changes, existing, c.maxRemove); (err == nil) != c.allowed {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
