package impact

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// comparison is the two sides, paired.
type comparison struct {
	before, after []party
	// holders has the subscriber that each address belongs to afterwards. It is nil until one is asked for.
	holders map[holding]*party
	// onBridges holds the routes that lead into a bridge, to a host with no entry.
	// Which member they belong to is not known.
	onBridges map[netip.Prefix]bool
	spans     map[[2]*router.Snapshot]span
}

// holding is an address within one FIB of one router.
type holding struct {
	router string
	fib    uint16
	ip     netip.Addr
}

func (p *party) holding(ip netip.Addr) holding { return holding{p.router, p.Interface.FIB.Number, ip} }

// span is what the time between two readings of a router allows to be said of counters.
type span struct{ rebooted, forwards bool }

// SeveralRouters reports whether a comparison is about more than one router. Two
// files are taken to be of one, whatever they are called, unless their host names differ.
func SeveralRouters(before, after []*router.Snapshot) bool {
	if len(before) != 1 || len(after) != 1 {
		return true
	}
	was, is := before[0].Hostname, after[0].Hostname
	return was != "" && is != "" && was != is
}

func newComparison(before, after []*router.Snapshot) *comparison {
	named := SeveralRouters(before, after)
	c := &comparison{
		before: partiesOf(before, named), after: partiesOf(after, named),
		onBridges: map[netip.Prefix]bool{}, spans: map[[2]*router.Snapshot]span{},
	}
	pairAll(c.before, c.after)
	for _, side := range [][]party{c.before, c.after} {
		for i := range side {
			if p := &side[i]; p.Interface.Type == parse.IfBridge {
				for _, prefix := range p.Service().Routes {
					c.onBridges[prefix] = true
				}
			}
		}
	}
	return c
}

// holderOf returns the subscriber that an address belongs to afterwards, or nil.
func (c *comparison) holderOf(address holding) *party {
	if c.holders == nil {
		c.holders = make(map[holding]*party, len(c.after))
		for i := range c.after {
			p := &c.after[i]
			if p.Interface.Type == parse.IfBridge {
				continue // It has the entries whose member is not known.
			}
			for _, held := range p.held() {
				c.holders[p.holding(held.IP)] = p
			}
		}
	}
	return c.holders[address]
}

func (c *comparison) changes() []Change {
	changes := make([]Change, 0, len(c.before))
	for i := range c.before {
		switch was, is := &c.before[i], c.before[i].partner; {
		case !was.Infrastructure && (is == nil || leftItsBridge(was, is)):
			changes = append(changes, Change{Kind: Gone, Before: &was.Subscriber})
		case is != nil && !was.Infrastructure:
			for _, kind := range c.kinds(was, is) {
				changes = append(changes, Change{kind, &was.Subscriber, &is.Subscriber})
			}
		}
	}
	for i := range c.after {
		// An input may show that an interface is in a bridge only while a host is heard behind it.
		if is := &c.after[i]; !is.Infrastructure && (is.partner == nil || is.partner.Infrastructure && !is.Bridged()) {
			changes = append(changes, Change{Kind: New, After: &is.Subscriber})
		}
	}
	return changes
}

// leftItsBridge reports whether a VLAN that was a subscriber's as a member of an if_bridge is now in none, and has no address.
func leftItsBridge(was, is *party) bool {
	return is.Infrastructure && was.Bridged() && is.Snapshot.Gaps.Whole(part.Links)
}

func isDown(status router.Status) bool { return status == router.Down || status == router.TrunkDown }

// leadsSomewhere reports whether the party's way down was followed to a trunk or a tunnel.
func (p *party) leadsSomewhere() bool { return p.Port.Circuit.Known() || p.Port.Tunnel.IsValid() }

// kinds returns all that happened to one subscriber.
func (c *comparison) kinds(was, is *party) (kinds []Kind) {
	add := func(kind Kind, happened bool) {
		if happened {
			kinds = append(kinds, kind)
		}
	}
	then, now := was.status(), is.status()
	wasDown, nowDown := isDown(then), isDown(now)
	_, probed := is.Answered()
	add(Down, nowDown && !wasDown)
	mayHaveWorked := then == router.Active || then == router.NoEntry || then == router.UnknownStatus
	newFault := mayHaveWorked && now.IsFault() || then == router.Active && now == router.NoAnswer
	add(Fault, newFault)
	// A counter is weaker evidence than a probe or a fault, and a CARP backup hears nobody.
	add(Quiet, !nowDown && !now.IsFault() && now != router.Standby && (!probed || now == router.NeverHeard) && c.wentQuiet(was, is))
	// The kernel takes away the routes of an interface that is down, and they come back
	// with it. Neither is further news.
	if wasDown || !nowDown {
		explained := newFault && (now == router.NoRoute || now == router.WrongAddress)
		add(Address, !explained && c.addressChanged(was, is, wasDown))
		add(Route, c.routesChanged(was, is, wasDown))
	}
	add(Limit, limitChanged(was, is))
	add(Moved, was.router != is.router || diff.HasMoved(was.Port, is.Port) && (is.leadsSomewhere() || !nowDown && now != router.Unplugged))
	return kinds
}

