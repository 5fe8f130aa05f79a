package watch

import (
	"bytes"
	"cmp"
	"net/netip"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// subject returns what a message is about. Only the key of an interface has no
// address, so an address with no far end gets one that no entry has.
func subject(m *parse.NetlinkScanner) join.Key {
	switch m.Kind() {
	case parse.KindNeighbor:
		n := m.Neighbor()
		return join.Key{IP: n.IP, Index: n.Index}
	case parse.KindAddress:
		a := m.Address()
		return join.Key{IP: cmp.Or(a.Peer, netip.IPv6Unspecified()), Index: a.Index}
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
			// Either the interface has gone, or the next reading will cover it.
		case m.Type() == parse.NetlinkNewNeigh:
			n := m.Neighbor()
			// An entry that was just announced has not expired, whatever the clock.
			w.scratch.Clock, w.scratch.Rows = join.Clock{Unix: 1}, w.scratch.Rows[:0]
			w.scratch.Add(&n)
			w.put(l, w.scratch.Rows[0])
		case m.Type() == parse.NetlinkDelNeigh:
			w.remove(l, key.IP)
		case m.Kind() == parse.KindAddress:
			w.followAddress(l, m.Address(), m.Type() == parse.NetlinkNewAddr)
			if l.isPointToPoint() {
				w.applyAddress(l, m.Address(), m.Type() == parse.NetlinkNewAddr)
			}
		}
	}
	return m.Err()
}

func (w *watcher) applyAddress(l *link, a parse.Address, added bool) {
	l.setIPv6(a.Prefix.Addr(), added)
	switch {
	case !a.Peer.IsValid() || a.Peer.IsUnspecified():
	case added:
		w.put(l, join.Row{IP: a.Peer, State: join.StatePeer})
	default:
		w.remove(l, a.Peer)
	}
	w.followIPv6Session(l, nil)
}

// outlives reports whether an interface is still there after a message that says it was deleted. The time of
// creation cannot tell a young interface from the next on its index, but one that is destroyed goes down first.
func (w *watcher) outlives(l *link, deleted parse.Interface) bool {
	wasUp := deleted.Flags&(parse.InterfaceUp|parse.InterfaceDying) == parse.InterfaceUp
	if !wasUp && !l.isOld {
		return false
	}
	now, err := w.kernel.Probe(deleted.Index)
	if err != nil || l.ifc.Epoch != 0 && l.ifc.Epoch != now.Epoch {
		return false
	}
	return !bytes.Equal(now.Name, deleted.Name) || l.isOld && wasUp && now.Flags&parse.InterfaceUp != 0
}

func (w *watcher) applyInterface(l *link, ifc parse.Interface, deleted bool) {
	// A rename is announced as a deletion and then a creation. Up to FreeBSD 15 both have this flag.
	renaming := ifc.Flags&parse.InterfaceRenaming != 0 || deleted && l != nil && w.outlives(l, ifc)
	switch {
	case l == nil:
	case deleted && renaming:
		l.awaitsName = bytes.Equal(l.ifc.Name, ifc.Name)
	case deleted, w.lost:
		// After a loss, any other name may be that of the next interface on this index.
	case l.awaitsName:
		renaming = true
	case l.formerName != nil && bytes.Equal(l.formerName, ifc.Name):
		// The kernel announces a link's state from another thread, so a message that was
		// written before a rename can arrive after it. It is out of date, and is ignored.
		return
	}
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
		// A message lacks these values, so those of the last reading are kept.
		ifc.Epoch, ifc.Baudrate, ifc.HeaderLen = l.ifc.Epoch, l.ifc.Baudrate, l.ifc.HeaderLen
		if (l.ifc.Flags^ifc.Flags)&parse.InterfaceUp != 0 {
			w.routes.doubt(l, true, w.since, w.now)
		}
		w.update(l, ifc)
		w.followIPv6Session(l, nil)
	}
}
