package query

import (
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Rebooted reports whether a router is known to have started again between two
// readings. The wall clock alone cannot tell, since it may have been set.
func Rebooted(before, after *router.Snapshot) bool {
	if before.Gaps.Has(part.Clocks) && after.Gaps.Has(part.Clocks) {
		switch {
		case after.Clock.Uptime < before.Clock.Uptime:
			return true
		case !ClockJumped(before, after):
			return false
		case after.Clock.Uptime == before.Clock.Uptime:
			return true
		}
	}
	// Most interfaces outlive most maintenance, and none outlives a boot.
	kept, remade := 0, 0
	for was := range before.Interfaces.All() {
		switch is := after.Interfaces.ByName(string(was.Name)); {
		case !was.Knows(join.CountersFact) || !is.Knows(join.CountersFact):
		case !SameInterface(was, is):
			remade++
		case was.Counters().InPackets > 0:
			kept++
		}
	}
	return remade > 0 && kept == 0
}

// ClockJumped reports whether the wall clock puts the router's last start after
// the earlier reading. Either it did start again, or its clock was set forward.
func ClockJumped(before, after *router.Snapshot) bool {
	return after.Clock.Unix-after.Clock.Uptime > before.Clock.Unix
}

// SameInterface reports whether a later record can be of the very interface that
// an earlier one is of, so that its counters have carried on.
func SameInterface(was, is *join.Interface) bool {
	then, now := was.Counters(), is.Counters()
	return was.Index == is.Index && was.Epoch == is.Epoch && now.InPackets >= then.InPackets && now.OutPackets >= then.OutPackets
}

// Backwards reports whether both clocks agree that two readings were given in the wrong order.
func Backwards(before, after *router.Snapshot) bool {
	return before.Gaps.Has(part.Clocks) && after.Gaps.Has(part.Clocks) &&
		after.Clock.Unix < before.Clock.Unix && (after.Clock.Uptime < before.Clock.Uptime || Rebooted(before, after))
}

// Comparable returns the demand on a snapshot that is compared with another. A
// part that is incomplete would look like losses, and so would one that a capture
// should have and lacks. Loose files may lack parts, which are then not compared.
func Comparable(snap, other *router.Snapshot, parts part.Set) Demand {
	demand := Demand{Undamaged: true, Purpose: "no verdict"}
	for _, gap := range snap.Gaps {
		for _, one := range (gap.Parts & parts).Each() {
			if gap.Cause == part.Unreadable || gap.Cause == part.NotSaved && !snap.Loose && other.Gaps.Has(one) {
				demand.Whole |= one
			}
		}
	}
	return demand
}
