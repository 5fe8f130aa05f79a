package watch

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

const (
	// walkEvery is how often the routing tables are walked to find what the kernel did not announce, such as an expiry.
	walkEvery = 10 * time.Minute
	// mostChecks bounds the route lookups of one round, since the kernel copies each answer to every routing daemon.
	mostChecks = 256
)

// destination is a prefix in one FIB.
type destination struct {
	prefix netip.Prefix
	fib    uint16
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
	// unlisted says that more routes lead here than paths has.
	unlisted bool
	// doubts are the prefixes that may have come or gone unannounced, at doubted or shortly after.
	doubts  map[netip.Prefix]bool
	doubted time.Time
	// changes has each destination that changed since the set was last logged.
	changes map[destination]change
	loggedSet
}

// change is what happened to a destination after a time.
type change struct {
	since time.Time
	// isRepeated says that it changed more than once, so that no line will have what was in between.
	isRepeated bool
}

// routes is the routing tables as last known. This file keeps them up to date, and routelog.go logs them.
type routes struct {
	// events is a socket of its own, so that a flood of routes costs no other event. It is nil if the kernel announces nothing.
	events *kernel.Events
	sets   map[uint16]*routeSet
	// indexes has the sets that hold each destination.
	indexes map[destination][]uint16
	// dirty has the sets that may differ from the log, each with a time at which it did not.
	dirty map[uint16]time.Time
	// Every route that changed before quiet is in the sets, unless lost is set.
	quiet, walked time.Time
	lost          bool
	// mustWalk says that only a walk can settle some doubt, and isLarge that the last one left out a table.
	mustWalk, isLarge bool
	// announced has the destinations with an event during a walk, and is nil at other times.
	announced map[destination]bool
	loggedRoutes
}

func newRoutes(events *kernel.Events, now time.Time) *routes {
	return &routes{
		events: events, quiet: now, walked: now, lost: true,
		sets: map[uint16]*routeSet{}, indexes: map[destination][]uint16{}, dirty: map[uint16]time.Time{},
		loggedRoutes: loggedRoutes{served: map[destination]int{}, others: map[uint16]bool{}},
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

func (s *routeSet) note(to destination, since time.Time) {
	c, isRepeat := s.changes[to]
	c.isRepeated = isRepeat
	if !isRepeat || since.Before(c.since) {
		c.since = since
	}
	if s.changes == nil {
		s.changes = map[destination]change{}
	}
	s.changes[to] = c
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
		// The kernel's own routes to the router and to a peer add nothing to the entries of those addresses.
		isOwn := to.prefix.IsSingleIP() && route.Flags&parse.RoutePinned != 0 && !route.Gateway.IsValid()
		if isOwn {
			r.drop(route.Index, to, since)
		} else if !slices.ContainsFunc(paths[:i], func(p parse.Route) bool { return p.Index == route.Index }) {
			r.put(to, path{route, now}, since)
		}
	}
}

func (r *routes) put(to destination, p path, since time.Time) {
	set := r.touch(p.Index, since)
	old, had := set.paths[to]
	if !had {
		r.indexes[to] = append(r.indexes[to], p.Index)
	}
	if !had || old.Gateway != p.Gateway || old.Discards() != p.Discards() {
		set.note(to, since)
	}
	set.paths[to] = p
}

func (r *routes) drop(index uint16, to destination, since time.Time) {
	if slices.Contains(r.indexes[to], index) {
		r.touch(index, since).note(to, since)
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
			to := destination{paths[0].Prefix, fib}
			if m.Type() == parse.NetlinkDelRoute {
				paths = paths[:0]
			}
			r.replace(to, paths, r.quiet, now)
			if r.announced != nil {
				r.announced[to] = true
			}
		}
		if m.Err() != nil {
			break
		}
	}
	r.lost = true
	return nil //nolint:nilerr // A message that cannot be read counts as a loss, which a walk makes up for.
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
	if len(set.doubts) == 0 {
		set.doubts, set.doubted = map[netip.Prefix]bool{}, now
	}
	for _, subnet := range l.subnets {
		set.doubts[subnet] = true
	}
	for to := range set.paths {
		if mayLose && to.prefix.Addr().Is4() {
			set.doubts[to.prefix] = true
		}
	}
}

