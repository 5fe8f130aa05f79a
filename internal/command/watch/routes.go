package watch

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// mostChecks bounds the route lookups of one round, since the kernel copies each answer to every routing daemon.
const mostChecks = 256

// destination is a prefix in one FIB.
type destination struct {
	prefix netip.Prefix
	fib    uint16
}

// table returns the default route of the destination's family and FIB, which stands for their routing table.
func (to destination) table() destination {
	return destination{netip.PrefixFrom(to.prefix.Addr(), 0).Masked(), to.fib}
}

// path is one next hop of a destination.
type path struct {
	parse.Route
	// heard is when the path was last announced or read.
	heard time.Time
}

// routeSet is the routes that lead to one interface index.
type routeSet struct {
	paths map[destination]path
	// link is the interface that had the index when the set was last logged.
	link *link
	// heard is when the kernel last announced a change of the paths.
	heard time.Time
	// isCrowded says that so many routes lead here that paths does not keep them.
	isCrowded bool
	// missing has the prefixes within which the log may lack a route of the set, until the next walk.
	missing map[destination]bool
	// surplus says, for each FIB with a large table, how many more routes the kernel last counted than paths had.
	surplus map[uint16]int
	// doubts are the prefixes that may have come or gone unannounced, at doubted or shortly after.
	doubts  map[netip.Prefix]bool
	doubted time.Time
	// changes counts those of each destination since the set was last logged.
	changes map[destination]int
	loggedSet
}

// routes is the routing tables as last known. This file and routewalk.go keep them up to date, and routelog.go logs them.
type routes struct {
	// events is a socket of its own, so that a flood of routes costs no other event. It is nil if the kernel announces nothing.
	events *kernel.Events
	// links are those of the watcher's state.
	links map[uint16]*link
	sets  map[uint16]*routeSet
	// indexes has the sets that hold each destination.
	indexes map[destination][]uint16
	// dirty has the sets that may differ from the log, each with a time at which it did not.
	dirty map[uint16]time.Time
	// Every route that changed before quiet is in the sets, unless lost is set.
	quiet, walked time.Time
	lost          bool
	// walkedCount is how many routes the last walk read.
	walkedCount int
	// large has the tables that the last walk left out, and thinned has those of which a crowded set has forgotten routes since.
	large, thinned map[destination]bool
	// announced has the destinations with an event during a walk, and is nil at other times.
	announced map[destination]bool
	loggedRoutes
}

func newRoutes(links map[uint16]*link, now time.Time) *routes {
	return &routes{
		links: links, quiet: now, walked: now, lost: true, thinned: map[destination]bool{},
		sets: map[uint16]*routeSet{}, indexes: map[destination][]uint16{}, dirty: map[uint16]time.Time{},
		loggedRoutes: loggedRoutes{served: map[destination]int{}, others: map[uint16]bool{}, searched: map[destination]bool{}},
	}
}

// touch returns the set of an index, which may have changed after since.
func (r *routes) touch(index uint16, since time.Time) *routeSet {
	if r.sets[index] == nil {
		r.sets[index] = &routeSet{paths: map[destination]path{}}
	}
	if earlier, isDirty := r.dirty[index]; !isDirty || since.Before(earlier) {
		r.dirty[index] = since
	}
	return r.sets[index]
}

func (s *routeSet) countChange(to destination) {
	if s.changes == nil {
		s.changes = map[destination]int{}
	}
	s.changes[to]++
}

// replace gives a destination its paths, which may be none.
func (r *routes) replace(to destination, paths []parse.Route, since, now time.Time) {
	if ip := to.prefix.Addr(); !to.prefix.IsValid() || ip.IsMulticast() || ip.Is6() && ip.IsLinkLocalUnicast() {
		return
	}
	for _, index := range slices.Clone(r.indexes[to]) {
		if !slices.ContainsFunc(paths, func(p parse.Route) bool { return p.Index == index }) {
			r.drop(index, to, since)
		}
	}
	for i, route := range paths {
		if r.repeatsEntry(route) {
			r.drop(route.Index, to, since)
		} else if !slices.ContainsFunc(paths[:i], func(p parse.Route) bool { return p.Index == route.Index }) {
			r.put(to, path{route, now}, since)
		}
	}
}

