package list

import (
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

func parseRouted(texts []string) ([]netip.Addr, error) {
	var addresses []netip.Addr
	for _, text := range texts {
		k, err := match.Parse(text)
		ip := k.Address
		if err != nil || !ip.IsValid() || ip.Is6() && ip.IsLinkLocalUnicast() {
			return nil, fmt.Errorf("--route takes an IP address that can be routed, and %q is none", text)
		}
		addresses = append(addresses, ip)
	}
	return addresses, nil
}

// hopIndex finds the positions of the rows that can stand for a next hop.
type hopIndex struct {
	entries map[join.Key][]int
	peers   map[uint16][]int
	locals  map[netip.Addr][]int
}

func indexHops(rows []join.Row) hopIndex {
	x := hopIndex{map[join.Key][]int{}, map[uint16][]int{}, map[netip.Addr][]int{}}
	for at := range rows {
		row := &rows[at]
		key := join.Key{IP: row.IP, Index: row.Index}
		x.entries[key] = append(x.entries[key], at)
		switch row.State {
		case join.StatePeer:
			x.peers[row.Index] = append(x.peers[row.Index], at)
		case join.StateLocal:
			x.locals[row.IP] = append(x.locals[row.IP], at)
		}
	}
	return x
}

// find returns the hop's own entry, or failing that what stands for it.
func (x hopIndex) find(hop netip.Addr, route parse.Route) []int {
	if own := x.entries[join.Key{IP: hop, Index: route.Index}]; own != nil {
		return own
	}
	// A point-to-point link has one far end, whatever address the route calls it by.
	if peers := x.peers[route.Index]; peers != nil || route.Gateway.IsValid() {
		return peers
	}
	// The router's own addresses are routed to the loopback, and have their entries elsewhere.
	return x.locals[hop]
}

// nextHops returns the rows that traffic to the looked-up addresses is handed
// to, and warns of each route that leads to none.
func nextHops(snap *router.Snapshot, filter *match.Filter, nameRouter bool, outcome *query.Outcome) (rows []join.Row) {
	on := ""
	if nameRouter {
		on = "on " + snap.Router + ", "
	}
	index, isHop := indexHops(snap.Entries), make([]bool, len(snap.Entries))
	for _, lookup := range snap.Lookups {
		ip := lookup.Address
		for _, route := range lookup.Routes {
			if route.Discards() {
				outcome.Warn("%sthe route to %v, %v, discards its traffic", on, ip, route.Prefix)
				continue
			}
			hop := route.Gateway
			if !hop.IsValid() {
				hop = ip
			}
			found := index.find(hop, route)
			kept := false
			for _, at := range found {
				if filter.Entry(&snap.Entries[at]) {
					isHop[at], kept = true, true
				}
			}
			if !kept {
				outcome.Warn("%sthe route to %v, %v, leads to %v on %s, %s", on, ip, route.Prefix, hop, whereIs(snap, route.Index), whyNoRow(snap, hop, found))
			}
		}
	}
	for at := range snap.Entries {
		if isHop[at] {
			rows = append(rows, snap.Entries[at])
		}
	}
	return rows
}

// warnOfUnrouted names the addresses that no router has a route to.
func warnOfUnrouted(addresses []netip.Addr, snaps []*router.Snapshot, outcome *query.Outcome) {
	routed := map[netip.Addr]bool{}
	for _, snap := range snaps {
		for _, lookup := range snap.Lookups {
			routed[lookup.Address] = routed[lookup.Address] || len(lookup.Routes) > 0
		}
	}
	for _, ip := range addresses {
		if !routed[ip] {
			outcome.Warn("there is no route to %v", ip)
		}
	}
}

func whyNoRow(snap *router.Snapshot, hop netip.Addr, entries []int) string {
	table := part.TableOf(hop)
	switch {
	case len(entries) > 0:
		return "whose entry the filter removes"
	case !snap.Gaps.Whole(table):
		return fmt.Sprintf("whose entry is not known, as %s is %v", table.Prose(), snap.Gaps.Extent(table))
	}
	return "which has no entry"
}

func whereIs(snap *router.Snapshot, index uint16) string {
	switch ifc := snap.Interfaces.ByIndex(index); {
	case ifc == nil:
		return fmt.Sprintf("interface index %d", index)
	case ifc.Port != nil && ifc.Port.Circuit.Known():
		return fmt.Sprintf("%s (circuit %v)", ifc.Name, ifc.Port.Circuit)
	default:
		return string(ifc.Name)
	}
}
