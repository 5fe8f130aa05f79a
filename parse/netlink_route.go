package parse

import (
	"math"
	"net/netip"
)

// These are the size of struct rtmsg and of struct rtnexthop, offsets in them, and the attributes of a route.
const (
	sizeofRtmsg, rtmsgDstLen     = 12, sizeofNlmsghdr + 1
	sizeofRtnexthop, rtnhIfindex = 8, 4

	rtaDst, rtaOIF, rtaGateway, rtaMultipath = 1, 4, 5, 9
	rtaRTFlags, rtaTable, rtaVia             = 14, 15, 18
)

// AppendRoutes decodes an RTM_NEWROUTE or RTM_DELROUTE. It appends one route for each next hop,
// and returns their FIB. It appends none for any other message, or for one that is not whole.
func (s *NetlinkScanner) AppendRoutes(routes []Route) (_ []Route, fib uint16) {
	msg := s.Bytes()
	if s.Type() != NetlinkNewRoute && s.Type() != NetlinkDelRoute || len(msg) < sizeofNlmsghdr+sizeofRtmsg {
		return routes, 0
	}
	var route Route
	var paths []byte
	for id, value := range attributes(msg[sizeofNlmsghdr+sizeofRtmsg:]) {
		switch id {
		case rtaDst:
			route.Prefix = netip.PrefixFrom(attributeIP(value), int(msg[rtmsgDstLen]))
		case rtaTable:
			fib = uint16(min(attributeUint32(value), math.MaxUint16))
		case rtaMultipath:
			paths = value
		default:
			route.setNextHop(id, value)
		}
	}
	if !route.Prefix.IsValid() {
		return routes, 0
	}
	if paths == nil {
		return append(routes, route), fib
	}
	for len(paths) >= sizeofRtnexthop {
		path, length := route, min(max(int(le.Uint16(paths)), sizeofRtnexthop), len(paths))
		path.Index = le.Uint16(paths[rtnhIfindex:])
		for id, value := range attributes(paths[sizeofRtnexthop:length]) {
			path.setNextHop(id, value)
		}
		routes, paths = append(routes, path), paths[length:]
	}
	return routes, fib
}

func (r *Route) setNextHop(id uint16, value []byte) {
	switch {
	case id == rtaOIF:
		r.Index = uint16(min(attributeUint32(value), math.MaxUint16))
	case id == rtaGateway:
		r.Gateway = attributeIP(value)
	case id == rtaVia && len(value) > sizeofIn6Addr: // The address follows its family.
		r.Gateway = attributeIP(value[len(value)-sizeofIn6Addr:])
	case id == rtaRTFlags:
		r.Flags = RouteFlags(attributeUint32(value))
	}
}
