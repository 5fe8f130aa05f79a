package watch

import (
	"bytes"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// link is an interface as last known. Nothing in it points into a dump or a
// graph, so that those can be freed.
type link struct {
	// ifc is replaced and never changed, because events share it.
	ifc     *join.Interface
	entries map[netip.Addr]*entry
	port    *ngbridge.Port
	// node is where the interface's netgraph node is, or is likely to be.
	node ngbridge.Address
	session

	// formerName is the name before the last rename. awaitsName says that the kernel has
	// announced the first half of a rename, which does not have the new name yet.
	formerName []byte
	awaitsName bool

	// announced is when the kernel announced the new interface. It is zero for one that a reading found.
	announced time.Time
	// described is when the description was last asked for.
	described time.Time
	// located is when the circuit was last read, and hasLostCircuit says that none was found, though port keeps the last.
	located        time.Time
	hasLostCircuit bool
	// leadsNowhere says that netgraph was certain of that.
	leadsNowhere bool
	// confirmed is the time up to which the entries' reports have the right description and circuit.
	confirmed time.Time
	// The interface did not exist at absent, and still did at goneAfter.
	absent, goneAfter time.Time
	// subnets has the subnet of each of the interface's own addresses that has one.
	subnets []netip.Prefix
	// compared is ifc as it was when the entries were last compared with their reports. It is nil if they must be again.
	compared *join.Interface
	// isOld says that a reading saw the interface well after the second in which it was
	// made, so that no later interface on its index can have the same time of creation.
	isOld bool
	// otherDriver says that the interface is known not to be an ngeth.
	otherDriver bool
	gone        bool
}

// entry is a neighbor, or the far end of a point-to-point interface.
type entry struct {
	// row is what the kernel last said. It has no interface, and its port is that of the last reading or lookup.
	row join.Row
	// shown is the entry as it was last reported, if isShown is set.
	shown   join.Row
	isShown bool
	// seen is the last time at which the entry is known to have been there, and placed
	// is the last at which it is known to have had the port that was reported.
	seen, placed time.Time
	// absent is the last time at which it is known not to have been there.
	absent time.Time
	gone   bool
}

// state is the router as last known. Each change to it queues an event.
type state struct {
	links   map[uint16]*link
	byName  map[string]*link
	pending []Event
	// The changes that are being applied happened after since, and were noticed at now.
	since, now time.Time
	rereading  bool
}

// addEvent adds an event about an interface.
func (s *state) addEvent(kind Kind, l *link) *Event {
	row := join.Row{Interface: l.ifc, Port: l.port, Index: l.ifc.Index, Expires: join.UnknownLifetime}
	s.pending = append(s.pending, Event{Row: row, Time: s.now, Since: s.since, Kind: kind, Reread: s.rereading, link: l})
	return &s.pending[len(s.pending)-1]
}

// addEntryEvent adds an event about an entry.
func (s *state) addEntryEvent(kind Kind, l *link, en *entry) *Event {
	e := s.addEvent(kind, l)
	e.Row, e.Interface, e.entry = en.row, l.ifc, en
	e.confirmed = latest(l.confirmed, en.absent)
	if en.isShown && en.shown.Port != nil && en.shown.Port.Member != nil {
		e.confirmed = earliest(e.confirmed, en.placed)
	}
	if s.rereading && kind != New {
		e.Since = en.seen // The last reading may have skipped the entry.
	}
	return e
}

// copyInterface copies an interface, and gives it the details that were known. It drops the
// MAC, which can change unannounced.
func copyInterface(ifc parse.Interface, known *join.Interface) *join.Interface {
	ifc.Name, ifc.MAC = bytes.Clone(ifc.Name), nil
	if known == nil {
		return &join.Interface{Interface: ifc}
	}
	return &join.Interface{Interface: ifc, Details: known.Details, FIB: known.FIB}
}

func (s *state) create(ifc parse.Interface, port *ngbridge.Port) *link {
	l := &link{ifc: copyInterface(ifc, nil), node: ngbridge.Address{Name: ngbridge.LikelyName(&ifc)}}
	l.absent, l.located = s.since, s.since
	if !s.rereading {
		l.announced = s.now
	}
	l.setPort(port.Detached())
	s.links[ifc.Index], s.byName[string(ifc.Name)] = l, l
	s.addEvent(Created, l)
	return l
}

func (s *state) update(l *link, ifc parse.Interface) {
	old := l.ifc
	l.ifc = copyInterface(ifc, old)
	if !bytes.Equal(old.Name, ifc.Name) {
		s.forgetName(l, old)
		s.byName[string(ifc.Name)] = l
		l.formerName, l.awaitsName = old.Name, false
		s.addEvent(Renamed, l).OldName = old.Name
	}
	switch {
	case old.Up() == ifc.Up():
	case ifc.Up():
		s.addEvent(Up, l)
	default:
		s.addEvent(Down, l)
	}
}

func (s *state) forgetName(l *link, old *join.Interface) {
	if s.byName[string(old.Name)] == l {
		delete(s.byName, string(old.Name))
	}
}

// destroy reports the entries too, because the kernel takes them away unannounced.
func (s *state) destroy(l *link) {
	for _, ip := range l.addresses() {
		s.remove(l, ip)
	}
	s.addEvent(Destroyed, l)
	l.gone, l.goneAfter = true, s.since
	s.forgetName(l, l.ifc)
	delete(s.links, l.ifc.Index)
}

// name returns the interface's name. A nil link has none.
func (l *link) name() []byte {
	if l == nil {
		return nil
	}
	return l.ifc.Name
}

func (l *link) addresses() []netip.Addr {
	return slices.SortedFunc(maps.Keys(l.entries), netip.Addr.Compare)
}

// put adds or updates an entry. It ignores a refresh, which the kernel announces like a change.
func (s *state) put(l *link, row join.Row) {
	if row.State == join.StateIncomplete {
		return
	}
	row.Interface, row.Index, row.Expires = nil, l.ifc.Index, join.UnknownLifetime
	en := l.entries[row.IP]
	switch {
	case en == nil:
		if row.State == join.StatePeer && l.peers() == 0 {
			l.begin(s.since, s.now)
		}
		if l.entries == nil {
			l.entries = map[netip.Addr]*entry{}
		}
		row.MAC = bytes.Clone(row.MAC)
		en = &entry{row: row, seen: s.now, absent: s.since}
		l.entries[row.IP] = en
		s.addEntryEvent(New, l, en)
	case !bytes.Equal(en.row.MAC, row.MAC):
		oldMAC := en.row.MAC
		row.MAC = bytes.Clone(row.MAC)
		en.row = row
		s.addEntryEvent(MAC, l, en).OldMAC = oldMAC
		en.seen = s.now
	default:
		en.row.State, en.row.Flags = row.State, row.Flags
		if row.Port != nil {
			en.row.Port = row.Port
		}
	}
}

func (s *state) remove(l *link, ip netip.Addr) {
	if en := l.entries[ip]; en != nil {
		delete(l.entries, ip)
		en.gone = true
		if en.row.State == join.StatePeer {
			l.ended = s.now
		}
		s.addEntryEvent(Gone, l, en).isUnsettled = en.row.State == join.StatePeer && l.isProvisional
	}
}

func (l *link) setPort(port *ngbridge.Port) {
	l.port = port
	if port != nil && port.Node != nil {
		l.node = ngbridge.Address{ID: port.Node.ID}
	}
}
