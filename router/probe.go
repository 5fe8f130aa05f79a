package router

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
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

// IsUplink reports whether a default route leads to the interface, which is then no customer's.
func (s *Subscriber) IsUplink() bool {
	return slices.ContainsFunc(s.Service().Routes, func(prefix netip.Prefix) bool { return prefix.Bits() == 0 })
}

// mayBeProbed reports whether a probe can tell anything, and is safe. A session needs none, and a CARP backup must send none.
func (s *Subscriber) mayBeProbed() bool {
	port := s.Port
	isCustomerLine := !s.Infrastructure && !s.Session() && (!s.IsUplink() || s.About.IsValid())
	knowsTheWay := port.Circuit.Known() && port.Certainty == ngbridge.Confirmed && len(port.TagProtocols()) == len(port.Circuit.Tags)
	return isCustomerLine && knowsTheWay && s.gateway().Flags&parse.InterfaceNoARP == 0 &&
		trunkIsDown(*s) == "" && linkIsDown(*s) == "" && isCARPBackup(*s) == ""
}

// appendTargets appends the addresses to ask for, those that are likeliest to answer first.
func (s *Subscriber) appendTargets(targets []source.Target) []source.Target {
	if !s.mayBeProbed() {
		return targets
	}
	port, gateway := s.Port, s.gateway()
	first := len(targets)
	add := func(ip netip.Addr) {
		isListed := slices.ContainsFunc(targets[first:], func(t source.Target) bool { return t.IP == ip })
		if !ip.IsValid() || isListed || len(targets)-first == mostProbed {
			return
		}
		t := source.Target{Interface: s.Interface, Port: port, IP: ip}
		if row := s.entryOf(ip); row != nil {
			if !isCustomer(row) {
				return
			}
			t.MAC = row.MAC
		}
		t.SourceIP, t.SourceMAC = senderFor(gateway, ip)
		if t.SourceIP.IsValid() {
			targets = append(targets, t)
		}
	}
	add(s.judged().About)
	entries := s.Entries
	if len(entries) > mostProbed {
		entries = slices.Clone(entries)
		sorting.Stable(entries, func(a, b join.Row) int { return cmp.Compare(b.Expires, a.Expires) })
	}
	addEntries := func(inUse bool) {
		for i := range entries {
			if row := &entries[i]; isCustomer(row) && s.uses(row) == inUse {
				add(row.IP)
			}
		}
	}
	addEntries(true)
	for _, ip := range s.Service().Hosts {
		add(ip)
	}
	for ip := range s.Interface.FarEnds() {
		add(ip)
	}
	addEntries(false)
	return targets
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
