package join

import (
	"cmp"
	"math"
	"time"

	"github.com/ngarp/ngarp/parse"
)

// Clock is the router's time when its dumps were read. No dump holds it, and
// with the zero Clock every expiry is unknown.
type Clock struct {
	Uptime, Unix int64 // Uptime and Unix are the seconds since boot and since 1970.
	OSRelDate    int   // OSRelDate is kern.osreldate, or zero if the release is not known.
	// ARPLifetime is net.link.ether.inet.max_age, for which an ARP entry outlives the last word from its host.
	// StaleLifetime is net.inet6.icmp6.nd6_gctimer, for which an NDP entry stays once it is stale. Each is
	// in seconds, or zero if it is not known.
	ARPLifetime, StaleLifetime int64
	// ProbedFor is the seconds after the dumps within which a capture's own probes were answered, which refreshed the entries.
	ProbedFor int64
	// CountedAt is the uptime at which the interfaces' counters were read, or zero if it is not known.
	CountedAt time.Duration
}

// CountersRead returns CountedAt, or failing that the uptime before the reading, which can be a second or two too early.
func (c Clock) CountersRead() time.Duration {
	return cmp.Or(c.CountedAt, time.Duration(c.Uptime)*time.Second)
}

// Age returns how long ago the host of a learned entry was heard, if the entry's timer tells.
func (c Clock) Age(r *Row) (age time.Duration, known bool) {
	lifetime := c.ARPLifetime
	if !r.IP.Is4() {
		lifetime = c.StaleLifetime
	}
	// An entry that is older than a change of the timer has more left than a new one gets.
	known = r.Learned() && r.Expires.Finite() && int64(r.Expires) <= lifetime && lifetime > 0 && (r.IP.Is4() || r.State == StateStale)
	return time.Duration(lifetime-int64(r.Expires)) * time.Second, known
}

// Fresh reports whether a row is evidence that its host is there: it is a session, or an entry that has not
// run out. A stale NDP entry stays far longer, so it counts only for as long as an ARP entry would.
func (c Clock) Fresh(r *Row) bool {
	switch {
	case r.Flags&Published != 0 || r.State == StateExpired:
		return false
	case r.State == StateStale:
		age, known := c.Age(r)
		return known && age < time.Duration(c.ARPLifetime)*time.Second
	}
	return r.Learned() || r.State == StatePeer
}

// Lifetime is the seconds that an entry has left; zero or less once they ran out.
type Lifetime int32

// These are the lifetimes that are not a number of seconds.
const (
	Permanent       Lifetime = math.MaxInt32
	UnknownLifetime Lifetime = math.MinInt32
)

// Finite reports whether l is a number of seconds.
func (l Lifetime) Finite() bool { return l != Permanent && l != UnknownLifetime }

// Lifetime returns how long an entry has left.
func (c Clock) Lifetime(n *parse.Neighbor) Lifetime {
	if n.Countdown {
		return clamped(n.Expire)
	}
	// What FreeBSD 14.0 stores for "never" is minus the time of boot. Counted from 1970
	// that is zero, or a second off by rounding.
	if n.Expire <= 0 || n.Expire == 1 && countsFrom1970(n, c.OSRelDate) {
		return Permanent
	}
	now := c.Uptime
	if countsFrom1970(n, c.OSRelDate) {
		now = c.Unix
	}
	if now <= 0 || n.Expire == parse.ExpireUnknown {
		return UnknownLifetime
	}
	return clamped(n.Expire - now)
}

func clamped(seconds int64) Lifetime {
	return Lifetime(min(max(seconds, int64(UnknownLifetime)+1), int64(Permanent)-1))
}

func countsFrom1970(n *parse.Neighbor, osRelDate int) bool {
	switch {
	case n.WallClock:
		return true
	case n.IP.Is4():
		return false
	case osRelDate != 0:
		const perRelease, freeBSD10 = 100000, 10
		return osRelDate/perRelease != freeBSD10
	}
	const year2001 = 1e9 // As an uptime this would be 31 years, so a larger time counts from 1970.
	return n.Expire > year2001
}
