package probe

import "encoding/binary"

var be = binary.BigEndian

// These describe an Ethernet frame.
const (
	macSize, tagSize, typeSize = 6, 4, 2
	typeAt                     = 2 * macSize
	shortestFrame              = 60
	tagIDMask                  = 0x0fff
	// mostTags bounds the tags of a frame, since a BPF filter cannot loop.
	mostTags = 4

	type8021Q, type8021AD, typeARP, typeIPv6 = 0x8100, 0x88a8, 0x0806, 0x86dd
)

// These describe ARP, as in RFC 826.
const (
	// arpPreamble says Ethernet, IPv4 and the lengths of their addresses.
	arpPreamble          = "\x00\x01\x08\x00\x06\x04"
	arpRequest, arpReply = 1, 2

	arpOperationAt, arpSenderMACAt, arpSenderAt, arpTargetMACAt, arpTargetAt, arpSize = 6, 8, 14, 18, 24, 28
)

// These describe IPv6 and its neighbor discovery, as in RFC 4861.
const (
	ipVersion6, protocolICMPv6 = 6, 58
	// onLink is the hop limit that shows that no router has passed a packet on.
	onLink = 255

	ipLengthAt, ipProtocolAt, ipHopLimitAt, ipSourceAt, ipDestinationAt, ipHeaderSize = 4, 6, 7, 8, 24, 40

	solicitation, advertisement                  = 135, 136
	ndCodeAt, ndChecksumAt, ndTargetAt, ndSize   = 1, 2, 8, 24
	sourceMACOption, targetMACOption, optionUnit = 1, 2, 8
)

var broadcast = [macSize]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff}

func isTag(etherType uint16) bool { return etherType == type8021Q || etherType == type8021AD }

// request writes the frame that asks for a Target into buf. It goes to the Target's MAC, or else to all.
func request(buf []byte, t *Target, toAll bool) []byte {
	toAll = toAll || len(t.MAC) == 0
	toMAC, toIP := broadcast, t.IP.As16()
	switch {
	case !toAll:
		toMAC = [macSize]byte(t.MAC)
	case t.IP.Is6():
		// This is the solicited-node group, which ends as the address does.
		toIP = [16]byte{0: 0xff, 1: 0x02, 11: 0x01, 12: 0xff, 13: toIP[13], 14: toIP[14], 15: toIP[15]}
		toMAC = [macSize]byte{0x33, 0x33, toIP[12], toIP[13], toIP[14], toIP[15]}
	}
	frame := append(append(buf[:0], toMAC[:]...), t.SourceMAC...)
	for _, tag := range t.Tags {
		frame = be.AppendUint16(be.AppendUint16(frame, tag.Protocol), tag.ID)
	}
	if t.IP.Is6() {
		return appendSolicitation(be.AppendUint16(frame, typeIPv6), t, toIP)
	}
	frame = appendARP(be.AppendUint16(frame, typeARP), t)
	// The frame must still be long enough once switches have taken its tags off.
	for len(frame) < shortestFrame+tagSize*len(t.Tags) {
		frame = append(frame, 0)
	}
	return frame
}

func appendARP(b []byte, t *Target) []byte {
	source, target, unknown := t.SourceIP.As4(), t.IP.As4(), [macSize]byte{}
	b = be.AppendUint16(append(b, arpPreamble...), arpRequest)
	b = append(append(b, t.SourceMAC...), source[:]...)
	return append(append(b, unknown[:]...), target[:]...)
}

func appendSolicitation(b []byte, t *Target, to [16]byte) []byte {
	start, source, target := len(b), t.SourceIP.As16(), t.IP.As16()
	b = append(b, ipVersion6<<4, 0, 0, 0, 0, ndSize+optionUnit, protocolICMPv6, onLink)
	b = append(append(b, source[:]...), to[:]...)
	b = append(append(b, solicitation, 0, 0, 0, 0, 0, 0, 0), target[:]...)
	b = append(append(b, sourceMACOption, 1), t.SourceMAC...)
	be.PutUint16(b[start+ipHeaderSize+ndChecksumAt:], checksum(b[start:]))
	return b
}

// checksum returns ICMPv6's checksum for an IPv6 packet of even length. It is 0 if the packet has the right one.
func checksum(packet []byte) uint16 {
	sum := uint32(len(packet) - ipHeaderSize + protocolICMPv6)
	for at := ipSourceAt; at < len(packet); at += 2 {
		sum += uint32(be.Uint16(packet[at:]))
	}
	for sum > 0xffff {
		sum = sum>>16 + sum&0xffff
	}
	return ^uint16(sum)
}
