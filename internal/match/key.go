// Package match decides what a key means and whom it finds, for every command.
//
// A key is what a caller on the phone has: an address, a MAC or a part of one, a
// circuit, or a name. One text can be several of those at once. "1001" is a tag,
// the end of a MAC and perhaps an account, so a [Key] keeps every reading, and
// [Find] keeps only the subscribers that it fits best.
package match

import (
	"errors"
	"fmt"
	"iter"
	"net/netip"
	"strings"
	"unicode"

	"github.com/ngarp/ngarp/internal/part"
)

// Key is the readings of one text. Those that do not apply are zero.
type Key struct {
	// Text is the key without what stood around it. It can be a name or a word of a description.
	Text string
	// Address has no zone, and Zone is the interface that was written after it.
	Address netip.Addr
	Zone    string
	Prefix  netip.Prefix
	MAC     MAC
	// Circuit is nil unless the text can be one.
	Circuit *Circuit
}

// Parse returns every reading of a text.
func Parse(text string) (Key, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Key{}, errors.New("a key cannot be empty")
	}
	bare := unwrap(text)
	if k, ok := parseIP(bare); ok {
		return k, nil
	}
	k := Key{Text: text, MAC: parseMAC(text)}
	if k.MAC.Whole() {
		return k, nil
	}
	// As a name it would find nobody, and that would be taken for an answer.
	if looksLikeIPv4(bare) || looksLikeIPv4(strings.Replace(text, "/", ".", 1)) || k.MAC == "" && looksLikeIPv6(bare) {
		return Key{}, fmt.Errorf("%q is not an IP address, a prefix or a MAC; write an address with no port and no leading zeros", text)
	}
	k.Circuit = parseCircuit(text, k.MAC != "")
	// Tags with a dot between them are a circuit, and a mistyped one must find no MAC.
	if k.Circuit != nil && len(k.Circuit.Tags) > 1 {
		k.MAC = ""
	}
	return k, nil
}

// unwrap drops what mails and tickets put around an address, and the brackets
// that abuse reports put around its dots so that it cannot be clicked.
func unwrap(text string) string {
	const quotes = "\"'`“”„‘’«» "
	text = strings.ReplaceAll(text, "[.]", ".")
	text = strings.ReplaceAll(text, "[:]", ":")
	return strings.TrimRight(strings.TrimLeft(text, "[(<{"+quotes), "])>},.;"+quotes)
}

func parseIP(text string) (Key, bool) {
	if ip, err := netip.ParseAddr(text); err == nil {
		return Key{Text: text, Address: ip.WithZone("").Unmap(), Zone: ip.Zone()}, true
	}
	prefix, err := netip.ParsePrefix(text)
	if prefix.IsSingleIP() {
		return Key{Text: text, Address: prefix.Addr().Unmap()}, true
	}
	return Key{Text: text, Prefix: prefix.Masked()}, err == nil
}

// looksLikeIPv4 reports whether a text is four or more numbers with dots between them,
// or with what people type by mistake in an address: a port, a length, a star or a letter.
func looksLikeIPv4(text string) bool {
	const parts, longestLast = 4, 3
	groups := strings.SplitN(strings.ReplaceAll(text, ",", "."), ".", parts)
	if len(groups) < parts || groups[0] == "" || !hasOnly(strings.Join(groups[:parts-1], ""), digits+" ") {
		return false
	}
	last := groups[parts-1]
	return len(last) <= longestLast || hasOnly(last, digits+".:/-]% ")
}

// looksLikeIPv6 reports whether a text that is no MAC starts as an IPv6 address does.
func looksLikeIPv6(text string) bool {
	const fewestColons, longestGroup = 3, 4
	first, _, _ := strings.Cut(text, ":")
	colons := strings.Count(text, ":")
	return len(first) <= longestGroup && hasOnly(first, hexDigits) && (strings.Contains(text, "::") || colons >= fewestColons ||
		colons == fewestColons-1 && len(first) == longestGroup)
}

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdefABCDEF"
)

func hasOnly(text, characters string) bool { return strings.Trim(text, characters) == "" }

// Mistyped returns an error if a key that has found nobody is more likely an address that lacks a
// number than a circuit with three tags. It cannot be refused beforehand, since such circuits exist.
func (k *Key) Mistyped() error {
	if k.Circuit.mayBeAddress() {
		return fmt.Errorf("%q is not an IP address, which has four numbers, and no circuit has these three tags", k.Text)
	}
	return nil
}

// IsIP reports whether the key is an address or a prefix, which has no other reading.
func (k *Key) IsIP() bool { return k.Address.IsValid() || k.Prefix.IsValid() }

// IsWholeCircuit reports whether the key reads as a trunk with tags.
func (k *Key) IsWholeCircuit() bool {
	return k.Circuit != nil && k.Circuit.Trunk != "" && len(k.Circuit.Tags) > 0
}

// NamesEntries reports whether the key is an address, a prefix or a whole MAC, which an entry has or has not by itself.
func (k *Key) NamesEntries() bool { return k.IsIP() || k.MAC.Whole() }

// Parts returns the parts of a reading that must be whole before the key can be said to find nobody.
func (k *Key) Parts() part.Set {
	switch {
	case k.Address.IsValid():
		return part.TableOf(k.Address) | part.Routes
	case k.Prefix.IsValid():
		return part.Neighbors | part.Routes
	case k.MAC.Whole():
		return part.Neighbors | part.Links
	case k.MAC != "":
		return part.Neighbors | part.Circuits
	}
	return part.Circuits
}

// Words yields the words of a description. A word keeps the hyphens, dots, colons
// and at signs inside it, as in acct-1001 or ann@example.net.
func Words(description string) iter.Seq[string] {
	const between, around = `,;|/=()[]<>"`, `.:!?'#`
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(description) {
			if !yield(field) {
				return
			}
			for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return strings.ContainsRune(between, r) || unicode.IsControl(r) }) {
				word = strings.Trim(word, around)
				if word != "" && word != field && !yield(word) {
					return
				}
			}
		}
	}
}
