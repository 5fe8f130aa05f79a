package parse

import (
	"math/bits"
	"net/netip"
)

// FreeBSD's address families, which need not be the host's.
const (
	familyInet  = 2
	familyLink  = 18
	familyInet6 = 28
)

// MAC is a link-layer address: 6 bytes on Ethernet, 20 on InfiniBand, and none
// while unresolved.
type MAC []byte

// AppendTo appends the address in lower-case hex with colons.
func (m MAC) AppendTo(b []byte) []byte {
	const digits = "0123456789abcdef"
	for _, octet := range m {
		b = append(b, digits[octet>>4], digits[octet&15], ':')
	}
	return b[:len(b)-min(len(m), 1)]
}

func (m MAC) String() string { return string(m.AppendTo(nil)) }

// LinkAddress is a sockaddr_dl.
type LinkAddress struct {
	Name  []byte
	MAC   MAC
	Index uint16
	Type  IfType
}

// DecodeLinkAddress decodes the sockaddr_dl at the start of b.
func DecodeLinkAddress(b []byte) (LinkAddress, bool) {
	if len(b) < 2 || int(b[0]) > len(b) || b[1] != familyLink || !sockaddr(b[:b[0]]).whole() {
		return LinkAddress{}, false
	}
	return sockaddr(b[:b[0]]).link(), true
}

// sockaddr is one socket address, cut to its own length byte.
type sockaddr []byte

// whole reports whether the address holds what its family promises.
func (a sockaddr) whole() bool {
	if len(a) < 2 {
		return false
	}
	switch a[1] {
	case familyInet:
		return len(a) >= 8
	case familyInet6:
		return len(a) >= 24
	case familyLink:
		return len(a) >= 8 && len(a) >= 8+int(a[5])+int(a[6])
	}
	return true
}

func (a sockaddr) ip() netip.Addr {
	switch {
	case len(a) == 0:
	case a[1] == familyInet:
		return netip.AddrFrom4([4]byte(a[4:8]))
	case a[1] == familyInet6:
		return withoutScope([16]byte(a[8:24]))
	}
	return netip.Addr{}
}

// withoutScope clears the zone index that the kernel keeps in bytes 2 and 3 of
// scoped addresses, and that some releases let out.
func withoutScope(ip [16]byte) netip.Addr {
	linkLocal := ip[0] == 0xfe && ip[1]&0xc0 == 0x80
	scopedMulticast := ip[0] == 0xff && (ip[1]&15 == 1 || ip[1]&15 == 2)
	if linkLocal || scopedMulticast {
		ip[2], ip[3] = 0, 0
	}
	return netip.AddrFrom16(ip)
}

func (a sockaddr) link() LinkAddress {
	if len(a) == 0 || a[1] != familyLink {
		return LinkAddress{}
	}
	nameEnd := 8 + int(a[5])
	macEnd := nameEnd + int(a[6])
	return LinkAddress{
		Name:  a[8:nameEnd:nameEnd],
		MAC:   MAC(a[nameEnd:macEnd:macEnd]),
		Index: le.Uint16(a[2:]),
		Type:  IfType(a[4]),
	}
}

// prefix reads a as the netmask of ip. Before FreeBSD 11 a mask lacks its
// trailing zeros and its family means nothing. No mask at all means one host.
// A mask with holes gives a prefix that is not valid.
func (a sockaddr) prefix(ip netip.Addr) netip.Prefix {
	if a == nil {
		return netip.PrefixFrom(ip, ip.BitLen())
	}
	start := 4
	if ip.Is6() {
		start = 8
	}
	ones := 0
	for i, octet := range a[min(start, len(a)):min(start+ip.BitLen()/8, len(a))] {
		leading := bits.LeadingZeros8(^octet)
		if octet<<leading != 0 || octet != 0 && ones != 8*i {
			return netip.PrefixFrom(ip, -1)
		}
		ones += leading
	}
	return netip.PrefixFrom(ip, ones)
}
