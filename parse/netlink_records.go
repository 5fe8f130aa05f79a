package parse

import (
	"math"
	"net/netip"
)

// Errno decodes a message of [KindStatus]. It returns FreeBSD's number for the
// error, or zero for success.
func (s *NetlinkScanner) Errno() int {
	if s.Kind() != KindStatus {
		return 0
	}
	// Some releases send the number negated and others do not, so the sign is dropped.
	errno := int(int32(le.Uint32(s.Bytes()[nlmsgerrError:])))
	return max(errno, -errno)
}

// Neighbor decodes a message of [KindNeighbor], with its state and flags as the
// routing socket would give them.
func (s *NetlinkScanner) Neighbor() (n Neighbor) {
	if s.Kind() != KindNeighbor {
		return n
	}
	msg := s.Bytes()
	n.Index, n.Flags, n.WallClock = le.Uint16(msg[netlinkIfindex:]), neighborFlags(msg[ndmFlags]), true
	n.Expire = ExpireUnknown
	for id, value := range attributes(msg[s.attributesAt:]) {
		switch id {
		case ndaDst:
			n.IP = attributeIP(value)
		case ndaLladdr:
			n.MAC = value
		case ndaProbes:
			n.Probes = attributeUint32(value)
		case ndaFreeBSD:
			n.Expire = deadline(value)
		}
	}
	// A static entry never ends, whether or not the message gives it a time.
	if n.Flags&RouteStatic != 0 {
		n.Expire = 0
	}
	if n.IP.Is6() {
		n.State = neighborState(le.Uint16(msg[ndmState:]))
	}
	return n
}

// deadline returns the expiry among the attributes inside NDA_FREEBSD, or zero if
// the entry has none.
func deadline(nested []byte) int64 {
	for id, value := range attributes(nested) {
		// On FreeBSD 14.0, arp -s leaves a negative expiry on a permanent entry. It
		// arrives here as -1, 0 or 1, none of which is a real time.
		at := attributeUint32(value)
		never := at == math.MaxUint32 || at <= 1
		if id == ndafNextStateTS && !never {
			return int64(at)
		}
	}
	return 0
}

// neighborFlags turns netlink's NTF_* flags into those of the routing socket.
func neighborFlags(ntf uint8) RouteFlags {
	flags := RouteUp | RouteHost | RouteLLInfo
	if ntf&ntfSelf != 0 {
		flags |= RoutePinned
	}
	if ntf&ntfProxy != 0 {
		flags |= RouteAnnounce
	}
	if ntf&ntfSticky != 0 {
		flags |= RouteStatic
	}
	if ntf&ntfRouter != 0 {
		flags |= RouteGateway
	}
	return flags
}

// neighborState turns netlink's NUD_* state into that of the routing socket. Netlink
// has one bit for each state, in the same order.
func neighborState(nud uint16) NDState {
	for state := NDIncomplete; state <= NDProbe; state++ {
		if nud == 1<<state {
			return state
		}
	}
	return NDNoState
}

// Interface decodes a message of [KindInterface]. Netlink has no baud rate,
// epoch or header length.
func (s *NetlinkScanner) Interface() (ifc Interface) {
	if s.Kind() != KindInterface {
		return ifc
	}
	msg := s.Bytes()
	ifc.Type, ifc.Index, ifc.Flags = IfType(msg[ifinfoType]), le.Uint16(msg[netlinkIfindex:]), InterfaceFlags(le.Uint32(msg[ifinfoFlags:]))
	for id, value := range attributes(msg[s.attributesAt:]) {
		switch {
		case id == iflaIfname:
			ifc.Name = beforeNUL(value)
		case id == iflaAddress:
			ifc.MAC = value
		case id == iflaMTU:
			ifc.MTU = attributeUint32(value)
		case id == iflaOperstate && len(value) == sizeofChar && value[0] == ifOperUp:
			ifc.LinkState = LinkUp
		case id == iflaOperstate && len(value) == sizeofChar && value[0] == ifOperDown:
			ifc.LinkState = LinkDown
		}
	}
	return ifc
}

// Description returns the description (IFLA_IFALIAS) of the interface in a
// message of [KindInterface], or nil if it has none. The bytes point into the
// dump.
func (s *NetlinkScanner) Description() []byte {
	if s.Kind() != KindInterface || len(s.description) == 0 {
		return nil
	}
	return s.description
}

// Address decodes a message of [KindAddress].
func (s *NetlinkScanner) Address() Address {
	if s.Kind() != KindAddress {
		return Address{}
	}
	msg := s.Bytes()
	var local, peer, broadcast netip.Addr
	for id, value := range attributes(msg[s.attributesAt:]) {
		switch id {
		case ifaLocal:
			local = attributeIP(value)
		case ifaAddress:
			peer = attributeIP(value)
		case ifaBroadcast:
			broadcast = attributeIP(value)
		}
	}
	// On a point-to-point link, IFA_LOCAL is the interface's address and IFA_ADDRESS
	// is the far end. On any other, IFA_ADDRESS is the interface's address, and
	// IFA_LOCAL repeats it or is absent.
	if !local.IsValid() || local == peer {
		local, peer = peer, broadcast
	}
	return Address{Prefix: netip.PrefixFrom(local, int(msg[ifaPrefixlen])), Peer: peer, Index: le.Uint16(msg[netlinkIfindex:])}
}
