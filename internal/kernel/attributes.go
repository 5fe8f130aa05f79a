package kernel

// This file reads what the kernel knows of an address besides its prefix and peer.

import (
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// These requests are from netinet6/in6_var.h. Each takes a struct in6_ifreq.
const siocGIFAFLAGIn6, siocGIFALIFETIMEIn6 = 0xc1206949, 0xc1206951

// AddressFlags are the IN6_IFF_* bits of an IPv6 address.
type AddressFlags uint32

// These are the flags that ngarp acts on.
const (
	Anycast   AddressFlags = 0x1 // Anycast addresses get no duplicate address detection.
	Tentative AddressFlags = 0x2 // Tentative addresses have not yet passed duplicate address detection.

	// chosenFlags are those that are given with an address, and are not the kernel's
	// findings: anycast, deprecated, autoconf, temporary and prefer_source.
	chosenFlags = Anycast | 0x10 | 0x40 | 0x80 | 0x100
)

// forever is ND6_INFINITE_LIFETIME.
const forever = 1<<32 - 1

// Lifetime is how many more seconds an IPv6 address is valid, and preferred.
type Lifetime struct{ Valid, Preferred uint32 }

// Attributes are what an address loses when it is deleted and added plainly.
type Attributes struct {
	VHID     uint8        // VHID is the CARP virtual host that shares the address, or zero.
	Flags    AddressFlags // Flags are for IPv6 only.
	Lifetime *Lifetime    // Lifetime is nil if the address never expires.
}

// AddressFlags returns the flags of an IPv6 address.
func (k *Kernel) AddressFlags(name string, ip netip.Addr) (AddressFlags, error) {
	r := newRequest(Inet6, siocGIFAFLAGIn6, name)
	putSockaddr(r.arg[valueAt:], ip)
	err := k.ioctl(r, 0, nil)
	return AddressFlags(le.Uint32(r.arg[valueAt:])), err
}

// Attributes returns what [Kernel.AddAddressWith] needs to add an address as it is now.
func (k *Kernel) Attributes(name string, ip netip.Addr) (Attributes, error) {
	vhid, err := k.vhid(name, ip)
	if err != nil || ip.Is4() {
		return Attributes{VHID: vhid}, err
	}
	flags, err := k.AddressFlags(name, ip)
	if err != nil {
		return Attributes{}, err
	}
	lifetime, err := k.lifetime(name, ip)
	return Attributes{VHID: vhid, Flags: flags & chosenFlags, Lifetime: lifetime}, err
}

// vhid reads NET_RT_IFLISTL, since the usual interface list has no vhid.
func (k *Kernel) vhid(name string, ip netip.Addr) (uint8, error) {
	index, err := k.Index(name)
	if err != nil {
		return 0, err
	}
	dump, err := k.dump(routingMIB(AnyFamily, netRTIfListL, int32(index)), 0)
	if err != nil {
		return 0, describe("the interface's addresses", err)
	}
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() {
		if address := s.Address(); address.Prefix.Addr() == ip {
			return address.VHID, nil
		}
	}
	if err := s.Err(); err != nil {
		return 0, err
	}
	return 0, EADDRNOTAVAIL
}

// lifetime reads a struct in6_addrlifetime: two time_t with the uptimes at which
// the lifetimes end, and then the lifetimes as they were given.
func (k *Kernel) lifetime(name string, ip netip.Addr) (*Lifetime, error) {
	timeSize := 8
	i386, err := k.isI386(name)
	if err != nil {
		return nil, err
	}
	if i386 {
		timeSize = 4
	}
	r := newRequest(Inet6, siocGIFALIFETIMEIn6, name)
	putSockaddr(r.arg[valueAt:], ip)
	if err := k.ioctl(r, 0, nil); err != nil {
		return nil, err
	}
	ends, given := r.arg[valueAt:], r.arg[valueAt+2*timeSize:]
	lifetime := Lifetime{Valid: le.Uint32(given), Preferred: le.Uint32(given[4:])}
	if lifetime == (Lifetime{forever, forever}) {
		return nil, nil
	}
	uptime, _, err := k.Clock()
	now := uint32(uptime)
	if lifetime.Valid != forever {
		// The kernel ignores an address that is valid for no time at all.
		lifetime.Valid = max(le.Uint32(ends), now+1) - now
	}
	if lifetime.Preferred != forever {
		lifetime.Preferred = max(le.Uint32(ends[timeSize:]), now) - now
	}
	return &lifetime, err
}
