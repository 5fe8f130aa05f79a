package router

import (
	"bytes"
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func trunkIsDown(s Subscriber) string {
	if s.Port.Outage != ngbridge.TrunkDown {
		return ""
	}
	return s.Port.Circuit.Trunk + " is down, and with it every circuit on it"
}

func linkIsDown(s Subscriber) string {
	if s.Port.Outage != ngbridge.LinkDown && (s.Interface.Up() || !s.Interface.Knows(join.LinkFact)) {
		if bridge := s.gateway(); bridge != s.Interface && bridge.Knows(join.LinkFact) && bridge.Flags&parse.InterfaceUp == 0 {
			return fmt.Sprintf("its bridge %s is switched off", bridge.Name)
		}
		return ""
	}
	lowest := &s.Interface.Interface
	for step := range s.Port.Path() {
		if step.Interface != nil && !step.Interface.Up() {
			lowest = step.Interface
		}
	}
	switch {
	case lowest.Flags&parse.InterfaceUp == 0:
		return fmt.Sprintf("interface %s is switched off", lowest.Name)
	case s.Port.Unplugged != "":
		return fmt.Sprintf("interface %s has no carrier, as %s", lowest.Name, s.Port.Unplugged)
	}
	return fmt.Sprintf("interface %s has no carrier", lowest.Name)
}

// gateway returns the interface that has the router's addresses on the subscriber's link: its own, or its bridge.
func (s *Subscriber) gateway() *join.Interface {
	if details := s.Interface.Details; details != nil && details.Bridge != nil {
		return details.Bridge
	}
	return s.Interface
}

func isCARPBackup(s Subscriber) string {
	shared := s.gateway().CARP()
	at := slices.IndexFunc(shared, func(c join.CARP) bool { return c.State == join.CARPBackup })
	if at < 0 || slices.ContainsFunc(shared, func(c join.CARP) bool { return c.State == join.CARPMaster }) {
		return ""
	}
	return fmt.Sprintf("%v is in CARP's BACKUP state (vhid %d), so ask the master", shared[at].IP, shared[at].VHID)
}

func shaperDropsAll(s Subscriber) string { return s.Service().Limits.Blocked }

func isMonitored(s Subscriber) string {
	const text = "interface %s is in monitor mode, and discards all that it receives"
	for _, ifc := range [...]*join.Interface{s.Interface, s.gateway()} {
		if ifc.Flags&parse.InterfaceMonitor != 0 {
			return fmt.Sprintf(text, ifc.Name)
		}
	}
	for step := range s.Port.Path() {
		if step.Interface != nil && step.Interface.Flags&parse.InterfaceMonitor != 0 {
			return fmt.Sprintf(text, step.Interface.Name)
		}
	}
	return ""
}

func forwardingIsOff(s Subscriber) string {
	off := s.Snapshot.noForwarding
	if off == (join.Families{}) {
		return ""
	}
	for own := range s.gateway().Addresses() {
		switch ip := own.Prefix.Addr(); {
		case ip.Is4() && off.IPv4:
			return "net.inet.ip.forwarding is 0, so the router passes no IPv4 on"
		case ip.Is6() && off.IPv6 && !ip.IsLinkLocalUnicast():
			return "net.inet6.ip6.forwarding is 0, so the router passes no IPv6 on"
		}
	}
	return ""
}

func wayIsCut(s Subscriber) string { return s.Port.Unplugged }

func answerIsLost(s Subscriber) string {
	if !slices.ContainsFunc(s.Interface.Probes(), func(p join.Probe) bool { return p.Lost }) {
		return ""
	}
	return fmt.Sprintf("its answer reached %s, and not %s", s.Port.Circuit.Trunk, s.Interface.Name)
}

// cardFilters goes by the card's settings, which a subscriber who is heard proves harmless.
func cardFilters(s Subscriber) string {
	if s.Port.Filtered == "" || s.signOfLife() == Active {
		return ""
	}
	return s.Port.Filtered
}

func hasNoAddress(s Subscriber) string {
	if s.Session() || s.Bridged() || s.Snapshot.hidesAddresses || !s.Interface.Knows(join.LinkFact) || !s.Snapshot.Gaps.Has(part.Links) {
		return ""
	}
	// A link-local address is enough where a route uses it, as one to a delegated prefix does.
	if service := s.Service(); s.Interface.HasAddress() || s.hasLinkLocal() && (!s.KnowsRoutes() || len(service.Routes)+len(service.Hosts) > 0 || s.signOfLife() == Active) {
		return ""
	}
	return fmt.Sprintf("interface %s has no address", s.Interface.Name)
}

func (s *Subscriber) hasLinkLocal() bool {
	for range s.Interface.Addresses() {
		return true
	}
	return false
}

// strayHost returns the entry of a host that uses an address which is not routed to
// it, unless another host there uses one of that family that is. It returns nil if there is none.
func (s *Subscriber) strayHost() *join.Row {
	if len(s.Snapshot.misrouted) == 0 {
		return nil
	}
	for i := range s.Entries {
		row := &s.Entries[i]
		isRouted := func(other join.Row) bool {
			return other.IP.Is4() == row.IP.Is4() && isRoutable(other.IP) && !s.isMisrouted(&other) && s.uses(&other)
		}
		if s.isAbout(row.IP) && s.isMisrouted(row) && s.uses(row) && (row.IP == s.About || !slices.ContainsFunc(s.Entries, isRouted)) {
			return row
		}
	}
	return nil
}

func (s *Subscriber) isMisrouted(row *join.Row) bool {
	_, misrouted := s.Snapshot.misrouted[join.Key{IP: row.IP, Index: row.Index}]
	return misrouted
}

// routedAddress returns an address of some family that a host route ties to the subscriber, other than one.
func (s *Subscriber) routedAddress(other netip.Addr) netip.Addr {
	for _, ip := range s.Service().Hosts {
		if ip.Is4() == other.Is4() && ip != other {
			return ip
		}
	}
	return netip.Addr{}
}

func hostIsNotRouted(s Subscriber) string {
	row := s.strayHost()
	if row == nil || s.routedAddress(row.IP).IsValid() && row.IP != s.About {
		return ""
	}
	return s.Snapshot.whereItLeads(row)
}

// whereItLeads says what becomes of the traffic to an entry's address.
func (s *Snapshot) whereItLeads(row *join.Row) string {
	switch route := s.misrouted[join.Key{IP: row.IP, Index: row.Index}]; {
	case !route.Prefix.IsValid():
		return fmt.Sprintf("there is no route to %v", row.IP)
	case route.Flags&parse.RouteBlackhole != 0:
		return fmt.Sprintf("the route to %v, %v, is a blackhole", row.IP, route.Prefix)
	case route.Flags&parse.RouteReject != 0:
		return fmt.Sprintf("the route to %v, %v, rejects its traffic", row.IP, route.Prefix)
	default:
		where := "another interface"
		if ifc := s.Interfaces.ByIndex(route.Index); ifc != nil {
			where = string(ifc.Name)
		}
		return fmt.Sprintf("the route to %v, %v, leads to %s", row.IP, route.Prefix, where)
	}
}

// nothingIsRouted finds an unnumbered link that has lost its host route. The kernel then learns no entry there.
func nothingIsRouted(s Subscriber) string {
	if service := s.Service(); s.Session() || s.Bridged() || !s.KnowsRoutes() || len(service.Hosts)+len(service.Routes) > 0 || !s.Interface.HasAddress() {
		return ""
	}
	for own := range s.Interface.Addresses() {
		if isRoutable(own.Prefix.Addr()) && (!own.Prefix.IsSingleIP() || s.Interface.Flags&parse.InterfacePointToPoint != 0) {
			return ""
		}
	}
	return fmt.Sprintf("no address is routed to %s, which has no subnet", s.Interface.Name)
}

func otherMACAnswers(s Subscriber) string {
	for _, p := range s.Interface.Probes() {
		for i := range s.Entries {
			row := &s.Entries[i]
			if row.IP == p.IP && s.isAbout(p.IP) && row.IsFixed() && len(p.MAC) > 0 && !bytes.Equal(row.MAC, p.MAC) {
				return fmt.Sprintf("%v answers for %v, whose static entry has %v", p.MAC, p.IP, row.MAC)
			}
		}
	}
	return ""
}

func usesOtherAddress(s Subscriber) string {
	about := s.About
	s.About = netip.Addr{} // The host that explains the silence of an address has another.
	row := s.strayHost()
	if row == nil {
		return ""
	}
	routed := s.routedAddress(row.IP)
	if !routed.IsValid() || cmp.Or(about, routed).Is4() != routed.Is4() || s.isSilent(row.IP) || s.answers(routed) {
		return ""
	}
	return fmt.Sprintf("%v is routed here and does not answer, and %v uses %v", routed, row.MAC, row.IP)
}
