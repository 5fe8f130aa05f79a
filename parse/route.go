package parse

import "net/netip"

// Route is an entry of the routing table, or one next hop of it.
type Route struct {
	Prefix  netip.Prefix // Prefix is not valid if the route is not for IP, or its mask has holes.
	Gateway netip.Addr   // Gateway is not valid if the destination is on the link itself.
	Flags   RouteFlags   // Flags say what kind of route it is.
	// Index is the interface that the route leads to. For the router's own
	// address that is the interface which has it, not the loopback.
	Index uint16
}

// Discards reports whether the route is a blackhole, or rejects its traffic.
func (r Route) Discards() bool { return r.Flags&(RouteReject|RouteBlackhole) != 0 }

// Route decodes a message of [KindRoute].
func (s *Scanner) Route() Route {
	if s.Kind() != KindRoute {
		return Route{}
	}
	msg := s.Bytes()
	gateway := s.layout.address(msg, rtaxGateway)
	route := Route{Gateway: gateway.ip(), Flags: RouteFlags(le.Uint32(msg[rtmFlags:])), Index: routeIndex(msg, gateway)}
	mask := s.layout.address(msg, rtaxNetmask)
	if route.Flags&RouteHost != 0 {
		mask = nil
	}
	route.Prefix = mask.prefix(s.layout.address(msg, rtaxDst).ip())
	return route
}

// RouteTest says whether a route is wanted. It is shown the route's interface, as [Route] has it,
// and the 4 or 16 bytes of its destination, whose mask it is not told.
type RouteTest func(index uint16, destination []byte) bool

// SkipRoutes passes over the IP routes ahead that are not wanted. It checks only what it shows
// to the test, so that costs far less than [Scanner.Next] does. Call that afterwards, for
// the wanted route, any other message, a fault or the end.
func (s *Scanner) SkipRoutes(wanted RouteTest) {
	word := s.abi.word()
	header := metricAt(rtmWords, word)
	for s.err == nil {
		const dstAndGateway = 1<<rtaxDst | 1<<rtaxGateway
		msg, problem := frame(s.dump[s.end:])
		if problem != "" || len(msg) < header+saData || Type(msg[rtmType]) != TypeGet || le.Uint32(msg[rtmAddrs:])&dstAndGateway != dstAndGateway {
			return
		}
		dst := msg[header:]
		gateway := dst[min(padded(int(dst[saLen]), word), len(dst)):]
		if len(gateway) < sdlData {
			return
		}
		switch {
		case dst[saFamily] == afInet && dst[saLen] >= sinAddr+sizeofInAddr:
			dst = dst[sinAddr:][:sizeofInAddr]
		case dst[saFamily] == afInet6 && dst[saLen] >= sin6Addr+sizeofIn6Addr:
			dst = dst[sin6Addr:][:sizeofIn6Addr]
			if withoutScope([sizeofIn6Addr]byte(dst)).As16() != [sizeofIn6Addr]byte(dst) {
				return
			}
		default:
			return
		}
		if wanted(routeIndex(msg, gateway), dst) {
			return
		}
		s.skip(msg)
	}
}

// routeIndex returns the interface that a route leads to. The header of a route to the router's own
// address names the loopback. The link address in the gateway's slot names the interface that has the address.
func routeIndex(msg, gateway []byte) uint16 {
	if len(gateway) >= sdlData && gateway[saLen] != 0 && gateway[saFamily] == afLink && le.Uint16(gateway[sdlIndex:]) != 0 {
		return le.Uint16(gateway[sdlIndex:])
	}
	return le.Uint16(msg[rtmIndex:])
}
