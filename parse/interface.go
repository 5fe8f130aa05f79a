package parse

import (
	"bytes"
	"net/netip"
)

// Interface is a network interface.
type Interface struct {
	Name      []byte // any bytes; empty in routing-socket events
	MAC       MAC
	Baudrate  uint64
	Epoch     uint32 // uptime in seconds when it was attached
	MTU       uint32
	Flags     InterfaceFlags
	Index     uint16
	Type      IfType
	LinkState LinkState
	HeaderLen uint8
}

// LinkState is what a driver knows of its carrier.
type LinkState uint8

// The link states.
const (
	LinkUnknown LinkState = iota
	LinkDown
	LinkUp
)

// Up reports whether the interface is switched on and not known to lack carrier.
func (i *Interface) Up() bool { return i.Flags&InterfaceUp != 0 && i.LinkState != LinkDown }

// Address is an address of an interface.
type Address struct {
	Prefix netip.Prefix // the address, unmasked, and its prefix length
	Peer   netip.Addr   // the far end if point-to-point, else the broadcast address
	Index  uint16
}

// Multicast is a group that an interface has joined.
type Multicast struct {
	Group netip.Addr // not valid for a link-layer membership
	MAC   MAC
	Index uint16
}

// Announcement says that an interface came or went. A rename is both.
type Announcement struct {
	Name     []byte
	Index    uint16
	Departed bool
}

// Interface decodes a message of [KindInterface].
func (s *Scanner) Interface() (ifc Interface) {
	if s.layout.kind != KindInterface {
		return ifc
	}
	msg := s.Bytes()
	link := s.layout.address(msg, slotIfp).link()
	ifc.Name, ifc.MAC = link.Name, link.MAC
	ifc.Flags, ifc.Index = InterfaceFlags(le.Uint32(msg[8:])), le.Uint16(msg[12:])
	ifc.readIfData(msg[s.layout.ifData:])
	return ifc
}

// Extended reports whether a message of [KindInterface] has the longer header
// of NET_RT_IFLISTL.
func (s *Scanner) Extended() bool {
	return s.layout.kind == KindInterface && s.layout.ifData != interfacePrefixSize
}

// Counters decodes the traffic counters of a message of [KindInterface].
func (s *Scanner) Counters() Counters {
	if s.layout.kind != KindInterface {
		return Counters{}
	}
	return readCounters(s.Bytes()[s.layout.ifData:])
}

// Address decodes a message of [KindAddress].
func (s *Scanner) Address() Address {
	if s.layout.kind != KindAddress {
		return Address{}
	}
	msg := s.Bytes()
	return Address{
		Prefix: s.layout.address(msg, slotNetmask).prefix(s.layout.address(msg, slotIfa).ip()),
		Peer:   s.layout.address(msg, slotBrd).ip(),
		Index:  le.Uint16(msg[12:]),
	}
}

// Multicast decodes a message of [KindMulticast].
func (s *Scanner) Multicast() Multicast {
	if s.layout.kind != KindMulticast {
		return Multicast{}
	}
	msg := s.Bytes()
	group := s.layout.address(msg, slotIfa)
	m := Multicast{Group: group.ip(), MAC: group.link().MAC, Index: le.Uint16(msg[12:])}
	if m.Group.IsValid() {
		m.MAC = s.layout.address(msg, slotGateway).link().MAC
	}
	return m
}

// Announcement decodes a message of [KindAnnouncement].
func (s *Scanner) Announcement() Announcement {
	if s.layout.kind != KindAnnouncement {
		return Announcement{}
	}
	msg := s.Bytes()
	return Announcement{Name: beforeNUL(msg[6:22]), Index: le.Uint16(msg[4:]), Departed: le.Uint16(msg[22:]) == 1}
}

// DecodeIfMIB decodes the ifmibdata of the sysctl net.link.generic.ifdata. It
// holds neither the index nor the MAC.
func DecodeIfMIB(b []byte) (ifc Interface, ok bool) {
	// Alignment decides whether four bytes of padding come before if_data.
	for _, at := range [...]int{56, 52} {
		if len(b) >= at+smallestIfData && ifDataLayoutOf(b[at:]) != nil && at+ifDataSize(b[at:]) == len(b) {
			ifc.Name, ifc.Flags = beforeNUL(b[:16]), InterfaceFlags(le.Uint32(b[20:]))
			ifc.readIfData(b[at:])
			return ifc, true
		}
	}
	return ifc, false
}

func beforeNUL(b []byte) []byte {
	if end := bytes.IndexByte(b, 0); end >= 0 {
		return b[:end:end]
	}
	return b
}
