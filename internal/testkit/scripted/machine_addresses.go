package scripted

// This file has the addresses of a Machine's interfaces.

import (
	"bytes"
	"math/bits"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func addressAt(sockaddr []byte) (ip netip.Addr) {
	switch kernel.Family(sockaddr[1]) {
	case kernel.Inet:
		ip = netip.AddrFrom4([4]byte(sockaddr[4:]))
	case kernel.Inet6:
		ip = netip.AddrFrom16([16]byte(sockaddr[8:]))
	default:
	}
	return ip
}

func (m *Machine) deleteAddress(ifc *synth.Interface, ip netip.Addr) error {
	at := slices.IndexFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix.Addr() == ip })
	if at < 0 {
		return kernel.EADDRNOTAVAIL
	}
	prefix := ifc.Addresses[at].Prefix
	ifc.Addresses = slices.Delete(ifc.Addresses, at, at+1)
	m.Neighbors = slices.DeleteFunc(m.Neighbors, func(n parse.Neighbor) bool { return n.Index == ifc.Index && n.IP == ip })
	if m.dropSubnet(ifc, prefix) {
		// The last address of a subnet takes the subnet's entries with it, on every interface and in every FIB.
		m.Neighbors = slices.DeleteFunc(m.Neighbors, func(n parse.Neighbor) bool { return prefix.Contains(n.IP) && n.Flags&parse.RoutePinned == 0 })
	}
	// An IPv4 route goes with the address that it sends from. An IPv6 route stays.
	m.Table = slices.DeleteFunc(m.Table, func(r Route) bool { return ip.Is4() && r.Index == ifc.Index && r.source == ip && !r.pinned() })
	return nil
}

func (m *Machine) addAddress(ifc *synth.Interface, aliasreq []byte) error {
	size, length := int(aliasreq[0]), 0
	ip, far, mask := addressAt(aliasreq), addressAt(aliasreq[size:]), addressAt(aliasreq[2*size:]).AsSlice()
	vhid := aliasreq[48]
	if ip.Is6() {
		vhid = aliasreq[112]
	}
	if ip == m.Refuse || ip.Is6() && bytes.Equal(mask, netip.MustParseAddr("8000::").AsSlice()) {
		return kernel.EEXIST
	}
	// A virtual host goes with its last address.
	if vhid != 0 && !slices.ContainsFunc(ifc.Addresses, func(a parse.Address) bool { return a.VHID == vhid }) {
		return kernel.ENOENT
	}
	broadcast := ip.AsSlice()
	for i, b := range mask {
		length, broadcast[i] = length+bits.OnesCount8(b), broadcast[i]|^b
	}
	if ip.Is6() {
		m.Extra(ifc).NDFlags &^= kernel.ND6IfDisabled
		m.Extra(ifc).Flags[ip] = le.Uint32(aliasreq[84:])
		if m.Extra(ifc).Flags[ip]&anycast == 0 && m.Extra(ifc).NDFlags&noDAD == 0 {
			m.Extra(ifc).Flags[ip] |= tentative
		}
	}
	// The driver hears of every IPv4 address and of the first IPv6 one, and then switches the interface on.
	if ip.Is4() || !sourceOn(ifc, ip).IsValid() {
		ifc.Flags |= parse.InterfaceUp
	}
	if ip.Is4() && !far.IsValid() {
		far, _ = netip.AddrFromSlice(broadcast)
	}
	_ = m.deleteAddress(ifc, ip)
	m.AddAddress(ifc, netip.PrefixFrom(ip, length))
	added := &ifc.Addresses[len(ifc.Addresses)-1]
	added.Peer, added.VHID = far, vhid
	m.addSubnet(ifc, added.Prefix)
	if ip.Is6() {
		m.attachIPv6(ifc)
	}
	// The route to the address itself replaces a static one.
	m.Table = slices.DeleteFunc(m.Table, func(r Route) bool { return r.FIB == ifc.FIB && r.Prefix == netip.PrefixFrom(ip, ip.BitLen()) })
	return nil
}

// These are IN6_IFF_ANYCAST, IN6_IFF_TENTATIVE, ND6_IFF_AUTO_LINKLOCAL and ND6_IFF_NO_DAD.
const anycast, tentative, autoLinkLocal, noDAD = 0x1, 0x2, 0x20, 0x100

// attachIPv6 follows in6_ifattach: an interface that is up with IPv6 makes a link-local address from its MAC, if it has none.
func (m *Machine) attachIPv6(ifc *synth.Interface) {
	isLinkLocal := func(a parse.Address) bool { return a.Prefix.Addr().Is6() && a.Prefix.Addr().IsLinkLocalUnicast() }
	if !ifc.Up() || m.Extra(ifc).NDFlags&(kernel.ND6IfDisabled|autoLinkLocal) != autoLinkLocal || slices.ContainsFunc(ifc.Addresses, isLinkLocal) {
		return
	}
	mac := ifc.MAC
	ip := netip.AddrFrom16([16]byte{0xfe, 0x80, 8: mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]})
	m.AddAddress(ifc, netip.PrefixFrom(ip, 64))
	m.Extra(ifc).Flags[ip] = tentative
}

// checkNoDAD fails the test if an interface has a tentative address, with which it must not be destroyed.
func (m *Machine) checkNoDAD(ifc *synth.Interface) {
	for _, a := range ifc.Addresses {
		if m.Extra(ifc).Flags[a.Prefix.Addr()]&tentative != 0 {
			m.tb.Errorf("%s was destroyed during duplicate address detection for %v", ifc.Name, a.Prefix)
		}
	}
}

// Sysctl adds NET_RT_IFLISTL, as far as its addresses go.
func (m *Machine) Sysctl(mib []int32, buf []byte) (int, error) {
	const route, ifList, ifListL, shortHeader, longHeader = 17, 3, 5, 20, 176
	m.busy.Lock()
	defer m.busy.Unlock()
	m.refresh()
	if len(mib) != 6 || mib[1] != route || mib[4] != ifListL {
		return m.Kernel.Sysctl(mib, buf)
	}
	short := make([]byte, 1<<16)
	n, err := m.Kernel.Sysctl([]int32{mib[0], route, 0, mib[3], ifList, mib[5]}, short)
	var long []byte
	var ifc *synth.Interface
	for s := parse.NewScanner(short[:n], parse.Auto); s.Next(); {
		if s.Kind() == parse.KindInterface {
			ifc = m.Named(string(s.Interface().Name))
			continue
		}
		// The addresses of both kinds of record are padded to a multiple of 8 bytes.
		record := slices.Concat(s.Bytes()[:16], make([]byte, longHeader-16), s.Bytes()[shortHeader:len(s.Bytes())-4])
		le.PutUint16(record, uint16(len(record)))
		le.PutUint32(record[16:], longHeader|24<<16)
		record[24+5] = ifc.Addresses[slices.IndexFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix == s.Address().Prefix })].VHID
		long = append(long, record...)
	}
	copy(buf, long)
	return len(long), err
}
