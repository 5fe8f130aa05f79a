package diff

import (
	"cmp"
	"time"

	"github.com/ngarp/ngarp/join"
)

// unheard reports whether a learned entry did nothing but age between two readings.
func (o options) unheard(before, after *join.Row, then, now join.Clock) bool {
	if !before.Learned() || !after.Learned() || !before.Expires.Finite() || !after.Expires.Finite() {
		return false
	}
	if onlyAnsweredProbe(after, then, now) && !o.ClockJumped {
		return true
	}
	// The time between is taken from the uptime, because the wall clock may have been set.
	gained := int64(after.Expires) - int64(before.Expires) + now.Uptime - then.Uptime
	if after.IP.Is4() {
		// A timer that has run on undisturbed to the second is no entry from after a reboot.
		return gained == 0 || gained < 0 && !o.ClockJumped
	}
	const rounding = 2 // NDP's expiry is made from both clocks, each cut to seconds.
	switch {
	case after.State == join.StateDelay || after.State == join.StateProbe:
		return false // The router restarted the timer, which hides what came before.
	case after.State == join.StateReachable && before.State != join.StateReachable:
		return false
	case after.State == join.StateStale && before.State == join.StateReachable:
		const usualStaleLifetime = 86400                        // An older capture does not say. With another timer, nothing is reported.
		gained -= cmp.Or(now.StaleLifetime, usualStaleLifetime) // Going stale starts a new timer, with nothing heard.
	}
	return gained >= -rounding && gained <= rounding
}

// onlyAnsweredProbe reports whether an entry was last refreshed while the earlier reading was probing.
func onlyAnsweredProbe(after *join.Row, then, now join.Clock) bool {
	age, known := now.Age(after)
	heard, probesEnded := now.Uptime-int64(age/time.Second), then.Uptime+then.ProbedFor
	if !after.IP.Is4() {
		const longestReachable = 45 // An NDP entry's age counts from when it went stale.
		heard -= longestReachable
	}
	return known && then.ProbedFor > 0 && heard <= probesEnded && now.Uptime > probesEnded
}
