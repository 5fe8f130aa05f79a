// Package key reads what a caller on the phone has: an address, a MAC or a part
// of one, a circuit, or a name. One text can be several of those at once. "1001"
// is a tag, the end of a MAC and perhaps an account, so a key keeps every reading.
package key

import (
	"errors"
	"iter"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ngarp/ngarp/ngbridge"
)

// Key is the readings of one text. Those that do not apply are zero.
type Key struct {
	// Text is the key without the spaces around it. It can be a name or a word of a description.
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
	k := Key{Text: strings.TrimSpace(text)}
	if k.Text == "" {
		return k, errors.New("a key cannot be empty")
	}
	if ip, err := netip.ParseAddr(k.Text); err == nil {
		k.Address, k.Zone = ip.WithZone("").Unmap(), ip.Zone()
		return k, nil
	}
	if prefix, err := netip.ParsePrefix(k.Text); err == nil {
		if k.Prefix = prefix.Masked(); prefix.IsSingleIP() {
			k.Address, k.Prefix = prefix.Addr(), netip.Prefix{}
		}
		return k, nil
	}
	k.Circuit, k.MAC = parseCircuit(k.Text), parseMAC(k.Text)
	// Tags with a dot between them are a circuit, and a mistyped one must find no MAC.
	if k.Circuit != nil && len(k.Circuit.Tags) > 1 && !k.MAC.Whole() {
		k.MAC = ""
	}
	return k, nil
}

// Circuit is a circuit as a user writes it, where the trunk may be left out.
type Circuit ngbridge.Circuit

// parseCircuit reads ix0:100.12, ix0:100, ix0: and 100.12.
func parseCircuit(text string) *Circuit {
	const tagBits, ipv4Parts = 12, 4
	colon := strings.LastIndexByte(text, ':')
	c, tags := &Circuit{Trunk: text[:max(colon, 0)]}, text[colon+1:]
	if tags == "" && c.Trunk != "" {
		return c
	}
	for word := range strings.SplitSeq(tags, ".") {
		tag, err := strconv.ParseUint(word, 10, tagBits)
		// Nobody writes a tag with a leading zero, and a part of a MAC often has one.
		if err != nil || len(word) > 1 && word[0] == '0' {
			return nil
		}
		c.Tags = append(c.Tags, uint16(tag))
	}
	if c.Trunk == "" && len(c.Tags) >= ipv4Parts {
		return nil // It is a mistyped address.
	}
	return c
}

// Holds reports whether another circuit is this one or lies within it.
func (c *Circuit) Holds(other ngbridge.Circuit) bool {
	return c != nil && other.Known() && (c.Trunk == "" || c.Trunk == other.Trunk) &&
		len(other.Tags) >= len(c.Tags) && slices.Equal(other.Tags[:len(c.Tags)], c.Tags)
}

// Is reports whether another circuit is exactly this one.
func (c *Circuit) Is(other ngbridge.Circuit) bool {
	return c.Holds(other) && len(other.Tags) == len(c.Tags)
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
				if word = strings.Trim(word, around); word != "" && word != field && !yield(word) {
					return
				}
			}
		}
	}
}
