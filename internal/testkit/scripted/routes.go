package scripted

import (
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// routesOf returns the dump of one FIB, with the routes of one family or of all.
func (k *Kernel) routesOf(fib, family int32) (dump []byte) {
	for s := parse.NewScanner(k.routes[min(int(fib), len(k.routes)-1)], parse.Auto); s.Next(); {
		if family == afUnspec || s.Route().Prefix.Addr().Is4() == (family == afInet) {
			dump = append(dump, s.Bytes()...)
		}
	}
	return dump
}

// routeCount returns the number of routes in all FIBs.
func (k *Kernel) routeCount() uint32 {
	count := uint32(k.BGPRoutes)
	for _, dump := range k.routes {
		for s := parse.NewScanner(dump, parse.Auto); s.Next(); {
			count++
		}
	}
	return count
}

// nextHopsOf returns a NET_RT_NHOP dump of a 64-bit kernel.
func (k *Kernel) nextHopsOf(fib, family int32) (dump []byte) {
	type nextHop struct {
		gateway netip.Addr
		flags   parse.RouteFlags
		index   uint16
	}
	var order []nextHop
	references := map[nextHop]int{}
	add := func(hop nextHop, routes int) {
		if references[hop] == 0 {
			order = append(order, hop)
		}
		references[hop] += routes
	}
	for s := parse.NewScanner(k.routesOf(fib, family), parse.Auto); s.Next(); {
		route := s.Route()
		add(nextHop{route.Gateway, route.Flags, route.Index}, 1)
	}
	if fib == 0 && family == afInet && k.BGPRoutes > 0 {
		add(nextHop{flags: parse.RouteGateway, index: 1}, k.BGPRoutes)
	}
	if _, err := k.setting("net.route.algo.debug_level"); err == nil {
		for hop := range references {
			references[hop]++
		}
	}
	// These are the sizes of rt_msghdr and nhop_external, and offsets in the second.
	const header, size, idxAt, aifindexAt, refcountAt = 152, 120, 4, 16, 112
	for i, hop := range order {
		msg := make([]byte, header+size)
		le.PutUint16(msg, uint16(len(msg)))
		le.PutUint32(msg[8:], uint32(hop.flags))
		for at, value := range map[int]int{0: size, idxAt: i + 1, aifindexAt: int(hop.index), refcountAt: references[hop]} {
			le.PutUint32(msg[header+at:], uint32(value))
		}
		dump = append(dump, msg...)
	}
	return dump
}
