package parse_test

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func routesOf(t *testing.T, msg []byte) ([]parse.Route, uint16) {
	t.Helper()
	s := parse.NewNetlinkScanner(msg)
	if !s.Next() {
		t.Fatal(s.Err())
	}
	return s.AppendRoutes(nil)
}

func TestARouteEventHasItsPrefixNextHopAndFIB(t *testing.T) {
	for _, want := range []parse.Route{
		{Prefix: netip.MustParsePrefix("198.51.100.8/29"), Gateway: netip.MustParseAddr("100.64.1.2"), Index: 7},
		{Prefix: netip.MustParsePrefix("2001:db8:100::/56"), Gateway: netip.MustParseAddr("2001:db8::2"), Index: 65535},
		{Prefix: netip.MustParsePrefix("192.0.2.1/32"), Flags: parse.RouteBlackhole, Index: 1},
	} {
		for _, kind := range []parse.NetlinkType{parse.NetlinkNewRoute, parse.NetlinkDelRoute} {
			got, fib := routesOf(t, synth.NetlinkRoute(kind, 3, want))
			if !slices.Equal(got, []parse.Route{want}) || fib != 3 || got[0].Discards() == want.Gateway.IsValid() {
				t.Errorf("%v of %+v reads as %+v in FIB %d", kind, want, got, fib)
			}
		}
	}
	for _, msg := range [][]byte{synth.NetlinkStatus(parse.NetlinkError, 1, 0), synth.NetlinkRoute(parse.NetlinkNewRoute, 0, parse.Route{})} {
		if got, _ := routesOf(t, msg); got != nil {
			t.Errorf("a message with no prefix reads as %+v", got)
		}
	}
}

func TestAMultipathRouteIsOneRouteForEachNextHop(t *testing.T) {
	const rtaGateway, rtaMultipath, rtaVia, inet6 = 5, 9, 18, 28
	// Both an attribute and a struct rtnexthop start with their length, and are padded to four bytes.
	record := func(kind uint16, body ...byte) []byte {
		header := binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(nil, uint16(4+len(body))), kind)
		return slices.Concat(header, body, make([]byte, -len(body)&3))
	}
	nextHop := func(index byte, gateway []byte) []byte {
		return record(0, append([]byte{index, 0, 0, 0}, gateway...)...)
	}
	prefix := netip.MustParsePrefix("198.51.100.8/29")
	want := []parse.Route{
		{Prefix: prefix, Gateway: netip.MustParseAddr("100.64.1.2"), Index: 7},
		{Prefix: prefix, Gateway: netip.MustParseAddr("2001:db8::2"), Index: 9},
	}
	msg := slices.Concat(synth.NetlinkRoute(parse.NetlinkNewRoute, 0, parse.Route{Prefix: prefix}), record(rtaMultipath, slices.Concat(
		nextHop(7, record(rtaGateway, want[0].Gateway.AsSlice()...)),
		nextHop(9, record(rtaVia, append([]byte{inet6}, want[1].Gateway.AsSlice()...)...)))...))
	binary.LittleEndian.PutUint32(msg, uint32(len(msg)))
	if got, _ := routesOf(t, msg); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
