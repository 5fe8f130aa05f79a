package join_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func build(tb testing.TB, file func(string) []byte, keep func(*join.Row) bool) *join.Table {
	tb.Helper()
	var meta struct {
		Uptime, Unixtime int64
		OSRelDate        int
	}
	must(tb, json.Unmarshal(file("meta.json"), &meta))
	interfaces, err := join.NewInterfaces(file("iflist.bin"), parse.Auto)
	must(tb, err)
	table := &join.Table{Interfaces: interfaces, Clock: join.Clock{Uptime: meta.Uptime, Unix: meta.Unixtime, OSRelDate: meta.OSRelDate}, Keep: keep}
	table.Rows = make([]join.Row, 0, len(file("arp.bin"))/224)
	must(tb, errors.Join(table.AddDump(file("arp.bin"), parse.Auto), table.AddDump(file("ndp.bin"), parse.Auto)))
	table.AddPeers()
	table.Sort()
	graph, err := ngbridge.FromRecording(file("netgraph.bin"), join.Host{Interfaces: interfaces})
	must(tb, err)
	table.AddPorts(graph)
	return table
}

func tableOf(t *testing.T, name string, keep func(*join.Row) bool) *join.Table {
	return build(t, func(file string) []byte { return recorded.File(t, name, file) }, keep)
}

func addresses(table *join.Table) string {
	var ips []string
	for _, row := range table.Rows {
		ips = append(ips, strings.TrimPrefix(row.IP.String(), "100.64."))
	}
	return strings.Join(ips, " ")
}

func TestStatesOnEveryRelease(t *testing.T) {
	for _, name := range []string{"edge", "edge-14-i386", "edge-12-amd64", "edge-10-amd64"} {
		want := map[string]string{
			"100.64.0.1": "local", "100.64.0.50": "static", "100.64.0.51": "static published", "100.64.0.66": "incomplete",
			"100.64.0.2": "reachable learned", "100.64.201.10": "peer", "2001:db8:0:a::1": "local", "2001:db8:0:a::50": "static",
			"2001:db8:0:d::2": "reachable router learned", "fe80::5b:ff:fe00:3": "stale learned",
		}
		if name == "edge-10-amd64" {
			want["2001:db8:0:d::2"], want["fe80::5b:ff:fe00:3"] = "unknown learned", "unknown learned"
		}
		for _, row := range tableOf(t, name, nil).Rows {
			got := row.State.String() + map[bool]string{true: " published"}[row.Flags&join.Published != 0] +
				map[bool]string{true: " router"}[row.Flags&join.Router != 0] + map[bool]string{true: " learned"}[row.Learned()]
			if state, listed := want[row.IP.String()]; listed && got != state {
				t.Errorf("%s: %v is %q, want %q", name, row.IP, got, state)
			}
			delete(want, row.IP.String())
			if row.Learned() && (!row.Expires.Finite() || row.Expires < 1 || row.Expires > 86400) {
				t.Errorf("%s: %v expires in %d", name, row.IP, row.Expires)
			}
		}
		if len(want) > 0 {
			t.Errorf("%s lacks %v", name, want)
		}
	}
}

func TestLifetime(t *testing.T) {
	v4, v6 := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")
	clock := join.Clock{Uptime: 100, Unix: 1.8e9}
	for _, c := range []struct {
		clock join.Clock
		entry parse.Neighbor
		want  join.Lifetime
		state join.State
	}{
		{clock, parse.Neighbor{IP: v4, Expire: 100}, 0, join.StateExpired},
		{clock, parse.Neighbor{IP: v4, Expire: 101}, 1, join.StateReachable},
		{clock, parse.Neighbor{IP: v4, Expire: 1.8e9 + 5, WallClock: true}, 5, join.StateReachable},
		{clock, parse.Neighbor{IP: v4, Expire: 1 << 50}, join.Permanent - 1, join.StateReachable},
		{clock, parse.Neighbor{IP: v4, Expire: parse.ExpireUnknown}, join.UnknownLifetime, join.StateUnknown},
		{clock, parse.Neighbor{IP: v6, Expire: 130, State: parse.NDProbe}, 30, join.StateProbe},
		{clock, parse.Neighbor{IP: v6, Expire: 1.8e9 + 30, State: parse.NDDelay}, 30, join.StateDelay},
		{join.Clock{Unix: 1.8e9, OSRelDate: 1400097}, parse.Neighbor{IP: v6, Expire: 1}, join.Permanent, join.StateStatic},
		{join.Clock{}, parse.Neighbor{IP: v4, Expire: 500}, join.UnknownLifetime, join.StateUnknown},
	} {
		table := join.Table{Clock: c.clock}
		c.entry.MAC = parse.MAC{2, 0, 0, 0, 0, 1}
		table.Add(&c.entry)
		if table.Rows[0].Expires != c.want || table.Rows[0].State != c.state || table.Rows[0].Circuit().Known() {
			t.Errorf("%+v: got %+v", c, table.Rows[0])
		}
	}
}

