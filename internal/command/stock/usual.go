package stock

// This file writes the usual line of arp -an in half the time that appendARPLine takes, since
// it makes no call and checks its room once. A test holds both to the same text.

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// A piece is up to eight characters, the first in the lowest byte.
type piece struct {
	text uint64
	size uint8
}

// mostSeconds is the largest number that fits a piece.
const mostSeconds = 99_999_999

func decimal(n uint32) (p piece) {
	for p = (piece{uint64('0' + n%10), 1}); n >= 10; p.size++ {
		n /= 10
		p.text = p.text<<8 | uint64('0'+n%10)
	}
	return p
}

// usualWriter has the text of each byte of an IPv4 address and of a MAC, with the separator that follows it.
type usualWriter struct{ dotted, colonHex [256]piece }

func newUsualWriter() *usualWriter {
	const hex = "0123456789abcdef"
	u := new(usualWriter)
	for value := range uint32(256) {
		p := decimal(value)
		u.dotted[value] = piece{p.text | '.'<<(8*p.size), p.size + 1}
		u.colonHex[value] = piece{uint64(hex[value>>4]) | uint64(hex[value&15])<<8 | ':'<<16, 3}
	}
	return u
}

// nameRoom is IFNAMSIZ. A name is copied together with what follows it, which is then overwritten.
const nameRoom = 16

// A window is so long that any part of a line fits at any offset. Its methods return the offset after what they write.
type window [math.MaxUint8 + nameRoom]byte

func (w *window) put(at uint8, p piece) uint8 {
	binary.LittleEndian.PutUint64(w[at:], p.text)
	return at + p.size
}

func (w *window) words(at uint8, text string) uint8 {
	return at + uint8(len(append(w[at:at], text...)))
}

// appendLine returns nil for an entry that is not usual.
func (u *usualWriter) appendLine(b []byte, n *parse.Neighbor, interfaceName []byte, left join.Lifetime) []byte {
	switch {
	case !n.IP.Is4(), len(n.MAC) != parse.EthernetMACSize, n.IfType != parse.IfEthernet && n.IfType != parse.IfVLAN,
		n.Flags&parse.RouteAnnounce != 0, left != join.Permanent && (left <= 0 || left > mostSeconds),
		len(interfaceName) > nameRoom, cap(interfaceName) < nameRoom:
		return nil
	}
	b = slices.Grow(b, len(window{}))
	w, ip, mac := (*window)(b[len(b):len(b)+len(window{})]), n.IP.As4(), (*[parse.EthernetMACSize]byte)(n.MAC)
	at := w.words(0, "? (")
	at = w.put(at, u.dotted[ip[0]])
	at = w.put(at, u.dotted[ip[1]])
	at = w.put(at, u.dotted[ip[2]])
	at = w.put(at, u.dotted[ip[3]])
	at = w.words(at-1, ") at ") // This overwrites the last dot, as " on " does the last colon.
	at = w.put(at, u.colonHex[mac[0]])
	at = w.put(at, u.colonHex[mac[1]])
	at = w.put(at, u.colonHex[mac[2]])
	at = w.put(at, u.colonHex[mac[3]])
	at = w.put(at, u.colonHex[mac[4]])
	at = w.put(at, u.colonHex[mac[5]])
	at = w.words(at-1, " on ")
	*(*[nameRoom]byte)(w[at:]) = [nameRoom]byte(interfaceName[:nameRoom])
	at += uint8(len(interfaceName))
	if left == join.Permanent {
		at = w.words(at, " permanent")
	} else {
		at = w.words(w.put(w.words(at, " expires in "), decimal(uint32(left))), " seconds")
	}
	if n.IfType == parse.IfVLAN {
		at = w.words(at, " [vlan]\n")
	} else {
		at = w.words(at, " [ethernet]\n")
	}
	return b[:len(b)+int(at)]
}
