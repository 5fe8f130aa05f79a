package parse

import (
	"math"
	"net/netip"
)

// ExpireUnknown is the Expire of an entry from FreeBSD 13's netlink, which has none.
const ExpireUnknown = math.MaxInt64

// Neighbor is an ARP or NDP entry.
type Neighbor struct {
	IP  netip.Addr // never has a zone; Index is the zone
	MAC MAC
	// Expire is when the entry ends, in seconds; zero or less means never. The
	// routing socket counts from boot for ARP, and from 1970 for NDP except on
	// FreeBSD 10. Netlink counts from 1970, and sets WallClock to say so.
	Expire    int64
	Flags     RouteFlags
	Probes    uint32
	Index     uint16
	State     NDState // NDIncomplete also where the kernel reports no state
	IfType    IfType  // zero from netlink
	WallClock bool
}

// NDState is the state of an NDP entry.
type NDState int16

// The states of neighbor discovery.
const (
	NDNoState    NDState = -2
	NDIncomplete NDState = 0
	NDReachable  NDState = 1
	NDStale      NDState = 2
	NDDelay      NDState = 3
	NDProbe      NDState = 4
)

// Route is an entry of the routing table, or one next hop of it.
type Route struct {
	Prefix  netip.Prefix // not valid for other families, or a mask with holes
	Gateway netip.Addr   // not valid if the destination is on the link
	Flags   RouteFlags
	// Index is the interface that the route leads to. For the router's own
	// address that is the interface which has it, not the loopback.
	Index uint16
}

// Positions among the words of rt_msghdr.
const (
	metricMTU    = 2
	metricExpire = 4
	metricProbes = 10
	metricState  = 11
)

func (s *Scanner) metricAt(position int) int { return routeFixedSize + position*s.abi.word() }

func (s *Scanner) metric(msg []byte, position int) int64 {
	if s.abi == ILP32 {
		return int64(int32(le.Uint32(msg[s.metricAt(position):])))
	}
	return int64(le.Uint64(msg[s.metricAt(position):]))
}

// Neighbor decodes a message of [KindNeighbor].
func (s *Scanner) Neighbor() (n Neighbor) {
	if s.layout.kind != KindNeighbor {
		return n
	}
	msg := s.dump[s.start:s.end]
	dst, link := msg[s.layout.slots[slotDst]:], msg[s.layout.slots[slotGateway]:]
	if dst[1] == familyInet {
		n.IP = netip.AddrFrom4([4]byte(dst[4:]))
	} else {
		n.IP = withoutScope([16]byte(dst[8:]))
	}
	macAt := 8 + int(link[5])
	macEnd := macAt + int(link[6])
	n.MAC, n.Index, n.IfType = MAC(link[macAt:macEnd:macEnd]), le.Uint16(link[2:]), IfType(link[4])
	n.Flags = RouteFlags(le.Uint32(msg[8:]))
	n.Expire = s.metric(msg, metricExpire)
	n.Probes, n.State = le.Uint32(msg[s.metricAt(metricProbes):]), NDState(le.Uint16(msg[s.metricAt(metricState):]))
	return n
}

// Route decodes a message of [KindRoute].
func (s *Scanner) Route() Route {
	if s.layout.kind != KindRoute {
		return Route{}
	}
	msg := s.Bytes()
	gateway := s.layout.address(msg, slotGateway)
	route := Route{Gateway: gateway.ip(), Flags: RouteFlags(le.Uint32(msg[8:])), Index: le.Uint16(msg[4:])}
	mask := s.layout.address(msg, slotNetmask)
	if route.Flags&RouteHost != 0 {
		mask = nil
	}
	route.Prefix = mask.prefix(s.layout.address(msg, slotDst).ip())
	if index := gateway.link().Index; index != 0 {
		route.Index = index
	}
	return route
}
