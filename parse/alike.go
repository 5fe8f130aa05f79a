package parse

// This file checks runs of messages that have one layout. It makes every check that
// [layout.read] would, at less cost, because it only compares and has nothing to search for.

// A head is the start of a neighbor or an interface, with every field that decides where its addresses lie.
type head = [ifmData + ifiDatalen + sizeofShort]byte

// countAlike returns for how many messages at the start of rest the layout of an earlier one holds.
func (l *layout) countAlike(first, rest []byte, most int) (count int) {
	var linkAt, otherAt uint16
	var indexAt int
	switch {
	case l.kind == KindNeighbor && le.Uint32(first[rtmAddrs:]) == 1<<rtaxDst|1<<rtaxGateway:
		linkAt, otherAt, indexAt = l.slots[rtaxGateway], l.slots[rtaxDst], rtmIndex
	case l.kind == KindInterface && le.Uint32(first[ifmAddrs:]) == 1<<rtaxIfp && l.slots[rtaxIfp] != 0 && l.ifData == ifmData:
		linkAt, otherAt, indexAt = l.slots[rtaxIfp], l.slots[rtaxIfp], ifmIndex
	default:
		return 0
	}
	// The first two bytes of an address are its length and family.
	was, wasLink, wasOther := (*head)(first), le.Uint16(first[linkAt:]), le.Uint16(first[otherAt:])
	for ; count < most && len(rest) >= len(first); count, rest = count+1, rest[len(first):] {
		next := (*head)(rest)
		// The first four bytes of a message are its length, version and type.
		if le.Uint32(next[:]) != le.Uint32(was[:]) || l.kind == KindNeighbor && !neighborsAlike(was, next) || l.kind == KindInterface && !interfacesAlike(was, next) {
			break
		}
		// The link address must name the header's interface, and hold its name and MAC.
		link := (*[sdlData]byte)(rest[linkAt:])
		if le.Uint16(link[:]) != wasLink || le.Uint16(rest[otherAt:]) != wasOther || le.Uint16(link[sdlIndex:]) != le.Uint16(next[indexAt:]) ||
			sdlData+int(link[sdlNlen])+int(link[sdlAlen]) > int(link[saLen]) {
			break
		}
	}
	return count
}

func neighborsAlike(was, next *head) bool {
	return le.Uint32(next[rtmAddrs:]) == le.Uint32(was[rtmAddrs:]) && RouteFlags(le.Uint32(next[rtmFlags:]))&RouteLLInfo != 0
}

func interfacesAlike(was, next *head) bool {
	const sizeAt = ifmData + ifiDatalen
	return le.Uint32(next[ifmAddrs:]) == le.Uint32(was[ifmAddrs:]) && le.Uint16(next[sizeAt:]) == le.Uint16(was[sizeAt:]) &&
		!isLongDataOffset(le.Uint16(next[ifmDataOff:]))
}
