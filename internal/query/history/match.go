package history

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// subject is the key that a history is about, without its loose readings. A part of a MAC
// or a lone tag helps to find a caller, but here it could put a stranger's name into the answer.
type subject struct {
	match.Key
	keys match.Keys
	// addresses is the key as a prefix, if it is an address or a prefix.
	addresses netip.Prefix
	// refused names the reading that was dropped, if one was.
	refused string
}

func newSubject(text string) (subject, error) {
	k, err := match.Parse(text)
	s := subject{addresses: k.Prefix}
	if k.Address.IsValid() {
		s.addresses = netip.PrefixFrom(k.Address, k.Address.BitLen())
	}
	if k.MAC != "" && !k.MAC.Whole() {
		k.MAC, s.refused = "", "a part of a MAC"
	}
	if k.Circuit.IsLoneTag() {
		k.Circuit, s.refused = nil, "a lone tag"
	}
	s.Key, s.keys = k, match.NewKeys([]match.Key{k})
	return s, err
}

// refusal is the error for a key that is nobody's name, and whose other readings were dropped.
func (s *subject) refusal() error {
	return fmt.Errorf("%q is no name in this input, and history does not look for %s, which could name a stranger; give the whole MAC or circuit", s.Text, s.refused)
}

// fit returns how well the key fits what a log says of an entry.
func (s *subject) fit(h *watchlog.Holder) match.Rank {
	row := join.Row{
		IP: h.IP, MAC: match.ParseMAC(h.MAC),
		Interface: &join.Interface{Interface: parse.Interface{Name: []byte(h.Interface)}, Details: &join.Details{Description: string(h.Description)}},
		Port:      &ngbridge.Port{Circuit: ngbridge.Circuit{Trunk: string(h.Trunk), Tags: h.Tags}},
	}
	return s.keys.Fit(&row)
}

func (s *subject) matches(h *watchlog.Holder) bool { return s.fit(h) != match.NoFit }

// mayMatch is matches for an entry of which only the address is certain.
func (s *subject) mayMatch(h *watchlog.Holder) bool {
	return !s.addresses.IsValid() || s.addresses.Contains(h.IP)
}

// bestOf returns the stays that the key fits best, so that ann finds no Ann where there are both.
func (s *subject) bestOf(stays []Stay) []Stay {
	best := match.NoFit
	for i := range stays {
		best = min(best, s.fit(&stays[i].Holder))
	}
	return slices.DeleteFunc(stays, func(stay Stay) bool { return s.fit(&stay.Holder) > best })
}

// sieve passes at least the lines of a log that match.
func (s *subject) sieve() *watchlog.Sieve {
	sieve := new(watchlog.Sieve)
	switch {
	case s.addresses.IsValid():
		sieve.PassPrefix(s.addresses)
		return sieve
	case s.MAC.Whole():
		// A description may also spell a MAC with hyphens, or in groups of four or six digits.
		sieve.PassText(s.MAC.Bytes().String())
		sieve.PassText(strings.ReplaceAll(s.MAC.Bytes().String(), ":", "-"))
		sieve.PassText(string(s.MAC[len(s.MAC)-4:]))
	case s.Circuit != nil:
		sieve.PassCircuit(ngbridge.Circuit(*s.Circuit))
	}
	sieve.PassText(s.Text)
	return sieve
}
