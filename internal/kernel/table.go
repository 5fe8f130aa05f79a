package kernel

// This file adds and deletes routes and static entries. Interfaces are given by
// index, so that the kernel need not search for them.

import (
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// These are from net/route.h.
const (
	rtfUp, rtfGateway, rtfHost, rtfLLData, rtfStatic = 0x1, 0x2, 0x4, 0x400, 0x800

	rtaxDst, rtaxGateway, rtaxNetmask, rtaxIfp = 0, 1, 2, 4
)

// slots are the socket addresses of a routing message, by their role.
type slots [rtaxIfp + 1][]byte

// Table changes the routes and static entries of one FIB.
type Table struct{ socket Socket }

// Table opens a FIB, or fails with EINVAL if the kernel lacks it.
func (k *Kernel) Table(fib uint16) (*Table, error) {
	s, err := k.socket(routing, raw, 0)
	if err != nil {
		return nil, err
	}
	if err := uninterrupted(func() error { return s.SetOption(socketLevel, useFIB, int(fib)) }); err != nil {
		s.Close()
		return nil, err
	}
	return &Table{s}, nil
}

// Close closes the socket.
func (t *Table) Close() { t.socket.Close() }

// AddRoute adds a static route out of an interface, through a next hop if via is valid. If the
// prefix has a route through another next hop, the kernel may keep both and share the traffic.
func (t *Table) AddRoute(to netip.Prefix, via netip.Addr, index uint16) error {
	flags, addresses := routeTo(to, via, index)
	addresses[rtaxIfp] = linkSockaddr(index, nil)
	if !via.IsValid() {
		addresses[rtaxGateway] = addresses[rtaxIfp]
	}
	return t.write(parse.TypeAdd, flags, addresses)
}

// DeleteRoute deletes a prefix's route, or if via is valid its route through that. It fails with ESRCH if there is none.
func (t *Table) DeleteRoute(to netip.Prefix, via netip.Addr, index uint16) error {
	flags, addresses := routeTo(to, via, index)
	return t.write(parse.TypeDelete, flags, addresses)
}

// SetStatic gives an address a permanent ARP or NDP entry, in place of any other. It fails with ENOMEM if the address has no route.
func (t *Table) SetStatic(ip netip.Addr, mac parse.MAC, index uint16) error {
	return t.write(parse.TypeAdd, rtfHost|rtfStatic|rtfLLData, slots{ipSockaddr(ip, index), linkSockaddr(index, mac)})
}

// DeleteEntry deletes an ARP or NDP entry. It fails with ENOENT if there is none.
func (t *Table) DeleteEntry(ip netip.Addr, index uint16) error {
	return t.write(parse.TypeDelete, rtfHost|rtfLLData, slots{ipSockaddr(ip, index), linkSockaddr(index, nil)})
}

func routeTo(to netip.Prefix, via netip.Addr, index uint16) (flags uint32, addresses slots) {
	flags, addresses[rtaxDst] = rtfUp|rtfStatic, ipSockaddr(to.Addr(), index)
	if to.IsSingleIP() {
		flags |= rtfHost
	} else {
		addresses[rtaxNetmask] = ipSockaddr(maskOf(to), 0)
	}
	if via.IsValid() {
		flags |= rtfGateway
		addresses[rtaxGateway] = ipSockaddr(via, index)
	}
	return flags, addresses
}

// write sends a struct rt_msghdr. The call's result is the kernel's answer, so no reply is read.
func (t *Table) write(kind parse.Type, flags uint32, addresses slots) error {
	const (
		version, versionAt, typeAt, flagsAt, addrsAt = 5, 2, 3, 8, 12
		headerSize                                   = 32 + 15*wordSize
	)
	msg := make([]byte, headerSize, 2*headerSize+len(addresses)*sockaddrIn6Size)
	msg[versionAt], msg[typeAt] = version, byte(kind)
	le.PutUint32(msg[flagsAt:], flags)
	for slot, address := range addresses {
		if address != nil {
			msg[addrsAt] |= 1 << slot
			msg = append(msg, address...)
			msg = append(msg, make([]byte, -len(address)&(wordSize-1))...)
		}
	}
	le.PutUint16(msg, uint16(len(msg)))
	return send(t.socket, msg, nil)
}

// ipSockaddr gives a link-local IPv6 address the scope of an interface.
func ipSockaddr(ip netip.Addr, index uint16) []byte {
	const scopeAt = 24
	b := make([]byte, sockaddrIn6Size)
	putSockaddr(b, ip)
	if ip.Is6() && ip.IsLinkLocalUnicast() {
		le.PutUint16(b[scopeAt:], index)
	}
	return b[:b[0]]
}

// linkSockaddr returns a struct sockaddr_dl with no name.
func linkSockaddr(index uint16, mac parse.MAC) []byte {
	const size, ethernet, dataAt = 54, 6, 8
	b := make([]byte, size)
	copy(b, []byte{size, byte(LinkOnly), byte(index), byte(index >> 8), ethernet, 0, byte(len(mac))})
	copy(b[dataAt:], mac)
	return b
}
