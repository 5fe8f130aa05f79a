package watch

import (
	"bytes"
	"slices"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// notAsked is the port of an entry whose interface could not be asked about in time.
var notAsked = &ngbridge.Port{Certainty: ngbridge.Unknown, Note: "the interface changed again before it could be asked about"}

// settle gives events their descriptions and circuits, and adds an event for each
// entry that turns out to have others than were reported. What has gone keeps those
// that it was last seen with. What is new never gets old ones.
func (w *watcher) settle(events []Event, all *findings) []Event {
	for _, f := range all.inOrder {
		if f.ifc != nil {
			f.link.adopt(f, all.askedAt)
		}
	}
	settled := events[:0]
	for _, e := range events {
		f := all.of[e.link]
		if f != nil && f.ifc == nil {
			f = nil
		}
		if e.entry == nil {
			e.settleInterface(f)
		} else if !e.settleEntry(f) {
			continue
		}
		if w.lost && !e.Reread && !e.link.gone && f == nil && e.Kind != Gone && !w.stillThere(e.link) {
			e.Interface, e.Port = nil, nil
			if e.entry != nil {
				e.entry.shown = e.Row
			}
		}
		settled = append(settled, e)
	}
	now := w.Now()
	for _, f := range all.inOrder {
		l := f.link
		if f.ifc != nil {
			settled = l.appendChanges(settled, now)
			l.described = all.askedAt
		}
		if at, wanted := l.nextLook(now); wanted && !l.gone {
			w.due[l] = at
		}
	}
	return settled
}

// adopt makes a finding the interface's last known state.
func (l *link) adopt(f *finding, askedAt time.Time) {
	ifc := *l.ifc
	ifc.Type, ifc.Epoch, ifc.FIB = f.ifc.Type, f.ifc.Epoch, f.fib
	if description := l.believe(f.description, askedAt); description != ifc.Description() {
		ifc.Details = &join.Details{Description: description}
	}
	if l.ifc = &ifc; leadsElsewhere(l.port, f.port) {
		l.compared = nil
	}
	// A cut hook takes the circuit with it, and that circuit is the one to name when the link goes down.
	if f.port != nil && (leadsSomewhere(f.port) || !leadsSomewhere(l.port)) {
		l.setPort(f.port)
	}
	for en, port := range f.ports {
		en.row.Port = port
	}
}

// settleInterface completes an event about an interface. The finding is nil if there is none to trust.
func (e *Event) settleInterface(f *finding) {
	switch {
	case e.Kind == Destroyed:
		e.Port = e.link.port
	case f == nil:
	case e.Kind == Down:
		e.Port = e.link.port
	default:
		e.Interface = own(e.Interface.Interface, e.link.ifc)
		if f.port != nil {
			e.Port = f.port
		}
	}
}

// settleEntry completes an event about an entry, and reports whether it is worth showing.
func (e *Event) settleEntry(f *finding) bool {
	en, isPeer := e.entry, e.link.isPointToPoint()
	switch {
	case e.Kind == Gone:
		if en.isShown {
			e.Port, e.Interface = en.shown.Port, own(e.Interface.Interface, en.shown.Interface)
			e.before = &en.shown
		}
		return en.isShown
	case en.gone && !e.IP.IsValid():
		return false // A session with both families has only IPv6 for a moment as it starts or ends.
	case f == nil || isPeer && en.gone:
		// The interface may by now serve another caller, so its answers say nothing about this one.
		if e.Interface = own(e.Interface.Interface, nil); !e.Reread || isPeer {
			e.Port = notAsked
		}
		e.link.compared = nil
	case isPeer:
		// A PPP server renames an interface just after it sets the address, and the session is known by the new name.
		e.Interface, e.Port = e.link.ifc, en.row.Port
	default:
		if e.Interface = own(e.Interface.Interface, e.link.ifc); bytes.Equal(e.MAC, en.row.MAC) || en.row.Port == f.port {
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
func (l *link) appendChanges(events []Event, now time.Time) []Event {
	// An interface can have thousands of entries, so they are gone through only if one may differ.
	if !l.isPointToPoint() && l.compared != nil && sameLabel(l.compared, l.ifc) {
		return events
	}
	l.compared = l.ifc
	first := len(events)
	for _, en := range l.entries {
		moved, placed := leadsElsewhere(en.shown.Port, en.row.Port), en.placed
		if leadsSomewhere(en.row.Port) && en.seen.After(placed) {
			en.placed = en.seen
		}
		if !en.isShown || !bytes.Equal(en.shown.MAC, en.row.MAC) || !moved && en.shown.Interface != nil && sameLabel(en.shown.Interface, l.ifc) {
			continue
		}
		before := en.shown
		e := Event{Row: before, Time: now, Since: now, Kind: Changed, Reread: true, link: l, entry: en, before: &before}
		if e.Interface, e.State = l.ifc, en.row.State; moved {
			e.Port = en.row.Port
		}
		// To learn more about an entry casts no doubt on what was said before. To learn otherwise does.
		if moved && leadsSomewhere(before.Port) {
			e.Since = placed
		}
		if old := before.Interface.Description(); old != "" && old != l.ifc.Description() && l.rightUntil(l.described).Before(e.Since) {
			e.Since = l.rightUntil(l.described)
		}
		if en.shown = e.Row; moved {
			en.placed = now
		}
		events = append(events, e)
	}
	slices.SortFunc(events[first:], func(a, b Event) int { return a.IP.Compare(b.IP) })
	return events
}

// onlyRenames reports whether a Changed event says no more than the Renamed event of its interface.
func (e *Event) onlyRenames() bool {
	return e.Kind == Changed && e.before.Interface != nil && e.Port == e.before.Port && e.Interface.Description() == e.before.Interface.Description()
}

func sameLabel(a, b *join.Interface) bool {
	return bytes.Equal(a.Name, b.Name) && a.Description() == b.Description()
}

func leadsSomewhere(port *ngbridge.Port) bool {
	return port != nil && (port.Circuit.Known() || port.Tunnel.IsValid())
}

// leadsElsewhere reports whether a port is known to lead to another place than an earlier one.
func leadsElsewhere(earlier, port *ngbridge.Port) bool {
	if !leadsSomewhere(port) || earlier == nil {
		return leadsSomewhere(port)
	}
	return !port.Circuit.Equal(earlier.Circuit) || port.Tunnel != earlier.Tunnel || !bytes.Equal(memberOf(port), memberOf(earlier))
}

func memberOf(port *ngbridge.Port) []byte {
	if port.Member == nil {
		return nil
	}
	return port.Member.Name
}
