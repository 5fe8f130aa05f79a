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
	for _, dump := range r.routeDumps(nil) {
		r.Lookups = append(r.Lookups, r.longestMatches(dump, r.lookUp, anyLength)...)
	}
}

// anyLength is that of the longest prefix.
const anyLength = 128

// lookUpCovers fills in the snapshot's Covers.
func (r *reading) lookUpCovers() {
	prefix := r.Covering
	if !prefix.IsValid() {
		return
	}
	for _, dump := range r.routeDumps(nil) {
		r.Covers = append(r.Covers, r.longestMatches(dump, []netip.Addr{prefix.Addr()}, prefix.Bits())...)
	}
}

// routeDumps returns the routing tables that the reading is about. Of one that is too large to
// walk, it asks for the routes to the keys and to the hosts on some interfaces, which may be nil.
func (r *reading) routeDumps(interfaces *indexSet) []source.RouteDump {
	if r.routesFetched && (!r.Live || r.routes == nil) {
		return r.routes
	}
	fib := r.FIB
	fib.Known = fib.Known || !r.Routes
	hosts := func(yield func(join.Key) bool) {
		for _, ip := range r.lookUp {
			if !yield(join.Key{IP: ip}) {
				return
			}
		}
		for _, prefix := range r.prefixes {
			if !yield(join.Key{IP: prefix.Addr()}) {
				return
			}
		}
		for i := range r.Entries {
			row := &r.Entries[i]
			if row.Interface != nil && row.IsHost() && interfaces.has(row.Owner().Index) && !yield(join.Key{IP: row.IP, Index: row.Index}) {
				return
			}
		}
		for ifc := range r.inScope() {
			for ip := range ifc.FarEnds() {
				if interfaces.has(ifc.Index) && !yield(join.Key{IP: ip, Index: ifc.Index}) {
					return
				}
			}
		}
	}
	first := !r.routesFetched
	r.routes, r.routesFetched = r.lookups.RouteDumps(fib, hosts), true
	for _, dump := range r.routes {
		if first && dump.Unlisted != nil {
			r.Gaps.Add(part.Routes, part.Partial, part.TooLarge,
				fmt.Errorf("FIB %d has %d routes, and was not walked; --routes walks it, which holds up forwarding", dump.FIB, dump.Unlisted.Routes))
		}
	}
	return r.routes
}

// eachRoute calls visit for at least the routes of a dump that pass a test, which may be nil, and records the dump's fault once.
func (r *reading) eachRoute(dump source.RouteDump, wanted parse.RouteTest, visit func(*parse.Route)) {
	// Few routes fail the test in a reading of everybody. A file is never narrowed, and is decoded whole since it may be damaged anywhere.
	if !r.narrowed {
		wanted = nil
	}
	if err := dump.Each(wanted, visit); err != nil && !slices.Contains(r.damagedFIBs, dump.FIB) {
		r.damagedFIBs = append(r.damagedFIBs, dump.FIB)
		r.Gaps.Damage(part.Routes, err)
	}
}

// longestMatches looks up all addresses in one pass over a table. It is the
// addresses that are sorted and searched, since they are far fewer than the routes.
func (r *reading) longestMatches(dump source.RouteDump, addresses []netip.Addr, mostBits int) []join.Lookup {
	lookups, sorted := make([]join.Lookup, len(addresses)), make([]*join.Lookup, len(addresses))
	for i, ip := range addresses {
		lookups[i], sorted[i] = join.Lookup{Address: ip, FIB: join.KnownFIB(dump.FIB)}, &lookups[i]
	}
	slices.SortFunc(sorted, func(a, b *join.Lookup) int { return a.Address.Compare(b.Address) })
	r.eachRoute(dump, join.RoutesThatMayHold(slices.Values(addresses)), func(route *parse.Route) {
		at, _ := slices.BinarySearchFunc(sorted, route.Prefix.Masked().Addr(), func(l *join.Lookup, ip netip.Addr) int { return l.Address.Compare(ip) })
		for ; at < len(sorted) && route.Prefix.Contains(sorted[at].Address); at++ {
			switch best := &sorted[at].Routes; {
			case route.Prefix.Bits() > mostBits:
			case len(*best) == 0 || route.Prefix.Bits() > (*best)[0].Prefix.Bits():
				*best = append((*best)[:0], *route)
			case route.Prefix.Bits() == (*best)[0].Prefix.Bits():
				*best = append(*best, *route)
			}
		}
	})
	// In a dump that lacks routes, a longer match may be among them. No match is longer than a host route.
	proves := dump.Proves()
	return slices.DeleteFunc(lookups, func(l join.Lookup) bool {
		return !proves(l.Address) && (len(l.Routes) == 0 || !l.Routes[0].Prefix.IsSingleIP())
	})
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
