package stock

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func TestAUsualLineIsTheOneThatArpPrints(t *testing.T) {
	n := parse.Neighbor{IP: netip.MustParseAddr("100.64.0.255"), MAC: parse.MAC{2, 0x5b, 0, 0xf, 0xf0, 0xff}, IfType: parse.IfVLAN}
	const want = "? (100.64.0.255) at 02:5b:00:0f:f0:ff on ix0.7 expires in 1200 seconds [vlan]\n"
	if got := newUsualWriter().appendLine(nil, &n, []byte("ix0.7 and what follows it")[:5], 1200); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALineIsWrittenAlikeBothWaysOrIsNotUsual(t *testing.T) {
	writer, usual := newUsualWriter(), 0
	rapid.Check(t, func(t *rapid.T) {
		bytesOf := func(label string, sizes ...int) []byte {
			size := rapid.SampledFrom(sizes).Draw(t, "size")
			return rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, label)
		}
		n := parse.Neighbor{MAC: bytesOf("mac", 6, 6, 6, 0, 20), Flags: rapid.SampledFrom([]parse.RouteFlags{0, ^parse.RouteAnnounce, parse.RouteAnnounce}).Draw(t, "flags")}
		n.IP, _ = netip.AddrFromSlice(bytesOf("ip", 4, 4, 4, 16))
		name := bytesOf("name", 32, 32, 17, 16, 15)
		name = name[:rapid.IntRange(1, len(name)).Draw(t, "length"):len(name)]
		some := join.Lifetime(rapid.Int32().Draw(t, "left"))
		for _, left := range []join.Lifetime{some, join.Permanent, join.UnknownLifetime, -1, 0, 1, 9, 10, 1200, mostSeconds, mostSeconds + 1} {
			for _, n.IfType = range []parse.IfType{parse.IfEthernet, parse.IfVLAN, parse.IfBridge, parse.IfInfiniBand, parse.IfVirtual} {
				got := writer.appendLine([]byte("earlier\n"), &n, name, left)
				if got == nil {
					continue
				}
				usual++
				if want := appendARPLine([]byte("earlier\n"), &entry{Neighbor: &n, interfaceName: name, left: left}); string(got) != string(want) {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		}
	})
	if usual == 0 {
		t.Error("no entry was usual")
	}
}
