package parse

// layout is where the parts of one message lie. Once read accepts a message,
// every offset here is inside it, and the decoders need no further checks.
type layout struct {
	kind   Kind
	ifData uint16          // This is the offset of an interface's if_data.
	slots  [rtaxMax]uint16 // These are the offsets of the addresses; zero means absent or empty.
}

// read finds the parts of a message as they would lie on an ABI, and returns what
// is wrong with it, if anything. A message of a type that is not decoded is accepted
// as [KindUnknown], so that a newer kernel's messages can be skipped.
func (l *layout) read(msg []byte, abi ABI) problem {
	*l = layout{}
	word := abi.word()
	switch Type(msg[rtmType]) {
	case TypeAdd, TypeDelete, TypeChange, TypeGet:
		return l.readRoute(msg, word)
	case TypeIfInfo:
		return l.readInterface(msg, word)
	case TypeNewAddr, TypeDelAddr:
		return l.readAddress(msg, word)
	case TypeNewMAddr, TypeDelMAddr:
		l.kind = KindMulticast
		return l.readSlots(msg, ifmAddrs, sizeofIfmaMsghdr, word, word)
	case TypeIfAnnounce:
		l.kind = KindAnnouncement
		if len(msg) != sizeofIfAnnouncemsghdr {
			return "an announcement has 24 bytes"
		}
	}
	return ""
}

// readRoute reads a route or a neighbor. The kernel writes a neighbor as a route to
// one host, with the flag RTF_LLINFO and with the host's MAC as its gateway.
func (l *layout) readRoute(msg []byte, word int) problem {
	if p := l.readSlots(msg, rtmAddrs, metricAt(rtmWords, word), word, word); p != "" {
		return p
	}
	dst, gateway := l.family(msg, rtaxDst), l.family(msg, rtaxGateway)
	if dst == afUnspec {
		return "it has no destination"
	}
	l.kind = KindRoute
	if RouteFlags(le.Uint32(msg[rtmFlags:]))&RouteLLInfo == 0 {
		return ""
	}
	if dst != afInet && dst != afInet6 || gateway != afLink {
		return "a neighbor needs an IP address and a link address"
	}
	// A dump names the interface both in the header and in the link address, so a
	// difference shows damage. An event leaves the header's index at zero.
	if index := le.Uint16(msg[rtmIndex:]); index != 0 && index != le.Uint16(msg[int(l.slots[rtaxGateway])+sdlIndex:]) {
		return "its two interface indexes differ"
	}
	l.kind = KindNeighbor
	return ""
}

func (l *layout) readInterface(msg []byte, word int) problem {
	if len(msg) < ifmData+smallestIfData {
		return problemShortHeader
	}
	l.kind, l.ifData = KindInterface, ifmData
	// Nothing marks the longer header, if_msghdrl. It shows by two lengths that agree
	// with each other, in the place where if_msghdr has the start of its if_data.
	header, dataAt := int(le.Uint16(msg[ifmLen:])), le.Uint16(msg[ifmDataOff:])
	if isLongDataOffset(dataAt) && header == int(dataAt)+ifDataSize(msg[dataAt:]) {
		l.ifData = dataAt
	}
	if ifDataLayoutOf(msg[l.ifData:]) == nil {
		return "its if_data has no known size"
	}
	// A 64-bit kernel pads to 8 even when it writes for a 32-bit process.
	if p := l.readSlots(msg, ifmAddrs, int(l.ifData)+ifDataSize(msg[l.ifData:]), word, sizeofInt64); p != "" {
		return p
	}
	if l.slots[rtaxIfp] == 0 {
		return "" // The message is an event, and events do not carry the name.
	}
	if l.family(msg, rtaxIfp) != afLink {
		return "its name is not a link address"
	}
	if le.Uint16(msg[ifmIndex:]) != le.Uint16(msg[int(l.slots[rtaxIfp])+sdlIndex:]) {
		return "its two interface indexes differ"
	}
	return ""
}

// isLongDataOffset reports whether an if_msghdrl can have its if_data at an offset.
func isLongDataOffset(at uint16) bool { return at == ifmlDataUnpadded || at == ifmlData }

func (l *layout) readAddress(msg []byte, word int) problem {
	if len(msg) < sizeofIfaMsghdr {
		return problemShortHeader
	}
	l.kind = KindAddress
	header, padding := sizeofIfaMsghdr, word
	// The longer header, ifa_msghdrl, shows by two plausible lengths in the place
	// where ifa_msghdr has its metric.
	long, dataAt := int(le.Uint16(msg[ifmLen:])), le.Uint16(msg[ifmDataOff:])
	if dataAt == ifmlData && long >= ifmlData+smallestIfData {
		header, padding = long, sizeofInt64
	}
	if p := l.readSlots(msg, ifmAddrs, header, word, padding); p != "" {
		return p
	}
	if l.family(msg, rtaxIfa) == afUnspec {
		return "it has no address"
	}
	return ""
}

const problemShortHeader problem = "it is shorter than its header"

// readSlots finds the socket addresses that the bit mask at maskAt announces. The
// first starts at offset at, and each is padded to a whole word. Fewer than padding
// bytes may be left after the last: a message whose damaged length took in the next
// message would otherwise hide that one without a fault.
func (l *layout) readSlots(msg []byte, maskAt, at, word, padding int) problem {
	if len(msg) < at {
		return problemShortHeader
	}
	present := le.Uint32(msg[maskAt:])
	if present >= 1<<rtaxMax {
		return "it announces unknown addresses"
	}
	for slot := 0; present != 0; slot, present = slot+1, present>>1 {
		if present&1 == 0 {
			continue
		}
		if at >= len(msg) || at+int(msg[at]) > len(msg) {
			return "an address runs past its end"
		}
		length := int(msg[at])
		isMask := slot == rtaxNetmask || slot == rtaxGenmask
		// An address of length zero still takes up a word. It counts as absent, except
		// as a mask, where it is the /0 of a default route.
		if length == 0 && !isMask {
			at += word
			continue
		}
		if !isMask && !sockaddr(msg[at:at+length]).whole() {
			return "an address is too short for its family"
		}
		l.slots[slot] = uint16(at)
		at += padded(length, word)
	}
	if len(msg)-at >= padding {
		return "bytes are left after its last address"
	}
	return ""
}

// padded returns the room that a socket address of some length takes in a message.
func padded(length, word int) int { return max(word, (length+word-1)&^(word-1)) }

// address returns the socket address in a slot, or nil if there is none.
func (l *layout) address(msg []byte, slot int) sockaddr {
	at := int(l.slots[slot])
	if at == 0 {
		return nil
	}
	return sockaddr(msg[at : at+int(msg[at])])
}

// family returns the family of the address in a slot, or afUnspec if there is none.
func (l *layout) family(msg []byte, slot int) uint8 {
	if l.slots[slot] == 0 {
		return afUnspec
	}
	return msg[int(l.slots[slot])+saFamily]
}
