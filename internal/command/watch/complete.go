package watch

import (
	"bytes"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// notAsked is the port of an entry whose interface could not be asked about in time.
var notAsked = &ngbridge.Port{Certainty: ngbridge.Unknown, Note: watchlog.NotAskedNote}

// fillIn gives events their descriptions and circuits, and adds an event for each
// entry that turns out to have others than were reported. An entry that has gone keeps the
// last ones that it had, and a new entry never gets those of an earlier one.
func (w *watcher) fillIn(events []Event, all *findings) []Event {
	for _, f := range all.inOrder {
		if f.ifc != nil {
			f.link.applyFinding(f, all.askedAt)
		}
	}
	kept := events[:0]
	for _, e := range events {
		f := all.of[e.link]
		if f != nil && f.ifc == nil {
			f = nil
		}
		if e.entry == nil {
			e.fillInInterface(f)
		} else if !e.fillInEntry(f, w.Log != nil) {
			continue
		}
		if e.entry != nil && e.Kind != Gone && f != nil {
			e.Interface = w.withMember(e.Interface, e.Port)
			e.entry.shown = e.Row
		}
		if w.lost && !e.Reread && !e.link.gone && f == nil && e.Kind != Gone && !w.stillThere(e.link) {
			e.Interface, e.Port = nil, nil
			if e.entry != nil {
				e.entry.shown = e.Row
			}
		}
		kept = append(kept, e)
	}
	now := w.Now()
	for _, f := range all.inOrder {
		l := f.link
		if f.ifc != nil {
			kept = w.appendChanges(kept, l, now)
			l.described = all.askedAt
			l.confirmed = l.confirmedAt()
			if r := w.routes; r != nil && r.sets[l.ifc.Index] != nil {
				r.touch(l.ifc.Index, r.quiet)
			}
		}
		if at, wanted := l.nextLook(now); wanted && !l.gone {
			w.due[l] = at
		}
	}
	return kept
}

// applyFinding makes a finding the interface's last known state.
func (l *link) applyFinding(f *finding, askedAt time.Time) {
	ifc := *l.ifc
	ifc.Type, ifc.Epoch, ifc.FIB = f.ifc.Type, f.ifc.Epoch, f.fib
	if description := l.acceptDescription(f.description, askedAt); description != ifc.Description() {
		ifc.Details = &join.Details{Description: description}
	}
	l.ifc = &ifc
	if portChanged(l.port, f.port) {
		l.compared = nil
	}
	// An interface whose hook was removed has no circuit. The old one is kept, so that the Down event can name it.
	if f.port != nil && (hasCircuitOrTunnel(f.port) || !hasCircuitOrTunnel(l.port)) {
		l.setPort(f.port)
	}
	if hasCircuitOrTunnel(f.port) || lacksCircuit(f.port) {
		l.confirmCircuit(f.port, askedAt)
	}
	for en, port := range f.ports {
		en.row.Port = port
	}
}

// fillInInterface completes an event about an interface. The finding is nil if there is none to trust.
func (e *Event) fillInInterface(f *finding) {
	switch {
	case e.Kind == Destroyed, e.Kind == Down && f != nil:
		e.Port = e.link.port
	case f != nil:
		e.Interface = copyInterface(e.Interface.Interface, e.link.ifc)
		if f.port != nil {
			e.Port = f.port
		}
	}
}

// fillInEntry completes an event about an entry, and reports whether it is worth showing.
func (e *Event) fillInEntry(f *finding, isLogged bool) bool {
	en, isPeer := e.entry, e.link.isPointToPoint()
	switch {
	case e.Kind == Gone:
		if en.isShown {
			e.Port, e.Interface = en.shown.Port, copyInterface(e.Interface.Interface, en.shown.Interface)
			e.before = &en.shown
		}
		return en.isShown
	case en.gone && !e.IP.IsValid():
		return false // A session with both families has only IPv6 for a moment as it starts or ends.
	case f == nil || isPeer && en.gone:
		// The interface may by now serve another caller, so its answers say nothing about this one.
		e.Interface = copyInterface(e.Interface.Interface, nil)
		if !e.Reread || isPeer || isLogged { // Only the port can tell a log that the description is missing.
			e.Port = notAsked
		}
		e.link.compared = nil
	case isPeer:
		// A PPP server renames an interface just after it sets the address, and the session is known by the new name.
		e.Interface, e.Port = e.link.ifc, en.row.Port
	default:
		e.Interface = copyInterface(e.Interface.Interface, e.link.ifc)
		if bytes.Equal(e.MAC, en.row.MAC) || en.row.Port == f.port {
			e.Port = en.row.Port
		}
	}
	if en.isShown {
		e.before = new(en.shown)
	}
	en.shown, en.isShown, en.placed = e.Row, true, e.Time
	return true
}

// appendChanges adds an event for each entry whose interface has another name,
// description or circuit than it was reported with.
func (w *watcher) appendChanges(events []Event, l *link, now time.Time) []Event {
	// An interface can have thousands of entries, so they are gone through only if one may differ.
	if !l.isPointToPoint() && l.compared != nil && sameNameAndDescription(l.compared, l.ifc) {
		return events
	}
	l.compared = l.ifc
	first := len(events)
	for _, en := range l.entries {
		moved, placed := portChanged(en.shown.Port, en.row.Port), en.placed
		if w.Log != nil && l.hasLostPort(en) {
			moved, en.absent = true, placed
		}
		isRejudged := w.Log != nil && en.row.State != join.StateLocal && certaintyChanged(en.shown.Port, en.row.Port)
		moved = moved || isRejudged
		port := en.shown.Port
		if moved {
			port = en.row.Port
		}
		ifc := w.withMember(l.ifc, port)
		if hasCircuitOrTunnel(en.row.Port) && en.seen.After(placed) {
			en.placed = en.seen
		}
		if !en.isShown || !bytes.Equal(en.shown.MAC, en.row.MAC) || !moved && en.shown.Interface != nil && sameNameAndDescription(en.shown.Interface, ifc) {
			continue
		}
		before := en.shown
		e := Event{Row: before, Time: now, Since: now, Kind: Changed, Reread: true, link: l, entry: en, before: &before}
		e.Interface, e.State, e.Port = ifc, en.row.State, port
		// A first circuit or description leaves earlier reports true. One that replaces another may
		// have done so at any time since the old one was last confirmed.
		if moved && hasCircuitOrTunnel(before.Port) {
			e.Since = placed
		}
		if isRejudged {
			e.Since = latest(l.confirmed, en.absent)
		}
		if old := before.Interface.Description(); old != "" && old != ifc.Description() {
			e.Since = earliest(e.Since, l.validUntil(l.described))
			if w.memberOf(before.Port) != nil {
				e.Since = earliest(e.Since, placed)
			}
		}
		en.shown = e.Row
		if moved {
			en.placed = now
		}
		events = append(events, e)
	}
	sorting.Sort(events[first:], func(a, b Event) int { return a.IP.Compare(b.IP) })
	return events
}

// onlyRenames reports whether a Changed event says no more than the Renamed event of its interface.
func (e *Event) onlyRenames() bool {
	return e.Kind == Changed && e.before.Interface != nil && e.Port == e.before.Port && e.Interface.Description() == e.before.Interface.Description()
}

func sameNameAndDescription(a, b *join.Interface) bool {
	return bytes.Equal(a.Name, b.Name) && a.Description() == b.Description()
}

func hasCircuitOrTunnel(port *ngbridge.Port) bool {
	return port != nil && (port.Circuit.Known() || port.Tunnel.IsValid())
}

// portChanged reports whether a port is known to have another circuit, tunnel or bridge member than an earlier one.
func portChanged(earlier, port *ngbridge.Port) bool {
	if !hasCircuitOrTunnel(port) || earlier == nil {
		return hasCircuitOrTunnel(port)
	}
	return !port.Circuit.Equal(earlier.Circuit) || port.Tunnel != earlier.Tunnel || !bytes.Equal(memberOf(port), memberOf(earlier))
}

func memberOf(port *ngbridge.Port) []byte {
	if port.Member == nil {
		return nil
	}
	return port.Member.Name
}
