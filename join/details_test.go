package join_test

import (
	"net/netip"
	"slices"
	"testing"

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

func TestFresh(t *testing.T) {
	for want, rows := range map[bool][]join.Row{
		true: {{State: join.StateReachable}, {State: join.StatePeer}, {State: join.StateStale, Expires: join.StaleLifetime - 60}},
		false: {
			{State: join.StateReachable, Flags: join.Published}, {State: join.StateExpired}, {State: join.StateStatic},
			{State: join.StateLocal}, {State: join.StateIncomplete}, {State: join.StateStale, Expires: join.StaleLifetime - 3600},
		},
	} {
		for _, row := range rows {
			if row.Fresh() != want {
				t.Errorf("%+v is fresh: %v", row, !want)
			}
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
