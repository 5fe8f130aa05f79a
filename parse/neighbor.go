package parse

import (
	"math"
	"net/netip"
)

// ExpireUnknown is the Expire of an entry whose message does not say when it ends,
// as with netlink on FreeBSD 13.
const ExpireUnknown = math.MaxInt64

// Neighbor is an ARP or NDP entry, which ties an IP address to a MAC on one interface.
type Neighbor struct {
	IP  netip.Addr // IP never has a zone, because Index says which link it is on.
	MAC MAC        // MAC is empty until the neighbor has answered.
	// Expire is when the entry ends, in seconds; zero or less means never. The
	// routing socket counts from boot for ARP, and from 1970 for NDP except on
	// FreeBSD 10. Netlink counts from 1970, and sets WallClock to say so.
	Expire    int64
	Flags     RouteFlags // Flags tell static, published and the router's own entries from the rest.
	Probes    uint32     // Probes counts the requests that the neighbor has not answered.
	Index     uint16     // Index is the interface on which the neighbor is.
	State     NDState    // State is NDIncomplete also where the kernel reports none, as for ARP.
	IfType    IfType     // IfType is the interface's type. Netlink leaves it at zero.
	WallClock bool       // WallClock is set if Expire is known to count from 1970.
	// Countdown is set if Expire is the seconds that were left, as in saved text. Zero
	// or less then means that the entry has expired.
	Countdown bool
}

// NDState is the state of an NDP entry.
type NDState int16

// These are the states of neighbor discovery, the kernel's ND6_LLINFO_* values.
const (
	NDNoState    NDState = -2 // NDNoState means that discovery has not begun.
	NDIncomplete NDState = 0  // NDIncomplete means that the MAC has been asked for.
	NDReachable  NDState = 1  // NDReachable means that the neighbor has answered lately.
	NDStale      NDState = 2  // NDStale means that it has not, and that nothing was sent to it since.
	NDDelay      NDState = 3  // NDDelay means that a packet was sent to a stale neighbor.
	NDProbe      NDState = 4  // NDProbe means that the kernel is asking whether it is still there.
)

// metricAt returns the offset of one of the words of rt_msghdr, such as rmxExpire.
func metricAt(position, word int) int { return rtmInits + position*word }

// metric reads such a word as a signed number, because an expiry can be negative.
func metric(msg []byte, position, word int) int64 {
	if word == sizeofInt {
		return int64(int32(le.Uint32(msg[metricAt(position, word):])))
	}
	return int64(le.Uint64(msg[metricAt(position, word):]))
}

// Neighbor decodes a message of [KindNeighbor].
func (s *Scanner) Neighbor() (n Neighbor) {
	s.NeighborInto(&n)
	return n
}

// NeighborInto is [Scanner.Neighbor] for a long table, where copying each result would cost as much as decoding it.
func (s *Scanner) NeighborInto(n *Neighbor) {
	if s.Kind() != KindNeighbor {
		*n = Neighbor{}
		return
	}
	s.decodeNeighbor(s.Bytes(), n)
}

// decodeNeighbor reads a message at the start of msg that has the Scanner's layout. It runs for every entry of
// a listing, so it reads the two addresses in place. The layout has already checked their families and lengths.
func (s *Scanner) decodeNeighbor(msg []byte, n *Neighbor) {
	dstAt, linkAt := int(s.layout.slots[rtaxDst]), int(s.layout.slots[rtaxGateway])
	if dst := msg[dstAt : dstAt+sinAddr+sizeofInAddr]; dst[saFamily] == afInet {
		n.IP = netip.AddrFrom4([sizeofInAddr]byte(dst[sinAddr:]))
	} else {
		n.IP = withoutScope([sizeofIn6Addr]byte(msg[dstAt+sin6Addr:]))
	}
	link := sockaddr(msg[linkAt:])
	n.MAC, n.Index, n.IfType = link.mac(), le.Uint16(link[sdlIndex:]), IfType(link[sdlType])
	n.Flags, n.WallClock, n.Countdown = RouteFlags(le.Uint32(msg[rtmFlags:rtmAddrs])), false, false
	// With a constant size of word, the compiler works out the offsets and checks the length once.
	if s.abi == ILP32 {
		const word = sizeofInt
		msg = msg[:metricAt(rtmWords, word)]
		n.Expire, n.Probes, n.State = metric(msg, rmxExpire, word), uint32(metric(msg, rmxPksent, word)), NDState(metric(msg, rmxState, word))
	} else {
		const word = sizeofInt64
		msg = msg[:metricAt(rtmWords, word)]
		n.Expire, n.Probes, n.State = metric(msg, rmxExpire, word), uint32(metric(msg, rmxPksent, word)), NDState(metric(msg, rmxState, word))
	}
}
