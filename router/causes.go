package router

import (
	"bytes"
	"fmt"
	"slices"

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

// lowestDown returns the interface nearest to the trunk that is switched off or lacks carrier, or nil.
func (s *Subscriber) lowestDown() *parse.Interface {
	if s.Port.Outage != ngbridge.LinkDown && (s.Interface.Up() || !s.Interface.Knows(join.LinkFact)) {
		return nil
	}
	lowest := &s.Interface.Interface
	for step := range s.Port.Path() {
		if step.Interface != nil && !step.Interface.Up() {
			lowest = step.Interface
		}
	}
	return lowest
}

func cutTakesCarrier(s Subscriber) string {
	lowest := s.lowestDown()
	if s.Port.Unplugged == "" || lowest == nil || lowest.Flags&parse.InterfaceUp == 0 {
		return ""
	}
	return fmt.Sprintf("interface %s has no carrier, as %s", lowest.Name, s.Port.Unplugged)
}

func linkIsDown(s Subscriber) string {
	lowest, bridge := s.lowestDown(), s.gateway()
	switch {
	case lowest != nil && lowest.Flags&parse.InterfaceUp == 0:
		return fmt.Sprintf("interface %s is switched off", lowest.Name)
	case lowest != nil:
		return fmt.Sprintf("interface %s has no carrier", lowest.Name)
	case bridge != s.Interface && bridge.Knows(join.LinkFact) && bridge.Flags&parse.InterfaceUp == 0:
		return fmt.Sprintf("its bridge %s is switched off", bridge.Name)
	}
	return ""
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

func arpIsOff(s Subscriber) string {
	gateway, isFixed := s.gateway(), func(row join.Row) bool { return row.IsHost() && row.IsFixed() }
	if s.Session() || s.About.Is6() || gateway.Flags&parse.InterfaceNoARP == 0 || !hasIPv4(gateway) || slices.ContainsFunc(s.Entries, isFixed) {
		return ""
	}
	return fmt.Sprintf("interface %s has ARP switched off, and no static entry", gateway.Name)
}

func hasIPv4(ifc *join.Interface) bool {
	for own := range ifc.Addresses() {
		if own.Prefix.Addr().Is4() {
			return true
		}
	}
	return false
}

func forwardingIsOff(s Subscriber) string {
	off := s.Snapshot.noForwarding
	off.IPv4, off.IPv6 = off.IPv4 && !s.About.Is6(), off.IPv6 && !s.About.Is4()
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
	if !s.AnswerWasLost() {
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
