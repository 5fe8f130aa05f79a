package join

import (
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