func TestKeepDropsEntriesAndPeersAlike(t *testing.T) {
	wanted := []netip.Addr{netip.MustParseAddr("100.64.0.2"), netip.MustParseAddr("100.64.201.10")}
	table := tableOf(t, "edge", func(row *join.Row) bool { return slices.Contains(wanted, row.IP) })
	if got := addresses(table); got != "201.10 0.2" {
		t.Errorf("the table keeps %q", got)
	}
}

func TestStatesByName(t *testing.T) {
	if state, err := join.ParseState("Incomplete"); err != nil || state != join.StateIncomplete {
		t.Errorf("Incomplete is read as %v: %v", state, err)
	}
	if _, err := join.ParseState("up"); err == nil {
		t.Error("an unknown state passed")
	}
}

func TestCompareNames(t *testing.T) {
	sorted := []string{"", "1", "ix0", "ix0.9", "ix0.10", "ng1", "ngeth", "ngeth02", "ngeth2", "ngeth2a", "ngeth10", "ngeth11", "ngeth99999999999999999999"}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := join.CompareNames(a, b); (got < 0) != (i < j) || (got > 0) != (i > j) {
				t.Errorf("%q against %q gives %d", a, b, got)
			}
		}
	}
}

func TestRowsWithoutATrustworthyName(t *testing.T) {
	r := synth.NewRouter(synth.AMD64)
	old, halfMade, highest := r.AddEiface("old"), r.AddEiface(""), r.AddEiface("highest")
	highest.Index = 65535
	r.AddEiface("new").Index = old.Index // The new interface took the index while the list was being written.
	for i, ifc := range []*synth.Interface{halfMade, highest, old, old, {Interface: parse.Interface{Index: 900}}} {
		r.Learn(ifc, netip.AddrFrom4([4]byte{100, 64, 0, byte(i)}), ifc.MAC)
	}
	interfaces, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
	table := join.Table{Interfaces: interfaces, Doubted: map[join.Key]bool{{IP: r.Neighbors[3].IP, Index: old.Index}: true}}
	must(t, errors.Join(err, table.AddDump(r.NeighborDump(false), parse.Auto)))
	table.Sort()
	var got []string
	for _, row := range table.Rows {
		got = append(got, fmt.Sprintf("%v %d %s", row.IP, row.Index, row.InterfaceName()))
	}
	recorded.Same(t, got, []string{"100.64.0.1 65535 highest", "100.64.0.2 2 new", "100.64.0.3 2 ", "100.64.0.0 3 ", "100.64.0.4 900 "})

	host := join.Host{Interfaces: interfaces}
	if host.ByName("old") != nil || host.ByName("new") != host.ByIndex(2) || len(slices.Collect(host.All())) != 3 {
		t.Error("a replaced interface can still be found")
	}
}

func TestTheWrongKindOfDumpIsAnError(t *testing.T) {
	file := func(name string) []byte { return recorded.File(t, "edge", name) }
	unknown := []byte{4, 0, 5, 99}
	list, err := join.NewInterfaces(slices.Concat(unknown, file("iflist.bin"), file("arp.bin")), parse.Auto)
	if err == nil || !strings.Contains(err.Error(), "offset 7364") || list.ByName("vtnet0").Counters().InBytes != 0x0cccdc {
		t.Errorf("an ARP record in an interface list: %v", err)
	}
	if _, err := join.NewInterfaces(file("iflist.bin")[224:], parse.Auto); err == nil {
		t.Error("an address without its interface passed")
	}
	if err := new(join.Table).AddDump(slices.Concat(unknown, file("routes.bin")), parse.Auto); err == nil || !strings.Contains(err.Error(), "route record") {
		t.Errorf("a routing table passed for an ARP dump: %v", err)
	}
}

func TestAllocationsDoNotGrowWithEntries(t *testing.T) {
	allocations := func(learned int) float64 {
		files := synth.QinQ(1000, learned).Files()
		return testing.AllocsPerRun(2, func() { build(t, func(name string) []byte { return files[name] }, nil) })
	}
	if few, many := allocations(1), allocations(20); many > few+5 || few > 500 {
		t.Errorf("2,000 entries on 1,000 interfaces take %v allocations, and 21,000 take %v", few, many)
	}
}
