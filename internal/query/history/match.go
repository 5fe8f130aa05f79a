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
	// refusal, if set, is the answer if the key is found nowhere, since "nobody" would then mislead.
	refusal error
}

func newSubject(text string) (subject, error) {
	k, err := match.Parse(text)
	s := subject{addresses: k.Prefix, refusal: k.Mistyped()}
	if k.Address.IsValid() {
		s.addresses = netip.PrefixFrom(k.Address, k.Address.BitLen())
	}
	if k.MAC != "" && !k.MAC.Whole() {
		k.MAC, s.refusal = "", refusalOf(k.Text, "a part of a MAC")
	}
	if k.Circuit.IsLoneTag() {
		k.Circuit, s.refusal = nil, refusalOf(k.Text, "a lone tag")
	}
	s.Key, s.keys = k, match.NewKeys([]match.Key{k})
	return s, err
}

func refusalOf(text, reading string) error {
	return fmt.Errorf("%q is no name in this input, and history does not look for %s, which could name a stranger; give the whole MAC or circuit", text, reading)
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

// fitRoute returns how well the key fits a route to a holder.
func (s *subject) fitRoute(prefix netip.Prefix, h *watchlog.Holder) match.Rank {
	switch {
	case !s.addresses.IsValid():
		return s.fit(h)
	case s.addresses.Overlaps(prefix):
		return match.Exact
	}
	return match.NoFit
}

// isWithin reports whether the key is an address or a prefix that a route holds whole.
func (s *subject) isWithin(route netip.Prefix) bool {
	return route.Overlaps(s.addresses) && route.Bits() <= s.addresses.Bits()
}

// routeStay makes a stay that of a route. It has an address only if the route or the key is a single one.
func (s *subject) routeStay(stay Stay, prefix netip.Prefix) Stay {
	stay.Prefix, stay.IP = prefix, netip.Addr{}
	stay.fit = s.fitRoute(prefix, &stay.Holder)
	switch {
	case prefix.IsSingleIP():
		stay.IP = prefix.Addr()
	case s.addresses.IsSingleIP():
		stay.IP = s.addresses.Addr()
	}
	return stay
}

// mayMatch reports whether the key can fit an entry or a route of which only the address is certain.
func (s *subject) mayMatch(rec *watchlog.Record) bool {
	return !s.addresses.IsValid() || s.addresses.Contains(rec.IP) || s.addresses.Overlaps(rec.Prefix)
}

// inOwnCase drops the stays that differ from the key in upper and lower case, or only mention
// it, if others fit better. So ann finds no Ann where there are both.
func inOwnCase(stays []Stay) []Stay {
	best := match.NoFit
	for i := range stays {
		best = min(best, stays[i].fit)
	}
	return slices.DeleteFunc(stays, func(s Stay) bool { return s.fit > best && (s.fit == match.OtherCase || s.fit.IsMention()) })
}

// lineFilter passes at least the lines of a log that match.
func (s *subject) lineFilter() *watchlog.LineFilter {
	filter := new(watchlog.LineFilter)
	switch {
	case s.addresses.IsValid():
		filter.PassPrefix(s.addresses)
		return filter
	case s.MAC.Whole():
		// A description may also spell a MAC with hyphens, or in groups of four or six digits.
		filter.PassText(s.MAC.Bytes().String())
		filter.PassText(strings.ReplaceAll(s.MAC.Bytes().String(), ":", "-"))
		filter.PassText(string(s.MAC[len(s.MAC)-4:]))
	case s.Circuit != nil:
		filter.PassCircuit(ngbridge.Circuit(*s.Circuit))
	}
	filter.PassHiddenNames()
	filter.PassText(s.Text)
	return filter
}
