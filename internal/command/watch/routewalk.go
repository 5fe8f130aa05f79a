package watch

import (
	"errors"
	"net/netip"
	"time"

	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// walkRoutes reads the routing tables, to find what the kernel did not announce, such as an expiry.
// With afterLoss, events about addresses and interfaces were lost since the last walk.
func (w *watcher) walkRoutes(afterLoss bool) error {
	r := w.routes
	if r == nil {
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
	began := w.Now()
	dumps, err := w.readRoutes()
	if err != nil {
		w.warnOnce("the routes cannot be read now, and will be tried again: " + err.Error())
		r.lost = true
		return nil //nolint:nilerr // The log says that the routes are not followed.
	}
	afterLoss = afterLoss || r.lost
	if afterLoss {
		clear(r.searched)
	}
	r.lost, r.announced = false, map[destination]bool{}
	if err := w.hearRoutes(); err != nil {
		return err
	}
	w.noteLargeTables(dumps)
	r.applyWalk(dumps, began)
	for _, dump := range dumps {
		if dump.Unlisted != nil {
			r.compareCounts(dump, afterLoss)
		}
	}
	r.announced, r.walked = nil, began
	if r.events == nil {
		r.quiet = began
	}
	return nil
}

// readRoutes walks the tables that are small enough, and counts the routes of the others.
func (w *watcher) readRoutes() ([]source.RouteDump, error) {
	_, lookups, err := live.Source{Kernel: w.kernel}.Read(source.Plan{})
	if err != nil {
		return nil, err
	}
	dumps := lookups.RouteDumps(join.FIB{}, func(func(join.Key) bool) {})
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

// noteLargeTables logs which tables a walk left out. Within an IPv4 prefix, lookups can rule out an older and longer
// route; see [watcher.search]. An IPv6 prefix has too many addresses for that, so there the gap covers it.
func (w *watcher) noteLargeTables(dumps []source.RouteDump) {
	r, gaps := w.routes, map[gap]bool{}
	for _, dump := range dumps {
		if dump.Unlisted != nil && dump.Unlisted.IPv4 {
			gaps[gap{destination{netip.PrefixFrom(netip.IPv4Unspecified(), 0), dump.FIB}, true}] = true
		}
		if dump.Unlisted != nil && dump.Unlisted.IPv6 {
			gaps[gap{destination{netip.PrefixFrom(netip.IPv6Unspecified(), 0), dump.FIB}, false}] = true
		}
	}
	r.large = map[destination]bool{}
	for g := range gaps {
		r.large[g.destination] = true
	}
	w.openGaps(0, &r.gaps, gaps, r.walked)
	w.closeGaps(0, r.gaps, gaps)
}

// applyWalk makes the sets agree with the tables that were walked, apart from the destinations that were announced
// meanwhile. What no event explains may have changed at any time since the last walk.
func (r *routes) applyWalk(dumps []source.RouteDump, began time.Time) {
	for index, set := range r.sets {
		r.touch(index, r.walked)
		set.isCrowded, set.missing = false, nil
		for to := range set.paths {
			// An event about the address or the interface tells more closely when such a route went.
			if r.events != nil && (set.doubts[to.prefix] || set.link != nil && set.link.gone) {
				r.announced[to] = true
			}
		}
	}
	found := map[destination][]parse.Route{}
	for to := range r.indexes {
		if !r.large[to.table()] {
			found[to] = nil
		}
	}
	for _, dump := range dumps {
		for s := parse.NewScanner(dump.Data, dump.ABI); s.Next(); {
			to := destination{s.Route().Prefix, dump.FIB}
			found[to] = append(found[to], s.Route())
		}
	}
	for to, paths := range found {
		if !r.announced[to] {
			r.replace(to, paths, r.walked, began)
		}
	}
	r.walkedCount = len(found)
	clear(r.thinned)
}

// compareCounts doubts an interface's routes in the large tables of a FIB if the kernel counts fewer than it should.
func (r *routes) compareCounts(dump source.RouteDump, afterLoss bool) {
	for index, count := range dump.Unlisted.ByInterface {
		if count > mostRoutes {
			r.touch(index, r.walked).isCrowded = true
		}
	}
	for index, set := range r.sets {
		var known []netip.Prefix
		surplus := dump.Unlisted.ByInterface[index]
		for to, p := range set.paths {
			if to.fib != dump.FIB || !r.large[to.table()] {
				continue
			}
			// After a loss, a route that was never logged is not worth a lookup: it may be one of a BGP table.
			if _, isLogged := set.lines[to]; afterLoss && !isLogged && !r.announced[to] {
				r.forget(index, to)
				continue
			}
			if !r.announced[to] {
				known = append(known, to.prefix)
			}
			if source.MayServe(p.Flags) {
				surplus--
			}
		}
		if !set.isCrowded && (afterLoss || surplus < max(set.surplus[dump.FIB], 0)) {
			for _, prefix := range known {
				set.doubt(prefix, r.walked)
			}
		}
		if set.surplus == nil {
			set.surplus = map[uint16]int{}
		}
		set.surplus[dump.FIB] = surplus
	}
}
