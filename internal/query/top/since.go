package top

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// shortestSpan is how far apart two readings must be for times in whole seconds to put a rate off by no more than a tenth.
const shortestSpan = 20 * time.Second

// Since returns a row for each subscriber of a later reading, with its averages since an earlier one of
// everybody. The outcome tells of the earlier reading and of the two together.
func Since(before, after *router.Snapshot) ([]router.Metered, query.Outcome, error) {
	if err := checkPair(before, after); err != nil {
		return nil, query.Outcome{}, err
	}
	outcome, err := query.Judge(before)
	if err != nil {
		return nil, outcome, err
	}
	span := after.Clock.CountersRead() - before.Clock.CountersRead()
	if span <= 0 {
		return nil, outcome, fmt.Errorf("no rates: %s was not read after %s", after.Name, before.Name)
	}
	if (before.Clock.CountedAt == 0 || after.Clock.CountedAt == 0) && span < shortestSpan {
		outcome.Warn("the rates may be off by more than a tenth: the readings are %v apart, and one has its time only in whole seconds", span.Round(time.Second))
	}
	rows := SubscribersOf(after)
	unmeasured, overstated := measure(rows, before)
	if unmeasured > 0 {
		outcome.Warn("%s no rate: the interface is new since %s, or has another description, circuit or session",
			query.Plural(unmeasured, "subscriber has", "subscribers have"), before.Name)
	}
	if overstated > 0 {
		outcome.Warn("for %s, a shaper's drops in between are not known, so rate_out may include them, and is left out above the limit or on a blocked line", query.Plural(overstated, "subscriber", "subscribers"))
	}
	return rows, outcome, nil
}

// checkPair refuses two readings that are not an earlier and a later one of the same router's counters.
func checkPair(before, after *router.Snapshot) error {
	for _, snap := range []*router.Snapshot{before, after} {
		if _, err := query.Judge(snap, query.Demand{Present: part.Interfaces | part.Clocks, Purpose: "no rates"}); err != nil {
			return err
		}
		if !hasCounters(snap) {
			return fmt.Errorf("no rates: %s has no counters of interfaces, as a capture has", snap.Name)
		}
	}
	switch {
	case before.Hostname != "" && after.Hostname != "" && before.Hostname != after.Hostname:
		return fmt.Errorf("no rates: %s is of the router %q, and %s of %q", before.Name, before.Hostname, after.Name, after.Hostname)
	case query.Backwards(before, after):
		return errors.New("--since takes the earlier reading, and " + after.Name + " is older than " + before.Name)
	case query.Rebooted(before, after):
		return fmt.Errorf("no rates: the router started again between %s and %s", before.Name, after.Name)
	case query.ClockJumped(before, after):
		// A router that starts in the same way each time gives its interfaces the same indexes and epochs, so a possible start counts too.
		return fmt.Errorf("no rates: the router may have started again between %s and %s, or its clock was set forward", before.Name, after.Name)
	}
	return nil
}

func hasCounters(snap *router.Snapshot) bool {
	for ifc := range snap.Interfaces.All() {
		if ifc.Knows(join.CountersFact) {
			return true
		}
	}
	return false
}

// measure gives the rows their traffic. It counts those that have none, and those whose outgoing rate could not be cleared of drops.
func measure(rows []router.Metered, before *router.Snapshot) (unmeasured, overstated int) {
	earlier := make(map[uint16]router.Subscriber, before.Interfaces.Len())
	for was := range before.Subscribers() {
		earlier[was.Interface.Index] = was
	}
	for i := range rows {
		is, u := &rows[i].Subscriber, &rows[i].Usage
		var traffic join.Traffic
		if was, existed := earlier[is.Interface.Index]; existed && sameLine(&was, is) {
			traffic = trafficBetween(&was, is)
		}
		u.SetTraffic(traffic)
		switch {
		case traffic.Over == 0:
			unmeasured++
		case u.OutMayIncludeDrops:
			overstated++
		}
	}
	return unmeasured, overstated
}

func trafficBetween(was, is *router.Subscriber) join.Traffic {
	first := was.Sample()
	if !slices.EqualFunc(was.Service().Shapers, is.Service().Shapers, func(a, b ngbridge.Shaper) bool { return a.ID == b.ID }) {
		first.DropsIn, first.DropsOut = ngbridge.Drops{}, ngbridge.Drops{}
	}
	return is.Sample().Since(first)
}

// sameLine reports whether all that an interface has counted between two readings is one subscriber's.
func sameLine(was, is *router.Subscriber) bool {
	a, b := was.Interface, is.Interface
	if !a.Knows(join.CountersFact) || !b.Knows(join.CountersFact) || !query.SameInterface(a, b) {
		return false
	}
	// An epoch is in whole seconds, so one that close to the reading may also be a successor's. A session's interface outlives the call.
	mayBeAnother := int64(a.Epoch)+1 >= was.Snapshot.Clock.Uptime || is.Session()
	if mayBeAnother && a.Stamp() != b.Stamp() {
		return false
	}
	samePlace := was.Port.Circuit.Equal(is.Port.Circuit) && was.Port.Tunnel == is.Port.Tunnel
	return a.Description() == b.Description() && bytes.Equal(a.MAC, b.MAC) && (samePlace || was.Port.Unsure() || is.Port.Unsure())
}
