package watch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/parse"
)

// settleTime is how long the event of a new interface or session waits before it is
// looked up. Whoever made it is still giving it its name, description and hooks.
const settleTime = 200 * time.Millisecond

// readyCount returns how many of the pending events need not wait any longer.
func (w *watcher) readyCount() int {
	now := w.Now()
	for i := range w.pending {
		e := &w.pending[i]
		if isNew := e.Kind == Created || e.Kind == New && e.link.isPointToPoint(); isNew && !e.Reread && now.Sub(e.Time) < settleTime {
			return i
		}
	}
	return len(w.pending)
}

// complete takes the first pending events, and returns them with their descriptions and circuits.
func (w *watcher) complete(count int) ([]Event, error) {
	events := w.pending[:count:count]
	w.pending = slices.Clone(w.pending[count:])
	all := w.lookUp(events, w.Now())
	if err := w.confirm(all); err != nil {
		return nil, err
	}
	return w.fillIn(events, all), nil
}

// report completes and sends the first pending events.
func (w *watcher) report(count int) error {
	events, err := w.complete(count)
	if err != nil {
		return err
	}
	now := w.Now()
	summaries := w.flaps.expire(now.Add(-flapWindow), now)
	if w.journal == nil {
		events = slices.DeleteFunc(events, func(e Event) bool { return e.onlyRenames() || !w.selects(&e) })
	}
	for i := range events {
		events[i].held = w.flaps.count(&events[i])
	}
	if err := w.logRoutes(events); err != nil {
		return err
	}
	return w.send(summaries, events)
}

func (w *watcher) send(summaries, events []Event) error {
	events = append(summaries, events...)
	if w.journal != nil {
		w.journal.write(events, w.completeUntil(), w.lacksEvents())
		if w.Log.NeedsStart() {
			w.startLog("the disk has room again")
		}
		return nil
	}
	events = slices.DeleteFunc(events, func(e Event) bool { return e.held > 0 })
	if len(events) == 0 {
		return nil
	}
	return w.Report(events)
}

// completeUntil returns the time before which every change of an entry that the watcher can see has been reported.
func (w *watcher) completeUntil() time.Time {
	switch {
	case w.events == nil:
		return w.lastRead
	case len(w.pending) > 0:
		return w.pending[0].Since
	}
	return w.quiet
}

// table returns each entry as it was last reported.
func (w *watcher) table() (table []Event) {
	now := w.Now()
	for _, index := range slices.Sorted(maps.Keys(w.links)) {
		l := w.links[index]
		for _, ip := range l.addresses() {
			if en := l.entries[ip]; en.isShown && !w.flaps.holds(l, ip) {
				table = append(table, Event{Row: en.shown, Time: now, Since: now, Kind: Present, Reread: true, link: l, entry: en})
			}
		}
	}
	// An entry that is flapping may be absent just now, and must still be named.
	for _, current := range w.flaps.queue {
		if current.key.isEntry && w.flaps.holds(current.key.link, current.key.ip) {
			table = append(table, current.last)
			table[len(table)-1].held = 1
		}
	}
	return table
}

func (w *watcher) startLog(reason string) {
	// A router with no host name goes by that of its log, which stays the same through rotations.
	mark := watchlog.Record{Router: watchlog.Text(cmp.Or(w.kernel.Hostname(), w.Log.Name())), Reason: reason, NoCircuits: w.lacksGraph()}
	if w.events == nil {
		mark.PollSeconds = w.Interval.Seconds()
	}
	w.journal.start(mark, w.table(), w.routes.table(w.journal.completeUntil), w.lacksEvents())
}

// rotate ends the run in the old file and starts one in the new file at the same
// instant, so that the two leave no gap between them.
func (w *watcher) rotate() {
	const reason = "SIGHUP"
	w.journal.stop(reason)
	if err := w.Log.Reopen(); err != nil {
		w.Warn(err.Error() + "; the log goes on in the old file")
	}
	w.startLog(reason)
}

// selects applies the filter to an event's new values and to its old ones.
func (w *watcher) selects(e *Event) bool {
	if e.entry == nil && len(w.Selection.States) > 0 {
		return false
	}
	old := e.Row
	if e.before != nil {
		old = *e.before
	}
	if e.OldName != nil {
		old.Interface = copyInterface(parse.Interface{Name: e.OldName}, nil)
	}
	owner := e.link
	if e.Port != nil && e.Port.Member != nil {
		owner = w.links[e.Port.Member.Index]
	}
	return w.filter.EntryOf(w.searched[owner], &e.Row) || w.filter.EntryOf(w.searched[owner], &old)
}
