package watchlog

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
)

// LineFilter tells from the bytes of a line that it cannot be about a key, which is a
// hundred times faster than decoding it. It may pass lines that are not about the
// key. The zero LineFilter passes none, and its methods make it pass more.
type LineFilter struct {
	// starts are looked for right after the line's kind, and pieces anywhere after it.
	starts, pieces [][]byte
	// words are in lower case, and are looked for in a copy of the line that is too.
	words   [][]byte
	lowered []byte
}

// PassPrefix passes the lines whose address is within a prefix.
func (f *LineFilter) PassPrefix(prefix netip.Prefix) {
	const bitsInOctet, bitsInGroup = 8, 16
	ip := prefix.Addr()
	start := appendAddress(nil, "ip", ip)
	if !prefix.IsSingleIP() {
		separator, wholeParts := ".", prefix.Bits()/bitsInOctet
		if ip.Is6() {
			separator, wholeParts = ":", prefix.Bits()/bitsInGroup
		}
		start = append(appendKey(nil, "ip"), '"')
		for _, part := range strings.Split(ip.String(), separator) {
			// IPv6 leaves out groups of zeros, so the text after one can differ.
			wholeParts--
			if wholeParts < 0 || ip.Is6() && (part == "" || part == "0") {
				break
			}
			start = append(append(start, part...), separator...)
		}
	}
	f.starts = append(f.starts, start)
}

// PassCircuit passes the lines whose circuit is within one, whose trunk may be left out.
func (f *LineFilter) PassCircuit(c ngbridge.Circuit) {
	f.pieces = append(f.pieces, appendTags(appendText(nil, "trunk", c.Trunk), c.Tags))
}

// PassText passes the lines in which some value holds a text, whatever the case of its ASCII letters.
func (f *LineFilter) PassText(text string) {
	// JSON has several spellings for other characters than these, so only the longest run of them is looked for.
	isSpelledOneWay := func(r rune) bool { return r >= ' ' && r <= '~' && !strings.ContainsRune(`"\/<>&`, r) }
	longest := ""
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isSpelledOneWay(r) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	f.words = append(f.words, []byte(strings.ToLower(longest)))
}

func (f *LineFilter) passes(afterKind []byte) bool {
	switch {
	case slices.ContainsFunc(f.starts, func(start []byte) bool { return bytes.HasPrefix(afterKind, start) }):
		return true
	case slices.ContainsFunc(f.pieces, func(piece []byte) bool { return bytes.Contains(afterKind, piece) }):
		return true
	case len(f.words) == 0:
		return false
	}
	f.lowered = append(f.lowered[:0], afterKind...)
	for i, c := range f.lowered {
		if 'A' <= c && c <= 'Z' {
			f.lowered[i] += 'a' - 'A'
		}
	}
	return slices.ContainsFunc(f.words, func(word []byte) bool { return bytes.Contains(f.lowered, word) })
}
