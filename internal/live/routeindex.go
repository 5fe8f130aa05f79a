package live

import (
	"encoding/binary"
	"maps"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// routeIndex is every routing table, with the interface of each route. It lets
// the routes of a few interfaces be picked out with no second decoding.
type routeIndex struct {
	dumps []source.RouteDump
	// leadsTo has, for each dump, the interface of each message in turn, or pickedRoute.
	leadsTo [][]int32
}

// pickedRoute marks a route that is wanted whichever its interface is.
const pickedRoute = -1

// noInterface is an index that no interface has.
const noInterface = 0

// isUnrelatedInterfaceRoute reports whether a route only comes with one of the router's own addresses, and
// cannot hold any of some others. Nearly all routes are such, and they need no decoding.
func isUnrelatedInterfaceRoute(s *parse.Scanner, addresses []netip.Addr) bool {
	destination, flags := s.RouteHead()
	if flags&(parse.RoutePinned|parse.RouteGateway) != parse.RoutePinned {
		return false
	}
	for _, ip := range addresses {
		if destination == ip || flags&parse.RouteHost == 0 && destination.Less(ip) {
			return false
		}
	}
	return true
}

// indexRoutes reads every routing table, and shows to pick each route that may lead to one of some addresses.
func (r *reader) indexRoutes(addresses []netip.Addr, pick func(*parse.Route) bool) (x routeIndex, err error) {
	const usualRoute = 256
	if x.dumps, err = r.routeDumps(join.FIB{}); err != nil {
		return x, err
	}
	var route parse.Route
	for _, dump := range x.dumps {
		leadsTo := make([]int32, 0, len(dump.Data)/usualRoute)
		s := parse.NewScanner(dump.Data, parse.Auto)
		for s.Next() {
			if isUnrelatedInterfaceRoute(&s, addresses) {
				leadsTo = append(leadsTo, noInterface)
			} else if route = s.Route(); pick(&route) {
				leadsTo = append(leadsTo, pickedRoute)
			} else {
				leadsTo = append(leadsTo, int32(route.Index))
			}
		}
		if s.Err() != nil {
			return x, s.Err()
		}
		x.leadsTo = append(x.leadsTo, leadsTo)
	}
	return x, nil
}

// only returns the tables with no other routes than the picked ones and those of some interfaces.
func (x routeIndex) only(interfaces map[uint16]bool) []source.RouteDump {
	wanted := slices.Collect(maps.Keys(interfaces))
	dumps := make([]source.RouteDump, len(x.dumps))
	for i, dump := range x.dumps {
		rest := dump.Data
		dump.Data = nil
		for _, index := range x.leadsTo[i] {
			length := binary.LittleEndian.Uint16(rest) // Each message starts with its length, which the scanner has checked.
			if index == pickedRoute || slices.Contains(wanted, uint16(index)) {
				dump.Data = append(dump.Data, rest[:length]...)
			}
			rest = rest[length:]
		}
		dumps[i] = dump
	}
	return dumps
}
