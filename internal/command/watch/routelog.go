package watch

import (
	"bytes"
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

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
	// saysLost says that the log follows no interface.
	saysLost bool
}

// loggedSet is what the log says of one interface's routes.
type loggedSet struct {
	lines      map[destination]routeLine
	unfollowed bool
	// held is the last time at which the lines are known to have had the right holder.
	held time.Time
	// churn counts the rounds with changes since window began.
	churn      int
	window     time.Time
	isRestless bool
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
}

func (h routeHolder) equal(other routeHolder) bool {
	return h.name == other.name && h.description == other.description && !portChanged(h.port, other.port) && !portChanged(other.port, h.port)
}

// mayServe reports whether subscribers can be behind an interface of this kind.
func (l *link) mayServe() bool {
	switch {
	case l.ifc.Type == parse.IfVLAN, l.ifc.Type == parse.IfBridge, l.ifc.Type == parse.IfVirtual && l.isPointToPoint():
		return true
	case l.port != nil && l.port.Node != nil:
		return l.port.Node.Type == ngbridge.TypeEiface
	}
	return bytes.HasPrefix(l.ifc.Name, []byte("ngeth"))
}

// isUplink reports whether a default route leads to the set's interface.
func (s *routeSet) isUplink() bool {
	for to, p := range s.paths {
		if to.prefix.Bits() == 0 && !p.Discards() {
			return true
		}
	}
	return false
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
		h.description, h.port = "", nil // The interface still has the name of its last caller.
	case l.hasLostCircuit:
		h.port = nil
	}
	return h
}

// isWithinServed reports whether a destination is a part of a prefix that is logged as a subscriber's.
func (r *routes) isWithinServed(to destination) bool {
	for bits, count := range r.lengths[:to.prefix.Bits()] {
		if count > 0 && r.served[destination{netip.PrefixFrom(to.prefix.Addr(), bits).Masked(), to.fib}] > 0 {
			return true
		}
	}
	return false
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
	logEach := func(wantsOthers bool) {
		for _, index := range slices.Sorted(maps.Keys(r.dirty)) {
			set, l := r.sets[index], w.links[index]
			if isOther := l != nil && (!l.mayServe() || set.isUplink()); !waits[index] && (wantsOthers || !isOther) && w.settle(index, set, &left) {
				w.logSet(index, set, isOther)
			}
		}
	}
	logEach(false)
	if r.reshaped {
		for index := range r.others {
			r.touch(index, r.quiet)
		}
	}
	r.reshaped = false
	logEach(true)
	if r.saysLost && !r.lost && len(r.dirty) == 0 {
		r.saysLost = false
		w.writeRoute(&watchlog.Record{Kind: watchlog.Followed})
	}
	return nil
}

// sayRoutesLost logs that any route may be missing, if events were lost and the log does not say so yet.
func (w *watcher) sayRoutesLost() {
	if r := w.routes; r.lost && !r.saysLost {
		r.saysLost = true
		w.writeRoute(&watchlog.Record{Kind: watchlog.Unfollowed, Since: r.quiet})
	}
}

// settle removes the routes that went unannounced, and reports whether the set is ready to be logged.
func (w *watcher) settle(index uint16, set *routeSet, left *int) bool {
	r, l, now := w.routes, w.links[index], w.Now()
	if old := set.link; l == nil || old != nil && old != l {
		since := r.dirty[index]
		if old != nil && old.goneAfter.Before(since) {
			since = old.goneAfter
		}
		set.unlisted, set.held = false, since
		if set.doubts == nil {
			set.doubts = map[netip.Prefix]bool{}
		}
		for to, p := range set.paths {
			if l != nil && p.heard.After(since) {
				set.doubts[to.prefix] = true // The route may be that of either interface.
			} else {
				r.drop(index, to, since)
			}
		}
	}
	set.link = l
	// The kernel announces an address before it has dealt with the routes.
	if len(set.doubts) > 0 && l != nil && now.Sub(set.doubted) < settleTime {
		return false
	}
	if len(set.doubts) > 0 {
		w.check(index, set, left)
	}
	return true
}

