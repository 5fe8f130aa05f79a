package parse

import (
	"bytes"
	"iter"
	"net/netip"
)

// Interface is a network interface.
type Interface struct {
	Name      []byte         // Name can hold any bytes. Events on a routing socket leave it empty.
	MAC       MAC            // MAC is empty if the interface has no link-layer address.
	Baudrate  uint64         // Baudrate is the speed of the line in bits a second.
	Epoch     uint32         // Epoch is the system's uptime, in seconds, when the interface was attached.
	MTU       uint32         // MTU is the size of the largest packet that it can send.
	Flags     InterfaceFlags // Flags are those that ifconfig shows.
	Index     uint16         // Index is the number by which other records name the interface.
	Type      IfType         // Type is the kind of link.
	LinkState LinkState      // LinkState says whether the link has carrier.
	HeaderLen uint8          // HeaderLen is the size of the link-layer header in bytes.
}

// LinkState is what a driver knows of its carrier.
type LinkState uint8

// These are the kernel's LINK_STATE_* values. A driver that cannot sense carrier
// leaves its state at LinkUnknown.
const (
	LinkUnknown LinkState = iota
	LinkDown
	LinkUp
)

// Up reports whether the interface is switched on and not known to lack carrier.
func (i *Interface) Up() bool {
	return i.Flags&InterfaceUp != 0 && i.LinkState != LinkDown
}

// Address is an address of an interface.
type Address struct {
	Prefix netip.Prefix // Prefix is the address, with its host bits, and its prefix length.
	Peer   netip.Addr   // Peer is the far end of a point-to-point link, or else the broadcast address.
	Index  uint16       // Index is the interface that has the address.
	// VHID is the CARP virtual host that shares the address, or zero for none. Only a
	// dump of NET_RT_IFLISTL has it, so in any other it is always zero.
	VHID uint8
}

// Announcement says that an interface came or went. The kernel announces a rename
// as a departure and then an arrival.
type Announcement struct {
	Name     []byte // Name is the interface's name.
	Index    uint16 // Index is the interface's index.
	Departed bool   // Departed is true if the interface went, and false if it came.
}

// Interface decodes a message of [KindInterface].
func (s *Scanner) Interface() (ifc Interface) {
	s.InterfaceInto(&ifc)
	return ifc
}

// InterfaceInto is [Scanner.Interface] for a long list, where copying each result would cost as much as decoding it.
func (s *Scanner) InterfaceInto(ifc *Interface) {
	if s.Kind() != KindInterface {
		*ifc = Interface{}
		return
	}
	msg := s.Bytes()
	ifc.Name, ifc.MAC = nil, nil
	if at := s.layout.slots[rtaxIfp]; at != 0 {
		ifc.Name, ifc.MAC = sockaddr(msg[at:]).name(), sockaddr(msg[at:]).mac()
	}
	ifc.Flags, ifc.Index = InterfaceFlags(le.Uint32(msg[ifmFlags:])), le.Uint16(msg[ifmIndex:])
	ifc.readIfData(msg[s.layout.ifData:])
}

// SkipInterfaces passes over the interfaces ahead that are not wanted, and over their
// addresses. It checks only the lengths of what it skips, so that costs far less than
// [Scanner.Next] does. Call that afterwards, for the wanted interface, a fault or the end.
func (s *Scanner) SkipInterfaces(wanted func(index uint16, flags InterfaceFlags) bool) {
	if s.err != nil {
		return
	}
	for skipping := false; ; {
		msg, problem := frame(s.dump[s.end:])
		if problem != "" || len(msg) < sizeofIfaMsghdr {
			return
		}
		if Type(msg[rtmType]) == TypeIfInfo {
			skipping = !wanted(le.Uint16(msg[ifmIndex:]), InterfaceFlags(le.Uint32(msg[ifmFlags:])))
		}
		if !skipping {
			return
		}
		s.skip(msg)
	}
}

// InterfaceRecords yields the index of each interface in a list, and its record together with those of
// its addresses. It checks only their lengths, and ends at the first that is wrong.
func InterfaceRecords(list []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		start, end := -1, 0
		for {
			msg, problem := frame(list[end:])
			isLast := problem != "" || len(msg) < sizeofIfaMsghdr
			if isLast || Type(msg[rtmType]) == TypeIfInfo {
				if start >= 0 && !yield(le.Uint16(list[start+ifmIndex:]), list[start:end]) || isLast {
					return
				}
				start = end
			}
			end += len(msg)
		}
	}
}

