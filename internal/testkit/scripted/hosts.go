package scripted

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

var be = binary.BigEndian

// Host is a machine on a circuit that answers for one address.
type Host struct {
	Trunk string   // Trunk may be empty, and then the host is on every trunk.
	Tags  []uint16 // Tags has the outermost first.
	IP    netip.Addr
	MAC   parse.MAC
}

// Hosts returns a [Kernel.Wire] on which hosts answer ARP requests and neighbor solicitations.
// Like real ones, they ignore a frame for another MAC, and a solicitation that breaks RFC 4861.
func Hosts(hosts ...Host) func(trunk string, frame []byte) [][]byte {
	byIP := map[netip.Addr][]Host{}
	for _, h := range hosts {
		h.IP = h.IP.WithZone("")
		byIP[h.IP] = append(byIP[h.IP], h)
	}
	return func(trunk string, frame []byte) (replies [][]byte) {
		q := readQuestion(frame)
		for _, h := range byIP[q.ip] {
			isForIt := bytes.Equal(q.to, h.MAC) || bytes.Equal(q.to, q.everybody)
			if isForIt && slices.Equal(q.tags, h.Tags) && (h.Trunk == "" || h.Trunk == trunk) {
				replies = append(replies, q.reply(h))
			}
		}
		return replies
	}
}

// question is a frame that asks for an address.
type question struct {
	to, everybody []byte
	tags          []uint16
	tagsAndType   []byte
	ip            netip.Addr // ip is not valid if the frame asks nothing.
	fromMAC, from []byte
}

func readQuestion(frame []byte) (q question) {
	at := 12
	for ; be.Uint16(frame[at:]) == 0x8100 || be.Uint16(frame[at:]) == 0x88a8; at += 4 {
		q.tags = append(q.tags, be.Uint16(frame[at+2:])&0xfff)
	}
	q.to, q.tagsAndType = frame[:6], frame[12:at+2]
	switch etherType, p := be.Uint16(frame[at:]), frame[at+2:]; {
	case etherType == 0x0806 && bytes.HasPrefix(p, []byte{0, 1, 8, 0, 6, 4, 0, 1}):
		q.ip, q.fromMAC, q.from = netip.AddrFrom4([4]byte(p[24:])), p[8:14], p[14:18]
		q.everybody = bytes.Repeat([]byte{0xff}, 6)
	case etherType == 0x86dd && len(p) == 72 && bytes.HasPrefix(p[4:], []byte{0, 32, 58, 255}) && p[40] == 135 && p[64] == 1 && icmp6Sum(p) == 0:
		to, target := p[24:40], p[48:64]
		solicitedNode := slices.Concat(netip.MustParseAddr("ff02::1:ff00:0").AsSlice()[:13], target[13:])
		if bytes.Equal(to, target) || bytes.Equal(to, solicitedNode) {
			q.ip, q.fromMAC, q.from = netip.AddrFrom16([16]byte(target)), p[66:72], p[8:24]
			q.everybody = slices.Concat([]byte{0x33, 0x33}, solicitedNode[12:])
		}
	}
	return q
}

func (q question) reply(h Host) []byte {
	header, ip := slices.Concat(q.fromMAC, h.MAC, q.tagsAndType), h.IP.AsSlice()
	if h.IP.Is4() {
		return slices.Concat(header, []byte{0, 1, 8, 0, 6, 4, 0, 2}, h.MAC, ip, q.fromMAC, q.from)
	}
	message := slices.Concat([]byte{136, 0, 0, 0, 0x60, 0, 0, 0}, ip)
	// FreeBSD gives its MAC only to one who did not know it.
	if bytes.Equal(q.to, q.everybody) {
		message = slices.Concat(message, []byte{2, 1}, h.MAC)
	}
	packet := slices.Concat([]byte{0x60, 0, 0, 0, 0, byte(len(message)), 58, 255}, ip, q.from, message)
	be.PutUint16(packet[42:], icmp6Sum(packet))
	return slices.Concat(header, packet)
}

func icmp6Sum(packet []byte) uint16 {
	sum := len(packet) - 40 + 58
	for pair := range slices.Chunk(packet[8:], 2) {
		sum += int(be.Uint16(pair))
	}
	return uint16((0xffff - sum%0xffff) % 0xffff)
}