// differ reports whether two sorted lists differ, or with onlyLosses whether the second lacks something of the first.
func differ[T comparable](before, after []T, compare func(a, b T) int, onlyLosses bool) bool {
	if !onlyLosses {
		return !slices.Equal(before, after)
	}
	return slices.ContainsFunc(before, func(item T) bool {
		_, kept := slices.BinarySearchFunc(after, item, compare)
		return !kept
	})
}

func bothHave(was, is *party, parts part.Set) bool {
	return was.Snapshot.Gaps.Whole(parts) && is.Snapshot.Gaps.Whole(parts)
}

// routesChanged compares the routed prefixes. Where not all are listed, a count can be too high. It then
// proves only that there are fewer than were listed, or that the first has come or the last has gone.
func (c *comparison) routesChanged(was, is *party, onlyLosses bool) bool {
	if was.KnowsRoutes() && is.KnowsRoutes() {
		return differ(c.routesOf(was), c.routesOf(is), netip.Prefix.Compare, onlyLosses)
	}
	counted := func(p *party) bool { return p.KnowsRoutes() || p.Service().Unlisted > 0 }
	then, now := was.Service().Prefixes(), is.Service().Prefixes()
	lost := now < len(was.Service().Routes) || now == 0 && then > 0
	gained := then < len(is.Service().Routes) || then == 0 && now > 0
	return counted(was) && counted(is) && (lost || gained && !onlyLosses)
}

// onlyCounted counts the subscribers whose routes are not all listed, since a table was too large to walk.
func (c *comparison) onlyCounted() (count int) {
	for i := range c.before {
		if was := &c.before[i]; was.partner != nil && !was.Infrastructure && (was.HasUnlistedRoutes() || was.partner.HasUnlistedRoutes()) {
			count++
		}
	}
	return count
}

func (c *comparison) routesOf(p *party) []netip.Prefix {
	routes := p.Service().Routes
	if len(c.onBridges) == 0 || !p.Bridged() {
		return routes
	}
	return slices.DeleteFunc(slices.Clone(routes), func(prefix netip.Prefix) bool { return c.onBridges[prefix] })
}

func limitChanged(was, is *party) bool {
	a, b := was.Service().Limits, is.Service().Limits
	// Limits are found on the way down, so a way that was cut shows none.
	return a.Unknown == "" && b.Unknown == "" && was.leadsSomewhere() && is.leadsSomewhere() && (a.In != b.In || a.Out != b.Out)
}

// unknownLimits counts the subscribers on both sides of whom a limit is not known on one.
func (c *comparison) unknownLimits() (count int) {
	for i := range c.before {
		if was := &c.before[i]; was.partner != nil && was.Service().Limits.Unknown+was.partner.Service().Limits.Unknown != "" {
			count++
		}
	}
	return count
}

// wentQuiet reports whether a subscriber had received packets and has received none since.
func (c *comparison) wentQuiet(was, is *party) bool {
	if !was.Interface.Knows(join.CountersFact) || !is.Interface.Knows(join.CountersFact) {
		return false
	}
	then, now := was.Interface.Counters().InPackets, is.Interface.Counters().InPackets
	if then == 0 {
		return false
	}
	span := span{rebooted: true, forwards: true} // On another router, the counters are another's.
	if was.router == is.router {
		span = c.spanOf(was.Snapshot, is.Snapshot)
	}
	if span.rebooted || !query.SameInterface(was.Interface, is.Interface) {
		// The counters have started again. A session that has dialled again was heard in doing so.
		return span.forwards && now == 0 && !is.Session()
	}
	// The answers to the earlier side's own probes came in after its counters were read.
	for _, p := range was.Interface.Probes() {
		if len(p.MAC) > 0 {
			then++
		}
	}
	return span.forwards && now <= then
}

func (c *comparison) spanOf(before, after *router.Snapshot) span {
	s, known := c.spans[[2]*router.Snapshot{before, after}]
	if !known {
		noTimePassed := before.Gaps.Has(part.Clocks) && before.Clock.Uptime == after.Clock.Uptime && before.Clock.Unix == after.Clock.Unix
		s = span{rebooted: query.Rebooted(before, after), forwards: !noTimePassed && !query.Backwards(before, after)}
		c.spans[[2]*router.Snapshot{before, after}] = s
	}
	return s
}
