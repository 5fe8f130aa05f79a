package watchlog

import (
	"math"
	"net/netip"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"
)

// valueKind says what a key's value must look like.
type valueKind uint8

const (
	textValue valueKind = iota
	trunkValue
	noteValue
	macValue
	addressValue
	tunnelValue
	prefixValue
	numberValue
	tagsValue
	timeValue
	flagValue
)

// field is a key with the punctuation around it.
type field struct {
	key  string
	kind valueKind
}

// usualFields are the keys of a line about an entry, a route or an interface, in the order of [Record.AppendTo].
var usualFields = [...]field{
	{`,"ip":`, addressValue}, {`,"prefix":`, prefixValue}, {`,"mac":`, macValue}, {`,"old_mac":`, macValue},
	{`,"state":`, textValue}, {`,"interface":`, textValue}, {`,"old_interface":`, textValue}, {`,"ifindex":`, numberValue},
	{`,"description":`, textValue}, {`,"trunk":`, trunkValue}, {`,"tags":`, tagsValue}, {`,"transport":`, textValue},
	{`,"tunnel":`, tunnelValue}, {`,"fib":`, numberValue}, {`,"member":`, textValue}, {`,"note":`, noteValue},
	{`,"source":`, textValue}, {`,"elsewhere":`, flagValue}, {`,"since":`, timeValue},
}

// isPlain says of each byte whether it is ASCII and stands for itself in a JSON string.
var isPlain = func() (plain [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// skimmer checks lines without decoding them.
type skimmer struct {
	filter *LineFilter
	// hour is the start of the last time that was parsed in full. Most times share it.
	hour [len("2006-01-02T15:")]byte
}

// canSkip reports whether every byte of a line is as [Record.AppendTo] writes it, and the filter
// does not pass it. Any other line must be decoded, which finds what it says or why it is damaged.
func (s *skimmer) canSkip(bytes []byte) bool {
	// A copy of each line would cost more than the check. No part of the string outlives this call.
	line := unsafe.String(unsafe.SliceData(bytes), len(bytes)) //nolint:gosec // See above.
	if !startsAsWritten(bytes) || !s.isTime(line[len(timeKey):timeEnd]) {
		return false
	}
	kind, rest := cutText(line[kindAt-1:])
	if !Kind(kind).isSkippable() || Kind(kind).isAboutRoute() != (len(rest) > 2 && rest[2] == 'p') {
		return false
	}
	hasPlace := false
	for i := range usualFields {
		f := &usualFields[i]
		if len(rest) <= len(f.key) || rest[2] != f.key[2] || rest[:len(f.key)] != f.key {
			continue
		}
		rest = s.skipValue(f.kind, rest[len(f.key):])
		hasPlace = hasPlace || f.kind == trunkValue || f.kind == tunnelValue
	}
	if !hasPlace && s.filter.circuits != nil && !slices.Contains(interfaceKinds, Kind(kind)) {
		return false
	}
	return rest == "}" && !s.filter.passesCircuit(line)
}

// skipValue returns what follows a value. That is empty if the value is not sound, or if the filter passes it.
func (s *skimmer) skipValue(kind valueKind, rest string) string {
	const setFlag = "true"
	switch kind {
	case numberValue:
		return skipNumber(rest)
	case tagsValue:
		return skipTags(rest)
	case flagValue:
		if len(rest) < len(setFlag) || rest[:len(setFlag)] != setFlag {
			return ""
		}
		return rest[len(setFlag):]
	case timeValue:
		if len(rest) < timeSize+2 || rest[0] != '"' || rest[timeSize+1] != '"' || !s.isTime(rest[1:timeSize+1]) {
			return ""
		}
		return rest[timeSize+2:]
	}
	text, rest := cutText(rest)
	var canSkip bool
	switch kind {
	case addressValue, tunnelValue:
		ip, err := netip.ParseAddr(text)
		canSkip = err == nil && (kind == tunnelValue || !s.filter.passesAddress(plainAddress(ip)))
	case prefixValue:
		prefix, err := netip.ParsePrefix(text)
		canSkip = err == nil && !s.filter.passesRoute(prefix)
	case noteValue:
		canSkip = !s.filter.passesNote(text)
	default:
		canSkip = (kind != macValue || isMAC(text)) && !s.filter.passesText(text)
	}
	if !canSkip {
		return ""
	}
	return rest
}

// cutText cuts off a JSON string that has no escape. For anything else both results are empty.
func cutText(s string) (text, rest string) {
	if s == "" || s[0] != '"' {
		return "", ""
	}
	isASCII := true
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case isPlain[c]:
		case c >= utf8.RuneSelf:
			isASCII = false
		case c == '"' && (isASCII || utf8.ValidString(s[1:i])):
			return s[1:i], s[i+1:]
		default:
			return "", ""
		}
	}
	return "", ""
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// skipNumber returns what follows a number of 16 bits, or nothing if there is none.
func skipNumber(s string) string {
	size, value := 0, 0
	for ; size < len(s) && isDigit(s[size]) && value <= math.MaxUint16; size++ {
		value = value*10 + int(s[size]-'0')
	}
	if size == 0 || value > math.MaxUint16 || size > 1 && s[0] == '0' {
		return ""
	}
	return s[size:]
}

// skipTags returns what follows an array of numbers, or nothing if there is none.
func skipTags(s string) string {
	if len(s) < 2 || s[0] != '[' {
		return ""
	}
	if s[1] == ']' {
		return s[2:]
	}
	s = skipNumber(s[1:])
	for s != "" && s[0] == ',' {
		s = skipNumber(s[1:])
	}
	if s == "" || s[0] != ']' {
		return ""
	}
	return s[1:]
}

// isTime reports whether a text of timeSize bytes is a time in UTC.
func (s *skimmer) isTime(text string) bool {
	if text[:len(s.hour)] != string(s.hour[:]) || s.hour[0] == 0 {
		if t, err := time.Parse(TimeLayout, text); err != nil || t.IsZero() {
			return false
		}
		copy(s.hour[:], text)
	}
	t := text[len(s.hour):timeSize]
	return t[0]-'0' < 6 && isDigit(t[1]) && t[2] == ':' && t[3]-'0' < 6 && isDigit(t[4]) &&
		t[5] == '.' && isDigit(t[6]) && isDigit(t[7]) && isDigit(t[8]) && t[9] == 'Z'
}

// isMAC reports whether a text is pairs of hexadecimal digits with colons between them.
func isMAC(text string) bool {
	for i := range len(text) {
		c := text[i]
		if isHex := isDigit(c) || (c|' ')-'a' < 6; i%3 == 2 && c != ':' || i%3 != 2 && !isHex {
			return false
		}
	}
	return len(text)%3 == 2
}

// plainAddress makes one of the spellings of an address.
func plainAddress(ip netip.Addr) netip.Addr { return ip.Unmap().WithZone("") }
