package watch

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

const (
	// mostRoutes is how many routes of one interface are logged. One with more is not followed.
	mostRoutes = 1024
	// An interface whose routes change in more than mostChanges rounds of one churnWindow is not followed, until a window has fewer.
	mostChanges, churnWindow = 30, time.Minute
	// Nor is one whose routes change for longestBurst without a pause.
	longestBurst = 5 * time.Second
)

// loggedRoutes is what the log says of the routes as a whole.
type loggedRoutes struct {
	// served counts the logged routes to each prefix that another route can lie within, and lengths counts them by their length.
	served  map[destination]int
	lengths [129]int
	// others has the sets with routes that are logged only while they lie within a served prefix.
	others map[uint16]bool
	// reshaped says that served has changed since those were looked at.
	reshaped bool
	// searched has the served prefixes within which every route is known, even if their table is large or thinned.
	searched map[destination]bool
	// gaps are those of the large tables.
	gaps map[gap]bool
	// saysLost says that the log follows no interface.
	saysLost bool
}

// loggedSet is what the log says of one interface's routes.
type loggedSet struct {
	lines map[destination]routeLine
	gaps  map[gap]bool
	// held is the last time at which the lines are known to have had the right holder.
	held time.Time
	// churn counts the rounds with changes since window began.
	churn      int
	window     time.Time
	isRestless bool
	// waitsSince is when the changes began that have not paused yet.
	waitsSince time.Time
}

// routeLine is the values of a logged route.
type routeLine struct {
	routeHolder
	elsewhere bool
	// absent is the last time at which the route is known not to have had this holder.
	absent time.Time
}

type routeHolder struct {
	name, description string
	port              *ngbridge.Port
	note              watchlog.Text
}

// leadingNowhere is the port of a route that is certainly on no circuit.
var leadingNowhere = &ngbridge.Port{}

func (h routeHolder) equal(other routeHolder) bool {
	return h.name == other.name && h.description == other.description &&
		!portChanged(h.port, other.port) && !portChanged(other.port, h.port) && !certaintyChanged(h.port, other.port)
}

// mayServe reports whether a customer can be behind one of the set's paths. None is behind a
// route that goes where the default route of its table does, or behind the subnet of an uplink or a bridge.
func (s *routeSet) mayServe(to destination, p path) bool {
	upstream, isUplink := s.paths[to.table()]
	isSubnet := !p.Gateway.IsValid() && !to.prefix.IsSingleIP()
	switch {
	case p.Discards(), isOwn(p.Route), s.link.ifc.Type == parse.IfLoopback, isSubnet && s.link.ifc.Type == parse.IfBridge:
		return false
	case isUplink && !upstream.Discards():
		return !isSubnet && p.Gateway != upstream.Gateway
	}
	return true
}

// holderOf returns who is behind a route of an interface.
func (l *link) holderOf(route parse.Route) routeHolder {
	h := routeHolder{name: string(l.ifc.Name), description: l.ifc.Description(), port: l.port}
	switch {
	case l.ifc.Type == parse.IfBridge:
		if en := l.entries[cmp.Or(route.Gateway, route.Prefix.Addr())]; en != nil && en.isShown {
			h.description, h.port = en.shown.Interface.Description(), en.shown.Port
		}
	case l.ifc.Type == parse.IfVirtual && l.peers() == 0:
		h.description, h.port = "", leadingNowhere // The interface still has the name of its last caller.
	case l.hasLostCircuit && l.leadsNowhere:
		h.port = leadingNowhere
	case l.hasLostCircuit:
		h.port = nil
	}
	h.note = watchlog.NoteOf(l.ifc, h.port)
	return h
}

// servedAround returns the prefixes that are logged as a subscriber's, and that a destination is a part of.
func (r *routes) servedAround(to destination) (around []destination) {
	for bits, count := range r.lengths[:to.prefix.Bits()] {
		if count == 0 {
			continue
		}
		if outer := (destination{netip.PrefixFrom(to.prefix.Addr(), bits).Masked(), to.fib}); r.served[outer] > 0 {
			around = append(around, outer)
		}
	}
	return around
}

