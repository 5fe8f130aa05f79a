package parse

import (
	"math/bits"
	"net/netip"
)

// MAC is a link-layer address: 6 bytes on Ethernet, 20 on InfiniBand, and none
// while unresolved.
type MAC []byte

// EthernetMACSize is the length of an Ethernet address, ETHER_ADDR_LEN.
const EthernetMACSize = 6

// AppendTo appends the address in lower-case hex with colons.
func (m MAC) AppendTo(b []byte) []byte {
	const digits = "0123456789abcdef"
	for _, octet := range m {
		b = append(b, digits[octet>>4], digits[octet&15], ':')
	}
	// The colon after the last byte is dropped, if there was a byte.
	return b[:len(b)-min(len(m), 1)]
}

// String returns the text that [MAC.AppendTo] appends.
func (m MAC) String() string { return string(m.AppendTo(nil)) }

// LinkAddress is a struct sockaddr_dl, the socket address that names an interface
// and a MAC on it.
type LinkAddress struct {
	Name  []byte // Name is the interface's name. The kernel often leaves it out.
	MAC   MAC    // MAC is empty if the address names only the interface.
	Index uint16 // Index is the interface's index.
	Type  IfType // Type is the interface's type.
}

// DecodeLinkAddress decodes the sockaddr_dl at the start of b, and reports whether
// there is a whole one.
func DecodeLinkAddress(b []byte) (LinkAddress, bool) {
	if len(b) < saData || int(b[saLen]) > len(b) || b[saFamily] != afLink || !sockaddr(b[:b[saLen]]).whole() {
		return LinkAddress{}, false
	}
	return sockaddr(b[:b[saLen]]).link(), true
}

// sockaddr is one socket address, cut to its own length byte.
type sockaddr []byte

// whole reports whether the address is long enough for the fields of its family.
// The methods ip and link rely on that.
func (a sockaddr) whole() bool {
	if len(a) < saData {
		return false
	}
	switch a[saFamily] {
	case afInet:
		return len(a) >= sinAddr+sizeofInAddr
	case afInet6:
		return len(a) >= sin6Addr+sizeofIn6Addr
	case afLink:
		return len(a) >= sdlData && len(a) >= sdlData+int(a[sdlNlen])+int(a[sdlAlen])
	}
	return true
}

// ip returns the IP address in a, which is not valid if a is of another family.
func (a sockaddr) ip() netip.Addr {
	switch {
	case len(a) == 0:
	case a[saFamily] == afInet:
		return netip.AddrFrom4([sizeofInAddr]byte(a[sinAddr:]))
	case a[saFamily] == afInet6:
		return withoutScope([sizeofIn6Addr]byte(a[sin6Addr:]))
	}
	return netip.Addr{}
}

// withoutScope clears the zone index that the kernel keeps in bytes 2 and 3 of
// scoped addresses, and that some releases let out.
func withoutScope(ip [sizeofIn6Addr]byte) netip.Addr {
	// The scoped addresses are fe80::/10, and multicast with one of these scopes.
	const scopeMask, interfaceLocalScope, linkLocalScope = 0xf, 1, 2
	linkLocal := ip[0] == 0xfe && ip[1]&0xc0 == 0x80
	scopedMulticast := ip[0] == 0xff && (ip[1]&scopeMask == interfaceLocalScope || ip[1]&scopeMask == linkLocalScope)
	if linkLocal || scopedMulticast {
		ip[2], ip[3] = 0, 0
	}
	return netip.AddrFrom16(ip)
}

// link returns the link address in a, which is zero if a is of another family.
func (a sockaddr) link() LinkAddress {
	if len(a) == 0 || a[saFamily] != afLink {
		return LinkAddress{}
	}
	return LinkAddress{Name: a.name(), MAC: a.mac(), Index: le.Uint16(a[sdlIndex:]), Type: IfType(a[sdlType])}
}

// name and mac return the two parts of sdl_data, where a starts with a whole link address.
func (a sockaddr) name() []byte {
	end := sdlData + int(a[sdlNlen])
	return a[sdlData:end:end]
}

func (a sockaddr) mac() MAC {
	size, start := int(a[sdlAlen]), sdlData+int(a[sdlNlen])
	return MAC(a[start : start+size : start+size])
}

// prefix reads a as the netmask of ip. It takes the family from ip and accepts any
// length, because before FreeBSD 11 a mask lacks its trailing zeros and has no
// valid family. A nil mask means one host. A mask with holes gives a prefix that
// is not valid.
func (a sockaddr) prefix(ip netip.Addr) netip.Prefix {
	if a == nil {
		return netip.PrefixFrom(ip, ip.BitLen())
	}
	start := sinAddr
	if ip.Is6() {
		start = sin6Addr
	}
	ones := 0
	for i, octet := range a[min(start, len(a)):min(start+ip.BitLen()/8, len(a))] {
		leading := bits.LeadingZeros8(^octet)
		// The mask has a hole if a one follows a zero, in this byte or an earlier one.
		if octet<<leading != 0 || octet != 0 && ones != 8*i {
			return netip.PrefixFrom(ip, -1)
		}
		ones += leading
	}
	return netip.PrefixFrom(ip, ones)
}
