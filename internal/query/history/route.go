package history

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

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
	// unfollowed has the interfaces whose routes are not in the log, and gaps the times at which there were some.
	unfollowed map[uint16]time.Time
	gaps       []span
	// blackouts are the gaps in which no interface was followed, so that even a host route may have moved.
	blackouts []span
}

// claim is a route that holds the whole key, and the earliest time at which it may have come.
type claim struct {
	level
	from time.Time
}

func newRouting() routing {
	return routing{possible: map[level][]span{}, since: map[entryKey]claim{}, unfollowed: map[uint16]time.Time{}}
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

// noteGap follows the lines that say whose routes are in the log.
func (t *routing) noteGap(rec *watchlog.Record) {
	switch from, isOpen := t.unfollowed[rec.Index]; {
	case rec.Kind == watchlog.Unfollowed && !isOpen:
		t.unfollowed[rec.Index] = rec.Since
	case rec.Kind == watchlog.Followed && isOpen:
		delete(t.unfollowed, rec.Index)
		t.addGap(rec.Index, span{from, rec.Time})
	}
}

func (t *routing) addGap(index uint16, gap span) {
	t.gaps = append(t.gaps, gap)
	if index == 0 {
		t.blackouts = append(t.blackouts, gap)
	}
	t.count++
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
	for index, from := range t.unfollowed {
		t.addGap(index, span{from, whole.until}.within(whole))
	}
	gaps, blackouts := union(t.gaps), union(t.blackouts)
	for _, gap := range gaps {
		r.doubt(gap, notFollowed)
	}
	for _, s := range t.stays {
		parts := []span{s.span()}
		for bits := s.Prefix.Bits() + 1; bits <= r.key.addresses.Bits(); bits++ {
			if longer := t.possible[level{s.FIB.Number, bits}]; longer != nil {
				var left []span
				for _, part := range parts {
					left = append(left, part.without(longer)...)
				}
				parts = left
			}
		}
		unfollowed := gaps
		if s.Prefix.IsSingleIP() {
			unfollowed = blackouts
		}
		for _, part := range parts {
			proven := part.without(unfollowed)
			for _, during := range proven {
				r.keepOrFail(s.during(during))
			}
			for _, during := range part.without(proven) {
				stay := s.during(during)
				stay.mayBeOverruled = true
				r.keepOrFail(stay)
			}
		}
	}
}

// reconcile compares the entries of each address with its routes. A route adds nothing while its customer has the
// entry. If they name different customers both stay, since an entry can outlast a move and so can a route.
func reconcile(stays []Stay, asked span) []Stay {
	if !slices.ContainsFunc(stays, func(s Stay) bool { return s.Prefix.IsValid() && s.IP.IsValid() }) {
		return stays
	}
	slices.SortFunc(stays, func(a, b Stay) int {
		return cmp.Or(cmp.Compare(a.Router, b.Router), a.IP.Compare(b.IP), a.From.Compare(b.From))
	})
	repeated := map[int][]span{}
	var current []int
	for i := range stays {
		s := &stays[i]
		if !s.IP.IsValid() || s.Proof == Glimpsed {
			continue
		}
		current = slices.DeleteFunc(current, func(j int) bool {
			return stays[j].Router != s.Router || stays[j].IP != s.IP || stays[j].Until.Before(s.From)
		})
		for _, j := range current {
			entry, route, routeAt := s, &stays[j], j
			if s.Prefix.IsValid() {
				entry, route, routeAt = route, entry, i
			}
			switch {
			case entry.Prefix.IsValid() || !route.Prefix.IsValid():
			case isSameCustomer(entry, route):
				repeated[routeAt] = append(repeated[routeAt], entry.span())
			case entry.FIB.Known && route.FIB.Known && entry.FIB != route.FIB:
			case entry.span().within(route.span()).overlaps(asked):
				entry.isDisputed, route.isDisputed = true, true
			}
		}
		current = append(current, i)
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