// logRoutes writes how the routes differ from the log. The events are those that are about to be written.
func (w *watcher) logRoutes(events []Event) error {
	r := w.routes
	if r == nil {
		return nil
	}
	if err := w.hearRoutes(); err != nil {
		return err
	}
	// The interfaces are heard last, so that each one that a route names is known.
	if err := w.collect(0); err != nil {
		return err
	}
	w.sayRoutesLost()
	if w.lacksEvents() {
		return nil
	}
	for i := range events {
		if e := &events[i]; r.sets[e.Index] != nil {
			r.touch(e.Index, r.quiet)
		}
	}
	waits := map[uint16]bool{}
	for i := range w.pending {
		if e := &w.pending[i]; e.entry == nil || e.link.isPointToPoint() {
			waits[e.Index] = true
		}
	}
	left := mostChecks
	// The subscribers' prefixes come first, since they decide which other routes are logged.
	ready := slices.DeleteFunc(slices.Sorted(maps.Keys(r.dirty)), func(index uint16) bool { return waits[index] || !w.settle(index, &left) })
	for _, index := range ready {
		if !r.sets[index].isDropped() {
			w.logSet(index, &left)
		}
	}
	if r.reshaped {
		for index := range r.others {
			if _, isDirty := r.dirty[index]; !isDirty {
				r.touch(index, r.quiet)
				ready = append(ready, index)
			}
		}
	}
	r.reshaped = false
	for _, index := range ready {
		if _, isDirty := r.dirty[index]; isDirty {
			w.logSet(index, &left)
		}
	}
	if r.saysLost && !r.lost && len(r.dirty) == 0 {
		r.saysLost = false
		w.writeRoute(&watchlog.Record{Kind: watchlog.Followed})
	}
	return nil
}

// settle removes the routes that went unannounced, and reports whether the set is ready to be logged.
func (w *watcher) settle(index uint16, left *int) bool {
	r, l, now := w.routes, w.links[index], w.Now()
	set := r.sets[index]
	if old := set.link; l == nil || old != nil && old != l {
		since := r.dirty[index]
		if old != nil && old.goneAfter.Before(since) {
			since = old.goneAfter
		}
		set.isCrowded, set.held = false, earliest(set.held, since)
		for to, p := range set.paths {
			if l != nil && p.heard.After(since) {
				set.doubt(to.prefix, since) // The route may be that of either interface.
			} else {
				r.drop(index, to, since)
			}
		}
	}
	set.link, set.isCrowded = l, set.isCrowded || len(set.paths) > mostRoutes
	// The kernel announces an address before it has dealt with the routes.
	if len(set.doubts) > 0 && l != nil && now.Sub(set.doubted) < settleTime {
		return false
	}
	if len(set.doubts) > 0 {
		w.check(index, set, left)
	}
	// Routes are logged when they have stopped coming, so that the first of a BGP table never are.
	if l != nil && !set.isDropped() && now.Sub(set.heard) < settleTime {
		set.waitsSince = cmp.Or(set.waitsSince, now)
		if now.Sub(set.waitsSince) < longestBurst {
			return false
		}
		set.window, set.churn = now, mostChanges+1
	}
	set.waitsSince = time.Time{}
	set.countChurn(len(set.changes) > 0, now)
	return true
}

// isDropped reports whether the set has too many routes or changes for the log.
func (s *routeSet) isDropped() bool { return s.link != nil && (s.isCrowded || s.isRestless) }

// wantedLines returns the lines that a set should have.
func (r *routes) wantedLines(index uint16, set *routeSet) map[destination]routeLine {
	wanted := map[destination]routeLine{}
	delete(r.others, index)
	for to, p := range set.paths {
		switch {
		case set.isDropped():
			r.others[index] = true
		case set.mayServe(to, p):
			wanted[to] = routeLine{routeHolder: set.link.holderOf(p.Route)}
		case r.servedAround(to) != nil:
			wanted[to], r.others[index] = routeLine{routeHolder: routeHolder{name: string(set.link.ifc.Name)}, elsewhere: true}, true
		default:
			r.others[index] = true
		}
	}
	return wanted
}

// countChurn counts a round with changes, and judges whether they come too often.
func (s *loggedSet) countChurn(hasChanged bool, now time.Time) {
	if now.Sub(s.window) >= churnWindow {
		s.isRestless, s.window, s.churn = s.churn > mostChanges, now, 0
	}
	if hasChanged {
		s.churn++
	}
	s.isRestless = s.isRestless || s.churn > mostChanges
}

// logSet writes how the routes of one interface differ from the log.
func (w *watcher) logSet(index uint16, left *int) {
	r := w.routes
	set := r.sets[index]
	lines := r.wantedLines(index, set)
	gaps := w.wantedGaps(set, lines, left)
	w.openGaps(index, &set.gaps, gaps, r.dirty[index])
	w.openGaps(index, &set.gaps, set.skippedGaps(), r.dirty[index])
	w.logLines(index, set, lines)
	w.closeGaps(index, set.gaps, gaps)
	for to := range set.paths {
		if set.isCrowded && to != to.table() {
			r.forget(index, to) // A BGP table is not kept.
			r.thinned[to.table()] = true
		}
	}
	set.changes = nil
	delete(r.dirty, index)
	switch {
	case set.link != nil:
		set.held = set.link.confirmedAt()
	case len(set.gaps) == 0:
		delete(r.sets, index)
	}
}

