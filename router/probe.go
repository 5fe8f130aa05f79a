package router

import (
	"context"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// mostProbed bounds the addresses that one subscriber is asked for. A few show whether a line works.
const mostProbed = 16

// Probe asks some subscribers of a snapshot whether they are there, by ARP and neighbor solicitation,
// and adds the answers to the snapshot. The members of a group are asked only until one of them answers,
// so give each subscriber a group of its own to ask them all. It takes at most about a second, and
// one more for every 2,000 frames. The snapshot must be this router's, read with [Need.Statuses].
//
// It does nothing on a capture, which has the answers from when it was taken. After an
// error, those who could not be asked count as not probed.
func (r *Router) Probe(ctx context.Context, snap *Snapshot, groups ...[]Subscriber) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.source == nil {
		return fs.ErrClosed
	}
	prober, isLive := r.source.(source.Prober)
	if !isLive {
		return nil
	}
	if !snap.Gaps.Has(part.Graph) {
		return fmt.Errorf("nobody was probed: %w", snap.Gaps.Reason(part.Graph))
	}
	var targets []source.Target
	for number, group := range groups {
		first := len(targets)
		for i := range group {
			targets = group[i].appendTargets(targets)
		}
		for i := first; i < len(targets) && len(group) > 1; i++ {
			targets[i].Group = number + 1
		}
	}
	if len(targets) == 0 {
		return nil
	}
	probes, err := prober.Probe(ctx, targets)
	keepAnswers(targets, probes)
	if err != nil && !slices.ContainsFunc(probes, func(p join.Probe) bool { return p.IP.IsValid() }) {
		return fmt.Errorf("nobody was probed: %w", err)
	} else if err != nil {
		return fmt.Errorf("not everybody was probed: %w", err)
	}
	return nil
}

// keepAnswers gives each interface its probes. Silence counts only if the subscriber had every try for every address.
func keepAnswers(targets []source.Target, probes []join.Probe) {
	answeredGroups, cutShort := map[int]bool{}, map[*join.Interface]bool{}
	for i, t := range targets {
		answeredGroups[t.Group] = answeredGroups[t.Group] || t.Group != 0 && len(probes[i].MAC) > 0
		if !probes[i].IP.IsValid() {
			cutShort[t.Interface] = true
		}
	}
	for i, t := range targets {
		isNew := !slices.ContainsFunc(t.Interface.Probes(), func(p join.Probe) bool { return p.IP == t.IP })
		if isNew && (len(probes[i].MAC) > 0 || !answeredGroups[t.Group] && !cutShort[t.Interface]) {
			t.Interface.Detail().Probes = append(t.Interface.Probes(), probes[i])
		}
	}
}

// CanBeProbed reports whether [Router.Probe] has anything to ask the subscriber.
func (s *Subscriber) CanBeProbed() bool { return len(s.appendTargets(nil)) > 0 }

// appendTargets appends the addresses to ask for. A session needs no probe, and a CARP backup must send none.
func (s *Subscriber) appendTargets(targets []source.Target) []source.Target {
	port, gateway := s.Port, s.gateway()
	if s.Infrastructure || s.Session() || !port.Circuit.Known() || port.Certainty != ngbridge.Confirmed || gateway.Flags&parse.InterfaceNoARP != 0 ||
		len(port.TagProtocols()) != len(port.Circuit.Tags) || trunkIsDown(*s)+linkIsDown(*s)+isCARPBackup(*s) != "" {
		return targets
	}
	first := len(targets)
	add := func(ip netip.Addr) {
		isListed := slices.ContainsFunc(targets[first:], func(t source.Target) bool { return t.IP == ip })
		if !ip.IsValid() || isListed || len(targets)-first == mostProbed {
			return
		}
		t := source.Target{Interface: s.Interface, Port: port, IP: ip}
		if at := slices.IndexFunc(s.Entries, func(row join.Row) bool { return row.IP == ip }); at >= 0 {
			if !isCustomer(&s.Entries[at]) {
				return
			}
			t.MAC = s.Entries[at].MAC
		}
		t.SourceIP, t.SourceMAC = senderFor(gateway, ip)
		if t.SourceIP.IsValid() {
			targets = append(targets, t)
		}
	}
	if !s.AboutRouter() {
		add(s.About)
	}
	for _, ip := range s.Service().Hosts {
		add(ip)
	}
	for own := range s.Interface.Addresses() {
		add(farEnd(own.Prefix))
	}
	// Those that were heard come first, in case there are too many.
	for _, wanted := range []bool{true, false} {
		for i := 0; i < len(s.Entries) && len(targets)-first < mostProbed; i++ {
			if row := &s.Entries[i]; isCustomer(row) && s.uses(row) == wanted {
				add(row.IP)
			}
		}
	}
	return targets
}

// farEnd returns the other host address of a /30 or a /31, and of any other subnet none.
func farEnd(own netip.Prefix) netip.Addr {
	const twoHosts, twoAddresses = 30, 31
	if !own.Addr().Is4() || own.Bits() != twoHosts && own.Bits() != twoAddresses {
		return netip.Addr{}
	}
	far := own.Addr().As4()
	far[3] ^= 1<<(own.Addr().BitLen()-own.Bits()) - 1
	return netip.AddrFrom4(far)
}

// senderFor returns the address and the MAC that the kernel would ask from: an address in whose subnet the
// other is, or else any of its family. A request from a CARP address that is not this router's to
// use would draw the host's traffic here, so the address is not valid if there is no other.
func senderFor(gateway *join.Interface, ip netip.Addr) (sender netip.Addr, mac parse.MAC) {
	inSubnet := false
	for own := range gateway.Addresses() {
		from, fromMAC := own.Prefix.Addr(), gateway.MAC
		if from == ip {
			return netip.Addr{}, nil
		}
		if at := slices.IndexFunc(gateway.CARP(), func(c join.CARP) bool { return c.IP == from }); at >= 0 {
			if gateway.CARP()[at].State != join.CARPMaster {
				continue
			}
			fromMAC = gateway.CARP()[at].MAC()
		}
		if from.Is4() == ip.Is4() && !from.IsUnspecified() && (!sender.IsValid() || !inSubnet && own.Prefix.Contains(ip)) {
			sender, mac, inSubnet = from, fromMAC, own.Prefix.Contains(ip)
		}
	}
	if len(mac) != parse.EthernetMACSize {
		return netip.Addr{}, nil
	}
	return sender, mac
}