// isOwn reports whether a route is the kernel's own to an address of the router or to a peer.
func isOwn(route parse.Route) bool {
	return route.Prefix.IsSingleIP() && route.Flags&parse.RoutePinned != 0 && !route.Gateway.IsValid()
}

// repeatsEntry reports whether a route adds nothing to the entry of its address. The router's address on a loopback or a tunnel has no entry.
func (r *routes) repeatsEntry(route parse.Route) bool {
	l := r.links[route.Index]
	return isOwn(route) && (l == nil || l.entries[route.Prefix.Addr()] != nil)
}

func (r *routes) put(to destination, p path, since time.Time) {
	set := r.touch(p.Index, since)
	old, had := set.paths[to]
	if !had {
		r.indexes[to] = append(r.indexes[to], p.Index)
	}
	if !had || old.Gateway != p.Gateway || old.Discards() != p.Discards() {
		set.countChange(to)
	}
	set.paths[to] = p
}

func (r *routes) drop(index uint16, to destination, since time.Time) {
	if slices.Contains(r.indexes[to], index) {
		r.touch(index, since).countChange(to)
		r.forget(index, to)
	}
}

func (r *routes) forget(index uint16, to destination) {
	delete(r.sets[index].paths, to)
	r.indexes[to] = slices.DeleteFunc(r.indexes[to], func(i uint16) bool { return i == index })
	if len(r.indexes[to]) == 0 {
		delete(r.indexes, to)
	}
}

// hearRoutes applies the route events that are queued.
func (w *watcher) hearRoutes() error {
	r := w.routes
	if r.events == nil || r.lost {
		return nil
	}
	var paths []parse.Route
	for range kernel.MostQueuedEvents {
		asked := w.Now()
		messages, err := r.events.Next(0)
		if errors.Is(err, kernel.ErrOverflow) {
			break
		}
		if err != nil {
			return err
		}
		if len(messages) == 0 {
			r.quiet = asked
			return nil
		}
		m, now := parse.NewNetlinkScanner(messages), w.Now()
		for m.Next() {
			var fib uint16
			paths, fib = m.AppendRoutes(paths[:0])
			if len(paths) == 0 {
				continue
			}
			r.applyNews(m.Type(), destination{paths[0].Prefix, fib}, paths, now)
		}
		if m.Err() != nil {
			break
		}
	}
	r.lost = true
	return nil //nolint:nilerr // A message that cannot be read counts as a loss, which a walk makes up for.
}

// applyNews applies one message. A new route comes with all its paths, and a deletion names those that went.
func (r *routes) applyNews(kind parse.NetlinkType, to destination, paths []parse.Route, now time.Time) {
	for _, index := range r.indexes[to] {
		r.sets[index].heard = now
	}
	if kind == parse.NetlinkNewRoute {
		r.replace(to, paths, r.quiet, now)
	}
	for _, route := range paths {
		if kind == parse.NetlinkDelRoute {
			r.drop(route.Index, to, r.quiet)
		}
		if set := r.sets[route.Index]; set != nil {
			set.heard = now
		}
	}
	if r.announced != nil {
		r.announced[to] = true
	}
}

// subnetOf returns the prefix that the kernel routes for an interface's own address, if there is one.
func subnetOf(a parse.Address) (subnet netip.Prefix, exists bool) {
	ip := a.Prefix.Addr()
	return a.Prefix.Masked(), a.Prefix.IsValid() && !a.Prefix.IsSingleIP() && (ip.Is4() || !ip.IsLinkLocalUnicast())
}

