package router

import (
	"cmp"
	"math"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// isRoutable reports whether an address needs a route. Every link has one to its link-local addresses.
func isRoutable(ip netip.Addr) bool { return ip.Is4() || ip.Is6() && !ip.IsLinkLocalUnicast() }

// routedHost is a host's address while its routes are looked for.
type routedHost struct {
	ip netip.Addr
	// link is where the route should lead, and owner is the subscriber's interface, which may be a member of link.
	link, owner *join.Interface
	// best is the longest match in the table at hand, and own is the one in the FIB of link.
	best, own hostRoute
	// reached says that some FIB leads to it, and doubted that one may.
	reached, doubted bool
}

// hostRoute is the little that is kept of a route that holds a host's address, since there is one for each host.
type hostRoute struct {
	flags parse.RouteFlags
	index uint16
	// length is one more than the prefix's, and zero if there is no route.
	length uint8
}

func (r hostRoute) holding(ip netip.Addr) parse.Route {
	prefix, _ := ip.Prefix(int(r.length) - 1) // With no route, the prefix is not valid.
	return parse.Route{Prefix: prefix, Index: r.index, Flags: r.flags}
}

// findMisrouted notes the hosts whose addresses are not routed to their interfaces. The answers to a
// subscriber may be routed in any FIB, so one that leads there is enough, unless its own discards them.
func (r *reading) findMisrouted(dumps []source.RouteDump) {
	hosts := make([]routedHost, 0, len(r.Entries))
	for i := range r.Entries {
		if row := &r.Entries[i]; row.Interface != nil && row.IsHost() && isRoutable(row.IP) && r.found.has(row.Owner().Index) {
			hosts = append(hosts, routedHost{ip: row.IP, link: row.Interface, owner: row.Owner()})
		}
	}
	// The kernel learns no entry for an address that is routed elsewhere.
	someHost := make([]int32, math.MaxUint16+1) // This spares the far ends that are listed already.
	for i := range hosts {
		someHost[hosts[i].link.Index] = int32(i)
	}
	for _, ifc := range r.wanted() {
		for ip := range ifc.FarEnds() {
			if at := someHost[ifc.Index]; len(hosts) == 0 || hosts[at].ip != ip || hosts[at].link != ifc {
				hosts = append(hosts, routedHost{ip: ip, link: ifc, owner: ifc})
			}
		}
	}
	slices.SortFunc(hosts, func(a, b routedHost) int { return a.ip.Compare(b.ip) })
	wanted := join.RoutesThatMayHold(func(yield func(netip.Addr) bool) {
		for i := range hosts {
			if !yield(hosts[i].ip) {
				return
			}
		}
	})
	for _, dump := range dumps {
		if len(hosts) > 0 {
			r.matchHosts(dump, hosts, wanted)
		}
	}
	r.misrouted = map[join.Key]parse.Route{}
	for _, h := range hosts {
		own := h.own.holding(h.ip)
		isHostDiscarded := own.Discards() && own.Prefix.IsSingleIP()
		switch {
		case h.link.Details != nil && h.link.Details.Ended:
		case isHostDiscarded, !h.reached && !h.doubted:
			r.misrouted[join.Key{IP: h.ip, Index: h.link.Index}] = own
			if own.Prefix.IsValid() && !own.Discards() {
				r.listAll() // The cause names the interface that has taken the route.
			}
		case !h.reached:
			r.routeUnchecked.add(h.owner.Index)
		}
	}
}

func (r *reading) matchHosts(dump source.RouteDump, hosts []routedHost, wanted parse.RouteTest) {
	if len(dump.Data) == 0 && dump.Unlisted == nil {
		return
	}
	first := 0
	r.eachRoute(dump, wanted, func(route *parse.Route) {
		first = firstFrom(hosts, route.Prefix.Masked().Addr(), first)
		for at := first; at < len(hosts) && route.Prefix.Contains(hosts[at].ip); at++ {
			// Of several paths, one that leads to the host counts.
			h, length := &hosts[at], uint8(route.Prefix.Bits()+1)
			if length > h.best.length || length == h.best.length && route.Index == h.link.Index {
				h.best = hostRoute{route.Flags, route.Index, length}
			}
		}
	})
	proves := dump.Proves()
	for i := range hosts {
		h := &hosts[i]
		if proves(h.ip) {
			best := h.best.holding(h.ip)
			h.reached = h.reached || best.Prefix.IsValid() && best.Index == h.link.Index && !best.Discards()
			if dump.FIB == h.link.FIB.Number {
				h.own = h.best
			}
		} else {
			h.doubted = true
		}
		h.best = hostRoute{}
	}
}

// firstFrom returns the position of the first host whose address is not below ip. A kernel lists
// its routes in order, so that is usually the answer for the last route, or the place after it.
func firstFrom(hosts []routedHost, ip netip.Addr, last int) int {
	if last < len(hosts) && hosts[last].ip.Less(ip) {
		last++
	}
	if (last == 0 || hosts[last-1].ip.Less(ip)) && (last == len(hosts) || !hosts[last].ip.Less(ip)) {
		return last
	}
	at, _ := slices.BinarySearchFunc(hosts, ip, func(h routedHost, ip netip.Addr) int { return h.ip.Compare(ip) })
	return at
}

// hasUplink reports whether the router has anywhere to forward to, other than its subscribers: a card
// with an address, or a route through a gateway. One that has neither is not held to forward.
func (r *reading) hasUplink(dumps []source.RouteDump) bool {
	found := false
	for _, dump := range dumps {
		found = found || dump.Unlisted != nil
		if !found {
			r.eachRoute(dump, nil, func(route *parse.Route) { found = found || route.Gateway.IsValid() && !route.Discards() })
		}
	}
	if found {
		return true
	}
	r.listAll()
	for ifc := range r.allInterfaces.All() {
		found = found || ifc.Type == parse.IfEthernet && !isNamedLikeNgeth(ifc) && ifc.HasAddress()
	}
	return found
}

// listAll fills in allInterfaces, which costs a narrowed reading a dump.
func (r *reading) listAll() {
	if lister, ok := r.lookups.(source.Lister); ok && r.narrowed && r.allInterfaces == nil {
		r.allInterfaces = lister.WholeList()
	}
	r.allInterfaces = cmp.Or(r.allInterfaces, r.Interfaces)
}

// usedFamilies returns those of some families that a listed interface has a routable address in.
func (r *reading) usedFamilies(some join.Families) (used join.Families) {
	for ifc := range r.Interfaces.All() {
		for own := range ifc.Addresses() {
			ip := own.Prefix.Addr()
			used.IPv4 = used.IPv4 || some.IPv4 && ip.Is4()
			used.IPv6 = used.IPv6 || some.IPv6 && ip.Is6() && isRoutable(ip)
		}
		if used == some {
			break
		}
	}
	return used
}

// addStatusFacts reads what statuses need besides circuits, routes and limits.
func (r *reading) addStatusFacts() {
	if !r.Statuses {
		return
	}
	r.lookups.AddLineStates(r.withBridges(r.wanted()))
	dumps := r.routeDumps(r.found)
	r.noForwarding = r.usedFamilies(r.noForwarding)
	if r.noForwarding != (join.Families{}) && !r.hasUplink(dumps) {
		r.noForwarding = join.Families{}
	}
	r.findMisrouted(dumps)
}

// withBridges adds the if_bridges that some interfaces are members of, which have their gateway addresses.
func (r *reading) withBridges(interfaces []*join.Interface) []*join.Interface {
	var listed indexSet
	for _, ifc := range interfaces {
		listed.add(ifc.Index)
	}
	for _, ifc := range interfaces {
		if ifc.Details != nil && ifc.Details.Bridge != nil && !listed.has(ifc.Details.Bridge.Index) {
			listed.add(ifc.Details.Bridge.Index)
			interfaces = append(interfaces, ifc.Details.Bridge)
		}
	}
	return interfaces
}
