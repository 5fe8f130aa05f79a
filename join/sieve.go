package join

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// SieveInterfaces returns the records of only some interfaces of a list: those with
// one of the indexes, and those with a peer that is wanted. That costs far less than
// [NewInterfaces] does for all. It fails if the list has a fault, or if more than
// most interfaces have such a peer.
func SieveInterfaces(dump []byte, indexes []uint16, wanted func(peer netip.Addr) bool, most int) (few []byte, ok bool) {
	var (
		start              int
		pointToPoint, keep bool
	)
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() && most >= 0 {
		switch s.Kind() {
		case parse.KindInterface:
			if keep {
				few = append(few, dump[start:s.Offset()]...)
			}
			index, flags := s.InterfaceHead()
			start, pointToPoint, keep = s.Offset(), flags&parse.InterfacePointToPoint != 0, slices.Contains(indexes, index)
		case parse.KindAddress:
			if pointToPoint && !keep && wanted != nil && wanted(s.Address().Peer) {
				keep, most = true, most-1
			}
		default:
			return nil, false
		}
	}
	if keep {
		few = append(few, dump[start:]...)
	}
	return few, s.Err() == nil && most >= 0
}
