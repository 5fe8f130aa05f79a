package show

import (
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// nobody says that a key finds nobody, in words that cannot be taken for a customer who is offline.
func nobody(k *match.Key, routers []match.Router) string {
	switch {
	case k.Address.IsValid():
		return "no such address: no entry and no route leads to " + k.Text
	case k.Prefix.IsValid():
		return "no such address: no entry and no route is in " + k.Text
	case k.Circuit != nil && k.MAC == "":
		return noSuchCircuit(k, routers)
	case k.MAC.Whole():
		return "no such MAC: no entry and no description has " + k.Text
	case k.MAC != "":
		return fmt.Sprintf("no such subscriber: %q is no part of a MAC, and no circuit, name or word of a description", k.Text)
	}
	return fmt.Sprintf("no such subscriber: %q is no interface, node or word of a description", k.Text)
}

// MayHaveMissedCaller reports whether a key that found nobody can be that of a PPP user who is offline.
// A name always can, since a router whose callers have all hung up may have no interface that shows it takes calls.
func (q *Question) MayHaveMissedCaller(snaps []*router.Snapshot) bool {
	for _, k := range q.selection.Keys.All() {
		isName := !k.Address.IsValid() && !k.Prefix.IsValid() && k.Circuit == nil && !k.MAC.Whole()
		if slices.Contains(q.missed, k.Text) && (isName || slices.ContainsFunc(snaps, hasPPP)) {
			return true
		}
	}
	return false
}

// hasPPP reports whether a router has a session's interface.
func hasPPP(snap *router.Snapshot) bool {
	for ifc := range snap.Interfaces.All() {
		if ifc.Type == parse.IfVirtual {
			return true
		}
	}
	return false
}

// noSuchCircuit also names the longest start of the circuit that has subscribers.
func noSuchCircuit(k *match.Key, routers []match.Router) string {
	message := "no such circuit: " + k.Text
	for tags := len(k.Circuit.Tags) - 1; tags > 0 || tags == 0 && k.Circuit.Trunk != ""; tags-- {
		start := &match.Circuit{Trunk: k.Circuit.Trunk, Tags: k.Circuit.Tags[:tags]}
		if n := countSubscribers(routers, func(port *ngbridge.Port) bool { return start.Holds(port.Circuit) }); n > 0 {
			message += fmt.Sprintf("; %v has %s", start, query.Plural(n, "other subscriber", "other subscribers"))
			break
		}
	}
	if unsure := unplaced(routers); unsure != "" {
		message += "; it may be among the " + unsure
	}
	return message
}

// unplaced counts in words the subscribers that may be on any circuit. It returns nothing if there are none.
func unplaced(routers []match.Router) string {
	count := countSubscribers(routers, func(port *ngbridge.Port) bool { return port.Unsure() && port.Transport <= ngbridge.PPPoE })
	if count == 0 {
		return ""
	}
	return query.Plural(count, "subscriber", "subscribers") + " whose circuit is not known"
}

func countSubscribers(routers []match.Router, counts func(*ngbridge.Port) bool) (count int) {
	for _, r := range routers {
		for _, line := range r.Lines {
			if !line.Infrastructure && counts(line.Port) {
				count++
			}
		}
	}
	return count
}
