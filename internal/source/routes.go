package source

import (
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// MostRoutesWalked is how many routes a live reading walks unless it is told to walk all.
const MostRoutesWalked = 100_000

// RouteDump is the routing table of one FIB as the kernel gave it.
type RouteDump struct {
	// Name says in a message where the dump came from.
	Name string
	FIB  uint16
	Data []byte
	ABI  parse.ABI
	// Unlisted is nil unless the table was too large to walk.
	Unlisted *Unlisted
}

// Each calls visit for each IP route up to the first fault, whose error names the dump. The route is valid only
// during the call. A test that is not nil spares decoding those that fail it, and misses any fault within them.
func (d *RouteDump) Each(wanted parse.RouteTest, visit func(*parse.Route)) error {
	var route parse.Route
	s := parse.NewScanner(d.Data, d.ABI)
	for {
		if wanted != nil {
			s.SkipRoutes(wanted)
		}
		if !s.Next() {
			break
		}
		route = s.Route()
		if route.Prefix.IsValid() {
			visit(&route)
		}
	}
	if s.Err() != nil {
		return fmt.Errorf("%s: %w", d.Name, s.Err())
	}
	return nil
}

// Unlisted says what the dump of a table lacks that was too large to walk. A capture's meta.json holds it as it is.
type Unlisted struct {
	// IPv4 and IPv6 say of which families the dump has only the routes to the addresses in LookedUp.
	IPv4     bool         `json:"ipv4,omitempty"`
	IPv6     bool         `json:"ipv6,omitempty"`
	LookedUp []netip.Addr `json:"looked_up,omitempty"`
	// Routes counts all routes of those families.
	Routes int `json:"routes"`
	// ByInterface counts, by interface index, the routes that [MayServe] and that the dump lacks.
	ByInterface map[uint16]int `json:"by_ifindex,omitempty"`
	// ByGateway counts those of them that go through a gateway, as routed prefixes do.
	ByGateway map[uint16]int `json:"by_ifindex_with_gateway,omitempty"`
}

// Count adds to the counts of an interface's routes that have some flags. It never takes one below zero.
func (u *Unlisted) Count(index uint16, flags parse.RouteFlags, more int) {
	if !MayServe(flags) {
		return
	}
	u.ByInterface[index] = max(u.ByInterface[index]+more, 0)
	if flags&parse.RouteGateway != 0 {
		u.ByGateway[index] = max(u.ByGateway[index]+more, 0)
	}
}

// Proves returns a test of whether the longest match in the dump is the table's own for an address.
func (d *RouteDump) Proves() func(netip.Addr) bool {
	u := d.Unlisted
	if u == nil {
		return func(netip.Addr) bool { return true }
	}
	lookedUp := make(map[netip.Addr]bool, len(u.LookedUp))
	for _, ip := range u.LookedUp {
		lookedUp[ip] = true
	}
	return func(ip netip.Addr) bool { return lookedUp[ip] || ip.Is4() && !u.IPv4 || ip.Is6() && !u.IPv6 }
}

// MayServe reports whether routes with some flags can have been made for whoever is behind
// their interface. The others come with the interface's own addresses, or discard traffic.
func MayServe(flags parse.RouteFlags) bool {
	return flags&(parse.RouteReject|parse.RouteBlackhole) == 0 && (flags&parse.RouteGateway != 0 || flags&parse.RoutePinned == 0)
}
