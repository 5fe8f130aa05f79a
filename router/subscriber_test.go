package router_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

var everything = router.Need{Subscribers: true, Limits: true, Routes: true, Descriptions: true, FIBs: true}

func namesOf(snap *router.Snapshot) (names []string) {
	for sub := range snap.Subscribers() {
		names = append(names, string(sub.Interface.Name))
	}
	return slices.Sorted(slices.Values(names))
}

func TestSubscribersAreThoseThatWereBuilt(t *testing.T) {
	for _, name := range recorded.WithSubscribers(t) {
		var want []string
		for _, line := range recorded.Subscribers(t, name) {
			want = append(want, line["interface"])
		}
		recorded.Same(t, namesOf(snapshot.Recorded(t, name, everything)), slices.Sorted(slices.Values(want)))
	}
}

func TestAddressesNarrowTheSubscribers(t *testing.T) {
	for address, want := range map[string][]string{
		"198.51.100.3": {"ngeth0"}, "100.64.1.12": {"ngeth2"}, "100.64.1.10": {"ngeth0", "ngeth6"}, "203.0.113.200": nil,
	} {
		need := router.Need{Subscribers: true, Addresses: []netip.Addr{netip.MustParseAddr(address)}}
		recorded.Same(t, namesOf(snapshot.Recorded(t, "isp", need)), want)
	}
}

func TestStatus(t *testing.T) {
	const ipv6 = "2001:db8::2"
	stale := func(secondsLeft int64) func(*synth.Router, *synth.Interface) {
		return func(r *synth.Router, ifc *synth.Interface) {
			n := r.Learn(ifc, netip.MustParseAddr(ipv6), parse.MAC("abcdef"))
			n.State, n.Expire = parse.NDStale, r.Unix+secondsLeft
		}
	}
	static := func(r *synth.Router, ifc *synth.Interface) {
		n := r.Learn(ifc, netip.MustParseAddr("10.0.0.9"), parse.MAC("abcdef"))
		n.Expire, n.Flags = 0, n.Flags|parse.RouteStatic
	}
	for name, c := range map[string]struct {
		packets uint64
		change  func(*synth.Router, *synth.Interface)
		leftOut []string
		want    router.Status
	}{
		"nothing":              {want: router.NeverHeard},
		"only packets":         {packets: 5, want: router.NoEntry},
		"no ARP table":         {packets: 5, leftOut: []string{"arp.bin"}, want: router.UnknownStatus},
		"static and heard":     {packets: 5, change: static, want: router.Active},
		"static and not heard": {change: static, want: router.NeverHeard},
		"just gone stale":      {packets: 5, change: stale(86400 - 10), want: router.Active},
		"stale for hours":      {packets: 5, change: stale(86400 - 7200), want: router.NoEntry},
		"switched off":         {change: func(_ *synth.Router, ifc *synth.Interface) { ifc.Flags &^= parse.InterfaceUp }, want: router.Down},
		"no carrier below":     {change: func(r *synth.Router, _ *synth.Interface) { r.Named("ix0").LinkState = parse.LinkDown }, want: router.TrunkDown},
	} {
		r := synth.QinQ(1, 0)
		ifc := r.Named("ngeth0")
		ifc.Counters.InPackets = c.packets
		if c.change != nil {
			c.change(r, ifc)
		}
		subscribers := slices.Collect(snapshot.Of(t, name, r, everything, c.leftOut...).Subscribers())
		if got := subscribers[0].Status(); got != c.want {
			t.Errorf("%s: the status is %q, want %q", name, got, c.want)
		}
	}
}

func TestAnInterfaceThatWaitsForACallIsNoSubscriber(t *testing.T) {
	r := synth.NewRouter(synth.AMD64)
	server := r.AddNode("", "pppoe")
	synth.Connect(r.AddTrunk("ix0").Node, "orphans", server, "ethernet")
	r.AddSession(server, "ng0", "u1", netip.MustParseAddr("100.70.0.1"))
	r.Attach(r.AddInterface("ng1", parse.IfVirtual), ngbridge.TypeIface)
	recorded.Same(t, namesOf(snapshot.Of(t, "r", r, everything)), []string{"ng0"})
}

func TestRoutesGoToWhoeverTheyServe(t *testing.T) {
	r := synth.QinQ(1, 1)
	plain, hop := r.Named("ngeth0"), netip.MustParseAddr("10.0.0.2")
	r.Route(plain, plain.Addresses[0].Prefix.Masked().String(), netip.Addr{})
	r.Route(plain, "10.0.0.1/32", netip.Addr{})
	r.Route(plain, "198.51.100.0/29", hop)
	r.Route(plain, "198.51.100.0/29", netip.MustParseAddr("10.0.0.3"))
	r.Route(plain, "198.51.100.9/32", hop)
	r.Route(plain, "198.51.100.17/32", netip.Addr{})
	r.Route(plain, "203.0.113.0/24", hop)
	r.Routes[len(r.Routes)-1].Flags |= parse.RouteBlackhole

	bridge, member := r.AddInterface("bridge0", parse.IfBridge), r.AddInterface("vlan5", parse.IfVLAN)
	member.Parent, member.Tag, bridge.Hosts = "ix0", 5, map[string]string{"abcdef": "vlan5"}
	r.Learn(bridge, netip.MustParseAddr("192.0.2.2"), parse.MAC("abcdef"))
	r.Route(bridge, "192.0.2.64/26", netip.MustParseAddr("192.0.2.2"))
	r.Route(bridge, "192.0.2.128/26", netip.MustParseAddr("192.0.2.3"))

	var got []string
	for sub := range snapshot.Of(t, "r", r, everything).EveryInterface() {
		if s := sub.Service(); len(s.Routes) > 0 {
			got = append(got, fmt.Sprint(string(sub.Interface.Name), s.Routes, s.Hosts))
		}
	}
	recorded.Same(t, got, []string{"ngeth0[198.51.100.0/29 198.51.100.9/32] [198.51.100.17]", "bridge0[192.0.2.128/26] []", "vlan5[192.0.2.64/26] []"})
}

func TestDamageInARouteOfSomebodyElseIsReportedOfAFile(t *testing.T) {
	const netmaskLengthAt = 184
	files := synth.QinQ(3, 1).Files()
	files["routes.bin"][netmaskLengthAt] = 0xff
	keys, _ := router.Keys("ngeth2")
	recording := new(capture.Recording)
	if err := recording.AddBytes("r", synth.Tar(files)); err != nil {
		t.Fatal(err)
	}
	snap, err := router.FromSource(recording).Read(t.Context(), router.Need{Selection: keys, Subscribers: true, Routes: true})
	if err != nil || snap.Gaps.Whole(router.Routes) {
		t.Errorf("the routes pass for whole: %v", err)
	}
}
