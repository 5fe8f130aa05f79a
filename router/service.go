package router

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func (r *reading) serviceOf(ifc *join.Interface) *join.Service {
	if ifc.Detail().Service == nil {
		if len(r.spareServices) == 0 {
			const manyAtOnce = 64
			r.spareServices = make([]join.Service, manyAtOnce)
		}
		ifc.Details.Service, r.spareServices = &r.spareServices[0], r.spareServices[1:]
	}
	return ifc.Details.Service
}

// addLimits gives some interfaces their rate limits.
func (r *reading) addLimits(interfaces []*join.Interface) {
	if 2*len(interfaces) > r.Interfaces.Len() && r.scope == nil {
		r.graph.LoadShapers()
	}
	for _, ifc := range interfaces {
		if limits := r.graph.Limits(ifc.Port); limits != (ngbridge.Limits{}) {
			r.serviceOf(ifc).Limits = limits
		}
	}
}

// addRoutes hands each route of every FIB to the interface that it leads to.
func (r *reading) addRoutes() {
	if !r.Routes {
		return
	}
	members := map[join.Key]*join.Interface{} // members has the member of an if_bridge that each host there is behind.
	for i := range r.Entries {
		if row := &r.Entries[i]; row.Owner() != row.Interface {
			members[join.Key{IP: row.IP, Index: row.Index}] = row.Owner()
		}
	}
	wanted := func(index uint16, _ []byte) bool { return r.Setup || r.scope.has(index) }
	for _, dump := range r.routeDumps(r.found) {
		if dump.Unlisted != nil {
			r.hasLargeTable = true
			for index, count := range dump.Unlisted.ByInterface {
				if ifc := r.Interfaces.ByIndex(index); ifc != nil && count > 0 {
					r.serviceOf(ifc).Unlisted += count
					r.serviceOf(ifc).UnlistedPrefixes += dump.Unlisted.ByGateway[index]
				}
			}
		}
		for r.Setup && len(r.Routing) <= int(dump.FIB) {
			r.Routing = append(r.Routing, nil)
		}
		r.eachRoute(dump, wanted, func(route *parse.Route) {
			if r.Setup {
				r.Routing[dump.FIB] = append(r.Routing[dump.FIB], *route)
			}
			ifc := r.Interfaces.ByIndex(route.Index)
			if ifc == nil || !r.scope.has(route.Index) || !ServesSomebody(route, ifc) {
				return
			}
			hop := route.Gateway
			if !hop.IsValid() && route.Prefix.IsSingleIP() {
				hop = route.Prefix.Addr()
			}
			ifc = cmp.Or(members[join.Key{IP: hop, Index: route.Index}], ifc)
			if service := r.serviceOf(ifc); route.Prefix.IsSingleIP() && !route.Gateway.IsValid() {
				service.Hosts = append(service.Hosts, hop)
			} else {
				service.Routes = append(service.Routes, route.Prefix)
			}
		})
	}
	// A route comes once for each FIB and each next hop that it has.
	for ifc := range r.inScope() {
		if ifc.Details != nil && ifc.Details.Service != nil {
			service := ifc.Details.Service
			slices.SortFunc(service.Hosts, netip.Addr.Compare)
			slices.SortFunc(service.Routes, netip.Prefix.Compare)
			service.Hosts, service.Routes = slices.Compact(service.Hosts), slices.Compact(service.Routes)
		}
	}
}

// KnowsRoutes reports whether [Subscriber.Service] has all routes to the subscriber.
func (s *Subscriber) KnowsRoutes() bool { return s.Snapshot.countsRoutes && !s.HasUnlistedRoutes() }

// HasUnlistedRoutes reports whether routes to the subscriber, or to its bridge, are in a table that was too large to walk.
func (s *Subscriber) HasUnlistedRoutes() bool {
	isCounted := func(row join.Row) bool { return row.Interface.Service().Unlisted > 0 }
	return s.Snapshot.hasLargeTable && (s.Service().Unlisted > 0 || slices.ContainsFunc(s.Entries, isCounted))
}

// ServesSomebody reports whether a route was made for whoever is behind its interface.
func ServesSomebody(route *parse.Route, ifc *join.Interface) bool {
	ip := route.Prefix.Addr()
	switch {
	case !source.MayServe(route.Flags), ip.IsMulticast(), ip.Is6() && ip.IsLinkLocalUnicast():
		return false
	case route.Gateway.IsValid():
		return true
	}
	// Older kernels do not pin the routes that an address brings.
	for own := range ifc.Addresses() {
		if route.Prefix == own.Prefix.Masked() || route.Prefix.IsSingleIP() && (ip == own.Prefix.Addr() || ip == own.Peer) {
			return false
		}
	}
	return true
}
