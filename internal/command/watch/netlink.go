package watch

import (
	"bytes"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// subject returns what a message is about. An interface has no address.
func subject(m *parse.NetlinkScanner) join.Key {
	switch m.Kind() {
	case parse.KindNeighbor:
		n := m.Neighbor()
		return join.Key{IP: n.IP, Index: n.Index}
	case parse.KindAddress:
		if a := m.Address(); a.Peer.IsValid() {
			return join.Key{IP: a.Peer, Index: a.Index}
		}
		return join.Key{}
	default:
		return join.Key{Index: m.Interface().Index}
	}
}

// apply brings the state up to date with netlink messages.
func (w *watcher) apply(messages []byte) error {
	m := parse.NewNetlinkScanner(messages)
	for m.Next() {
		key := subject(&m)
		l := w.links[key.Index]
		switch {
		case m.Kind() == parse.KindInterface:
			w.applyInterface(l, m.Interface(), m.Type() == parse.NetlinkDelLink)
		case l == nil, w.stale[key.Index]:
			// Either the interface has gone, or the next reading will tell.
		case m.Type() == parse.NetlinkNewNeigh:
			n := m.Neighbor()
			// An entry that was just announced has not expired, whatever the clock.
			w.scratch.Clock, w.scratch.Rows = join.Clock{Unix: 1}, w.scratch.Rows[:0]
			w.scratch.Add(&n)
			w.put(l, w.scratch.Rows[0])
		case m.Type() == parse.NetlinkDelNeigh:
			w.remove(l, key.IP)
		case l.ifc.Flags&parse.InterfacePointToPoint == 0 || key.IP.IsUnspecified():
		case m.Type() == parse.NetlinkNewAddr:
			w.put(l, join.Row{IP: key.IP, State: join.StatePeer})
		case m.Type() == parse.NetlinkDelAddr:
			w.remove(l, key.IP)
		}
	}
	return m.Err()
}

func (w *watcher) applyInterface(l *link, ifc parse.Interface, deleted bool) {
	// A rename is announced as a deletion and then a creation, both with this flag.
	renaming := ifc.Flags&parse.InterfaceRenaming != 0
	if l != nil && !renaming && (deleted || !bytes.Equal(l.ifc.Name, ifc.Name)) {
		w.destroy(l)
		delete(w.stale, ifc.Index)
		l = nil
	}
	switch {
	case deleted, len(ifc.Name) == 0, ifc.Flags&parse.InterfaceDying != 0:
	case l == nil:
		w.create(ifc, nil)
	default:
		// Keep what only a reading tells.
		ifc.Epoch, ifc.Baudrate, ifc.HeaderLen = l.ifc.Epoch, l.ifc.Baudrate, l.ifc.HeaderLen
		w.update(l, ifc)
	}
}
