package show

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// byAddress matches each address by its entries and by the longest route to it in each FIB.
func (f *finder) byAddress() {
	keysOf := map[netip.Addr][]int{}
	for i := range f.keys {
		if ip := f.keys[i].Address; ip.IsValid() {
			keysOf[ip] = append(keysOf[ip], i)
		}
	}
	if len(keysOf) == 0 {
		return
	}
	owners := f.routeOwners()
	for i := range f.subscribers {
		sub := &f.subscribers[i]
		for j := range sub.Entries {
			row := &sub.Entries[j]
			for _, at := range keysOf[row.IP] {
				f.addEntry(at, sub, row)
			}
		}
	}
	for i := range f.snap.Lookups {
		lookup := &f.snap.Lookups[i]
		for _, at := range keysOf[lookup.Address] {
			f.addRoutes(at, lookup, owners)
		}
	}
}

func (f *finder) addEntry(at int, sub *router.Subscriber, row *join.Row) {
	switch zone := f.keys[at].Zone; {
	case zone != "" && zone != string(row.InterfaceName()) && zone != strconv.Itoa(int(row.Index)):
	case row.State == join.StateLocal:
		f.add(at, match{Subscriber: sub, rank: ownAddress, how: fmt.Sprintf("the router's own address %v", row.IP)})
	case row.Flags&join.Published != 0:
		f.add(at, match{Subscriber: sub, rank: within, how: fmt.Sprintf("the published entry for %v", row.IP)})
	default:
		f.add(at, match{Subscriber: sub})
	}
}

// routeOwners maps an interface's index to its subscriber. With a next hop as
// well, it maps a host on a bridge to the member that the host is behind.
func (f *finder) routeOwners() map[join.Key]*router.Subscriber {
	owners := map[join.Key]*router.Subscriber{}
	for i := range f.snap.Lookups {
		for _, route := range f.snap.Lookups[i].Routes {
			owners[join.Key{Index: route.Index}] = nil
		}
	}
	for i := range f.subscribers {
		sub := &f.subscribers[i]
		if _, wanted := owners[join.Key{Index: sub.Interface.Index}]; wanted {
			owners[join.Key{Index: sub.Interface.Index}] = sub
		}
		for j := range sub.Entries {
			if row := &sub.Entries[j]; row.Index != sub.Interface.Index {
				owners[join.Key{IP: row.IP, Index: row.Index}] = sub
			}
		}
	}
	return owners
}

func (f *finder) addRoutes(at int, lookup *router.Lookup, owners map[join.Key]*router.Subscriber) {
	ip := lookup.Address
	// Every link has a route to all link-local addresses, so it tells nothing.
	if ip.Is6() && ip.IsLinkLocalUnicast() {
		return
	}
	for _, route := range lookup.Routes {
		hop := route.Gateway
		if !hop.IsValid() {
			hop = ip
		}
		sub := owners[join.Key{IP: hop, Index: route.Index}]
		if sub == nil {
			sub = owners[join.Key{Index: route.Index}]
		}
		if sub == nil || !leadsToSomebody(route) {
			continue
		}
		m := match{Subscriber: sub, lookup: lookup}
		if owns(sub.Interface, ip) {
			m.rank, m.how = ownAddress, fmt.Sprintf("the router's own address %v", ip)
		} else if !route.Prefix.IsSingleIP() {
			m.how = fmt.Sprintf("the route to %v, which holds %v", route.Prefix, ip)
		}
		f.add(at, m)
	}
}

func leadsToSomebody(route parse.Route) bool {
	return route.Prefix.Bits() > 0 && route.Flags&(parse.RouteReject|parse.RouteBlackhole) == 0
}

func owns(ifc *join.Interface, ip netip.Addr) bool {
	for own := range ifc.Addresses() {
		if own.Prefix.Addr() == ip {
			return true
		}
	}
	return false
}

// withoutShadowedRoutes drops the matches by route in each FIB where the address has an entry.
func withoutShadowedRoutes(matches []match) []match {
	hasEntry := map[uint16]bool{}
	for _, m := range matches {
		if m.lookup == nil {
			hasEntry[m.Interface.FIB.Number] = true
		}
	}
	return slices.DeleteFunc(matches, func(m match) bool { return m.lookup != nil && hasEntry[m.lookup.FIB.Number] })
}

// bySubnet matches an address by the narrowest subnet of an interface, if there are no routes to go by.
func (f *finder) bySubnet(at int) {
	ip, narrowest := f.keys[at].Address, 1
	if f.snap.Gaps.Has(part.Routes) || ip.Is6() && ip.IsLinkLocalUnicast() {
		return
	}
	for i := range f.subscribers {
		for own := range f.subscribers[i].Interface.Addresses() {
			if bits := own.Prefix.Bits(); bits >= narrowest && own.Prefix.Contains(ip) {
				if bits > narrowest {
					narrowest, f.found[at] = bits, nil
				}
				f.add(at, match{Subscriber: &f.subscribers[i], rank: bySubnet, how: fmt.Sprintf("the subnet %v, which holds %v", own.Prefix.Masked(), ip)})
			}
		}
	}
}

// byPrefix matches the subscribers that have a prefix routed to them, or a part of it, or more.
func (f *finder) byPrefix(at int) {
	prefix := f.keys[at].Prefix
	for i := range f.subscribers {
		sub := &f.subscribers[i]
		service := sub.Service()
		overlaps := func(p netip.Prefix) bool { return p.Bits() > 0 && p.Overlaps(prefix) }
		switch {
		case slices.Contains(service.Routes, prefix):
			f.add(at, match{Subscriber: sub})
		case slices.ContainsFunc(service.Routes, overlaps), slices.ContainsFunc(service.Hosts, prefix.Contains),
			slices.ContainsFunc(sub.Entries, func(row join.Row) bool { return prefix.Contains(row.IP) }):
			f.add(at, match{Subscriber: sub, rank: within})
		}
	}
}
