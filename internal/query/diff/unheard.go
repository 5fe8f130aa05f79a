package diff

import "github.com/ngarp/ngarp/join"

// staleLifetime is the default of net.inet6.icmp6.nd6_gctimer.
const staleLifetime = 86400

// unheard reports whether a learned entry did nothing but age between two readings.
func unheard(before, after *join.Row, then, now join.Clock) bool {
	rebooted := now.Unix-now.Uptime > then.Unix || now.Uptime < then.Uptime
	if rebooted || !before.Learned() || !after.Learned() || !before.Expires.Finite() || !after.Expires.Finite() {
		return false
	}
	// Uptime, because the wall clock may have been set in between.
	gained := int64(after.Expires) - int64(before.Expires) + now.Uptime - then.Uptime
	if after.IP.Is4() {
		return gained <= 0
	}
	const rounding = 2 // NDP's expiry is made from both clocks, each cut to seconds
	switch {
	case after.State == join.StateDelay || after.State == join.StateProbe:
		return false // the router restarted the timer, which hides what came before
	case after.State == join.StateReachable && before.State != join.StateReachable:
		return false
	case after.State == join.StateStale && before.State == join.StateReachable:
		gained -= staleLifetime // going stale starts a new timer, with nothing heard
	}
	return gained >= -rounding && gained <= rounding
}
