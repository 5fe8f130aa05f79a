package join

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// Targets is a set of addresses, prefixes and MACs to look for.
type Targets struct {
	addresses  map[netip.Addr][]string // addresses has the wanted zones of each address. An empty zone matches any.
	prefixes   []netip.Prefix
	macs       map[string]bool
	has4, has6 bool
	// only is the one target, if that is an address. Most lookups are such, and need no map.
	only netip.Addr
}

// Add adds an IP address (IPv6 may have a %zone), a prefix, or a MAC written
// with colons, with dashes, in Cisco's dotted form or as bare hex.
func (t *Targets) Add(text string) error {
	first := t.Empty()
	t.only = netip.Addr{}
	if t.addresses == nil {
		t.addresses, t.macs = map[netip.Addr][]string{}, map[string]bool{}
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		t.prefixes = append(t.prefixes, prefix.Masked())
		t.note(prefix.Addr())
		return nil
	}
	if ip, err := netip.ParseAddr(text); err == nil {
		bare := ip.WithZone("").Unmap()
		t.addresses[bare] = append(t.addresses[bare], ip.Zone())
		if t.note(bare); first {
			t.only = bare
		}
		return nil
	}
	if mac := parseMAC(text); mac != nil {
		t.macs[string(mac)], t.has4, t.has6 = true, true, true
		return nil
	}
	return fmt.Errorf("%q is not an IP address, a prefix or a MAC", text)
}

func (t *Targets) note(ip netip.Addr) { t.has4, t.has6 = t.has4 || ip.Is4(), t.has6 || ip.Is6() }

// Empty reports whether the set has no target, and so lets every row pass.
func (t *Targets) Empty() bool { return !t.has4 && !t.has6 }

// Families reports which tables could hold a match.
func (t *Targets) Families() (ipv4, ipv6 bool) { return t.has4 || t.Empty(), t.has6 || t.Empty() }

func (t *Targets) match(ip netip.Addr, mac parse.MAC, inZone func(string) bool) bool {
	return slices.ContainsFunc(t.addresses[ip], func(zone string) bool { return zone == "" || inZone(zone) }) ||
		t.macs[string(mac)] ||
		slices.ContainsFunc(t.prefixes, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func parseMAC(text string) parse.MAC {
	const digitsInMAC = 12
	groups, width := []string{text}, digitsInMAC
	switch {
	case strings.Contains(text, ":"):
		groups, width = strings.Split(text, ":"), 2
	case strings.Count(text, "-") == 2:
		groups, width = strings.Split(text, "-"), 4
	case strings.Contains(text, "-"):
		groups, width = strings.Split(text, "-"), 2
	case strings.Contains(text, "."):
		groups, width = strings.Split(text, "."), 4
	}
	var digits strings.Builder
	for _, group := range groups {
		if width == 2 && len(group) == 1 { // Some versions of arp(8) leave out the leading zero of a byte.
			group = "0" + group
		}
		if len(group) != width {
			return nil
		}
		digits.WriteString(group)
	}
	const ethernet, infiniBand = 6, 20
	if mac, err := hex.DecodeString(digits.String()); err == nil && (len(mac) == ethernet || len(mac) == infiniBand) {
		return mac
	}
	return nil
}
