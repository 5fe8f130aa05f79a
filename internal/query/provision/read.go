package provision

import (
	"bytes"
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// Need says what must be read. With allRoutes, even a very large routing table is walked.
func Need(allRoutes bool) router.Need { return router.Need{Setup: true, AllRoutes: allRoutes} }

// routed has the columns that routes and static entries follow from.
const routed = subfile.IP | subfile.MAC | subfile.Routes

// Demand says what a snapshot must have whole for a file with some columns.
func Demand(columns subfile.Columns) query.Demand {
	d := query.Demand{Whole: part.Interfaces | part.Graph | part.Links, Undamaged: true, Purpose: "cannot tell how subscribers are set up"}
	if columns.Has(routed) {
		d.Whole |= part.Routes | part.Neighbors
	}
	return d
}

// Read returns the subscribers of a snapshot that was read with [Need], oldest first.
func Read(snap *router.Snapshot) []Existing {
	all := make([]Existing, 0, snap.Interfaces.Len())
	carriers := carriersOf(snap)
	for sub := range snap.EveryInterface() {
		spare := sub.Infrastructure && sub.Interface.Type == parse.IfVLAN && !carriers[sub.Interface.Index]
		if (spare || !sub.Infrastructure) && !sub.IsBetweenUses() {
			all = append(all, Existing{Subscriber: sub, spare: spare})
		}
	}
	byIndex := make(map[uint16]*Existing, len(all))
	for i := range all {
		e := &all[i]
		byIndex[e.Subscriber.Interface.Index] = e
		e.readInterface()
		e.Foreign = cmp.Or(whyForeign(&e.Subscriber, carriers), e.Foreign)
	}
	for fib, routes := range snap.Routing {
		for i := range routes {
			if e := byIndex[routes[i].Index]; e != nil {
				e.addRoute(uint16(fib), &routes[i])
			}
		}
	}
	knowsRoutes := snap.Gaps.Without(part.TooLarge).Whole(part.Routes | part.Neighbors)
	for i := range all {
		all[i].sumUp()
		if !knowsRoutes || all[i].Subscriber.HasUnlistedRoutes() {
			all[i].unknown |= routed
		}
	}
	return all
}

// readInterface fills in all that does not come from the routing tables.
func (e *Existing) readInterface() {
	ifc, port := e.Subscriber.Interface, e.Subscriber.Port
	limits, protocols := e.Subscriber.Service().Limits, port.TagProtocols()
	e.Row = subfile.Row{
		Description: strings.TrimSpace(ifc.Description()), FIB: ifc.FIB.Number, IsVLAN: ifc.Type == parse.IfVLAN,
		Is8021ad: len(protocols) > 0 && protocols[0] == dot1ad,
		LimitIn:  limits.In, LimitOut: limits.Out, Suspended: ifc.Flags&parse.InterfaceUp == 0,
	}
	if !e.Subscriber.Session() {
		e.Circuit = port.Place()
	}
	if !subfile.IsKernelsName(string(ifc.Name)) {
		e.Interface = string(ifc.Name)
	}
	if !ifc.FIB.Known {
		e.unknown |= subfile.FIB
	}
	if len(protocols) < len(port.Circuit.Tags) {
		e.unknown |= subfile.VLANProto
	}
	if limits.Unknown != "" {
		e.unknown |= subfile.LimitIn | subfile.LimitOut
	}
	for own := range ifc.Addresses() {
		if own.VHID != 0 {
			e.Foreign = "it shares an address by CARP"
		}
		if !subfile.IsAutomatic(own.Prefix.Addr()) {
			e.Gateways = append(e.Gateways, own.Prefix)
		}
	}
	slices.SortFunc(e.Gateways, netip.Prefix.Compare)
	for i := range e.Subscriber.Entries {
		switch row := &e.Subscriber.Entries[i]; {
		case row.Flags&join.Published != 0:
			e.Foreign = fmt.Sprintf("the router answers there for %v", row.IP)
		case row.State == join.StateStatic:
			e.Entries = append(e.Entries, Entry{row.IP, row.MAC})
		case row.State == join.StatePeer && row.IP.IsValid():
			e.Hosts = append(e.Hosts, row.IP)
		}
	}
}

// isSetUp reports whether a route was set by hand for whoever is behind an interface. Those of a routing daemon are learned.
func isSetUp(route *parse.Route, ifc *join.Interface) bool {
	return route.Flags&parse.RouteStatic != 0 && route.Flags&daemonFlags == 0 && router.ServesSomebody(route, ifc)
}

// daemonFlags are RTF_PROTO1, RTF_PROTO2 and RTF_PROTO3, with which routing daemons mark their routes.
const daemonFlags parse.RouteFlags = 0x8000 | 0x4000 | 0x40000

func (e *Existing) addRoute(fib uint16, route *parse.Route) {
	switch {
	case route.Prefix.Bits() == 0:
		e.Foreign = cmp.Or(e.Foreign, "the default route leads there")
	case !isSetUp(route, e.Subscriber.Interface):
		e.hasLearnedRoutes = e.hasLearnedRoutes || route.Gateway.IsValid() && route.Flags&daemonFlags != 0
	case fib != e.FIB && !e.unknown.Has(subfile.FIB):
		e.Foreign = cmp.Or(e.Foreign, fmt.Sprintf("it is in FIB %d, and its route to %v is in FIB %d", e.FIB, route.Prefix, fib))
	case route.Prefix.IsSingleIP() && !route.Gateway.IsValid():
		e.Hosts = append(e.Hosts, route.Prefix.Addr())
	default:
		e.Routed = append(e.Routed, Route{route.Prefix, route.Gateway})
	}
}

// sumUp makes the row's addresses, MAC and routes of what the kernel has, and notes what they cannot say.
func (e *Existing) sumUp() {
	slices.SortFunc(e.Hosts, netip.Addr.Compare)
	e.Hosts = slices.Compact(e.Hosts)
	sorting.Sort(e.Entries, func(a, b Entry) int { return a.IP.Compare(b.IP) })
	sorting.Sort(e.Routed, func(a, b Route) int { return a.Prefix.Compare(b.Prefix) })
	e.IPs = slices.Clone(e.Hosts)
	for _, entry := range e.Entries {
		e.IPs, e.MAC = append(e.IPs, entry.IP), entry.MAC
	}
	for _, route := range e.Routed {
		e.Routes = append(e.Routes, route.Prefix)
		if route.Via.IsValid() && !e.Subscriber.Session() {
			e.IPs = append(e.IPs, route.Via)
		}
	}
	slices.SortFunc(e.IPs, netip.Addr.Compare)
	e.IPs, e.Routes = slices.Compact(e.IPs), slices.Compact(e.Routes)
	if last := len(e.Routed) - 1; last >= 0 {
		// The routes are in order, so these two have the next hop of each family.
		e.putFirst(e.Routed[0].Via)
		e.putFirst(e.Routed[last].Via)
	}
	subfile.SortIPs(e.IPs)
	e.inexact = e.routingDiffers(&e.Row)
	switch {
	case e.inexact.Has(subfile.Routes):
		e.whyInexact = "its routes do not all lead to one address of their family"
	case e.inexact.Has(subfile.MAC):
		e.whyInexact = "its addresses do not all have a static entry with one MAC"
	case e.inexact.Has(subfile.IP):
		e.whyInexact = "one of its addresses has no host route"
	}
}

func (e *Existing) putFirst(ip netip.Addr) {
	if at := slices.Index(e.IPs, ip); at > 0 {
		e.IPs = slices.Insert(slices.Delete(e.IPs, at, at+1), 0, ip)
	}
}

// routingDiffers returns the columns in which the kernel's routes and entries are not what a row stands for.
func (e *Existing) routingDiffers(row *subfile.Row) (differs subfile.Columns) {
	hosts, entries := 0, 0
	for _, ip := range row.IPs {
		if _, found := slices.BinarySearchFunc(e.Hosts, ip, netip.Addr.Compare); found {
			hosts++
		} else if row.NeedsHostRoute(ip) {
			differs |= subfile.IP
		}
		at, found := slices.BinarySearchFunc(e.Entries, ip, func(entry Entry, ip netip.Addr) int { return entry.IP.Compare(ip) })
		if found && bytes.Equal(e.Entries[at].MAC, row.MAC) {
			entries++
		} else if len(row.MAC) > 0 {
			differs |= subfile.MAC
		}
	}
	if hosts != len(e.Hosts) {
		differs |= subfile.IP
	}
	if entries != len(e.Entries) || entries == 0 && len(row.MAC) > 0 {
		differs |= subfile.MAC
	}
	isRight := func(is Route, prefix netip.Prefix) bool {
		return is.Via.IsValid() && is == Route{prefix, row.NextHop(prefix)}
	}
	if !slices.EqualFunc(e.Routed, row.Routes, isRight) {
		differs |= subfile.Routes
	}
	return differs
}
