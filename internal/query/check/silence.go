package check

import (
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// isAlive reports whether a place has, or may have, a working host. A host with a
// static entry is never learned, so only there the packet counters decide. Elsewhere
// they prove nothing, as they also count what came before an outage.
func (p *place) isAlive() bool {
	return p.heard || p.static && slices.ContainsFunc(p.interfaces, mayHaveReceived)
}

func mayHaveReceived(ifc *join.Interface) bool {
	return !ifc.Knows(join.CountersFact) || ifc.Counters().InPackets > 0
}

func (p *place) isSilent() bool { return len(p.interfaces) > 0 && !p.isAlive() }

func silentCircuits(e *evidence) (found []Finding) {
	for _, at := range e.places.list {
		if at.isSilent() {
			found = append(found, aboutPlaces(fmt.Sprintf("%s (%s) has no learned entry or peer", at.name, at.interfaces[0].Name), at))
		}
	}
	return found
}

// silentTags finds the outer tags under which no host has a fresh entry. An outer tag is
// usually one access switch, so that is what a failed switch looks like.
func silentTags(e *evidence) (found []Finding) {
	type outerTag struct {
		trunk string
		tag   uint16
	}
	var order []outerTag
	silent, heard := map[outerTag][]*place{}, map[outerTag]bool{}
	for _, at := range e.places.list {
		if len(at.circuit.Tags) == 0 {
			continue
		}
		outer := outerTag{at.circuit.Trunk, at.circuit.Tags[0]}
		heard[outer] = heard[outer] || at.isAlive()
		if !at.isSilent() {
			continue
		}
		if silent[outer] == nil {
			order = append(order, outer)
		}
		silent[outer] = append(silent[outer], at)
	}
	for _, outer := range order {
		if places := silent[outer]; !heard[outer] && len(places) >= e.MinSilent {
			found = append(found, aboutPlaces(fmt.Sprintf("all %d circuits under %s:%d are silent", len(places), outer.trunk, outer.tag), places...))
		}
	}
	return found
}

func aboutPlaces(message string, places ...*place) Finding {
	f := Finding{Message: message}
	for _, at := range places {
		for _, ifc := range at.interfaces {
			f.Interfaces = append(f.Interfaces, string(ifc.Name))
			f.Nodes = append(f.Nodes, nodeName(ifc.Port))
		}
	}
	f.Interfaces, f.Nodes = distinct(f.Interfaces), distinct(f.Nodes)
	return f
}

func nodeName(port *ngbridge.Port) string {
	if port == nil || port.Node == nil {
		return ""
	}
	return port.Node.String()
}
