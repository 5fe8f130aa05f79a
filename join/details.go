package join

import (
	"net/netip"

	"github.com/ngarp/ngarp/ngbridge"
)

// FIB is the number of one of the kernel's routing tables. The zero FIB is an unknown one.
type FIB struct {
	Number uint16
	Known  bool
}

// KnownFIB returns the FIB with a number.
func KnownFIB(number uint16) FIB { return FIB{Number: number, Known: true} }

// Families says something of IPv4, of IPv6, or of both.
type Families struct {
	IPv4 bool `json:"ipv4,omitempty"`
	IPv6 bool `json:"ipv6,omitempty"`
}

// Details is what is known of an interface from other sources than the interface list.
type Details struct {
	Description string
	// Parent and Tag are those of a vlan(4) interface. Parent is empty if it is not known.
	Parent string
	Tag    uint16
	// Bridged says that the interface is a member of an if_bridge.
	Bridged bool
	// Ended says that its session ended while the router was read.
	Ended bool
	// Bridge is the if_bridge that it is a member of, if that is known.
	Bridge *Interface
	// CARP has the addresses that the interface shares, and Probes what came of asking its hosts.
	CARP   []CARP
	Probes []Probe
	// Service is nil unless the interface has routes or rate limits, and they were read.
	Service *Service
	// Traffic is nil unless it was measured.
	Traffic *Traffic

	// members is the list that an if_bridge's members are in.
	members *Interfaces
}

// Service is what the router does for whoever is behind an interface.
type Service struct {
	// Routes are the prefixes that are routed there, without the interface's own subnets.
	Routes []netip.Prefix
	// Hosts are the single addresses that a route ties straight to the interface.
	Hosts []netip.Addr
	// Unlisted counts the routes that are in neither list, since their table was too large to walk. It
	// can be too high. UnlistedPrefixes counts those of them that go through a gateway.
	Unlisted, UnlistedPrefixes int
	Limits                     ngbridge.Limits
	Shapers                    []ngbridge.Shaper
}

// Prefixes returns the most routed prefixes that there can be.
func (s Service) Prefixes() int { return len(s.Routes) + s.UnlistedPrefixes }

// Detail returns the interface's details for filling in, and makes them if there are none.
func (i *Interface) Detail() *Details {
	if i.Details == nil {
		i.Details = new(Details)
	}
	return i.Details
}

// Description returns the interface's description. It is empty if there is
// none, if it is not known, or if the interface is nil.
func (i *Interface) Description() string {
	if i == nil || i.Details == nil {
		return ""
	}
	return i.Details.Description
}

// Service returns the routes and rate limits of the interface, as far as they were read.
func (i *Interface) Service() Service {
	if i.Details == nil || i.Details.Service == nil {
		return Service{}
	}
	return *i.Details.Service
}

// CARP returns the addresses that the interface shares with another router, as far as they were read.
func (i *Interface) CARP() []CARP {
	if i.Details == nil {
		return nil
	}
	return i.Details.CARP
}

// Probes returns what came of asking the hosts behind the interface. It is empty if they were not asked.
func (i *Interface) Probes() []Probe {
	if i.Details == nil {
		return nil
	}
	return i.Details.Probes
}

// HasAddress reports whether the interface has an address other than an IPv6
// link-local one, which it gets unasked.
func (i *Interface) HasAddress() bool {
	for address := range i.Addresses() {
		if ip := address.Prefix.Addr(); ip.Is4() || !ip.IsLinkLocalUnicast() {
			return true
		}
	}
	return false
}

// HasAnyAddress is like [Interface.HasAddress], and counts a link-local address too.
func (i *Interface) HasAnyAddress() bool {
	for range i.Addresses() {
		return true
	}
	return false
}

// HasSubnetOf reports whether an address is in one of the interface's own subnets, or is its peer. A nil interface has none.
func (i *Interface) HasSubnetOf(ip netip.Addr) bool {
	if i == nil {
		return false
	}
	for own := range i.Addresses() {
		if own.Prefix.Contains(ip) || own.Peer == ip {
			return true
		}
	}
	return false
}

// Fact is a set of things that a kernel's interface list always says about an
// interface, and that saved text may not.
type Fact uint8

// These are the facts.
const (
	IndexFact    Fact = 1 << iota // IndexFact is the kernel's index. Without it, Index is made up.
	LinkFact                      // LinkFact is the flags, the carrier, the MTU and the addresses.
	CountersFact                  // CountersFact is the traffic counters and the time of creation.
)

// Knows reports whether some facts about the interface are known. Of a nil one none is.
func (i *Interface) Knows(facts Fact) bool { return i != nil && i.Lacks&facts == 0 }
