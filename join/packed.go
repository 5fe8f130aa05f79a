package join

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// Neighbors is a list of entries in a fifth of the room that a dump takes. The zero value is an empty list.
type Neighbors struct {
	packed []byte
	// otherMACs has, by the number of its entry, each link address that is not of Ethernet's size.
	otherMACs map[int]parse.MAC
}

// These are the offsets in a packed entry. An IPv4 address is stored in its 16-byte form.
const (
	ipAt, ipv4At, expireAt, flagsAt, probesAt, indexAt, stateAt = 0, 12, 16, 24, 28, 32, 34
	ifTypeAt, ipBitsAt, marksAt, macAt, packedSize              = 36, 37, 38, 39, 45
)

// These are the bits at marksAt.
const (
	markWallClock = 1 << iota
	markCountdown
	markEthernetMAC
)

var le = binary.LittleEndian

// PackNeighbors reads an ARP or NDP dump up to the first fault. If there is a test, it keeps only the entries that pass it.
// It overwrites the start of the dump with the list, since fresh pages cost more than packing does, and returns the memory that is then free.
func PackNeighbors(dump []byte, abi parse.ABI, keep func(*parse.Neighbor) bool) (list *Neighbors, free []byte, err error) {
	list = &Neighbors{packed: dump[:0]}
	visit := list.Add
	if keep != nil {
		visit = list.adder(keep)
	}
	err = EachNeighbor(dump, abi, visit)
	free, list.packed = list.packed[len(list.packed):], slices.Clip(list.packed)
	return list, free, err
}

// Filtered returns a new list of the entries that pass a test.
func (l *Neighbors) Filtered(keep func(*parse.Neighbor) bool) *Neighbors {
	kept := new(Neighbors)
	l.Each(kept.adder(keep))
	return kept
}

func (l *Neighbors) adder(keep func(*parse.Neighbor) bool) func(*parse.Neighbor) {
	return func(n *parse.Neighbor) {
		if keep(n) {
			l.Add(n)
		}
	}
}

// Add appends a copy of an entry.
func (l *Neighbors) Add(n *parse.Neighbor) {
	number := l.Len()
	l.packed = slices.Grow(l.packed, packedSize)[:len(l.packed)+packedSize]
	p := l.at(number)
	*(*[16]byte)(p[ipAt:]) = n.IP.As16()
	le.PutUint64(p[expireAt:], uint64(n.Expire))
	le.PutUint32(p[flagsAt:], uint32(n.Flags))
	le.PutUint32(p[probesAt:], n.Probes)
	le.PutUint16(p[indexAt:], n.Index)
	le.PutUint16(p[stateAt:], uint16(n.State))
	p[ifTypeAt], p[ipBitsAt], p[marksAt] = byte(n.IfType), byte(n.IP.BitLen()), 0
	if n.WallClock {
		p[marksAt] |= markWallClock
	}
	if n.Countdown {
		p[marksAt] |= markCountdown
	}
	switch {
	case len(n.MAC) == parse.EthernetMACSize:
		p[marksAt] |= markEthernetMAC
		*(*[parse.EthernetMACSize]byte)(p[macAt:]) = [parse.EthernetMACSize]byte(n.MAC)
	case len(n.MAC) > 0:
		if l.otherMACs == nil {
			l.otherMACs = map[int]parse.MAC{}
		}
		l.otherMACs[number] = slices.Clone(n.MAC)
	}
}

// Len returns the number of entries.
func (l *Neighbors) Len() int { return len(l.packed) / packedSize }

// Index returns the interface index of an entry, at a fraction of the cost of [Neighbors.Get].
func (l *Neighbors) Index(number int) uint16 { return le.Uint16(l.at(number)[indexAt:]) }

func (l *Neighbors) at(number int) *[packedSize]byte {
	start := number * packedSize
	return (*[packedSize]byte)(l.packed[start : start+packedSize])
}

// Get sets n to an entry. Its MAC points into the list.
func (l *Neighbors) Get(number int, n *parse.Neighbor) {
	p := l.at(number)
	const ipv4Bits, ipv6Bits = 32, 128
	switch p[ipBitsAt] {
	case ipv4Bits:
		n.IP = netip.AddrFrom4([4]byte(p[ipv4At:]))
	case ipv6Bits:
		n.IP = netip.AddrFrom16([16]byte(p[ipAt:]))
	default:
		n.IP = netip.Addr{}
	}
	n.Expire, n.Flags, n.Probes = int64(le.Uint64(p[expireAt:])), parse.RouteFlags(le.Uint32(p[flagsAt:])), le.Uint32(p[probesAt:])
	n.Index, n.State, n.IfType = le.Uint16(p[indexAt:]), parse.NDState(le.Uint16(p[stateAt:])), parse.IfType(p[ifTypeAt])
	n.WallClock, n.Countdown = p[marksAt]&markWallClock != 0, p[marksAt]&markCountdown != 0
	if p[marksAt]&markEthernetMAC != 0 {
		n.MAC = p[macAt : macAt+parse.EthernetMACSize : macAt+parse.EthernetMACSize]
	} else {
		n.MAC = l.otherMACs[number]
	}
}

// Each calls visit for each entry, which is valid only during the call.
func (l *Neighbors) Each(visit func(*parse.Neighbor)) {
	var n parse.Neighbor
	for number := range l.Len() {
		l.Get(number, &n)
		visit(&n)
	}
}
