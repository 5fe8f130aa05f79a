package watch

import (
	"bytes"
	"errors"
	"maps"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// snapshot is a whole reading.
type snapshot struct {
	*source.Reading
	rows  []join.Row
	ports map[uint16]*ngbridge.Port
}

func (w *watcher) read() (*snapshot, error) {
	reading, err := live.Source{Kernel: w.kernel}.Read(source.Need{IPv4: true, IPv6: true, Addresses: true, Netgraph: !w.NoNetgraph})
	if err != nil {
		return nil, err
	}
	table := reading.Table(join.Filter{})
	table.Sort()
	s := &snapshot{Reading: reading, ports: map[uint16]*ngbridge.Port{}}
	if reading.Graph != nil {
		reading.Graph.Load()
		table.AddPorts(reading.Graph)
		for ifc := range reading.Interfaces.All() {
			s.ports[ifc.Index] = reading.Graph.Port(&ifc.Interface, nil)
		}
	}
	reading.Finish()
	s.rows = table.Rows
	return s, errors.Join(reading.Faults...)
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
	s, err := w.read()
	if err != nil {
		return err
	}
	var queued [][]byte
	touched := maps.Clone(s.Doubted)
	if touched == nil {
		touched = map[join.Key]bool{}
	}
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

func (s *state) reconcile(snap *snapshot, touched map[join.Key]bool) {
	s.rereading = true
	defer func() { s.rereading = false }()
	for _, index := range slices.Sorted(maps.Keys(s.links)) {
		if l := s.links[index]; !touched[join.Key{Index: index}] && !l.is(snap.Interfaces.ByIndex(index)) {
			s.destroy(l)
		}
	}

	rowsOf := map[uint16][]join.Row{}
	for start, end := 0, 1; end <= len(snap.rows); end++ {
		if first := &snap.rows[start]; end == len(snap.rows) || snap.rows[end].Interface != first.Interface {
			if first.Interface != nil {
				rowsOf[first.Index] = snap.rows[start:end]
			}
			start = end
		}
	}
	for ifc := range snap.Interfaces.All() {
		if !touched[join.Key{Index: ifc.Index}] {
			l := s.reconcileInterface(ifc.Interface, snap.ports[ifc.Index])
			s.reconcileEntries(l, rowsOf[ifc.Index], snap.ports[ifc.Index], touched)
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
