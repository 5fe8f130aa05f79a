package router

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func hasNoAddress(s Subscriber) string {
	if s.Session() || s.Bridged() || !s.showsAddresses() || s.Interface.HasAddress() {
		return ""
	}
	// A link-local address is enough where a route uses it, as one to a delegated prefix does.
	if s.Interface.HasAnyAddress() && (s.mayHaveRoutes() || s.signOfLife() == Active) {
		return ""
	}
	return fmt.Sprintf("interface %s has no address", s.Interface.Name)
}

func (s *Subscriber) mayHaveRoutes() bool {
	return !s.KnowsRoutes() || len(s.Service().Routes)+len(s.Service().Hosts) > 0
}

// strayHost is a host whose address is not routed to it.
type strayHost struct {
	ip  netip.Addr
	mac parse.MAC
	// route is the one that its traffic takes instead, if any.
	route parse.Route
}

// findStrayHost returns a host that uses an address which is not routed to it, unless
// another host there uses one of that family that is, and the stray one was not asked about.
func (s *Subscriber) findStrayHost() (host strayHost, found bool) {
	if len(s.Snapshot.misrouted) == 0 {
		return host, false
	}
	var strays []strayHost
	var routed join.Families
	consider := func(key join.Key, mac parse.MAC) {
		route, isMisrouted := s.Snapshot.misrouted[key]
		switch {
		case !isMisrouted:
			routed.IPv4, routed.IPv6 = routed.IPv4 || key.IP.Is4(), routed.IPv6 || key.IP.Is6()
		case s.isSilent(key.IP) && !route.Discards():
			// The entry of a host that has left outlives its lease and its route.
		case s.isAbout(key.IP):
			strays = append(strays, strayHost{key.IP, mac, route})
		}
	}
	for i := range s.Entries {
		if row := &s.Entries[i]; isRoutable(row.IP) && s.uses(row) {
			consider(join.Key{IP: row.IP, Index: row.Index}, row.MAC)
		}
	}
	for ip := range s.Interface.FarEnds() {
		key := join.Key{IP: ip, Index: s.Interface.Index}
		if _, isMisrouted := s.Snapshot.misrouted[key]; !isMisrouted {
			continue
		}
		if row := s.entryOf(ip); row == nil || row.State != join.StateLocal {
			consider(key, nil)
		}
	}
	for _, stray := range strays {
		if hasRoutedHost := stray.ip.Is4() && routed.IPv4 || stray.ip.Is6() && routed.IPv6; !hasRoutedHost || stray.ip == s.About {
			return stray, true
		}
	}
	return host, false
}

// routedAddress returns an address that a host route ties to the subscriber, of the family of another.
func (s *Subscriber) routedAddress(other netip.Addr) netip.Addr {
	for _, ip := range s.Service().Hosts {
		if ip.Is4() == other.Is4() && ip != other {
			return ip
		}
	}
	return netip.Addr{}
}

func hostIsNotRouted(s Subscriber) string {
	host, found := s.findStrayHost()
	if !found || s.routedAddress(host.ip).IsValid() && host.ip != s.About {
		return ""
	}
	switch route := host.route; {
	case !route.Prefix.IsValid():
		return fmt.Sprintf("there is no route to %v", host.ip)
	case route.Flags&parse.RouteBlackhole != 0:
		return fmt.Sprintf("the route to %v, %v, is a blackhole", host.ip, route.Prefix)
	case route.Flags&parse.RouteReject != 0:
		return fmt.Sprintf("the route to %v, %v, rejects its traffic", host.ip, route.Prefix)
	}
	where := "another interface"
	if ifc := s.Snapshot.allInterfaces.ByIndex(host.route.Index); ifc != nil {
		where = string(ifc.Name)
	}
	return fmt.Sprintf("the route to %v, %v, leads to %s", host.ip, host.route.Prefix, where)
}

// nothingIsRouted finds an unnumbered link that has lost its host route. The kernel then learns no entry
// there. One that never had a host, or whose host is known to be off, may only be waiting for a lease.
func nothingIsRouted(s Subscriber) string {
	if s.Session() || s.Bridged() || s.mayHaveRoutes() {
		return ""
	}
	for own := range s.Interface.Addresses() {
		leadsToHosts := !own.Prefix.IsSingleIP() || s.Interface.Flags&parse.InterfacePointToPoint != 0
		if isRoutable(own.Prefix.Addr()) && leadsToHosts {
			return ""
		}
	}
	if life := s.signOfLife(); life == NeverHeard || life == NoAnswer || !s.Interface.HasAddress() {
		return ""
	}
	return fmt.Sprintf("no address is routed to %s, which has no subnet", s.Interface.Name)
}

func usesOtherAddress(s Subscriber) string {
	about := s.About
	s.About = netip.Addr{} // The host that explains the silence of an address has another.
	host, found := s.findStrayHost()
	if !found {
		return ""
	}
	routed := s.routedAddress(host.ip)
	if !routed.IsValid() || cmp.Or(about, routed).Is4() != routed.Is4() || s.isSilent(host.ip) || s.answers(routed) {
		return ""
	}
	silence, who := "has no fresh entry", "a host"
	if s.isSilent(routed) {
		silence = "does not answer"
	}
	if len(host.mac) > 0 {
		who = host.mac.String()
	}
	return fmt.Sprintf("%v is routed here and %s, and %s uses %v", routed, silence, who, host.ip)
}
