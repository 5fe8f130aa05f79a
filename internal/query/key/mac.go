package key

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
	if strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune("0123456789abcdefABCDEF:-. ", r) }) {
		return ""
	}
	groups := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(":-. ", r) })
	var digits strings.Builder
	for _, group := range groups {
		switch {
		case len(groups) == 1 || len(group)%2 == 0:
		case len(group) == 1 && !strings.Contains(text, "."):
			digits.WriteByte('0') // Some tools leave out the leading zero of a byte.
		default:
			return ""
		}
		digits.WriteString(group)
	}
	if digits.Len() < fewestDigits || digits.Len() > ethernetDigits && digits.Len() != infiniBandDigits {
		return ""
	}
	return MAC(digits.String())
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
	digits := hex.AppendEncode(room[:0], mac)
	if m == "" || m.Whole() {
		return m != "" && string(digits) == string(m)
	}
	for at := 0; at+len(m) <= len(digits); at += 2 {
		if string(digits[at:at+len(m)]) == string(m) {
			return true
		}
	}
	return bytes.HasSuffix(digits, []byte(m))
}

// MACOf returns the MAC that a word of a description spells, or nil. A session
// has no entry, so that word is the only place where its MAC is to be had.
func MACOf(word string) parse.MAC {
	// Twelve bare digits are more often an account or a telephone number.
	if len(word) <= ethernetDigits {
		return nil
	}
	if digits := parseMAC(word); digits.Whole() && strings.Count(word, ".") != 3 {
		return digits.Bytes()
	}
	return nil
}
