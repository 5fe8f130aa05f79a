package watchlog

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
)

// LineFilter says which lines can be about a key, so that the others need not be decoded. It may pass
// lines that are not about the key. The zero LineFilter passes none, and its methods make it pass more.
type LineFilter struct {
	prefixes []netip.Prefix
	// circuits are spelled as in a line, and words are in lower case.
	circuits, words []string
	// hiddenNames says that the lines pass whose description is not known.
	hiddenNames bool
}

// PassPrefix passes the lines whose address is within a prefix, or whose route shares an address with it.
func (f *LineFilter) PassPrefix(prefix netip.Prefix) { f.prefixes = append(f.prefixes, prefix) }

// PassCircuit passes the lines whose circuit is within one, whose trunk may be left out, or is not known for certain.
func (f *LineFilter) PassCircuit(c ngbridge.Circuit) {
	f.circuits = append(f.circuits, string(appendTags(appendText(nil, "trunk", c.Trunk), c.Tags)))
}

// PassHiddenNames passes the lines whose description is not known.
func (f *LineFilter) PassHiddenNames() { f.hiddenNames = true }

// PassText passes the lines in which some name or MAC holds a text, whatever the case of its ASCII letters.
func (f *LineFilter) PassText(text string) {
	// JSON has several spellings for other characters than these, so only the longest run of them is looked for.
	isSpelledOneWay := func(r rune) bool { return r >= ' ' && r <= '~' && !strings.ContainsRune(`"\/<>&`, r) }
	longest := ""
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isSpelledOneWay(r) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	f.words = append(f.words, strings.ToLower(longest))
}

func (f *LineFilter) passesAddress(ip netip.Addr) bool {
	return slices.ContainsFunc(f.prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(ip) })
}

func (f *LineFilter) passesRoute(route netip.Prefix) bool {
	return slices.ContainsFunc(f.prefixes, route.Overlaps)
}

func (f *LineFilter) passesCircuit(line string) bool {
	return slices.ContainsFunc(f.circuits, func(circuit string) bool { return strings.Contains(line, circuit) })
}

func (f *LineFilter) passesNote(note string) bool {
	return f.hiddenNames && hidesName(note) || f.circuits != nil && isUnconfirmed(note) || f.passesText(note)
}

func (f *LineFilter) passesText(text string) bool {
	const caseBit = 'a' - 'A'
	for _, word := range f.words {
		for at := 0; at+len(word) <= len(text); at++ {
			if word == "" || text[at]|caseBit == word[0]|caseBit && strings.EqualFold(text[at:at+len(word)], word) {
				return true
			}
		}
	}
	return false
}
