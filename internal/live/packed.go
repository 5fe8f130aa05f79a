package live

// This file shrinks a table of neighbors within its own memory. Fresh pages cost more than packing does.

import (
	"encoding/binary"
	"net/netip"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// These are the offsets in a packed entry, which ends with the bytes of its address and of its MAC.
const (
	expireAt, flagsAt, probesAt, indexAt, stateAt = 0, 8, 12, 16, 18
	ifTypeAt, ipSizeAt, macSizeAt, packedHeadSize = 20, 21, 22, 23
)

var le = binary.LittleEndian

// packInPlace overwrites the start of a routing socket's dump with its entries, and returns the memory that is then free.
func packInPlace(dump []byte) (table *source.Decoded, free []byte, fault error) {
	packed, count := dump[:0], 0
	// Each entry is stored one step late, since the parser still needs the record at hand.
	var last []byte
	fault = join.EachNeighbor(dump, parse.Auto, func(n *parse.Neighbor) {
		packed, count = append(packed, last...), count+1
		last = appendPacked(last[:0], n)
	})
	packed = append(packed, last...)
	return &source.Decoded{Count: count, Each: func(visit func(*parse.Neighbor)) { eachPacked(packed, visit) }}, packed[len(packed):], fault
}

func appendPacked(b []byte, n *parse.Neighbor) []byte {
	b = le.AppendUint32(le.AppendUint32(le.AppendUint64(b, uint64(n.Expire)), uint32(n.Flags)), n.Probes)
	b = le.AppendUint16(le.AppendUint16(b, n.Index), uint16(n.State))
	b = append(b, byte(n.IfType), byte(n.IP.BitLen()/8), byte(len(n.MAC)))
	b, _ = n.IP.AppendBinary(b) // It never fails.
	return append(b, n.MAC...)
}

func eachPacked(b []byte, visit func(*parse.Neighbor)) {
	var n parse.Neighbor
	for len(b) > 0 {
		macAt := packedHeadSize + int(b[ipSizeAt])
		end := macAt + int(b[macSizeAt])
		n.IP, _ = netip.AddrFromSlice(b[packedHeadSize:macAt])
		n.MAC, n.Expire, n.Flags = b[macAt:end:end], int64(le.Uint64(b[expireAt:])), parse.RouteFlags(le.Uint32(b[flagsAt:]))
		n.Probes, n.Index = le.Uint32(b[probesAt:]), le.Uint16(b[indexAt:])
		n.State, n.IfType = parse.NDState(le.Uint16(b[stateAt:])), parse.IfType(b[ifTypeAt])
		visit(&n)
		b = b[end:]
	}
}
