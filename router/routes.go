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

// Lookup is the result of looking for the route to an address in one FIB.
type Lookup struct {
	Address netip.Addr
	// FIB is unknown only where a live kernel was asked about the caller's own.
	FIB join.FIB
	// Routes are the next hops of the longest match, and there are none if the
	// address has no route. A live kernel may give only the one that it would pick.
	Routes []parse.Route
}

// lookUpAddresses fills in the snapshot's Lookups.
func (r *reading) lookUpAddresses() {
	if finder, cheap := r.lookups.(source.RouteFinder); cheap && !r.need.Routes {
		for _, ip := range r.need.Addresses {
			r.Lookups = append(r.Lookups, Lookup{Address: ip, FIB: r.need.FIB, Routes: finder.BestRoute(ip, r.need.FIB)})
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
		fib := r.need.FIB
		fib.Known = fib.Known || !r.need.Routes
		r.routes, r.routesFetched = r.lookups.RouteDumps(fib), true
	}
	return r.routes
}

// eachRoute calls visit for each route of a dump, and records the dump's fault once.
func (r *reading) eachRoute(dump source.RouteDump, visit func(*parse.Route)) {
	var route parse.Route
	s := parse.NewScanner(dump.Data, dump.ABI)
	for s.Next() {
		if route = s.Route(); route.Prefix.IsValid() {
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
func (r *reading) longestMatches(dump source.RouteDump) []Lookup {
	lookups, sorted := make([]Lookup, len(r.need.Addresses)), make([]*Lookup, len(r.need.Addresses))
	for i, ip := range r.need.Addresses {
		lookups[i], sorted[i] = Lookup{Address: ip, FIB: join.KnownFIB(dump.FIB)}, &lookups[i]
	}
	slices.SortFunc(sorted, func(a, b *Lookup) int { return a.Address.Compare(b.Address) })
	r.eachRoute(dump, func(route *parse.Route) {
		at, _ := slices.BinarySearchFunc(sorted, route.Prefix.Masked().Addr(), func(l *Lookup, ip netip.Addr) int { return l.Address.Compare(ip) })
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

// followSubnets stands in for the routes of a capture that has none. It keeps each
// interface that has one of Need.Addresses in its own subnet.
func (r *reading) followSubnets() {
	sorted := slices.SortedFunc(slices.Values(r.need.Addresses), netip.Addr.Compare)
	for ifc := range r.Interfaces.All() {
		for own := range ifc.Addresses() {
			at, _ := slices.BinarySearchFunc(sorted, own.Prefix.Masked().Addr(), netip.Addr.Compare)
			if at < len(sorted) && own.Prefix.Contains(sorted[at]) && (sorted[at].Is4() || !sorted[at].IsLinkLocalUnicast()) {
				r.led[ifc.Index] = true
			}
		}
	}
}
