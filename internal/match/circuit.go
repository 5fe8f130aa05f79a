package match

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
)

// Circuit is a circuit as a user writes it, where the trunk may be left out.
type Circuit ngbridge.Circuit

// parseCircuit reads ix0:100.12, ix0:100, ix0: and 100.12.
func parseCircuit(text string, mayBeMAC bool) *Circuit {
	const tagBits = 12
	colon := strings.LastIndexByte(text, ':')
	c, tags := &Circuit{Trunk: text[:max(colon, 0)]}, text[colon+1:]
	if tags == "" && c.Trunk != "" {
		return c
	}
	for word := range strings.SplitSeq(tags, ".") {
		tag, err := strconv.ParseUint(word, 10, tagBits)
		// A leading zero is far more often a part of a MAC or of an account than a tag.
		padded := len(word) > 1 && word[0] == '0'
		if err != nil || padded && (mayBeMAC || c.Trunk == "") {
			return nil
		}
		c.Tags = append(c.Tags, uint16(tag))
	}
	return c
}

// ParseCircuit returns the circuit that a text spells, or nil.
func ParseCircuit(text string) *Circuit { return parseCircuit(text, false) }

// Holds reports whether another circuit is this one or lies within it.
func (c *Circuit) Holds(other ngbridge.Circuit) bool {
	return c != nil && other.Known() && (c.Trunk == "" || c.Trunk == other.Trunk) &&
		len(other.Tags) >= len(c.Tags) && slices.Equal(other.Tags[:len(c.Tags)], c.Tags)
}

// Is reports whether another circuit is exactly this one.
func (c *Circuit) Is(other ngbridge.Circuit) bool {
	return c.Holds(other) && len(other.Tags) == len(c.Tags)
}

// IsLoneTag reports whether the circuit is one number and no trunk, which may as well be an account.
func (c *Circuit) IsLoneTag() bool { return c != nil && c.Trunk == "" && len(c.Tags) == 1 }

// String returns the circuit as it is written.
func (c *Circuit) String() string {
	tags := make([]string, len(c.Tags))
	for i, tag := range c.Tags {
		tags[i] = strconv.Itoa(int(tag))
	}
	return strings.Trim(c.Trunk+":"+strings.Join(tags, "."), ":")
}

// mayBeAddress reports whether the circuit is three numbers that could start an IPv4 address.
func (c *Circuit) mayBeAddress() bool {
	const numbers = 3
	return c != nil && c.Trunk == "" && len(c.Tags) == numbers && slices.Max(c.Tags) <= math.MaxUint8
}