// wantedLines returns the lines that a set should have. With isOther its interface is no subscriber's.
func (r *routes) wantedLines(index uint16, set *routeSet, isOther bool) map[destination]routeLine {
	wanted, isCrowded := map[destination]routeLine{}, len(set.paths) > mostRoutes
	delete(r.others, index)
	for to, p := range set.paths {
		isShared := set.link.ifc.Type == parse.IfBridge && !p.Gateway.IsValid() && !to.prefix.IsSingleIP()
		switch {
		case !isOther && !isShared && !p.Discards() && to.prefix.Bits() > 0:
			wanted[to] = routeLine{routeHolder: set.link.holderOf(p.Route)}
			if len(set.paths) > 2*mostRoutes {
				set.unlisted = true
				r.forget(index, to)
			}
		case r.isWithinServed(to):
			wanted[to], r.others[index] = routeLine{routeHolder: routeHolder{name: string(set.link.ifc.Name)}, elsewhere: true}, true
		case isCrowded && to.prefix.Bits() > 0:
			r.forget(index, to) // A BGP table is not kept.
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
func (w *watcher) logSet(index uint16, set *routeSet, isOther bool) {
	r, since := w.routes, w.routes.dirty[index]
	wanted := r.wantedLines(index, set, isOther)
	var hasChanged, isBlurred bool
	for to, c := range set.changes {
		matters := !isOther || r.isWithinServed(to)
		hasChanged, isBlurred = hasChanged || matters, isBlurred || matters && c.isRepeated
	}
	set.countChurn(hasChanged, w.Now())
	isDropped := set.link != nil && (set.isRestless || len(wanted) > mostRoutes)
	if isDropped {
		clear(wanted)
	}
	unfollowed := isDropped || set.unlisted && !isOther && set.link != nil
	follows := watchlog.Record{Kind: watchlog.Unfollowed, Index: index, Since: since}
	if set.link != nil {
		follows.Interface = watchlog.Text(set.link.ifc.Name)
	}
	if (unfollowed || isBlurred) && !set.unfollowed {
		set.unfollowed = true
		w.writeRoute(&follows)
	}
	w.logLines(index, set, wanted)
	if set.unfollowed && !unfollowed {
		set.unfollowed, follows.Kind, follows.Since = false, watchlog.Followed, time.Time{}
		w.writeRoute(&follows)
	}
	set.changes = nil
	delete(r.dirty, index)
	if set.link == nil {
		delete(r.sets, index)
	} else {
		set.held = set.link.confirmedAt()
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
	slices.SortFunc(differing, compareDestinations)
	for _, to := range differing {
		old, had := set.lines[to]
		line, stays := wanted[to]
		since := r.dirty[index]
		if c, isChanged := set.changes[to]; isChanged {
			since = c.since
		}
		if had && stays && !old.elsewhere {
			since = earliest(since, set.held, set.link.validUntil(set.held))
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
	}
}

func (line routeLine) record(kind watchlog.Kind, index uint16, to destination, since time.Time) *watchlog.Record {
	record := &watchlog.Record{Kind: kind, Since: since, Prefix: to.prefix, FIB: &to.fib, Index: index, Elsewhere: line.elsewhere}
	record.Holder = watchlog.HolderOf(&join.Row{Port: line.port})
	record.Interface, record.Description = watchlog.Text(line.name), watchlog.Text(line.description)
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
	for _, index := range slices.Sorted(maps.Keys(r.sets)) {
		set := r.sets[index]
		if set.unfollowed {
			lines = append(lines, &watchlog.Record{Kind: watchlog.Unfollowed, Index: index, Since: start})
			lines[len(lines)-1].Interface = watchlog.Text(set.link.name())
		}
		for _, to := range slices.SortedFunc(maps.Keys(set.lines), compareDestinations) {
			lines = append(lines, set.lines[to].record(watchlog.Routed, index, to, time.Time{}))
		}
	}
	return lines
}

// completeUntil returns the time before which every change of a route is logged, if that is before until.
func (r *routes) completeUntil(until time.Time) time.Time {
	if r == nil || r.saysLost {
		return until
	}
	for _, since := range r.dirty {
		until = earliest(until, since)
	}
	return earliest(until, r.quiet)
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
