package watch

import (
	"bytes"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// link is an interface as last known. Nothing in it points into a dump or a
// graph, so that those can be freed.
type link struct {
	ifc     *join.Interface // replaced, never changed: events share it
	entries map[netip.Addr]join.Row
	port    *ngbridge.Port
	node    ngbridge.Address // where its node is, or is likely to be
	parent  *parent
	gone    bool
}

type parent struct {
	name string
	tag  uint16
}

// state is the router as last known. Each change to it leaves an event.
type state struct {
	links     map[uint16]*link
	byName    map[string]*link
	pending   []Event
	now       time.Time
	rereading bool
}

func newState() *state { return &state{links: map[uint16]*link{}, byName: map[string]*link{}} }

func (s *state) note(kind Kind, l *link, row join.Row) *Event {
	row.Interface, row.Index, row.Expires = l.ifc, l.ifc.Index, join.UnknownLifetime
	if row.Port == nil {
		row.Port = l.port
	}
	s.pending = append(s.pending, Event{Row: row, Time: s.now, Kind: kind, Reread: s.rereading, link: l})
	return &s.pending[len(s.pending)-1]
}

// own copies an interface. It drops the MAC, which can change unannounced.
func own(ifc parse.Interface) *join.Interface {
	ifc.Name, ifc.MAC = bytes.Clone(ifc.Name), nil
	return &join.Interface{Interface: ifc}
}

func (s *state) create(ifc parse.Interface, port *ngbridge.Port) *link {
	l := &link{ifc: own(ifc), node: ngbridge.Address{Name: ngbridge.LikelyName(&ifc)}}
	l.setPort(port)
	s.links[ifc.Index], s.byName[string(ifc.Name)] = l, l
	s.note(Created, l, join.Row{})
	return l
}

func (s *state) update(l *link, ifc parse.Interface) {
	old := l.ifc
	l.ifc, l.parent = own(ifc), nil
	if !bytes.Equal(old.Name, ifc.Name) {
		s.forgetName(l, old)
		s.byName[string(ifc.Name)] = l
		s.note(Renamed, l, join.Row{}).OldName = old.Name
	}
	switch {
	case old.Up() == ifc.Up():
	case ifc.Up():
		s.note(Up, l, join.Row{})
	default:
		s.note(Down, l, join.Row{})
	}
}

func (s *state) forgetName(l *link, old *join.Interface) {
	if s.byName[string(old.Name)] == l {
		delete(s.byName, string(old.Name))
	}
}

// destroy reports the entries too: the kernel takes them away unannounced.
func (s *state) destroy(l *link) {
	for _, ip := range slices.SortedFunc(maps.Keys(l.entries), netip.Addr.Compare) {
		s.remove(l, ip)
	}
	s.note(Destroyed, l, join.Row{})
	l.gone = true
	s.forgetName(l, l.ifc)
	delete(s.links, l.ifc.Index)
}

// put ignores a mere refresh, which the kernel announces like a change.
func (s *state) put(l *link, row join.Row) {
	if row.State == join.StateIncomplete {
		return
	}
	old, known := l.entries[row.IP]
	row.MAC, row.Interface = bytes.Clone(row.MAC), nil
	if row.Port == nil && bytes.Equal(old.MAC, row.MAC) {
		row.Port = old.Port
	}
	if l.entries == nil {
		l.entries = map[netip.Addr]join.Row{}
	}
	switch l.entries[row.IP] = row; {
	case !known:
		s.note(New, l, row)
	case !bytes.Equal(old.MAC, row.MAC):
		s.note(MAC, l, row).OldMAC = old.MAC
	}
}

func (s *state) remove(l *link, ip netip.Addr) {
	if row, known := l.entries[ip]; known {
		delete(l.entries, ip)
		s.note(Gone, l, row)
	}
}

func (l *link) setPort(port *ngbridge.Port) {
	if l.port = detach(port); port != nil && port.Node != nil {
		l.node = ngbridge.Address{ID: port.Node.ID}
	}
}

// detach copies a port out of its graph.
func detach(port *ngbridge.Port) *ngbridge.Port {
	if port == nil {
		return nil
	}
	copied := &ngbridge.Port{
		Circuit: ngbridge.Circuit{Trunk: strings.Clone(port.Circuit.Trunk), Tags: slices.Clone(port.Circuit.Tags)}, Note: port.Note,
	}
	if n := port.Node; n != nil {
		copied.Node = &ngbridge.Node{Name: strings.Clone(n.Name), Type: n.Type, ID: n.ID, Hooks: n.Hooks}
	}
	return copied
}
