package watch

import (
	"cmp"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// The kernel announces no change of a description or a circuit, and not every loss of a route. So a log proves
// them only up to its last reading, and its readings come as often as the router's size allows.
const (
	shortestLogInterval = time.Second
	// intervalPerRow is the pause that each interface, entry and route adds, since a reading takes locks that traffic needs.
	intervalPerRow = time.Millisecond
	// longestUnread is how long a circuit that cannot be read may hold back the confirmation of all the others.
	longestUnread = 2 * intervalWithEvents
)

// pace sets the time until the next reading, unless the user has set it.
func (w *watcher) pace() {
	if !w.isPaced {
		return
	}
	rows := len(w.links) + w.routes.walkedCount
	for _, l := range w.links {
		rows += len(l.entries)
	}
	w.Interval = min(max(time.Duration(rows)*intervalPerRow, shortestLogInterval), intervalWithEvents)
}

// confirmCircuit notes what netgraph said of the interface's port at some time.
func (l *link) confirmCircuit(port *ngbridge.Port, at time.Time) {
	l.leadsNowhere = lacksCircuit(port)
	switch {
	case hasCircuitOrTunnel(port), !hasCircuitOrTunnel(l.port):
		l.located, l.hasLostCircuit = at, false
	case lacksCircuit(port), l.hasLostCircuit, at.Sub(l.located) > longestUnread:
		l.located, l.hasLostCircuit = at, true
	}
}

// lacksGraph reports whether the log has no circuits, since netgraph has not been read for long or ever.
func (w *watcher) lacksGraph() bool { return w.lastRead.Sub(w.graphRead) > longestUnread }

// markReading logs what a reading has confirmed. Only a start mark can say that the circuits have gone or come.
func (w *watcher) markReading() {
	if w.journal.lacksCircuits == w.lacksGraph() {
		w.journal.markReading()
		return
	}
	const reason = "netgraph came or went"
	w.journal.stop(reason)
	w.startLog(reason)
}

// confirmedAt returns the last time at which both the description and the circuit of an interface were as last known.
func (l *link) confirmedAt() time.Time { return earliest(cmp.Or(l.described, l.absent), l.located) }

// confirmedUntil returns the time up to which every description, circuit and route in the log is confirmed.
func (w *watcher) confirmedUntil() time.Time {
	until := w.routes.confirmedUntil(w.lastRead)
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

// hasLostPort reports whether a log must no longer give an entry the circuit that it was reported with, which may by now be another's.
func (l *link) hasLostPort(en *entry) bool {
	shown, port := en.shown.Port, en.row.Port
	switch {
	case !hasCircuitOrTunnel(shown), hasCircuitOrTunnel(port), l.isPointToPoint():
		return false
	case shown.Member != nil: // A bridge that names no member has only forgotten where a silent host is.
		return port != nil && port.Member != nil
	}
	return lacksCircuit(port) || l.hasLostCircuit
}

// certaintyChanged reports whether one of two ports certainly has no circuit, and that of the other is not known.
func certaintyChanged(earlier, port *ngbridge.Port) bool {
	return !hasCircuitOrTunnel(earlier) && !hasCircuitOrTunnel(port) && lacksCircuit(earlier) != lacksCircuit(port)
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
