package stocktext

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// The functions here take a line apart without allocating, since a text can have a million lines.

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func trimLeft(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

func trimRight(text []byte) []byte {
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// firstWord splits a text that starts with no blank after its first word.
func firstWord(text []byte) (word, rest []byte) {
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	return text[:end], trimLeft(text[end:])
}

// lastWord splits a text that ends with no blank before its last word.
func lastWord(text []byte) (rest, word []byte) {
	start := len(text)
	for start > 0 && !isBlank(text[start-1]) {
		start--
	}
	return trimRight(text[:start]), text[start:]
}

// cutFirst removes the first word of a text if it is the one wanted.
func cutFirst(text *[]byte, want string) bool {
	word, rest := firstWord(*text)
	if string(word) != want {
		return false
	}
	*text = rest
	return true
}

// cutLast removes the last word of a text if it is the one wanted.
func cutLast(text *[]byte, want string) bool {
	rest, word := lastWord(*text)
	if string(word) != want {
		return false
	}
	*text = rest
	return true
}

func has(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

func startsWith(text []byte, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return len(text) >= len(start) && string(text[:len(start)]) == start })
}

// digitValue returns the value of a hexadecimal digit, and 16 for any other byte.
func digitValue(c byte) uint64 {
	switch lower := c | 0x20; {
	case '0' <= c && c <= '9':
		return uint64(c - '0')
	case 'a' <= lower && lower <= 'f':
		return uint64(lower-'a') + 10
	}
	return 16
}

// number reads a word of digits whose value is at most limit, which must fit 32 bits.
func number(word []byte, base, limit uint64) (value uint64, ok bool) {
	for _, c := range word {
		digit := digitValue(c)
		value = value*base + digit
		if digit >= base || value > limit {
			return 0, false
		}
	}
	return value, len(word) > 0
}

// parseIPv4 is [netip.ParseAddr] for IPv4, without the copy that a string would cost.
func parseIPv4(word []byte) (ip netip.Addr, ok bool) {
	var octets [4]byte
	for i := range octets {
		digits, rest, more := bytes.Cut(word, []byte("."))
		value, ok := number(digits, 10, 255)
		if !ok || more != (i < len(octets)-1) || len(digits) > 1 && digits[0] == '0' {
			return ip, false
		}
		octets[i], word = byte(value), rest
	}
	return netip.AddrFrom4(octets), true
}

// parseIPv6 reads an address and drops its zone, which only repeats the interface's name.
func parseIPv6(word []byte) (ip netip.Addr, ok bool) {
	word, _, _ = bytes.Cut(word, []byte("%"))
	if !has(word, ":") {
		return ip, false
	}
	ip, err := netip.ParseAddr(string(word))
	return ip, err == nil
}

const (
	// longestLinkAddress is that of InfiniBand.
	longestLinkAddress = 20
	// longestName is the most bytes that the kernel allows in an interface's name.
	longestName = 15
)

type linkAddress struct {
	octets [longestLinkAddress]byte
	length uint8
}

func (a *linkAddress) bytes() []byte { return a.octets[:a.length] }

// parse reads a MAC, the dotted form of a link that is not Ethernet, or the
// word for an entry that has no answer yet.
func (a *linkAddress) parse(word []byte) bool {
	const ethernetText = len("00:00:00:00:00:00")
	a.length = 0
	if len(word) == ethernetText && (word[2] == ':' || word[2] == '-') {
		for i := range parse.EthernetMACSize {
			value, ok := number(word[3*i:3*i+2], 16, 255)
			if !ok || i > 0 && word[3*i-1] != word[2] {
				return false
			}
			a.octets[i] = byte(value)
		}
		a.length = parse.EthernetMACSize
		return true
	}
	if string(word) == "(incomplete)" {
		return true
	}
	for digits := range bytes.SplitSeq(word, []byte(".")) {
		value, ok := number(digits, 16, 255)
		if !ok || a.length == longestLinkAddress {
			return false
		}
		a.octets[a.length] = byte(value)
		a.length++
	}
	return a.length >= parse.EthernetMACSize
}
