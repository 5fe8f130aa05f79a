package history

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
)

// level names the routes of one length in one FIB.
type level struct {
	fib  uint16
	bits int
}

// routing is what a run knows of the routes. Which one is the longest match is decided when the run ends.
type routing struct {
	// stays are those of the routes that hold the whole key, whether or not a longer one did.
	stays []Stay
	// possible has the times at which such a route may have existed, and since has the start of those that go on.
	possible map[level][]span
	since    map[entryKey]claim
	count    int
	// unfollowed has the start of each gap that goes on, and gaps has the times of those that can overrule a stay.
	unfollowed map[gap]time.Time
	gaps       map[gap][]span
}

// gap says which routes may be missing from a log. With no prefix, any may.
type gap struct {
	prefix netip.Prefix
	fib    join.FIB
	index  uint16
	// isElsewhere says that none of them lies within a route that the log has.
	isElsewhere bool
}

// claim is a route that holds the whole key, and the earliest time at which it may have come.
type claim struct {
	level
	from time.Time
}

func newRouting() routing {
	return routing{possible: map[level][]span{}, since: map[entryKey]claim{}, unfollowed: map[gap]time.Time{}, gaps: map[gap][]span{}}
}

// levelOf reports whether a line is about a route that holds the whole key. The far end
// of a session and the router's own address count, since the kernel gives each a host route.
func (s *subject) levelOf(rec *watchlog.Record) (level, bool) {
	prefix := rec.Prefix
	if !prefix.IsValid() && rec.FIB != nil && (rec.State == join.StatePeer.String() || rec.State == join.StateLocal.String()) {
		prefix = netip.PrefixFrom(rec.IP, rec.IP.BitLen())
	}
	return level{fibOf(rec).Number, prefix.Bits()}, s.isWithin(prefix)
}

func fibOf(rec *watchlog.Record) join.FIB {
	if rec.FIB == nil {
		return join.FIB{}
	}
	return join.KnownFIB(*rec.FIB)
}

func (t *routing) add(l level, during span) {
	t.possible[l] = append(t.possible[l], during)
	t.count++
}

// follow notes that a route which holds the whole key came or went.
func (t *routing) follow(l level, rec *watchlog.Record) {
	key := keyOf(rec)
	switch old, isOpen := t.since[key]; {
	case isEnd(rec.Kind) && isOpen:
		t.add(old.level, span{old.from, rec.Time})
		delete(t.since, key)
	case isEnd(rec.Kind):
		t.add(l, span{rec.Since, rec.Time})
	case !isOpen:
		t.since[key] = claim{l, rec.Since}
	}
}

// noteGap follows the lines that say which routes may be missing from the log.
func (r *replay) noteGap(rec *watchlog.Record) {
	if rec.Prefix.IsValid() && r.key.addresses.IsValid() && !rec.Prefix.Overlaps(r.key.addresses) {
		return
	}
	t, g := &r.run.routing, gap{rec.Prefix, fibOf(rec), rec.Index, rec.Elsewhere}
	from, isOpen := t.unfollowed[g]
	switch {
	case rec.Kind == watchlog.Unfollowed && !isOpen:
		t.unfollowed[g] = rec.Since
	case rec.Kind == watchlog.Followed && isOpen:
		delete(t.unfollowed, g)
		r.endGap(g, span{from, rec.Time})
	}
}

func (r *replay) endGap(g gap, during span) {
	r.doubt(during, notFollowed)
	if r.key.addresses.IsValid() && !g.isElsewhere {
		g.index = 0
		r.run.routing.gaps[g] = append(r.run.routing.gaps[g], during)
	}
}

// mayOverrule reports whether a route that the gap leaves out can have taken the key from a stay.
// A gap for a whole table lacks only other routes than those of the log, and none is longer than a host route.
func (g gap) mayOverrule(s *Stay) bool {
	isOtherFIB := g.fib.Known && s.FIB.Known && g.fib != s.FIB
	return !isOtherFIB && (g.prefix.Bits() != 0 || !s.Prefix.IsSingleIP())
}

// keepLongestMatches keeps each route's stay for the times at which its FIB can have had no longer match.
func (r *replay) keepLongestMatches(whole span) {
	t := &r.run.routing
	for _, c := range t.since {
		t.add(c.level, span{c.from, always.until})
	}
	for l, spans := range t.possible {
		t.possible[l] = union(spans)
	}
	for g, from := range t.unfollowed {
		r.endGap(g, span{from, whole.until}.within(whole))
	}
	for g, spans := range t.gaps {
		t.gaps[g] = union(spans)
	}
	for _, s := range t.stays {
		parts := []span{s.span()}
		for bits := s.Prefix.Bits() + 1; bits <= r.key.addresses.Bits(); bits++ {
			parts = allWithout(parts, t.possible[level{s.FIB.Number, bits}])
		}
		for g, spans := range t.gaps {
			if g.mayOverrule(&s) {
				parts = allWithout(parts, spans)
			}
		}
		for _, part := range parts {
			r.keepOrFail(s.during(part))
		}
	}
}

func allWithout(spans, cuts []span) (left []span) {
	if cuts == nil {
		return spans
	}
	for _, s := range spans {
		left = append(left, s.without(cuts)...)
	}
	return left
}

// reconcile compares the entries of each address with its routes. A route adds nothing while its customer has the
// entry. If they name different customers both stay, since an entry can outlast a move and so can a route.
func reconcile(stays []Stay, asked span) []Stay {
	if !slices.ContainsFunc(stays, func(s Stay) bool { return s.Prefix.IsValid() && s.IP.IsValid() }) {
		return stays
	}
	sorting.Sort(stays, func(a, b Stay) int {
		return cmp.Or(cmp.Compare(a.Router, b.Router), a.IP.Compare(b.IP), a.From.Compare(b.From))
	})
	repeated := map[int][]span{}
	// One address can have an entry on every interface, so entries are compared only with routes.
	var entries, routes []int
	for i := range stays {
		s := &stays[i]
		if !s.IP.IsValid() || s.Proof == Glimpsed {
			continue
		}
		own, others := &entries, &routes
		if s.Prefix.IsValid() {
			own, others = others, own
		}
		*own = append(*own, i)
		*others = slices.DeleteFunc(*others, func(j int) bool {
			return stays[j].Router != s.Router || stays[j].IP != s.IP || stays[j].Until.Before(s.From)
		})
		for _, j := range *others {
			entry, route, routeAt := s, &stays[j], j
			if s.Prefix.IsValid() {
				entry, route, routeAt = route, entry, i
			}
			switch {
			case isSameCustomer(entry, route):
				repeated[routeAt] = append(repeated[routeAt], entry.span())
			case entry.FIB.Known && route.FIB.Known && entry.FIB != route.FIB:
			case entry.span().within(route.span()).overlaps(asked):
				entry.isDisputed, route.isDisputed = true, true
			}
		}
	}
	kept := make([]Stay, 0, len(stays))
	for i, s := range stays {
		for _, part := range s.span().without(union(repeated[i])) {
			kept = append(kept, s.during(part))
		}
	}
	return kept
}

// isSameCustomer goes by the description too, because the customers on a bridge share its interface.
func isSameCustomer(a, b *Stay) bool {
	return a.Interface == b.Interface && (a.Description == b.Description || a.Description == "" || b.Description == "")
}
