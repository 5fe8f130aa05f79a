package show

import (
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/key"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// reportNobody says that a key finds nobody, in words that cannot be taken for a
// customer who is offline. That is known only if each router has the parts to look in.
func reportNobody(k *key.Key, snaps []*router.Snapshot, outcome *query.Outcome) {
	parts, message := part.Circuits, fmt.Sprintf("no such subscriber: %q is no interface, node or word of a description", k.Text)
	switch {
	case k.Address.Is4():
		parts, message = part.ARP|part.Routes, "no such address: no entry and no route leads to "+k.Text
	case k.Address.Is6():
		parts, message = part.NDP|part.Routes, "no such address: no entry and no route leads to "+k.Text
	case k.Prefix.IsValid():
		parts, message = part.Neighbors|part.Routes, "no such address: no entry and no route is in "+k.Text
	case k.Circuit != nil && (k.MAC == "" || len(k.Circuit.Tags) > 1):
		message = noSuchCircuit(k, snaps)
	case k.MAC.Whole():
		parts, message = part.Neighbors|part.Links, "no such MAC: no entry and no description has "+k.Text
	case k.MAC != "":
		parts, message = part.Neighbors|part.Circuits, fmt.Sprintf("no such subscriber: %q is no part of a MAC, and no circuit, name or word of a description", k.Text)
	}
	outcome.NoMatchFor(k.Text, parts, message, snaps...)
}

func noSuchCircuit(k *key.Key, snaps []*router.Snapshot) string {
	message := "no such circuit: " + k.Text
	if nearest, subscribers := nearestCircuit(k.Circuit, snaps); subscribers > 0 {
		message += fmt.Sprintf("; %s has %s", strings.TrimPrefix(nearest.String(), ":"), query.Plural(subscribers, "other subscriber", "other subscribers"))
	}
	if unsure := unplaced(snaps); unsure != "" {
		message += "; it may be among the " + unsure
	}
	return message
}

// unplaced counts in words the subscribers that may be on any circuit. It returns nothing if there are none.
func unplaced(snaps []*router.Snapshot) string {
	count := 0
	for _, snap := range snaps {
		for sub := range snap.Subscribers() {
			if sub.Port.Unsure() && sub.Port.Transport <= ngbridge.PPPoE {
				count++
			}
		}
	}
	if count == 0 {
		return ""
	}
	return query.Plural(count, "subscriber", "subscribers") + " whose circuit is not known"
}
