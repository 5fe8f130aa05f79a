package match

import (
	"bytes"
	"encoding/hex"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// MAC is the hexadecimal digits of a MAC or of a part of one, in lower case.
type MAC string

const (
	// fewestDigits keeps a short word from matching a large share of all MACs.
	fewestDigits   = 4
	ethernetDigits = 12
	// infiniBandDigits is the length of the longest link address.
	infiniBandDigits = 40
)

// parseMAC reads pairs with colons, hyphens or spaces between them, groups of four
// or six as switches print them, and bare digits.
func parseMAC(text string) MAC {
	if !hasOnly(text, hexDigits+":-. ") {
		return ""
	}
	const dotsInIPv4 = 3
	if strings.Count(text, ".") == dotsInIPv4 {
		return ""
	}
	groups := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(":-. ", r) })
	var joined strings.Builder
	for _, group := range groups {
		switch {
		case len(groups) == 1 || len(group)%2 == 0:
		case len(group) == 1 && !strings.Contains(text, "."):
			joined.WriteByte('0') // Some tools leave out the leading zero of a byte.
		default:
			return ""
		}
		joined.WriteString(group)
	}
	if joined.Len() < fewestDigits || joined.Len() > ethernetDigits && joined.Len() != infiniBandDigits {
		return ""
	}
	return MAC(joined.String())
}

// Whole reports whether the digits are those of a whole MAC.
func (m MAC) Whole() bool { return len(m) >= ethernetDigits }

// Bytes returns a whole MAC as the kernel has it.
func (m MAC) Bytes() parse.MAC {
	mac, _ := hex.DecodeString(string(m)) // Only half a byte at the end can be wrong, and a whole MAC has none.
	return mac
}

// In reports whether the digits are all of a MAC, its start, its end, or whole bytes within it.
func (m MAC) In(mac parse.MAC) bool {
	var room [infiniBandDigits]byte
	text := hex.AppendEncode(room[:0], mac)
	if m == "" || m.Whole() {
		return m != "" && string(text) == string(m)
	}
	for at := 0; at+len(m) <= len(text); at += 2 {
		if string(text[at:at+len(m)]) == string(m) {
			return true
		}
	}
	return bytes.HasSuffix(text, []byte(m))
}

// MACOf returns the MAC that a word of a description spells, or nil. A session
// has no entry, so that word is the only place where its MAC is to be had.
func MACOf(word string) parse.MAC {
	// Twelve bare digits are more often an account or a telephone number.
	if len(word) <= ethernetDigits {
		return nil
	}
	return ParseMAC(word)
}

// ParseMAC returns the whole MAC that a text spells in any of the ways that a key may, or nil.
func ParseMAC(text string) parse.MAC {
	if mac := parseMAC(text); mac.Whole() {
		return mac.Bytes()
	}
	return nil
}
