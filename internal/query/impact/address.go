package impact

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// addressesOf returns the addresses that are a subscriber's to keep. That leaves
// out link-local ones, and those that the router has only asked about.
func addressesOf(sub *router.Subscriber) []router.Address {
	return slices.DeleteFunc(sub.Addresses(), func(a router.Address) bool {
		_, routed := slices.BinarySearchFunc(sub.Service().Hosts, a.IP, netip.Addr.Compare)
		return a.Entry != nil && a.Entry.State == join.StateIncomplete && !routed || a.IP.Is6() && a.IP.IsLinkLocalUnicast()
	})
}

// held returns the party's [addressesOf], which it works out only once.
func (p *party) held() []router.Address {
	if !p.hasAddresses {
		p.addressList, p.hasAddresses = addressesOf(&p.Subscriber), true
	}
	return p.addressList
}

// addressChanged reports whether a subscriber's address is another, or is now
// another's. A learned entry that merely aged out or appeared is neither.
func (c *comparison) addressChanged(was, is *party, onlyLosses bool) bool {
	if keptEveryAddress(was, is) {
		return false
	}
	if was.KnowsRoutes() && is.KnowsRoutes() && differ(was.Service().Hosts, is.Service().Hosts, netip.Addr.Compare, onlyLosses) ||
		differ(subnetsOf(was), subnetsOf(is), netip.Prefix.Compare, onlyLosses) {
		return true
	}
	before, after := was.held(), is.held()
	lost, gained := without(before, after), without(after, before)
	isSet := func(a router.Address) bool {
		return a.Entry != nil && (a.Entry.State == join.StatePeer || a.Entry.State == join.StateStatic && bothHave(was, is, part.TableOf(a.IP)))
	}
	passedOn := func(a router.Address) bool {
		holder := c.holderOf(was.holding(a.IP))
		// An address that the holder had already was in two places, and has not passed.
		return holder != nil && (holder.partner == nil || !has(holder.partner.held(), a.IP))
	}
	// Hosts make up new IPv6 addresses all the time, so only IPv4 can be said to be replaced.
	replaced := countIPv4(lost) > 0 && countIPv4(lost) == countIPv4(before) && countIPv4(gained) > 0
	return replaced || slices.ContainsFunc(lost, isSet) || !onlyLosses && slices.ContainsFunc(gained, isSet) || slices.ContainsFunc(lost, passedOn)
}

// keptEveryAddress is a quick test that nearly all subscribers pass.
func keptEveryAddress(was, is *party) bool {
	sameEntry := func(a, b join.Row) bool { return a.IP == b.IP && a.State == b.State && a.Flags == b.Flags }
	return was.Session() == is.Session() && was.Interface.SameAddresses(is.Interface) &&
		slices.EqualFunc(was.Entries, is.Entries, sameEntry) && slices.Equal(was.Service().Hosts, is.Service().Hosts)
}

// subnetsOf returns the router's own subnets on a subscriber's link. A session has
// none, and an unnumbered link has only the single address that all of them share.
func subnetsOf(p *party) (subnets []netip.Prefix) {
	for own := range p.Interface.Addresses() {
		if ip := own.Prefix.Addr(); !p.Session() && !own.Prefix.IsSingleIP() && (ip.Is4() || !ip.IsLinkLocalUnicast()) {
			subnets = append(subnets, own.Prefix.Masked())
		}
	}
	slices.SortFunc(subnets, netip.Prefix.Compare)
	return slices.Compact(subnets)
}

// without returns the addresses of one sorted list that another lacks.
func without(addresses, others []router.Address) (rest []router.Address) {
	for _, a := range addresses {
		if !has(others, a.IP) {
			rest = append(rest, a)
		}
	}
	return rest
}

func has(sorted []router.Address, ip netip.Addr) bool {
	_, found := slices.BinarySearchFunc(sorted, ip, func(a router.Address, ip netip.Addr) int { return a.IP.Compare(ip) })
	return found
}

func countIPv4(addresses []router.Address) (n int) {
	for _, a := range addresses {
		if a.IP.Is4() {
			n++
		}
	}
	return n
}
