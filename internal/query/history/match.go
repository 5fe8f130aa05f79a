package history

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"github.com/ngarp/ngarp/internal/query/key"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/ngbridge"
)

// matcher is a key without its loose readings. A part of a MAC or a lone tag
// helps to find a caller, but here it could put a stranger's name into the answer.
type matcher struct {
	key.Key
	// mac is a whole MAC as a log spells it, or empty.
	mac string
}

func newMatcher(text string) (matcher, error) {
	k, err := key.Parse(text)
	m := matcher{Key: k}
	if k.Address.IsValid() {
		m.Prefix = netip.PrefixFrom(k.Address, k.Address.BitLen())
	}
	if k.MAC.Whole() {
		m.mac = k.MAC.Bytes().String()
	}
	if c := k.Circuit; c != nil && c.Trunk == "" && len(c.Tags) == 1 {
		m.Circuit = nil
	}
	// As a name it would match nothing, and the answer would be that nobody had it.
	if !m.Prefix.IsValid() && regexp.MustCompile(`^\d+(\.\d+){3}([:/]\d*)?$|^\[.*:.*\](:\d+)?$`).MatchString(k.Text) {
		err = fmt.Errorf("%q is not an IP address or a prefix; write it with no port and no leading zeros", k.Text)
	}
	return m, err
}

// matches reports whether the key is the holder's address, MAC, circuit, interface, description or a word of that.
func (m *matcher) matches(h *watchlog.Holder) bool {
	if m.Prefix.IsValid() {
		return m.Prefix.Contains(h.IP) && (m.Zone == "" || m.Zone == string(h.Interface))
	}
	if m.mac != "" && m.mac == h.MAC || m.Text == string(h.Interface) || m.isText(strings.TrimSpace(string(h.Description))) ||
		m.Circuit.Holds(ngbridge.Circuit{Trunk: string(h.Trunk), Tags: h.Tags}) {
		return true
	}
	for word := range key.Words(string(h.Description)) {
		if m.isText(word) {
			return true
		}
	}
	return false
}

// isText also takes a MAC in any spelling, since a PPP session has one only in its description.
func (m *matcher) isText(text string) bool {
	return strings.EqualFold(text, m.Text) || m.mac != "" && strings.EqualFold(text, m.mac)
}

// mayMatch is matches for an entry of which only the address is certain.
func (m *matcher) mayMatch(h *watchlog.Holder) bool {
	return !m.Prefix.IsValid() || m.Prefix.Contains(h.IP)
}

// sieve passes at least the lines of a log that match.
func (m *matcher) sieve() *watchlog.LineFilter {
	s := new(watchlog.LineFilter)
	if m.Prefix.IsValid() {
		s.PassPrefix(m.Prefix)
		return s
	}
	if s.PassText(m.Text); m.mac != "" && m.mac != m.Text {
		s.PassText(m.mac)
	}
	if m.Circuit != nil {
		s.PassCircuit(ngbridge.Circuit(*m.Circuit))
	}
	return s
}
