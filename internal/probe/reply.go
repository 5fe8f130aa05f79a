package probe

import (
	"net/netip"

	"golang.org/x/net/bpf"
)

// longestReply is where the kernel cuts a frame. It leaves an advertisement room for several options.
const longestReply = 160

// replyFilter passes only ARP replies and neighbor advertisements, so that the kernel copies none of the trunk's traffic.
func replyFilter() []bpf.RawInstruction {
	const payloadAt = typeAt + typeSize
	// Register X holds the length of the tags so far.
	var program []bpf.Instruction
	for tags := range uint32(mostTags) {
		const stepsPerTag = 4
		toPayload := uint8(stepsPerTag*(mostTags-tags-1) + 1)
		program = append(program,
			bpf.LoadAbsolute{Off: typeAt + tags*tagSize, Size: 2},
			bpf.JumpIf{Val: type8021Q, SkipTrue: 1},
			bpf.JumpIf{Val: type8021AD, SkipFalse: toPayload},
			bpf.LoadConstant{Dst: bpf.RegX, Val: (tags + 1) * tagSize})
	}
	program = append(program,
		bpf.LoadIndirect{Off: typeAt, Size: 2},
		bpf.JumpIf{Val: typeARP, SkipFalse: 2},
		bpf.LoadIndirect{Off: payloadAt + arpOperationAt, Size: 2},
		bpf.JumpIf{Val: arpReply, SkipTrue: 5, SkipFalse: 6},
		bpf.JumpIf{Val: typeIPv6, SkipFalse: 5},
		bpf.LoadIndirect{Off: payloadAt + ipProtocolAt, Size: 2},
		bpf.JumpIf{Val: protocolICMPv6<<8 | onLink, SkipFalse: 3},
		bpf.LoadIndirect{Off: payloadAt + ipHeaderSize, Size: 1},
		bpf.JumpIf{Val: advertisement, SkipFalse: 1},
		bpf.RetConstant{Val: longestReply},
		bpf.RetConstant{Val: 0})
	// Not every kernel starts with X at zero.
	assembled, err := bpf.Assemble(append([]bpf.Instruction{bpf.LoadConstant{Dst: bpf.RegX}}, program...))
	if err != nil {
		panic(err) // The program is a constant.
	}
	return assembled
}

// exchange is all that a probe and its reply must agree on.
type exchange struct {
	tags         [mostTags]Tag
	depth        uint8
	routerMAC    [macSize]byte
	router, host [16]byte
}

func exchangeOf(t *Target) exchange {
	e := exchange{routerMAC: [macSize]byte(t.SourceMAC), router: t.SourceIP.As16(), host: t.IP.As16()}
	for _, tag := range t.Tags {
		e.addTag(tag)
	}
	return e
}

// addTag leaves out a tag with ID 0, which carries only a priority.
func (e *exchange) addTag(tag Tag) {
	if tag.ID != 0 {
		e.tags[e.depth] = tag
		e.depth++
	}
}

// reply is a host's answer.
type reply struct {
	exchange
	hostMAC [macSize]byte
}

// decode reads a frame, which anybody on the trunk may have made up, and reports whether it is a reply.
func (r *reply) decode(frame []byte) bool {
	if len(frame) < typeAt+typeSize {
		return false
	}
	r.routerMAC, r.hostMAC = [macSize]byte(frame), [macSize]byte(frame[macSize:])
	rest := frame[typeAt:]
	for tags := 0; tags < mostTags && isTag(be.Uint16(rest)) && len(rest) >= tagSize+typeSize; tags++ {
		r.addTag(Tag{be.Uint16(rest), be.Uint16(rest[typeSize:]) & tagIDMask})
		rest = rest[tagSize:]
	}
	switch be.Uint16(rest) {
	case typeARP:
		return r.decodeARP(rest[typeSize:])
	case typeIPv6:
		return r.decodeAdvertisement(rest[typeSize:])
	}
	return false
}

func (r *reply) decodeARP(packet []byte) bool {
	if len(packet) < arpSize || string(packet[:len(arpPreamble)]) != arpPreamble || be.Uint16(packet[arpOperationAt:]) != arpReply {
		return false
	}
	// Some hosts broadcast their replies, and name the router only inside.
	if r.routerMAC == broadcast {
		r.routerMAC = [macSize]byte(packet[arpTargetMACAt:])
	}
	r.hostMAC = [macSize]byte(packet[arpSenderMACAt:])
	r.host = netip.AddrFrom4([4]byte(packet[arpSenderAt:])).As16()
	r.router = netip.AddrFrom4([4]byte(packet[arpTargetAt:])).As16()
	return true
}

func (r *reply) decodeAdvertisement(packet []byte) bool {
	if len(packet) < ipHeaderSize+ndSize || packet[0]>>4 != ipVersion6 || packet[ipProtocolAt] != protocolICMPv6 || packet[ipHopLimitAt] != onLink {
		return false
	}
	length, message := int(be.Uint16(packet[ipLengthAt:])), packet[ipHeaderSize:]
	if length < ndSize || length%optionUnit != 0 || message[0] != advertisement || message[ndCodeAt] != 0 {
		return false
	}
	// One that was cut short has no checksum to check.
	if length <= len(message) {
		message = message[:length]
		if checksum(packet[:ipHeaderSize+length]) != 0 {
			return false
		}
	}
	// The reply to a unicast solicitation may have no option, and then the frame's source stands.
	for options := message[ndSize:]; len(options) >= optionUnit; {
		size := int(options[1]) * optionUnit
		if size == 0 {
			return false
		}
		if options[0] == targetMACOption && size == optionUnit {
			r.hostMAC = [macSize]byte(options[2:])
		}
		options = options[min(size, len(options)):]
	}
	r.host, r.router = [16]byte(message[ndTargetAt:]), [16]byte(packet[ipDestinationAt:])
	// An IPv4 address in IPv6's form must not pass for the reply to an ARP request.
	return !netip.AddrFrom16(r.host).Is4In6()
}
