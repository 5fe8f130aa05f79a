package join_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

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
