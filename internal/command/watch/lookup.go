package watch

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// fewLinks is about the number of searches by name that cost the kernel as much as one dump of all interfaces.
const fewLinks = 256

// finding is what one round of lookups returned for an interface.
type finding struct {
	link *link
	// announced says that netlink reported a change on the interface, so that no reading has the present circuit.
	announced bool
	// entries are those whose circuit is asked for.
	entries []*entry

	// ifc is nil if the interface could not be asked about, or the answers may be about another.
	ifc         *parse.Interface
	description string
	fib         join.FIB
	port        *ngbridge.Port
	ports       map[*entry]*ngbridge.Port
}

// findings has a finding for each interface of a round.
type findings struct {
	askedAt time.Time
	inOrder []*finding
	of      map[*link]*finding
}

func (all *findings) add(l *link) *finding {
	if all.of[l] == nil {
		all.of[l] = &finding{link: l}
		all.inOrder = append(all.inOrder, all.of[l])
	}
	return all.of[l]
}

// lookUp asks the kernel for what no announcement holds, about the interfaces that
// have events and those that are due for another look.
func (w *watcher) lookUp(events []Event, now time.Time) *findings {
	all := &findings{askedAt: now, of: map[*link]*finding{}}
	for i := range events {
		e := &events[i]
		if e.link.gone || e.Kind == Gone && e.State != join.StatePeer {
			continue
		}
		f := all.add(e.link)
		if e.Kind == Gone {
			continue // Only the description is wanted, to tell it from that of the next caller.
		}
		f.announced = f.announced || !e.Reread
		if e.entry != nil {
			f.entries = append(f.entries, e.entry)
		}
	}
	maps.DeleteFunc(w.due, func(l *link, _ time.Time) bool { return l.gone })
	for l, at := range w.due {
		if !at.After(now) {
			delete(w.due, l)
			all.add(l)
		}
	}
	if len(all.inOrder) == 0 {
		return all
	}
	slices.SortFunc(all.inOrder, func(a, b *finding) int { return cmp.Compare(a.link.ifc.Index, b.link.ifc.Index) })
	h := &host{
		state: w.state, kernel: live.Links{Kernel: w.kernel}, askedAt: now,
		probed: map[*link]*parse.Interface{}, bridges: map[uint16]bridgeTable{},
	}
	w.lookUpDetails(all.inOrder, h)
	if !w.NoNetgraph && slices.ContainsFunc(all.inOrder, func(f *finding) bool { return f.announced }) {
		w.lookUpPorts(all.inOrder, h)
	}
	asked := len(all.inOrder)
	for _, f := range all.inOrder[:asked] {
		for _, en := range f.entries {
			if member := w.memberOf(cmp.Or(f.ports[en], en.row.Port)); member != nil {
				all.add(member)
			}
		}
	}
	if len(all.inOrder) > asked {
		w.lookUpDetails(all.inOrder[asked:], h)
	}
	return all
}

// lookUpDetails reads descriptions and FIBs. Many descriptions come from one dump
// if there is netlink. No dump has the FIBs, so many of those stay as last known.
func (w *watcher) lookUpDetails(all []*finding, h *host) {
	var dumped map[uint16]string
	if len(all) > fewLinks {
		dumped = map[uint16]string{}
		if w.kernel.RequestLinks().Each(func(index uint16, text []byte) { dumped[index] = string(text) }) != nil {
			dumped = nil
		}
	}
	fibs, _ := w.kernel.FIBCount() // Without the count, each interface is asked.
	for _, f := range all {
		f.ifc = h.current(f.link)
		if f.ifc == nil {
			continue
		}
		description, isDumped := dumped[f.ifc.Index]
		var err error
		if !isDumped {
			description, err = h.kernel.Description(f.ifc)
		}
		f.description, f.fib = description, f.link.ifc.FIB
		switch {
		case errors.Is(err, live.ErrGone):
			f.ifc = nil
		case err != nil:
			w.warnOnce("descriptions are missing: " + err.Error())
			if w.Log != nil {
				f.ifc = nil // A log would vouch that the interface had no description.
			}
		case fibs == 1:
			f.fib = join.KnownFIB(0)
		case len(all) <= fewLinks:
			number, err := h.kernel.FIB(f.ifc)
			f.fib = join.FIB{Number: number, Known: err == nil}
		}
	}
}

// lookUpPorts asks netgraph where the interfaces and their new entries are now.
func (w *watcher) lookUpPorts(all []*finding, h *host) {
	var conn ngbridge.Conn
	switch socket, err := w.kernel.Netgraph(); {
	case err == nil:
		defer socket.Close()
		conn = socket
	case w.hadGraph && (errors.Is(err, kernel.EAFNOSUPPORT) || errors.Is(err, kernel.EPROTONOSUPPORT)):
		conn = ngmsg.NoNodes{} // The last reading found that this kernel has no netgraph, and so no nodes.
	}
	graph := ngbridge.New(conn, h)
	graph.Locate = h.locate
	for _, f := range all {
		if !f.announced || f.ifc == nil {
			continue
		}
		shared := graph.Port(f.ifc, nil)
		f.port = shared.Detached()
		if portChanged(f.link.port, f.port) {
			f.entries = slices.AppendSeq(f.entries, maps.Values(f.link.entries))
		}
		f.ports = make(map[*entry]*ngbridge.Port, len(f.entries))
		for _, en := range f.entries {
			f.ports[en] = f.port
			// The router's own MAC is behind no member of a bridge.
			if en.row.State == join.StateLocal {
				continue
			}
			if port := graph.Port(f.ifc, en.row.MAC); port != shared {
				f.ports[en] = port.Detached()
			}
		}
	}
	if graph.Err() != nil {
		w.warnOnce("some circuits are missing: " + graph.Err().Error())
	}
}

// confirm discards the findings that may be about another interface or another
// caller than the events are. With netlink, the messages that came meanwhile show which.
// Without it, the sessions must still have their addresses.
func (w *watcher) confirm(all *findings) error {
	if len(all.inOrder) == 0 {
		return nil
	}
	if err := w.collect(0); err != nil {
		return err
	}
	var list *join.Interfaces
	for _, f := range all.inOrder {
		switch l := f.link; {
		case f.ifc == nil:
		case l.gone, w.lost && (l.isPointToPoint() || !w.stillThere(l)):
			f.ifc = nil
		case w.events == nil && l.isPointToPoint() && len(l.entries) > 0:
			if list == nil {
				// A list that cannot be read has no interface, and so confirms nothing.
				dump, _ := w.kernel.Interfaces(kernel.AnyFamily, 0)
				list, _ = join.NewInterfaces(dump, parse.Auto)
			}
			if !l.hasSamePeers(list.ByIndex(l.ifc.Index)) {
				f.ifc = nil
			}
		}
	}
	return nil
}

// stillThere asks the kernel whether an interface exists. An overflow is reported only after the events
// that followed it, so any of those may be about a new interface on an old index.
func (w *watcher) stillThere(l *link) bool {
	return live.Links{Kernel: w.kernel}.Confirm(&l.ifc.Interface) == nil
}

func (l *link) hasSamePeers(now *join.Interface) bool {
	if now == nil || !l.is(&now.Interface) {
		return false
	}
	missing := len(l.entries)
	for address := range now.Addresses() {
		if address.Peer.IsValid() && l.entries[address.Peer] != nil {
			missing--
		}
	}
	for ip, en := range l.entries {
		if !ip.IsValid() && now.Up() || en.row.State != join.StatePeer {
			missing--
		}
	}
	return missing <= 0
}
