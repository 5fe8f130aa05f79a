package join

import (
	"encoding/binary"
	"iter"
	"math"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// SomeInterfaces returns the records of only some interfaces of a list: those with
// one of the indexes, and those with a peer that is wanted. That costs far less than
// [NewInterfaces] does for all. It fails if it meets a fault, or if more than
// most interfaces have such a peer.
func SomeInterfaces(dump []byte, indexes []uint16, wanted func(peer netip.Addr) bool, most int) (few []byte, ok bool) {
	mayBeKept := func(index uint16, flags parse.InterfaceFlags) bool {
		return flags&parse.InterfacePointToPoint != 0 || slices.Contains(indexes, index)
	}
	var (
		start int
		keep  bool
	)
	s := parse.NewScanner(dump, parse.Auto)
	for s.SkipInterfaces(mayBeKept); s.Next() && most >= 0; s.SkipInterfaces(mayBeKept) {
		switch s.Kind() {
		case parse.KindInterface:
			index, _ := s.InterfaceHead()
			start, keep = s.Offset(), slices.Contains(indexes, index)
		case parse.KindAddress:
			if !keep && wanted(s.Address().Peer) {
				keep, most = true, most-1
			}
		default:
			return nil, false
		}
		if keep {
			end := s.Offset() + len(s.Bytes())
			few, start = append(few, dump[start:end]...), end
		}
	}
	return few, s.Err() == nil && most >= 0
}

// RoutesThatMayHold returns a test that passes every route which holds one of some addresses, and
// few others if those lie close together. The host bits of each destination must be zero, as a kernel's are.
func RoutesThatMayHold(addresses iter.Seq[netip.Addr]) parse.RouteTest {
	type span struct{ lowest, highest uint64 }
	ipv4, ipv6 := span{lowest: math.MaxUint64}, span{lowest: math.MaxUint64}
	spanFor := func(ip []byte) (*span, uint64) {
		const ipv4Size = 4
		if len(ip) == ipv4Size {
			return &ipv4, uint64(binary.BigEndian.Uint32(ip)) << 32
		}
		return &ipv6, binary.BigEndian.Uint64(ip) // The first half of an address tells subscribers apart.
	}
	for ip := range addresses {
		if ip.IsValid() {
			s, number := spanFor(ip.AsSlice())
			s.lowest, s.highest = min(s.lowest, number), max(s.highest, number)
		}
	}
	return func(_ uint16, destination []byte) bool {
		s, first := spanFor(destination)
		// Whatever the mask, only the zeros at the end of the destination can be host bits.
		last := first | (first - 1)
		return first <= s.highest && last >= s.lowest
	}
}
