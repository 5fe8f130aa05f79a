package watch

import (
	"bytes"
	"context"
	"maps"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// read takes a whole reading. A damaged one is an error, since lost rows would be reported as gone.
func (w *watcher) read() (*router.Snapshot, query.Outcome, error) {
	snap, err := router.FromSource(live.Source{Kernel: w.kernel}).Read(context.Background(), router.Need{Circuits: !w.NoNetgraph})
	if err != nil {
		return nil, query.Outcome{}, err
	}
	outcome, err := query.Judge(snap, append(query.DemandsOf(&w.Filter), query.Demand{Undamaged: true})...)
	return snap, outcome, err
}

// doubted returns the entries that a reading could not tie to an interface.
func doubted(snap *router.Snapshot) map[join.Key]bool {
	keys := map[join.Key]bool{}
	for i := range snap.Entries {
		if row := &snap.Entries[i]; row.Interface == nil {
			keys[join.Key{IP: row.IP, Index: row.Index}] = true
		}
	}
	return keys
}

// reread reports how the table differs from the state.
//
// Events that arrive meanwhile may be older or newer than the reading. For what
// they are about, they rule, and the reading is passed over.
func (w *watcher) reread() error {
	afterLoss := w.lost
	if afterLoss {
		if err := w.drain(0, func([]byte) error { return nil }); err != nil {
			return err
		}
	}
	w.lost = false
	s, _, err := w.read()
	if err != nil {
		return err
	}
	var queued [][]byte
	touched := doubted(s)
	err = w.drain(0, func(messages []byte) error {
		queued = append(queued, bytes.Clone(messages))
		for m := parse.NewNetlinkScanner(messages); m.Next(); {
			touched[subject(&m)] = true
		}
		return nil
	})
	if err != nil {
		return err
	}

	// An interface that is passed over after a loss stays stale until it is read.
	maps.DeleteFunc(w.stale, func(index uint16, _ bool) bool { return !touched[join.Key{Index: index}] })
	for key := range touched {
		if afterLoss && !key.IP.IsValid() && key.Index != 0 {
			w.stale[key.Index] = true
		}
	}
	w.now = w.Now()
	w.reconcile(s, touched)
	for _, messages := range queued {
		if err := w.apply(messages); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) reconcile(snap *router.Snapshot, touched map[join.Key]bool) {
	s.rereading = true
	defer func() { s.rereading = false }()
	for _, index := range slices.Sorted(maps.Keys(s.links)) {
		if l := s.links[index]; !touched[join.Key{Index: index}] && !l.is(snap.Interfaces.ByIndex(index)) {
			s.destroy(l)
		}
	}

	rowsOf := map[uint16][]join.Row{}
	for start, end := 0, 1; end <= len(snap.Entries); end++ {
		if first := &snap.Entries[start]; end == len(snap.Entries) || snap.Entries[end].Interface != first.Interface {
			if first.Interface != nil {
				rowsOf[first.Index] = snap.Entries[start:end]
			}
			start = end
		}
	}
	for ifc := range snap.Interfaces.All() {
		if !touched[join.Key{Index: ifc.Index}] {
			l := s.reconcileInterface(ifc.Interface, ifc.Port)
			s.reconcileEntries(l, rowsOf[ifc.Index], ifc.Port, touched)
		}
	}
}

// is reports whether ifc is still the same interface, under whatever name.
func (l *link) is(ifc *join.Interface) bool {
	if ifc != nil && l.ifc.Epoch == 0 { // it is known only from events
		return bytes.Equal(l.ifc.Name, ifc.Name)
	}
	return ifc != nil && l.ifc.Epoch == ifc.Epoch
}

func (s *state) reconcileInterface(ifc parse.Interface, port *ngbridge.Port) *link {
	l := s.links[ifc.Index]
	if l == nil {
		return s.create(ifc, port)
	}
	l.setPort(port)
	s.update(l, ifc)
	return l
}

func (s *state) reconcileEntries(l *link, rows []join.Row, port *ngbridge.Port, touched map[join.Key]bool) {
	present := make(map[netip.Addr]bool, len(rows))
	for _, row := range rows {
		// The kernel can hold one address twice; the first stands for both.
		if present[row.IP] || row.State == join.StateIncomplete || touched[join.Key{IP: row.IP, Index: row.Index}] {
			continue
		}
		if present[row.IP] = true; row.Port == port {
			row.Port = l.port
		} else {
			row.Port = detach(row.Port)
		}
		s.put(l, row)
	}
	var missing []netip.Addr
	for ip := range l.entries {
		if !present[ip] && !touched[join.Key{IP: ip, Index: l.ifc.Index}] {
			missing = append(missing, ip)
		}
	}
	slices.SortFunc(missing, netip.Addr.Compare)
	for _, ip := range missing {
		s.remove(l, ip)
	}
}
