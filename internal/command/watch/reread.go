package watch

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// read takes a whole reading. Damage to the tables is an error, since lost rows
// would be reported as gone. Trouble with netgraph only leaves some circuits unknown.
func (w *watcher) read(ctx context.Context) (*router.Snapshot, error) {
	need := router.Need{Subscribers: !w.NoNetgraph}
	if w.filter == nil && w.Selection.Searches() {
		need.Selection = w.Selection
		need.Selection.KeepsOthers = true
	}
	snap, err := router.FromSource(live.Source{Kernel: w.kernel}).Read(ctx, need)
	if err != nil {
		return nil, err
	}
	for _, gap := range snap.Gaps {
		// A jail is shown the same part of the tables each time, so the changes in it are real. Only a log needs them whole.
		if gap.Parts&(part.Neighbors|part.Interfaces) != 0 && (gap.Cause != part.Unreadable || w.Log != nil) {
			return nil, gap.Reason
		}
	}
	outcome, err := query.Judge(snap, query.DemandsOf(&w.Selection)...)
	for _, warning := range outcome.Warnings {
		w.warnOnce(warning)
	}
	if faults := errors.Join(outcome.Faults...); faults != nil {
		w.warnOnce("some circuits are missing: " + faults.Error())
	}
	w.hadGraph = snap.Gaps.Has(part.Graph)
	return snap, err
}

// withoutInterface returns the entries that a reading could not tie to an interface.
func withoutInterface(snap *router.Snapshot) map[join.Key]bool {
	keys := map[join.Key]bool{}
	for i := range snap.Entries {
		if row := &snap.Entries[i]; row.Interface == nil {
			keys[join.Key{IP: row.IP, Index: row.Index}] = true
		}
	}
	return keys
}

// reread reports how the table differs from the state. A reading that fails is tried again later.
//
// Events that arrive meanwhile may be older or newer than the reading. So the
// reading is ignored for the entries and interfaces that they are about.
func (w *watcher) reread(ctx context.Context) error {
	afterLoss := w.lost
	if afterLoss {
		if err := w.events.Discard(); err != nil {
			return err
		}
	}
	began, quiet := w.Now(), w.quiet
	s, err := w.read(ctx)
	if err != nil {
		if ctx.Err() == nil {
			w.warnOnce("the table cannot be read now, and will be tried again: " + err.Error())
		}
		return nil
	}
	w.lost = false
	queued, err := w.drain(0)
	if err != nil {
		return err
	}
	touched := withoutInterface(s)
	for _, messages := range queued {
		for m := parse.NewNetlinkScanner(messages); m.Next(); {
			touched[subject(&m)] = true
		}
	}

	if afterLoss {
		w.prepareAfterLoss(quiet)
	}
	// An interface that is skipped after a loss stays stale until it is read.
	maps.DeleteFunc(w.stale, func(index uint16, _ bool) bool { return !touched[join.Key{Index: index}] })
	for key := range touched {
		if afterLoss && !key.IP.IsValid() {
			w.stale[key.Index] = true
		}
	}
	w.reconcile(s, touched, began)
	w.since = quiet
	for _, messages := range queued {
		if err := w.apply(messages); err != nil {
			return err
		}
	}
	return w.walkRoutes(afterLoss)
}

// prepareAfterLoss prepares the state for the reading after a loss. Every event before the loss was applied, so
// the state counts as a reading of that time. Since then, any session may have passed to another caller.
func (w *watcher) prepareAfterLoss(at time.Time) {
	now := w.Now()
	if at.After(w.lastRead) {
		w.lastRead = at
	}
	for index, l := range w.links {
		for _, en := range l.entries {
			if !w.stale[index] && at.After(en.seen) {
				en.seen = at
			}
		}
		if l.isPointToPoint() && len(l.entries) > 0 {
			l.recheck(at, now)
		}
	}
}

