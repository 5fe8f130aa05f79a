package check

import (
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

func downTrunks(e *evidence) (found []Finding) {
	for _, trunk := range e.downTrunks {
		ignored := e.ignoredOn(trunk)
		if ignored > 0 && ignored == trunk.Subscribers {
			continue
		}
		found = append(found, Finding{
			Message:    fmt.Sprintf("trunk %s is down, with %s on it", trunk.Name, query.Plural(trunk.Subscribers-ignored, "subscriber", "subscribers")),
			Interfaces: []string{trunk.Name},
		})
	}
	return found
}

func (e *evidence) ignoredOn(trunk router.Trunk) (count int) {
	for _, roll := range e.rolls {
		for _, m := range roll.members {
			if m.ignored && m.Port.Circuit.Trunk == trunk.Name {
				count++
			}
		}
	}
	return count
}

// isOnDownTrunk reports whether a port is on a trunk that has its own finding, which
// is the cause of whatever else is wrong there.
func (e *evidence) isOnDownTrunk(port *ngbridge.Port) bool {
	return port != nil && slices.ContainsFunc(e.downTrunks, func(trunk router.Trunk) bool { return trunk.Name == port.Circuit.Trunk })
}
