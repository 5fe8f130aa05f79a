package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// subscribersOnDownTrunks counts the subscribers on each trunk that is down. A trunk with none
// counts too if netgraph listens on it, since its sessions have then already
// ended. A spare card that nothing uses does not.
func subscribersOnDownTrunks(snap *router.Snapshot) map[string]int {
	down, anyDown := map[string]int{}, false
	for ifc := range snap.Interfaces.All() {
		anyDown = anyDown || ifc.Port != nil && ifc.Port.Outage == ngbridge.TrunkDown
	}
	if !anyDown {
		return nil
	}
	for end := range snap.EveryInterface() {
		switch port := end.Port; {
		case port.Outage != ngbridge.TrunkDown || !port.Circuit.Known():
		case !end.Infrastructure:
			down[port.Circuit.Trunk]++
		case port.Node != nil && port.Node.Hooks > 0:
			down[port.Circuit.Trunk] += 0
		}
	}
	return down
}

func downTrunks(e *evidence) (found []Finding) {
	for _, trunk := range slices.SortedFunc(maps.Keys(e.subscribersOnDownTrunks), join.CompareNames) {
		found = append(found, Finding{
			Message:    fmt.Sprintf("trunk %s is down, with %s on it", trunk, query.Plural(e.subscribersOnDownTrunks[trunk], "subscriber", "subscribers")),
			Interfaces: []string{trunk},
		})
	}
	return found
}

// isOnDownTrunk reports whether a port is on a trunk that has its own finding, which
// is the cause of whatever else is wrong there.
func (e *evidence) isOnDownTrunk(port *ngbridge.Port) bool {
	if len(e.subscribersOnDownTrunks) == 0 || port == nil {
		return false
	}
	_, down := e.subscribersOnDownTrunks[port.Circuit.Trunk]
	return down
}