// reconcile applies a reading that began at some time, apart from what is touched.
func (w *watcher) reconcile(snap *router.Snapshot, touched map[join.Key]bool, began time.Time) {
	w.since, w.now, w.lastRead, w.rereading = w.lastRead, w.Now(), began, true
	defer func() { w.rereading = false }()
	if w.hadGraph {
		w.graphRead = began
	}
	for _, index := range slices.Sorted(maps.Keys(w.links)) {
		l, now := w.links[index], snap.Interfaces.ByIndex(index)
		if !touched[join.Key{Index: index}] && (now == nil || !l.is(&now.Interface) || l.mayBeReplacedBy(now)) {
			w.destroy(l)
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
	// Without netlink each description costs the kernel a search, so a large router's are read less often than its table.
	describeAll := w.events != nil || snap.Interfaces.Len() <= fewLinks
	for ifc := range snap.Interfaces.All() {
		if touched[join.Key{Index: ifc.Index}] {
			continue
		}
		l := w.reconcileInterface(ifc)
		l.isOld = int64(ifc.Epoch)+1 < snap.Clock.Uptime
		w.reconcileEntries(l, ifc, rowsOf[ifc.Index], touched)
		l.compared = nil
		l.confirmCircuit(ifc.Port, began)
		l.subnets = l.subnets[:0]
		for address := range ifc.Addresses() {
			if subnet, exists := subnetOf(address); exists {
				l.subnets = append(l.subnets, subnet)
			}
		}
		// A log needs the description of an interface with no entry too, for its routes or the hosts behind it.
		if (len(l.entries) > 0 || w.Log != nil) && (describeAll || began.Sub(l.described) >= intervalWithEvents || l.hasMoved()) {
			w.due[l] = began
		}
	}
}

// is reports whether ifc is still the same interface, under whatever name.
func (l *link) is(ifc *parse.Interface) bool {
	if l.ifc.Epoch == 0 { // The interface is known only from an event, which has no time of creation.
		return bytes.Equal(l.ifc.Name, ifc.Name)
	}
	return l.ifc.Epoch == ifc.Epoch
}

// mayBeReplacedBy reports whether an interface with the same index and time of creation may
// still be another, which was made in the same second. The node IDs are compared, or else the names.
func (l *link) mayBeReplacedBy(now *join.Interface) bool {
	if l.isOld {
		return false
	}
	if l.port != nil && l.port.Node != nil && now.Port != nil && now.Port.Node != nil && l.port.Node.Type == now.Port.Node.Type {
		return l.port.Node.ID != now.Port.Node.ID
	}
	return !bytes.Equal(l.ifc.Name, now.Name)
}

// hasMoved reports whether a reading has found an entry on another circuit than was reported.
func (l *link) hasMoved() bool {
	for _, en := range l.entries {
		if portChanged(en.shown.Port, en.row.Port) {
			return true
		}
	}
	return false
}

func (s *state) reconcileInterface(ifc *join.Interface) *link {
	l := s.links[ifc.Index]
	if l == nil {
		return s.create(ifc.Interface, ifc.Port)
	}
	if hasCircuitOrTunnel(ifc.Port) || !hasCircuitOrTunnel(l.port) {
		l.setPort(ifc.Port.Detached())
	}
	s.update(l, ifc.Interface)
	return l
}

func (w *watcher) reconcileEntries(l *link, ifc *join.Interface, rows []join.Row, touched map[join.Key]bool) {
	isSkipped := func(ip netip.Addr) bool { return !ip.IsValid() || touched[join.Key{IP: ip, Index: ifc.Index}] }
	// The kernel can hold one address twice, and the first then stands for both.
	first := make(map[netip.Addr]*join.Row, len(rows))
	for i := range rows {
		if row := &rows[i]; first[row.IP] == nil && row.State != join.StateIncomplete {
			first[row.IP] = row
		}
	}
	for _, ip := range l.addresses() {
		if first[ip] == nil && !isSkipped(ip) {
			w.remove(l, ip)
		}
	}
	for i, row := range rows {
		if first[row.IP] != &rows[i] || isSkipped(row.IP) {
			continue
		}
		if row.Port == ifc.Port && hasCircuitOrTunnel(row.Port) {
			row.Port = l.port
		} else {
			row.Port = row.Port.Detached()
		}
		w.put(l, row)
		l.entries[row.IP].seen = w.lastRead
	}
	if l.isPointToPoint() {
		clear(l.ipv6)
		for address := range ifc.Addresses() {
			l.setIPv6(address.Prefix.Addr(), true)
		}
		w.followIPv6Session(l, ifc.Port)
		if en := l.entries[netip.Addr{}]; en != nil {
			en.seen = w.lastRead
		}
	}
}