// NewCounters returns the counters in the newer of two sets of [InterfaceRecords] from NET_RT_IFLIST, if
// they differ in no other byte. That costs far less than decoding them.
func NewCounters(older, newer []byte) (c Counters, same bool) {
	if len(older) != len(newer) || len(newer) < ifmData+sizeofIfData || ifDataLayoutOf(newer[ifmData:]) != &ifDataCurrent {
		return c, false
	}
	from, to := ifmData+ifDataCurrent.counters, ifmData+ifDataCurrent.epoch
	return readCounters(newer[ifmData:]), bytes.Equal(older[:from], newer[:from]) && bytes.Equal(older[to:], newer[to:])
}

// InterfaceHead returns only the index and the flags of [Scanner.Interface], at a
// fraction of its cost. They are zero for any other kind of message.
func (s *Scanner) InterfaceHead() (index uint16, flags InterfaceFlags) {
	if s.Kind() != KindInterface {
		return 0, 0
	}
	return le.Uint16(s.dump[s.start+ifmIndex:]), InterfaceFlags(le.Uint32(s.dump[s.start+ifmFlags:]))
}

// Extended reports whether a message of [KindInterface] has the longer header
// of NET_RT_IFLISTL.
func (s *Scanner) Extended() bool {
	return s.Kind() == KindInterface && s.layout.ifData != ifmData
}

// Counters decodes the traffic counters of a message of [KindInterface].
func (s *Scanner) Counters() Counters {
	if s.Kind() != KindInterface {
		return Counters{}
	}
	return readCounters(s.Bytes()[s.layout.ifData:])
}

// LastChange returns the bytes of ifi_lastchange in a message of [KindInterface]. They
// differ once the interface has been made again, or has got another setting.
func (s *Scanner) LastChange() []byte {
	if s.Kind() != KindInterface {
		return nil
	}
	data := s.Bytes()[s.layout.ifData:]
	l := ifDataLayoutOf(data)
	return data[l.epoch+l.width : min(ifDataSize(data), len(data))]
}

// Address decodes a message of [KindAddress].
func (s *Scanner) Address() Address {
	if s.Kind() != KindAddress {
		return Address{}
	}
	msg := s.Bytes()
	return Address{
		Prefix: s.layout.address(msg, rtaxNetmask).prefix(s.layout.address(msg, rtaxIfa).ip()),
		Peer:   s.layout.address(msg, rtaxBrd).ip(),
		Index:  le.Uint16(msg[ifmIndex:]),
		VHID:   addressVHID(msg),
	}
}

// addressVHID returns the ifi_vhid of an ifa_msghdrl, and zero for an ifa_msghdr, which has no if_data.
func addressVHID(msg []byte) uint8 {
	const ifiVHID = 5
	header := int(le.Uint16(msg[ifmLen:]))
	if le.Uint16(msg[ifmDataOff:]) != ifmlData || header < ifmlData+smallestIfData || header > len(msg) {
		return 0
	}
	return msg[ifmlData+ifiVHID]
}

// AddressIndex returns only the index of [Scanner.Address], at a fraction of its
// cost. It is zero for any other kind of message.
func (s *Scanner) AddressIndex() uint16 {
	if s.Kind() != KindAddress {
		return 0
	}
	return le.Uint16(s.dump[s.start+ifmIndex:])
}

// Announcement decodes a message of [KindAnnouncement].
func (s *Scanner) Announcement() Announcement {
	if s.Kind() != KindAnnouncement {
		return Announcement{}
	}
	msg := s.Bytes()
	return Announcement{
		Name:     beforeNUL(msg[ifanName : ifanName+ifNameSize]),
		Index:    le.Uint16(msg[ifanIndex:]),
		Departed: le.Uint16(msg[ifanWhat:]) == ifanDeparture,
	}
}

// DecodeIfMIB decodes a struct ifmibdata, which the sysctl net.link.generic.ifdata
// returns for one interface, and reports whether b is one. The struct holds neither
// the index nor the MAC.
func DecodeIfMIB(b []byte) (ifc Interface, ok bool) {
	// The ABI decides whether four bytes of padding come before if_data. The right
	// place is the one at which an if_data of a known size ends exactly with b.
	for _, at := range [...]int{ifmdData, ifmdDataUnpadded} {
		if len(b) >= at+smallestIfData && ifDataLayoutOf(b[at:]) != nil && at+ifDataSize(b[at:]) == len(b) {
			ifc.Name, ifc.Flags = beforeNUL(b[:ifNameSize]), InterfaceFlags(le.Uint32(b[ifmdFlags:]))
			ifc.readIfData(b[at:])
			return ifc, true
		}
	}
	return ifc, false
}

// beforeNUL returns the text of a C string. All of b is text if it has no NUL.
func beforeNUL(b []byte) []byte {
	if end := bytes.IndexByte(b, 0); end >= 0 {
		return b[:end:end]
	}
	return b
}