// followAddress doubts the routes that an address brings or takes with it.
func (w *watcher) followAddress(l *link, a parse.Address, added bool) {
	subnet, hasSubnet := subnetOf(a)
	if hasSubnet && added {
		l.subnets = append(l.subnets, subnet)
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
	isSettled := err == nil
	for prefix := range set.doubts {
		for fib := range uint16(fibs) {
			to := destination{prefix, fib}
			if _, had := set.paths[to]; !had && (set.link == nil || !slices.Contains(set.link.subnets, prefix)) {
				continue
			}
			route, isKnown := w.routeTo(to, left)
			isSettled = isSettled && isKnown
			if route.Prefix != prefix || route.Index != index {
				r.drop(index, to, since)
			}
			if route.Prefix == prefix {
				r.put(to, path{route, w.Now()}, since)
			}
		}
	}
	set.doubts = nil
	if !isSettled {
		set.unlisted, r.mustWalk = true, true
	}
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
		*left--
		reply, err := w.kernel.Route(ip, join.KnownFIB(to.fib))
		s := parse.NewScanner(reply, parse.Auto)
		s.Next()
		if err == nil && s.Route().Prefix.Bits() <= to.prefix.Bits() {
			return s.Route(), true
		}
	}
	return parse.Route{}, false
}

// walkRoutes reads the routing tables if events cannot be relied on, and now and then anyway.
func (w *watcher) walkRoutes() error {
	r, began := w.routes, w.Now()
	if r == nil || r.events != nil && !r.lost && !r.mustWalk && (r.isLarge || began.Sub(r.walked) < walkEvery) {
		return nil
	}
	if err := w.hearRoutes(); err != nil {
		return err
	}
	if r.events != nil && r.lost {
		w.sayRoutesLost()
		if err := r.events.Discard(); err != nil {
			return err
		}
	}
	began = w.Now()
	dumps, err := w.readRoutes()
	if err != nil {
		w.warnOnce("the routes cannot be read now, and will be tried again: " + err.Error())
		r.lost = true
		return nil //nolint:nilerr // The log says that the routes are not followed.
	}
	// What the walk finds and no event explains may have changed at any time since the last walk, or since events were lost.
	since := r.walked
	if r.lost {
		since = r.quiet
	}
	r.lost, r.mustWalk, r.isLarge, r.announced = false, false, false, map[destination]bool{}
	if err := w.hearRoutes(); err != nil {
		return err
	}
	w.applyWalk(dumps, since, began)
	r.announced = nil
	r.walked = began
	if r.events == nil {
		r.quiet = began
	}
	return nil
}

// readRoutes walks the tables that are small enough, and looks up the hosts in the others.
func (w *watcher) readRoutes() ([]source.RouteDump, error) {
	_, lookups, err := live.Source{Kernel: w.kernel}.Read(source.Plan{})
	if err != nil {
		return nil, err
	}
	dumps := lookups.RouteDumps(join.FIB{}, func(yield func(join.Key) bool) {
		for index, l := range w.links {
			for ip, en := range l.entries {
				if en.row.IsHost() && !yield(join.Key{IP: ip, Index: index}) {
					return
				}
			}
		}
	})
	for _, gap := range lookups.Close() {
		if gap.Parts&part.Routes != 0 {
			return nil, gap.Reason
		}
	}
	for _, dump := range dumps {
		s := parse.NewScanner(dump.Data, dump.ABI)
		for s.Next() {
		}
		err = errors.Join(err, s.Err())
	}
	return dumps, err
}

// applyWalk makes the sets agree with a walk, apart from the destinations that were announced meanwhile.
func (w *watcher) applyWalk(dumps []source.RouteDump, since, began time.Time) {
	r := w.routes
	for index, set := range r.sets {
		r.touch(index, r.quiet).unlisted = false
		for to := range set.paths {
			// An event about the address or the interface tells more closely when such a route went.
			if r.events != nil && (set.doubts[to.prefix] || set.link != nil && set.link.gone) {
				r.announced[to] = true
			}
		}
	}
	found := map[destination][]parse.Route{}
	for to := range r.indexes {
		found[to] = nil
	}
	for _, dump := range dumps {
		for s := parse.NewScanner(dump.Data, dump.ABI); s.Next(); {
			to := destination{s.Route().Prefix, dump.FIB}
			found[to] = append(found[to], s.Route())
		}
		if dump.Unlisted != nil {
			w.applyLargeTable(dump, found)
		}
	}
	for to, paths := range found {
		if !r.announced[to] {
			r.replace(to, paths, since, began)
		}
	}
}

// applyLargeTable notes who has routes in a table that was not walked. Its subnets follow from the interfaces' addresses.
func (w *watcher) applyLargeTable(dump source.RouteDump, found map[destination][]parse.Route) {
	r := w.routes
	r.isLarge = true
	for index, count := range dump.Unlisted.ByInterface {
		if count > 0 {
			r.touch(index, r.walked).unlisted = true
		}
	}
	for index, l := range w.links {
		for _, subnet := range l.subnets {
			to := destination{subnet, dump.FIB}
			isLeftOut := subnet.Addr().Is4() && dump.Unlisted.IPv4 || subnet.Addr().Is6() && dump.Unlisted.IPv6
			if isLeftOut && len(found[to]) == 0 && l.ifc.FIB.Number == dump.FIB {
				found[to] = []parse.Route{{Prefix: subnet, Index: index, Flags: parse.RouteUp | parse.RoutePinned}}
			}
		}
	}
}
