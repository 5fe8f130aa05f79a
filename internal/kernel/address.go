package kernel

import "net/netip"

// These requests are from sys/sockio.h and netinet6/in6_var.h.
const (
	siocAIFADDR    = 0x8044692b
	siocDIFADDR    = 0x80206919
	siocAIFADDRIn6 = 0x8088691b
	siocDIFADDRIn6 = 0x81206919
	// An i386 kernel has a shorter struct in6_aliasreq, as its time_t has 32 bits.
	siocAIFADDRIn6I386 = 0x807c691b
)

// These are the sizes of struct sockaddr_in and struct sockaddr_in6.
const sockaddrInSize, sockaddrIn6Size = 16, 28

// AddAddress adds an address. If the interface has that IPv4 address already, the
// kernel deletes it first, and with it the routes through it. The far address is
// the peer or the broadcast address, and need not be valid.
func (k *Kernel) AddAddress(name string, prefix netip.Prefix, far netip.Addr) error {
	return k.AddAddressWith(name, prefix, far, Attributes{})
}

// AddAddressWith is [Kernel.AddAddress] for an address with attributes. It fails
// with ENOENT if the interface has no CARP virtual host with their VHID.
func (k *Kernel) AddAddressWith(name string, prefix netip.Prefix, far netip.Addr, with Attributes) error {
	const vhidAt = 64
	r, size := newRequest(Inet, siocAIFADDR, name), sockaddrInSize
	r.arg[vhidAt] = with.VHID
	if prefix.Addr().Is6() {
		var err error
		r, err = k.newIn6AliasRequest(name, with)
		if err != nil {
			return err
		}
		size = sockaddrIn6Size
	}
	putSockaddr(r.arg[valueAt:], prefix.Addr())
	putSockaddr(r.arg[valueAt+size:], far)
	putSockaddr(r.arg[valueAt+2*size:], maskOf(prefix))
	return k.ioctl(r, 0, nil)
}

// newIn6AliasRequest returns a struct in6_aliasreq that lacks only its addresses.
// It is laid out for the kernel and not for this program, because an amd64 kernel
// does not translate it for an i386 process.
func (k *Kernel) newIn6AliasRequest(name string, with Attributes) (request, error) {
	const flagsAt, vltimeAt, vltimeAtI386 = 100, 120, 112
	code, at := uint32(siocAIFADDRIn6), vltimeAt
	i386, err := k.isI386(name)
	if i386 {
		code, at = siocAIFADDRIn6I386, vltimeAtI386
	}
	lifetime := Lifetime{Valid: forever, Preferred: forever}
	if with.Lifetime != nil {
		lifetime = *with.Lifetime
	}
	r := newRequest(Inet6, code, name)
	le.PutUint32(r.arg[flagsAt:], uint32(with.Flags))
	le.PutUint32(r.arg[at:], lifetime.Valid)
	le.PutUint32(r.arg[at+4:], lifetime.Preferred)
	r.arg[at+8] = with.VHID
	return r, err
}

// isI386 tells an i386 kernel by the size of an interface's struct ifmibdata,
// which lacks four bytes of padding there. The sysctl hw.machine_arch is no
// help, since an amd64 kernel answers "i386" to an i386 process.
func (k *Kernel) isI386(name string) (bool, error) {
	const ctlNet, netlinkGeneric, ifmibIfdata, ifdataGeneral = 4, 0, 2, 1
	const ifmibdataSizeI386 = 204
	index, err := k.Index(name)
	if err != nil {
		return false, err
	}
	size, err := k.sysctl([]int32{ctlNet, int32(LinkOnly), netlinkGeneric, ifmibIfdata, int32(index), ifdataGeneral}, make([]byte, 512))
	return size == ifmibdataSizeI386, err
}

// DeleteAddress removes an address.
func (k *Kernel) DeleteAddress(name string, ip netip.Addr) error {
	// The kernel takes a missing address to mean the interface's first.
	if !ip.IsValid() || ip.IsUnspecified() {
		return EADDRNOTAVAIL
	}
	r := newRequest(Inet, siocDIFADDR, name)
	if ip.Is6() {
		r = newRequest(Inet6, siocDIFADDRIn6, name)
	}
	putSockaddr(r.arg[valueAt:], ip)
	return k.ioctl(r, 0, nil)
}

// putSockaddr writes a struct sockaddr_in or sockaddr_in6, or nothing if ip is not valid.
func putSockaddr(b []byte, ip netip.Addr) {
	const sinAddrAt, sin6AddrAt = 4, 8
	switch {
	case ip.Is4():
		b[0], b[1] = sockaddrInSize, byte(Inet)
		copy(b[sinAddrAt:], ip.AsSlice())
	case ip.Is6():
		b[0], b[1] = sockaddrIn6Size, byte(Inet6)
		copy(b[sin6AddrAt:], ip.AsSlice())
	}
}

func maskOf(prefix netip.Prefix) netip.Addr {
	mask := make([]byte, prefix.Addr().BitLen()/8)
	for bit := range prefix.Bits() {
		mask[bit/8] |= 0x80 >> (bit % 8)
	}
	ip, _ := netip.AddrFromSlice(mask)
	return ip
}