// doubt notes that the subnets of an interface may have come or gone, and with mayLose that its IPv4
// routes may have gone too. Netlink announces neither.
func (r *routes) doubt(l *link, mayLose bool, since, now time.Time) {
	if r == nil || len(l.subnets) == 0 && (!mayLose || r.sets[l.ifc.Index] == nil) {
		return
	}
	set := r.touch(l.ifc.Index, since)
	for _, subnet := range l.subnets {
		set.doubt(subnet, now)
	}
	for to := range set.paths {
		if mayLose && to.prefix.Addr().Is4() {
			set.doubt(to.prefix, now)
		}
	}
}

func (s *routeSet) doubt(prefix netip.Prefix, now time.Time) {
	if len(s.doubts) == 0 {
		s.doubts, s.doubted = map[netip.Prefix]bool{}, now
	}
	s.doubts[prefix] = true
}

// followAddress doubts the routes that an address brings or takes with it.
func (w *watcher) followAddress(l *link, a parse.Address, added bool) {
	subnet, hasSubnet := subnetOf(a)
	if hasSubnet && added {
		l.subnets = append(l.subnets, subnet)
	}
	// No event tells of the route to the router's own address, and in a large table no walk does.
	if ip := a.Prefix.Addr(); added && a.Prefix.IsValid() && w.routes != nil {
		for table := range w.routes.large {
			w.routes.searchAgain(destination{netip.PrefixFrom(ip, ip.BitLen()), table.fib})
		}
	}
	if hasSubnet || !added && a.Prefix.Addr().Is4() {
		w.routes.doubt(l, !added, w.since, w.now)
	}
	if at := slices.Index(l.subnets, subnet); at >= 0 && !added {
		l.subnets = slices.Delete(l.subnets, at, at+1)
	}
}

// check asks the kernel about the prefixes that a set doubts, with so many lookups left. What they
// cannot settle is dropped, and waits for a walk.
func (w *watcher) check(index uint16, set *routeSet, left *int) {
	r, since := w.routes, w.routes.dirty[index]
	fibs, err := w.kernel.FIBCount()
	r.lost = r.lost || err != nil
	for prefix := range set.doubts {
		for fib := range uint16(fibs) {
			to := destination{prefix, fib}
			if _, had := set.paths[to]; !had && (set.link == nil || !slices.Contains(set.link.subnets, prefix)) {
				continue
			}
			route, isKnown := w.routeTo(to, left)
			if !isKnown {
				r.miss(set, to)
			}
			if route.Prefix != prefix || route.Index != index {
				r.drop(index, to, since)
			}
			if route.Prefix == prefix && w.links[route.Index] != nil {
				r.put(to, path{route, w.Now()}, since)
			}
		}
	}
	set.doubts = nil
}

// routeTo returns the route of a destination, or a less specific one if it has none. It tries
// the first and the last address, since a more specific route can hide the answer at either.
func (w *watcher) routeTo(to destination, left *int) (route parse.Route, isKnown bool) {
	last := to.prefix.Addr().AsSlice()
	for bit := to.prefix.Bits(); bit < len(last)*8; bit++ {
		last[bit/8] |= 0x80 >> (bit % 8)
	}
	end, _ := netip.AddrFromSlice(last)
	for _, ip := range []netip.Addr{to.prefix.Addr(), end} {
		if *left == 0 {
			break
		}
		route, err := w.bestRoute(ip, to.fib, left)
		if err == nil && route.Prefix.Bits() <= to.prefix.Bits() {
			return route, true
		}
	}
	return parse.Route{}, false
}

// bestRoute spends one of the lookups that are left. The route has no prefix if there is none.
func (w *watcher) bestRoute(ip netip.Addr, fib uint16, left *int) (parse.Route, error) {
	*left--
	reply, err := w.kernel.Route(ip, join.KnownFIB(fib))
	s := parse.NewScanner(reply, parse.Auto)
	s.Next()
	return s.Route(), err
}
