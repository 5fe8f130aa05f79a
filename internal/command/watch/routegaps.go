package watch

import (
	"maps"
	"math/bits"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/watchlog"
)

// gap is a prefix within which the log may lack routes. A history then cannot say that nobody had an address there.
type gap struct {
	destination
	// isElsewhere says that none of them lies within a served prefix. Otherwise those name nobody either.
	isElsewhere bool
}

// sayRoutesLost logs that any route may be missing, if events were lost and the log does not say so yet.
func (w *watcher) sayRoutesLost() {
	if r := w.routes; r.lost && !r.saysLost {
		r.saysLost = true
		w.writeRoute(&watchlog.Record{Kind: watchlog.Unfollowed, Since: earliest(r.quiet, r.walked)})
	}
}

// miss notes that the log may lack a route of a set, at a destination or within it.
func (r *routes) miss(set *routeSet, to destination) {
	if set.missing == nil {
		set.missing = map[destination]bool{}
	}
	set.missing[to] = true
	r.searchAgain(to)
}

// searchAgain notes that the served prefixes at and around a destination may hold a route that no set has.
func (r *routes) searchAgain(to destination) {
	delete(r.searched, to)
	for _, outer := range r.servedAround(to) {
		delete(r.searched, outer)
	}
}

// wantedGaps returns the gaps that a set should have beside some lines, with so many lookups left.
func (w *watcher) wantedGaps(set *routeSet, lines map[destination]routeLine, left *int) map[gap]bool {
	r, gaps := w.routes, map[gap]bool{}
	if set.isDropped() {
		r.addDroppedGaps(set, gaps)
	}
	for to := range set.missing {
		gaps[gap{destination: to}] = true
	}
	for to, line := range lines {
		if !line.elsewhere && !to.prefix.IsSingleIP() && !w.search(to, left) {
			gaps[gap{destination: to}] = true
		}
	}
	return gaps
}

// addDroppedGaps adds the gaps of a set that has no lines. That of a table lasts as long as the set is dropped.
func (r *routes) addDroppedGaps(set *routeSet, gaps map[gap]bool) {
	for g := range set.gaps {
		if g.isElsewhere {
			gaps[g] = true
		}
	}
	leaveOut := func(to destination, mayServe bool) {
		for _, outer := range r.servedAround(to) {
			r.miss(set, outer)
		}
		if mayServe && !r.large[to.table()] {
			gaps[gap{to.table(), true}] = true
		}
	}
	for to, p := range set.paths {
		leaveOut(to, set.mayServe(to, p))
	}
	for to, count := range set.changes {
		if _, stays := set.paths[to]; !stays {
			leaveOut(to, count > 1)
		}
	}
}

// skippedGaps returns the destinations that changed more than once since the set was last logged,
// since no line has what was in between. If there are many, it returns their tables.
func (s *routeSet) skippedGaps() map[gap]bool {
	gaps := map[gap]bool{}
	for to, count := range s.changes {
		switch {
		case count == 1, s.isDropped(), to == to.table():
		case len(s.changes) > mostRoutes:
			gaps[gap{destination: to.table()}] = true
		default:
			gaps[gap{destination: to}] = true
		}
	}
	return gaps
}

// search reports whether every route within a prefix is known. Events tell of the later ones. Unless
// the sets have the whole table, an older one is ruled out by a lookup of each address, if enough lookups are left.
func (w *watcher) search(to destination, left *int) bool {
	r, first := w.routes, to.prefix.Addr()
	switch {
	case r.searched[to]:
	case r.large[to.table()] && first.Is6():
		return true // The gap of the whole table says that it is not.
	case !r.large[to.table()] && !r.thinned[to.table()]:
	case r.events == nil || first.BitLen()-to.prefix.Bits() >= bits.Len(uint(*left)):
		return false
	default:
		for ip := first; to.prefix.Contains(ip); ip = ip.Next() {
			route, err := w.bestRoute(ip, to.fib, left)
			if err != nil || route.Prefix != to.prefix && !r.repeatsEntry(route) {
				return false
			}
		}
	}
	r.searched[to] = true
	return true
}

// openGaps writes the wanted gaps of an interface that are not logged yet. Index 0 stands for any interface.
func (w *watcher) openGaps(index uint16, logged *map[gap]bool, wanted map[gap]bool, since time.Time) {
	for _, g := range sortedGaps(wanted) {
		if *logged == nil {
			*logged = map[gap]bool{}
		}
		if !(*logged)[g] {
			(*logged)[g] = true
			w.writeRoute(w.routes.gapRecord(watchlog.Unfollowed, index, g, since))
		}
	}
}

// closeGaps ends the logged gaps that are not wanted.
func (w *watcher) closeGaps(index uint16, logged, wanted map[gap]bool) {
	for _, g := range sortedGaps(logged) {
		if !wanted[g] {
			delete(logged, g)
			w.writeRoute(w.routes.gapRecord(watchlog.Followed, index, g, time.Time{}))
		}
	}
}

func (r *routes) gapRecord(kind watchlog.Kind, index uint16, g gap, since time.Time) *watchlog.Record {
	record := &watchlog.Record{Kind: kind, Since: since, Prefix: g.prefix, FIB: &g.fib, Index: index, Elsewhere: g.isElsewhere}
	if set := r.sets[index]; set != nil {
		record.Interface = watchlog.Text(set.link.name())
	}
	return record
}

func sortedGaps(gaps map[gap]bool) []gap {
	return sorting.Sorted(maps.Keys(gaps), func(a, b gap) int { return compareDestinations(a.destination, b.destination) })
}
