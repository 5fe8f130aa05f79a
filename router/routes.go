package router

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// lookUpAddresses fills in the snapshot's Lookups.
func (r *reading) lookUpAddresses() {
	if len(r.lookUp) == 0 {
		return
	}
	if finder, cheap := r.lookups.(source.RouteFinder); cheap && !r.Routes {
		for _, ip := range r.lookUp {
			r.Lookups = append(r.Lookups, join.Lookup{Address: ip, FIB: r.FIB, Routes: finder.BestRoute(ip, r.FIB)})
		}
		return
	}
	for _, dump := range r.routeDumps() {
		r.Lookups = append(r.Lookups, r.longestMatches(dump)...)
	}
}

// routeDumps returns the routing tables that the reading is about, and fetches them only once.
func (r *reading) routeDumps() []source.RouteDump {
	if !r.routesFetched {
		fib := r.FIB
		fib.Known = fib.Known || !r.Routes
		r.routes, r.routesFetched = r.lookups.RouteDumps(fib), true
	}
	return r.routes
}

// eachRoute calls visit for each route of a dump, and records the dump's fault once.
func (r *reading) eachRoute(dump source.RouteDump, visit func(*parse.Route)) {
	var route parse.Route
	s := parse.NewScanner(dump.Data, dump.ABI)
	for s.Next() {
		route = s.Route()
		if route.Prefix.IsValid() {
			visit(&route)
		}
	}
	if s.Err() != nil && !slices.Contains(r.damagedFIBs, dump.FIB) {
		r.damagedFIBs = append(r.damagedFIBs, dump.FIB)
		r.Gaps.Damage(part.Routes, fmt.Errorf("%s: %w", dump.Name, s.Err()))
	}
}

// longestMatches looks up all addresses in one pass over a table. It is the
// addresses that are sorted and searched, since they are far fewer than the routes.
func (r *reading) longestMatches(dump source.RouteDump) []join.Lookup {
	lookups, sorted := make([]join.Lookup, len(r.lookUp)), make([]*join.Lookup, len(r.lookUp))
	for i, ip := range r.lookUp {
		lookups[i], sorted[i] = join.Lookup{Address: ip, FIB: join.KnownFIB(dump.FIB)}, &lookups[i]
	}
	slices.SortFunc(sorted, func(a, b *join.Lookup) int { return a.Address.Compare(b.Address) })
	r.eachRoute(dump, func(route *parse.Route) {
		at, _ := slices.BinarySearchFunc(sorted, route.Prefix.Masked().Addr(), func(l *join.Lookup, ip netip.Addr) int { return l.Address.Compare(ip) })
		for ; at < len(sorted) && route.Prefix.Contains(sorted[at].Address); at++ {
			switch best := &sorted[at].Routes; {
			case len(*best) == 0 || route.Prefix.Bits() > (*best)[0].Prefix.Bits():
				*best = append((*best)[:0], *route)
			case route.Prefix.Bits() == (*best)[0].Prefix.Bits():
				*best = append(*best, *route)
			}
		}
	})
	return lookups
}

// followSubnets stands in for the routes of a capture that has none. It adds each
// interface that has one of the addresses in its own subnet.
func (r *reading) followSubnets(led *indexSet) {
	sorted := slices.SortedFunc(slices.Values(r.lookUp), netip.Addr.Compare)
	for ifc := range r.Interfaces.All() {
		for own := range ifc.Addresses() {
			at, _ := slices.BinarySearchFunc(sorted, own.Prefix.Masked().Addr(), netip.Addr.Compare)
			if at < len(sorted) && own.Prefix.Contains(sorted[at]) && (sorted[at].Is4() || !sorted[at].IsLinkLocalUnicast()) {
				led.add(ifc.Index)
			}
		}
	}
}
