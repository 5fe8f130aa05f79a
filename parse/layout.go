package parse

// The socket addresses that a message can carry, in wire order.
const (
	slotDst = iota
	slotGateway
	slotNetmask
	slotGenmask
	slotIfp
	slotIfa
	slotAuthor
	slotBrd
	slotCount
)

// Header sizes. rt_msghdr is fixed fields and then words, counted by metric*.
const (
	routeFixedSize      = 32
	routeWords          = 15
	interfacePrefixSize = 16
	addressHeaderSize   = 20
	announcementSize    = 24
)

// layout is where the parts of one message lie. Once read accepts a message,
// every offset here is inside it, and the decoders need no further checks.
type layout struct {
	kind   Kind
	ifData uint16
	slots  [slotCount]uint16 // 0 if absent or empty
}

func (l *layout) read(msg []byte, abi ABI) problem {
	*l = layout{}
	word := abi.word()
	switch Type(msg[3]) {
	case TypeAdd, TypeDelete, TypeChange, TypeGet:
		return l.readRoute(msg, word)
	case TypeIfInfo:
		return l.readInterface(msg, word)
	case TypeNewAddr, TypeDelAddr:
		return l.readAddress(msg, word)
	case TypeNewMAddr, TypeDelMAddr:
		l.kind = KindMulticast
		return l.readSlots(msg, 4, interfacePrefixSize, word, word)
	case TypeIfAnnounce:
		l.kind = KindAnnouncement
		if len(msg) != announcementSize {
			return "an announcement has 24 bytes"
		}
	}
	return ""
}

func (l *layout) readRoute(msg []byte, word int) problem {
	if p := l.readSlots(msg, 12, routeFixedSize+routeWords*word, word, word); p != "" {
		return p
	}
	dst, gateway := l.family(msg, slotDst), l.family(msg, slotGateway)
	if dst == 0 {
		return "it has no destination"
	}
	l.kind = KindRoute
	if RouteFlags(le.Uint32(msg[8:]))&RouteLLInfo == 0 {
		return ""
	}
	if dst != familyInet && dst != familyInet6 || gateway != familyLink {
		return "a neighbor needs an IP address and a link address"
	}
	// Events leave the header's index at zero.
	if index := le.Uint16(msg[4:]); index != 0 && index != le.Uint16(msg[int(l.slots[slotGateway])+2:]) {
		return "its two interface indexes differ"
	}
	l.kind = KindNeighbor
	return ""
}

// fitsNext reports whether the layout of one neighbor holds for the next, as it
// does throughout an undamaged dump. It checks all that readRoute would.
func (l *layout) fitsNext(last, next []byte) bool {
	const onlyDstAndGateway = 1<<slotDst | 1<<slotGateway
	dst, link := int(l.slots[slotDst]), next[l.slots[slotGateway]:]
	return le.Uint32(next) == le.Uint32(last) && le.Uint32(next[12:]) == onlyDstAndGateway && le.Uint32(last[12:]) == onlyDstAndGateway &&
		RouteFlags(le.Uint32(next[8:]))&RouteLLInfo != 0 && le.Uint16(next[dst:]) == le.Uint16(last[dst:]) &&
		le.Uint16(link) == le.Uint16(last[l.slots[slotGateway]:]) && le.Uint16(link[2:]) == le.Uint16(next[4:]) &&
		8+int(link[5])+int(link[6]) <= int(link[0])
}

func (l *layout) readInterface(msg []byte, word int) problem {
	if len(msg) < interfacePrefixSize+smallestIfData {
		return problemShortHeader
	}
	l.kind, l.ifData = KindInterface, interfacePrefixSize
	// if_msghdrl has two lengths where if_msghdr has the start of if_data.
	header, dataAt := int(le.Uint16(msg[16:])), le.Uint16(msg[18:])
	if (dataAt == 20 || dataAt == 24) && header == int(dataAt)+ifDataSize(msg[dataAt:]) {
		l.ifData = dataAt
	}
	if ifDataLayoutOf(msg[l.ifData:]) == nil {
		return "its if_data has no known size"
	}
	// A 64-bit kernel pads to 8 even when it writes for a 32-bit process.
	if p := l.readSlots(msg, 4, int(l.ifData)+ifDataSize(msg[l.ifData:]), word, 8); p != "" {
		return p
	}
	if l.slots[slotIfp] == 0 {
		return "" // an event, which has no name
	}
	if l.family(msg, slotIfp) != familyLink {
		return "its name is not a link address"
	}
	if le.Uint16(msg[12:]) != le.Uint16(msg[int(l.slots[slotIfp])+2:]) {
		return "its two interface indexes differ"
	}
	return ""
}

func (l *layout) readAddress(msg []byte, word int) problem {
	if len(msg) < addressHeaderSize {
		return problemShortHeader
	}
	l.kind = KindAddress
	header, padding := addressHeaderSize, word
	// ifa_msghdrl has two lengths where ifa_msghdr has the metric.
	if long, dataAt := int(le.Uint16(msg[16:])), le.Uint16(msg[18:]); dataAt == 24 && long >= 24+smallestIfData {
		header, padding = long, 8
	}
	if p := l.readSlots(msg, 4, header, word, padding); p != "" {
		return p
	}
	if l.family(msg, slotIfa) == 0 {
		return "it has no address"
	}
	return ""
}

const problemShortHeader problem = "it is shorter than its header"

// readSlots finds the addresses that the bit mask at maskAt announces. They
// must fill the message: a length that took in the next record would hide it.
func (l *layout) readSlots(msg []byte, maskAt, at, word, padding int) problem {
	if len(msg) < at {
		return problemShortHeader
	}
	present := le.Uint32(msg[maskAt:])
	if present >= 1<<slotCount {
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
		isMask := slot == slotNetmask || slot == slotGenmask
		if length == 0 && !isMask {
			at += word
			continue
		}
		if !isMask && !sockaddr(msg[at:at+length]).whole() {
			return "an address is too short for its family"
		}
		l.slots[slot] = uint16(at)
		at += max(word, (length+word-1)&^(word-1))
	}
	if len(msg)-at >= padding {
		return "bytes are left after its last address"
	}
	return ""
}

func (l *layout) address(msg []byte, slot int) sockaddr {
	at := int(l.slots[slot])
	if at == 0 {
		return nil
	}
	return sockaddr(msg[at : at+int(msg[at])])
}

func (l *layout) family(msg []byte, slot int) uint8 {
	if l.slots[slot] == 0 {
		return 0
	}
	return msg[int(l.slots[slot])+1]
}
