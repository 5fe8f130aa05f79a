package match

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// byAddress matches each address by its entries and by the longest route to it in each FIB.
func (f *finder) byAddress() {
	if len(f.addresses) == 0 {
		return
	}
	owners := f.routeOwners()
	for i := range f.Lines {
		line := &f.Lines[i]
		for j := range line.Entries {
			row := &line.Entries[j]
			for _, at := range f.addresses[row.IP] {
				f.addEntry(at, line, row)
			}
		}
	}
	for i := range f.Lines {
		f.addOwnAddresses(&f.Lines[i])
	}
	for i := range f.Lookups {
		lookup := &f.Lookups[i]
		for _, at := range f.addresses[lookup.Address] {
			f.addRoutes(at, lookup, owners)
		}
	}
}

// addOwnAddresses matches the addresses of a line's interface. They have no entry on
// a point-to-point link or on a CARP backup, nor in a text of ifconfig alone.
func (f *finder) addOwnAddresses(line *join.Line) {
	for own := range line.Interface.Addresses() {
		row := join.Row{IP: own.Prefix.Addr(), State: join.StateLocal, Interface: line.Interface, Index: line.Interface.Index}
		for _, at := range f.addresses[row.IP] {
			if !slices.ContainsFunc(line.Entries, func(entry join.Row) bool { return entry.IP == row.IP }) {
				f.addEntry(at, line, &row)
			}
		}
	}
}

func (f *finder) addEntry(at int, line *join.Line, row *join.Row) {
	switch {
	case !f.keys[at].inZone(row):
	case row.State == join.StateLocal:
		f.add(at, Match{Line: line, Rank: OwnAddress, How: fmt.Sprintf("the router's own address %v", row.IP)})
	case row.Flags&join.Published != 0:
		f.add(at, Match{Line: line, Rank: Within, How: fmt.Sprintf("the published entry for %v", row.IP)})
	default:
		f.add(at, Match{Line: line})
	}
}

// inZone reports whether an entry is on the interface that was written after the address, if any was.
func (k *Key) inZone(row *join.Row) bool {
	return k.Zone == "" || k.Zone == string(row.InterfaceName()) || k.Zone == strconv.Itoa(int(row.Index))
}

// routeOwners maps an interface's index to its subscriber. With a next hop as
// well, it maps a host on a bridge to the member that the host is behind.
func (f *finder) routeOwners() map[join.Key]*join.Line {
	owners := map[join.Key]*join.Line{}
	for i := range f.Lookups {
		for _, route := range f.Lookups[i].Routes {
			owners[join.Key{Index: route.Index}] = nil
		}
	}
	for i := range f.Lines {
		line := &f.Lines[i]
		if _, wanted := owners[join.Key{Index: line.Interface.Index}]; wanted {
			owners[join.Key{Index: line.Interface.Index}] = line
		}
		for j := range line.Entries {
			if row := &line.Entries[j]; row.Index != line.Interface.Index {
				owners[join.Key{IP: row.IP, Index: row.Index}] = line
			}
		}
	}
	return owners
}

func (f *finder) addRoutes(at int, lookup *join.Lookup, owners map[join.Key]*join.Line) {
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
		line := owners[join.Key{IP: hop, Index: route.Index}]
		if line == nil {
			line = owners[join.Key{Index: route.Index}]
		}
		if line == nil || !leadsToSomebody(route) {
			continue
		}
		// The kernel routes each of its own addresses to the loopback interface.
		if found := f.found[at]; line.Interface.Type == parse.IfLoopback && len(found) > 0 && found[0].Rank == OwnAddress {
			continue
		}
		m := Match{Line: line, lookup: lookup}
		if owns(line.Interface, ip) {
			m.Rank, m.How = OwnAddress, fmt.Sprintf("the router's own address %v", ip)
		} else if !route.Prefix.IsSingleIP() {
			m.How = fmt.Sprintf("the route to %v, which holds %v", route.Prefix, ip)
		}
		f.add(at, m)
	}
}

func leadsToSomebody(route parse.Route) bool {
	return route.Prefix.Bits() > 0 && !route.Discards()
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
func withoutShadowedRoutes(matches []Match) []Match {
	hasEntry := map[uint16]bool{}
	for _, m := range matches {
		if m.lookup == nil {
			hasEntry[m.Interface.FIB.Number] = true
		}
	}
	return slices.DeleteFunc(matches, func(m Match) bool { return m.lookup != nil && hasEntry[m.lookup.FIB.Number] })
}

// bySubnet matches an address by the narrowest subnet of an interface, if there are no routes to go by.
func (f *finder) bySubnet(at int) {
	ip, narrowest := f.keys[at].Address, 1
	if f.HasRoutes || ip.Is6() && ip.IsLinkLocalUnicast() {
		return
	}
	for i := range f.Lines {
		for own := range f.Lines[i].Interface.Addresses() {
			if bits := own.Prefix.Bits(); bits >= narrowest && own.Prefix.Contains(ip) {
				if bits > narrowest {
					narrowest, f.found[at] = bits, nil
				}
				f.add(at, Match{Line: &f.Lines[i], Rank: Subnet, How: fmt.Sprintf("the subnet %v, which holds %v", own.Prefix.Masked(), ip)})
			}
		}
	}
}

// byPrefix matches the subscribers that have a prefix routed to them, or a part of it, or more.
func (f *finder) byPrefix(at int) {
	prefix := f.keys[at].Prefix
	for i := range f.Lines {
		line := &f.Lines[i]
		service := line.Interface.Service()
		overlaps := func(p netip.Prefix) bool { return p.Bits() > 0 && p.Overlaps(prefix) }
		switch {
		case slices.Contains(service.Routes, prefix):
			f.add(at, Match{Line: line})
		case slices.ContainsFunc(service.Routes, overlaps), slices.ContainsFunc(service.Hosts, prefix.Contains),
			slices.ContainsFunc(line.Entries, func(row join.Row) bool { return prefix.Contains(row.IP) }):
			f.add(at, Match{Line: line, Rank: Within})
		}
	}
}
