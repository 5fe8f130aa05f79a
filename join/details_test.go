package join_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func TestAnIPv6LinkLocalAddressDoesNotCountAsOne(t *testing.T) {
	for prefix, want := range map[string]bool{"fe80::1/64": false, "2001:db8::1/64": true, "169.254.0.1/16": true} {
		r := synth.NewRouter(synth.AMD64)
		r.AddAddress(r.AddTrunk("ix0"), netip.MustParsePrefix(prefix))
		if got := hostOf(t, r).Interfaces.ByName("ix0").HasAddress(); got != want {
			t.Errorf("with %s, HasAddress is %v", prefix, got)
		}
	}
}

func TestWhatIsKnownOfAnInterface(t *testing.T) {
	ifc := &join.Interface{Lacks: join.CountersFact}
	ifc.Detail().Description = "acct-7"
	ifc.Detail().Tag = 7
	if ifc.Description() != "acct-7" {
		t.Errorf("a second detail left the description as %q", ifc.Description())
	}
	if !ifc.Knows(join.LinkFact) || ifc.Knows(join.LinkFact|join.CountersFact) {
		t.Error("the interface should lack its counters, and nothing else")
	}
}

func TestWithLeavesTheOldListAlone(t *testing.T) {
	old := hostOf(t, synth.NewRouter(synth.AMD64)).Interfaces
	addresses := []parse.Address{{Prefix: netip.MustParsePrefix("192.0.2.1/24")}}
	more := old.With([]join.Described{{Interface: parse.Interface{Name: []byte("em0"), Index: 2}, Addresses: addresses, Lacks: join.IndexFact}})
	if old.ByIndex(2) != nil || more.ByName("lo0") == nil {
		t.Error("the new interface belongs in the new list alone, and the old one in both")
	}
	if added := more.ByName("em0"); added.Knows(join.IndexFact) || !added.HasAddress() || len(slices.Collect(added.Addresses())) != 1 {
		t.Errorf("the new interface is %+v", added)
	}
}

func TestARowIsUpOnlyIfAllBelowItIs(t *testing.T) {
	row := join.Row{Interface: &join.Interface{Interface: parse.Interface{Flags: parse.InterfaceUp}}}
	if !row.Up() || row.Circuit().Known() {
		t.Error("a row with no port should be as up as its interface, and on no known circuit")
	}
	row.Port = (&ngbridge.Port{Outage: ngbridge.TrunkDown})
	if row.Up() {
		t.Error("a row is up though its trunk is down")
	}
}

func TestFreshnessFollowsTheKernelsTimers(t *testing.T) {
	const day = 86400
	usual, short := join.Clock{ARPLifetime: 1200, StaleLifetime: day}, join.Clock{ARPLifetime: 60, StaleLifetime: 3600}
	v4, v6 := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")
	for _, c := range []struct {
		clock join.Clock
		row   join.Row
		fresh bool
		age   string
	}{
		{usual, join.Row{IP: v4, State: join.StateReachable, Expires: 1000}, true, "3m20s"},
		{short, join.Row{IP: v4, State: join.StateReachable, Expires: 50}, true, "10s"},
		{short, join.Row{IP: v4, State: join.StateReachable, Expires: 1000}, true, ""},
		{join.Clock{}, join.Row{IP: v4, State: join.StateReachable, Expires: 1000}, true, ""},
		{usual, join.Row{IP: v4, State: join.StateExpired, Expires: -10}, false, "20m10s"},
		{usual, join.Row{IP: v4, State: join.StatePeer}, true, ""},
		{usual, join.Row{IP: v4, State: join.StateStatic, Expires: join.Permanent}, false, ""},
		{usual, join.Row{IP: v4, State: join.StateIncomplete}, false, ""},
		{usual, join.Row{IP: v4, State: join.StateReachable, Expires: join.Permanent, Flags: join.Published}, false, ""},
		{usual, join.Row{IP: v6, State: join.StateStale, Expires: day - 120}, true, "2m0s"},
		{usual, join.Row{IP: v6, State: join.StateStale, Expires: day - 3600}, false, "1h0m0s"},
		{short, join.Row{IP: v6, State: join.StateStale, Expires: 3600 - 120}, false, "2m0s"},
		{join.Clock{}, join.Row{IP: v6, State: join.StateStale, Expires: day}, false, ""},
	} {
		age := ""
		if ago, known := c.clock.Age(&c.row); known {
			age = ago.String()
		}
		if fresh := c.clock.Fresh(&c.row); fresh != c.fresh || age != c.age {
			t.Errorf("%+v by %+v: fresh %v, age %q", c.row, c.clock, fresh, age)
		}
	}
}

func TestTheMACsOfCARPAndVRRPAreNoCustomers(t *testing.T) {
	recorded.Same(t, []string{join.CARP{VHID: 10}.MAC().String()}, []string{"00:00:5e:00:01:0a"})
	for mac, want := range map[string]bool{"\x00\x00\x5e\x00\x01\x0a": true, "\x00\x00\x5e\x00\x02\x0a": true, "\x00\x00\x5e\x00\x53\x01": false, "": false} {
		if join.IsVirtual(parse.MAC(mac)) != want {
			t.Errorf("%v is virtual: %v", parse.MAC(mac), !want)
		}
	}
}

func TestARowWithNoKnownMemberBelongsToItsBridge(t *testing.T) {
	r := synth.NewRouter(synth.AMD64)
	r.AddInterface("bridge0", parse.IfBridge)
	row := join.Row{Interface: hostOf(t, r).Interfaces.ByName("bridge0")}
	row.Interface.Detail().Description = "block 4"
	if row.Owner() != row.Interface || row.Description() != "block 4" {
		t.Errorf("with no known member, the row belongs to %s and is described as %q", row.Owner().Name, row.Description())
	}
}

func TestAServiceIsEmptyUntilItIsRead(t *testing.T) {
	ifc := &join.Interface{FIB: join.KnownFIB(0)}
	if len(ifc.Service().Hosts) != 0 || ifc.Description() != "" || !ifc.FIB.Known {
		t.Errorf("the interface starts as %+v", ifc)
	}
	ifc.Detail().Service = &join.Service{Hosts: []netip.Addr{netip.MustParseAddr("192.0.2.2")}}
	if len(ifc.Service().Hosts) != 1 {
		t.Errorf("the service is %+v", ifc.Service())
	}
}

func TestCompareCircuits(t *testing.T) {
	sorted := []ngbridge.Circuit{{}, {Trunk: "ix2"}, {Trunk: "ix2", Tags: []uint16{9, 5}}, {Trunk: "ix2", Tags: []uint16{10}}, {Trunk: "ix10"}}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := join.CompareCircuits(a, b); (got < 0) != (i < j) || (got > 0) != (i > j) {
				t.Errorf("%v against %v gives %d", a, b, got)
			}
		}
	}
}
