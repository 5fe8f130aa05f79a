//go:build freebsd

package lab

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

const wireHook = "wire"

// These are the EtherTypes of a VLAN tag, of ARP and of IPv6.
const typeVLAN, typeARP, typeIPv6 = 0x8100, 0x0806, 0x86dd

// wire is a netgraph data socket. ngarp itself never opens one.
type wire struct{ fd int }

func netgraphAddress(path []byte) []byte {
	return slices.Concat([]byte{byte(len(path) + 3), unix.AF_NETGRAPH}, path, []byte{0})
}

func openWire(node ngbridge.ID) (*wire, error) {
	const data = 1
	fd, err := unix.Socket(unix.AF_NETGRAPH, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, data)
	if err != nil {
		return nil, err
	}
	to := netgraphAddress(ngbridge.Address{ID: node}.AppendPath(nil))
	if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&to[0])), uintptr(len(to))); errno != 0 {
		_ = unix.Close(fd)
		return nil, errno
	}
	return &wire{fd}, nil
}

func (w *wire) close() { _ = unix.Close(w.fd) }

var broadcast = parse.MAC{0xff, 0xff, 0xff, 0xff, 0xff, 0xff}

// send puts a frame on the wire. As on a real one, it may get lost.
func (l *Lab) send(p Port, to, from parse.MAC, etherType uint16, payload []byte) {
	if l.err != nil {
		return
	}
	if err := l.wire.write(taggedFrame(p, to, from, etherType, payload)); !errors.Is(err, unix.ENOBUFS) {
		l.err = err
	}
}

func taggedFrame(p Port, to, from parse.MAC, etherType uint16, payload []byte) []byte {
	frame := slices.Concat(to, from)
	for _, field := range []uint16{typeVLAN, p.Outer, typeVLAN, p.Inner, etherType} {
		frame = binary.BigEndian.AppendUint16(frame, field)
	}
	return append(frame, payload...)
}

func (w *wire) write(frame []byte) error {
	hook := netgraphAddress([]byte(wireHook))
	_, _, errno := unix.Syscall6(unix.SYS_SENDTO, uintptr(w.fd), uintptr(unsafe.Pointer(&frame[0])), uintptr(len(frame)),
		0, uintptr(unsafe.Pointer(&hook[0])), uintptr(len(hook)))
	if errno != 0 {
		return errno
	}
	return nil
}

// Greet makes a host on a port ask for the router's address, so that the kernel learns it.
func (l *Lab) Greet(p Port, mac parse.MAC, host, router netip.Addr) {
	if host.Is4() {
		request := []byte{0, 1, 8, 0, 6, 4, 0, 1} // This header says Ethernet, IPv4, the lengths of their addresses, and "request".
		l.send(p, broadcast, mac, typeARP, slices.Concat(request, mac, host.AsSlice(), make([]byte, 6), router.AsSlice(), make([]byte, 18)))
		return
	}
	const solicit, advertise, solicitedOverride = 135, 136, 0x60
	// The advertisement confirms the entry, which the kernel would else probe and drop.
	solicitation := slices.Concat([]byte{solicit, 0, 0, 0, 0, 0, 0, 0}, router.AsSlice(), []byte{1, 1}, mac)
	advertisement := slices.Concat([]byte{advertise, 0, 0, 0, solicitedOverride, 0, 0, 0}, host.AsSlice(), []byte{2, 1}, mac)
	l.send(p, p.MAC, mac, typeIPv6, icmp6(host, router, solicitation))
	l.send(p, p.MAC, mac, typeIPv6, icmp6(host, router, advertisement))
}

func icmp6(from, to netip.Addr, message []byte) []byte {
	const protocol, hopLimit = 58, 255
	addresses := slices.Concat(from.AsSlice(), to.AsSlice())
	sum := uint32(len(message) + protocol)
	for pair := range slices.Chunk(slices.Concat(addresses, message), 2) {
		sum += uint32(binary.BigEndian.Uint16(pair))
	}
	for sum > 0xffff {
		sum = sum>>16 + sum&0xffff
	}
	binary.BigEndian.PutUint16(message[2:], ^uint16(sum))
	return slices.Concat([]byte{0x60, 0, 0, 0, 0, byte(len(message)), protocol, hopLimit}, addresses, message)
}
