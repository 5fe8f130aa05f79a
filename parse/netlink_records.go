package parse

import "net/netip"

// Errno decodes a message of [KindStatus]: FreeBSD's error number, or zero.
func (s *NetlinkScanner) Errno() int {
	if s.kind != KindStatus {
		return 0
	}
	// The sign differs between releases.
	errno := int(int32(le.Uint32(s.Bytes()[16:])))
	return max(errno, -errno)
}

// Neighbor decodes a message of [KindNeighbor], with its state and flags as the
// routing socket would give them.
func (s *NetlinkScanner) Neighbor() (n Neighbor) {
	if s.kind != KindNeighbor {
		return n
	}
	msg := s.Bytes()
	n.Index, n.Flags, n.WallClock = le.Uint16(msg[20:]), neighborFlags(msg[26]), true
	n.Expire = ExpireUnknown
	for id, value := range attributes(msg[s.attributesAt:]) {
		switch id {
		case neighborDst:
			n.IP = attributeIP(value)
		case neighborMAC:
			n.MAC = value
		case neighborProbes:
			n.Probes = attributeUint32(value)
		case neighborFreeBSD:
			n.Expire = deadline(value)
		}
	}
	if n.Flags&RouteStatic != 0 {
		n.Expire = 0
	}
	if n.IP.Is6() {
		n.State = neighborState(le.Uint16(msg[24:]))
	}
	return n
}

func deadline(nested []byte) int64 {
	for id, value := range attributes(nested) {
		// The negative expiry that 14.0's arp -s leaves comes out as -1, 0 or 1.
		if at := attributeUint32(value); id == neighborDeadline && at+1 > 2 {
			return int64(at)
		}
	}
	return 0
}

func neighborFlags(ntf uint8) RouteFlags {
	flags := RouteUp | RouteHost | RouteLLInfo
	for bit, flag := range [8]RouteFlags{1: RoutePinned, 3: RouteAnnounce, 6: RouteStatic, 7: RouteGateway} {
		if ntf>>bit&1 != 0 {
			flags |= flag
		}
	}
	return flags
}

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
	if s.kind != KindInterface {
		return ifc
	}
	msg := s.Bytes()
	ifc.Type, ifc.Index, ifc.Flags = IfType(msg[18]), le.Uint16(msg[20:]), InterfaceFlags(le.Uint32(msg[24:]))
	for id, value := range attributes(msg[s.attributesAt:]) {
		const operDown, operUp = "\x02", "\x06"
		switch {
		case id == linkName:
			ifc.Name = beforeNUL(value)
		case id == linkMAC:
			ifc.MAC = value
		case id == linkMTU:
			ifc.MTU = attributeUint32(value)
		case id == linkState && string(value) == operUp:
			ifc.LinkState = LinkUp
		case id == linkState && string(value) == operDown:
			ifc.LinkState = LinkDown
		}
	}
	return ifc
}

// Description returns the description (IFLA_IFALIAS) of the interface in a
// message of [KindInterface], or nil if it has none. The bytes point into the
// dump.
func (s *NetlinkScanner) Description() []byte {
	if s == nil || s.kind != KindInterface {
		return nil
	}
	for id, value := range attributes(s.Bytes()[s.attributesAt:]) {
		if id != linkDescription {
			continue
		}
		if text := beforeNUL(value); len(text) > 0 {
			return text
		}
	}
	return nil
}

// Address decodes a message of [KindAddress].
func (s *NetlinkScanner) Address() Address {
	if s.kind != KindAddress {
		return Address{}
	}
	msg := s.Bytes()
	var local, peer, broadcast netip.Addr
	for id, value := range attributes(msg[s.attributesAt:]) {
		switch id {
		case addressLocal:
			local = attributeIP(value)
		case addressPeer:
			peer = attributeIP(value)
		case addressBroadcast:
			broadcast = attributeIP(value)
		}
	}
	if !local.IsValid() || local == peer {
		local, peer = peer, broadcast
	}
	return Address{Prefix: netip.PrefixFrom(local, int(msg[17])), Peer: peer, Index: le.Uint16(msg[20:])}
}
