package join_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func TestSomeInterfaces(t *testing.T) {
	r := synth.QinQ(3, 0)
	server, first := r.AddNode("", "pppoe"), netip.MustParseAddr("100.70.0.1")
	r.AddSession(server, "ng0", "", first)
	r.AddSession(server, "ng1", "", first.Next())
	dump, ngeth1 := r.InterfaceDump(), []uint16{r.Named("ngeth1").Index}
	noPeer := func(netip.Addr) bool { return false }
	for name, c := range map[string]struct {
		indexes []uint16
		wanted  func(netip.Addr) bool
		want    []string
	}{
		"nothing":       {wanted: noPeer},
		"an index":      {ngeth1, noPeer, []string{"ngeth1 10.0.1.1/24"}},
		"both kinds":    {ngeth1, func(ip netip.Addr) bool { return ip == first }, []string{"ngeth1 10.0.1.1/24", "ng0 100.70.255.254/32"}},
		"the last peer": {nil, func(ip netip.Addr) bool { return ip == first.Next() }, []string{"ng1 100.70.255.254/32"}},
	} {
		if c.wanted == nil {
			c.wanted = netip.Addr.IsMulticast
		}
		few, ok := join.SomeInterfaces(dump, c.indexes, c.wanted, 1)
		list, err := join.NewInterfaces(few, parse.Auto)
		var got []string
		for ifc := range list.All() {
			for address := range ifc.Addresses() {
				got = append(got, fmt.Sprintf("%s %v", ifc.Name, address.Prefix))
			}
		}
		if !ok || err != nil || !slices.Equal(got, c.want) || list.Len() != len(c.want) {
			t.Errorf("%s gives %q, want %q: %v, %v", name, got, c.want, ok, err)
		}
	}
	for name, refused := range map[string][]byte{"too many peers": dump, "a cut list": dump[:300], "an ARP table": r.NeighborDump(false)} {
		if _, ok := join.SomeInterfaces(refused, nil, netip.Addr.IsValid, 1); ok {
			t.Errorf("it accepts %s", name)
		}
	}
}

func TestNoRouteThatHoldsAnAddressFailsItsTest(t *testing.T) {
	address := rapid.Custom(func(t *rapid.T) netip.Addr {
		size := rapid.SampledFrom([]int{4, 16}).Draw(t, "size")
		ip, _ := netip.AddrFromSlice(rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "bytes"))
		return ip
	})
	rapid.Check(t, func(t *rapid.T) {
		addresses := rapid.SliceOfN(address, 1, 4).Draw(t, "addresses")
		passes := join.RoutesThatMayHold(slices.Values(addresses))
		for _, ip := range addresses {
			for bits := range ip.BitLen() + 1 {
				if route := netip.PrefixFrom(ip, bits).Masked(); !passes(1, route.Addr().AsSlice()) {
					t.Fatalf("%v fails, and holds %v", route, ip)
				}
			}
		}
	})
}

func TestTheRoutesOfOtherSubscribersFailTheTest(t *testing.T) {
	passes := join.RoutesThatMayHold(slices.Values([]netip.Addr{{}, netip.MustParseAddr("10.0.7.2"), netip.MustParseAddr("2001:db8:0:7::2")}))
	for _, destination := range []string{"10.0.6.0", "10.0.7.1", "10.0.7.4", "10.0.8.0", "2001:db8:0:5::", "2001:db8:0:8::", "fe80::"} {
		// 10.0.6.0 may be a /23.
		if want := destination == "10.0.6.0"; passes(1, netip.MustParseAddr(destination).AsSlice()) != want {
			t.Errorf("%s passes: %t", destination, !want)
		}
	}
}
