package stock

// This file writes the two addresses in arp's line. With [netip.Addr.AppendTo] and [parse.MAC.AppendTo],
// which go digit by digit, they would take half the time of printing. Here each byte takes one store.

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

// A piece is up to four characters.
type piece struct {
	text uint32
	size uint8
}

func pieceOf(text []byte) piece {
	var padded [4]byte
	return piece{size: uint8(copy(padded[:], text)), text: binary.LittleEndian.Uint32(padded[:])}
}

// dotted and colonHex have the text of each byte of an IPv4 address and of a MAC, with the separator that follows it.
var dotted, colonHex = func() (dotted, colonHex [256]piece) {
	var scratch [8]byte
	for value := range 256 {
		dotted[value] = pieceOf(append(strconv.AppendInt(scratch[:0], int64(value), 10), '.'))
		colonHex[value] = pieceOf(append(parse.MAC{byte(value)}.AppendTo(scratch[:0]), ':'))
	}
	return dotted, colonHex
}()

// A window is so long that a piece fits at any offset, which spares checking each store.
type window [math.MaxUint8 + 4]byte

func (w *window) put(at uint8, p *piece) (end uint8) {
	binary.LittleEndian.PutUint32(w[at:], p.text)
	return at + p.size
}

// appendAddresses appends a text such as "192.0.2.1) at 02:00:00:00:00:01".
func appendAddresses(b []byte, ip [4]byte, mac *[parse.EthernetMACSize]byte) []byte {
	b = slices.Grow(b, len(window{}))
	w := (*window)(b[len(b) : len(b)+len(window{})])
	at := w.put(0, &dotted[ip[0]])
	at = w.put(at, &dotted[ip[1]])
	at = w.put(at, &dotted[ip[2]])
	at = w.put(at, &dotted[ip[3]]) - 1
	at += uint8(len(append(w[at:at], ") at "...)))
	at = w.put(at, &colonHex[mac[0]])
	at = w.put(at, &colonHex[mac[1]])
	at = w.put(at, &colonHex[mac[2]])
	at = w.put(at, &colonHex[mac[3]])
	at = w.put(at, &colonHex[mac[4]])
	at = w.put(at, &colonHex[mac[5]]) - 1
	return b[:len(b)+int(at)]
}
