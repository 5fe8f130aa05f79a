package watch

import (
	"cmp"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// The kernel announces no change of a description or a circuit, so a log proves them only up to its last
// reading. Its readings therefore come as often as is cheap.
const (
	shortestLogInterval = 2 * time.Second
	// idlePerReading keeps the readings to about one part in so many of the time.
	idlePerReading = 100
)

// pace sets the time until the next reading from what they take, unless the user has set it.
// It at most doubles, since one slow reading more often means a busy CPU than a large router.
func (w *watcher) pace(took time.Duration) {
	if w.isPaced {
		w.Interval = min(max(took*idlePerReading, shortestLogInterval), 2*w.Interval, intervalWithEvents)
	}
}

// confirmedAt returns the last time at which both the description and the circuit of an interface were as last known.
func (l *link) confirmedAt() time.Time { return earliest(cmp.Or(l.described, l.absent), l.located) }

// confirmedUntil returns the time up to which every description and circuit in the log is confirmed.
func (w *watcher) confirmedUntil() time.Time {
	until := w.lastRead
	for index, l := range w.links {
		set := w.routes.sets[index]
		hasRoutes := set != nil && len(set.lines) > 0
		if hasRoutes {
			until = earliest(until, set.held)
		}
		switch {
		case len(l.entries) == 0 && !hasRoutes:
		case l.isProvisional && l.ifc.Description() == "": // The caller may yet be given a name.
			until = earliest(until, l.notBefore, l.confirmedAt())
		default:
			until = earliest(until, l.confirmedAt())
		}
	}
	return until
}

// lacksCircuit reports whether netgraph has said for certain that a port has no circuit.
func lacksCircuit(port *ngbridge.Port) bool {
	return port != nil && !hasCircuitOrTunnel(port) && !port.Unsure()
}

// memberOf returns the member of an if_bridge that a log names a host by, or nil.
func (w *watcher) memberOf(port *ngbridge.Port) *link {
	if w.Log == nil || port == nil || port.Member == nil {
		return nil
	}
	return w.links[port.Member.Index]
}

// withMember returns an entry's interface, with the description of the member that the entry is behind if there is one.
func (w *watcher) withMember(ifc *join.Interface, port *ngbridge.Port) *join.Interface {
	member := w.memberOf(port)
	if member == nil || ifc == nil {
		return ifc
	}
	return &join.Interface{Interface: ifc.Interface, FIB: ifc.FIB, Details: member.ifc.Details}
}