// logLines writes the lines that turn those of a set into the wanted ones.
func (w *watcher) logLines(index uint16, set *routeSet, wanted map[destination]routeLine) {
	r := w.routes
	var differing []destination
	for to, old := range set.lines {
		if line, stays := wanted[to]; stays && line.elsewhere == old.elsewhere && line.equal(old.routeHolder) {
			wanted[to] = old
		} else {
			differing = append(differing, to)
		}
	}
	for to := range wanted {
		if _, had := set.lines[to]; !had {
			differing = append(differing, to)
		}
	}
	sorting.Sort(differing, compareDestinations)
	for _, to := range differing {
		old, had := set.lines[to]
		line, stays := wanted[to]
		since := r.dirty[index]
		// The old route may have lost its holder, or expired, unannounced before the change.
		if had && !old.elsewhere {
			since = earliest(since, set.held, r.walked)
		}
		if had && !old.elsewhere && stays {
			since = earliest(since, set.link.validUntil(set.held))
		}
		if had {
			r.count(to, old, -1)
			w.writeRoute(old.record(watchlog.Unrouted, index, to, since))
		}
		// The route may have had its first description or circuit all along.
		if had && stays && (old.description == "" && line.description != "" || !hasCircuitOrTunnel(old.port) && hasCircuitOrTunnel(line.port)) {
			since = earliest(since, old.absent)
		}
		if stays {
			line.absent = since
			wanted[to] = line
			r.count(to, line, 1)
			w.writeRoute(line.record(watchlog.Routed, index, to, since))
		}
	}
	set.lines = wanted
}

func compareDestinations(a, b destination) int {
	return cmp.Or(cmp.Compare(a.fib, b.fib), a.prefix.Compare(b.prefix))
}

func (r *routes) count(to destination, line routeLine, more int) {
	if line.elsewhere || to.prefix.IsSingleIP() {
		return
	}
	r.reshaped = true
	r.lengths[to.prefix.Bits()] += more
	r.served[to] += more
	if r.served[to] == 0 {
		delete(r.served, to)
		delete(r.searched, to)
	}
}

func (line routeLine) record(kind watchlog.Kind, index uint16, to destination, since time.Time) *watchlog.Record {
	record := &watchlog.Record{Kind: kind, Since: since, Prefix: to.prefix, FIB: &to.fib, Index: index, Elsewhere: line.elsewhere}
	record.Holder = watchlog.HolderOf(&join.Row{Port: line.port})
	record.Interface, record.Description, record.Note = watchlog.Text(line.name), watchlog.Text(line.description), line.note
	if port := line.port; port != nil {
		record.Transport, record.Member = port.Transport.String(), watchlog.Text(memberOf(port))
	}
	return record
}

// writeRoute queues a line for the journal. Before the first start mark there is none, and the table stands for all lines.
func (w *watcher) writeRoute(record *watchlog.Record) {
	if w.journal != nil {
		record.Time = w.Now()
		w.journal.routes = append(w.journal.routes, record)
	}
}

// table returns the lines about routes that follow a start mark.
func (r *routes) table(start time.Time) (lines []*watchlog.Record) {
	if r.saysLost {
		lines = append(lines, &watchlog.Record{Kind: watchlog.Unfollowed, Since: start})
	}
	for _, g := range sortedGaps(r.gaps) {
		lines = append(lines, r.gapRecord(watchlog.Unfollowed, 0, g, start))
	}
	for _, index := range slices.Sorted(maps.Keys(r.sets)) {
		set := r.sets[index]
		for _, g := range sortedGaps(set.gaps) {
			lines = append(lines, r.gapRecord(watchlog.Unfollowed, index, g, start))
		}
		for _, to := range sorting.Sorted(maps.Keys(set.lines), compareDestinations) {
			lines = append(lines, set.lines[to].record(watchlog.Routed, index, to, time.Time{}))
		}
	}
	return lines
}

// confirmedUntil returns the time up to which the log has every route, or says that it does not.
func (r *routes) confirmedUntil(lastRead time.Time) time.Time {
	if r.saysLost {
		return lastRead
	}
	until := earliest(lastRead, r.quiet, r.walked)
	for _, since := range r.dirty {
		until = earliest(until, since)
	}
	return until
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
