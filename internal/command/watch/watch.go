// Package watch reports changes of neighbors and interfaces as they happen.
//
// It follows netlink where there is one. After an overflow, and now and then
// anyway, it reads the whole table and reports the difference, so that no
// change is lost. Without netlink that is all it does.
//
// A change first alters the state (netlink.go, reread.go) and queues an event with no details.
// The kernel is then asked for what the event lacks (lookup.go), the answers that
// can be trusted are filled in (complete.go), and the event is printed or logged.
// A log also has routes (route*.go), and says up to when its names are confirmed (confirm.go).
package watch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
)

// Options say what to watch, and where to report.
type Options struct {
	Selection  match.Selection
	NoNetgraph bool
	// Interval is the time between whole readings. Zero picks the usual one.
	Interval time.Duration
	// Initial reports the present entries first.
	Initial bool
	Report  func([]Event) error
	// Log, if set, takes the place of Report, Initial and Selection. It is opened again at each signal on Reopen.
	Log    *watchlog.File
	Reopen <-chan os.Signal
	Warn   func(string)
	Now    func() time.Time
}

const (
	intervalWithEvents = time.Minute
	intervalWithout    = 5 * time.Second
	// roundInterval is the least time between two rounds of netgraph requests, since
	// reading a VLAN table blocks that node's traffic.
	roundInterval = 250 * time.Millisecond
	// rereadAfterLoss is the least time between two readings while events are being lost.
	rereadAfterLoss = time.Second
	// warnAgainAfter keeps a fault that lasts from filling a disk with warnings.
	warnAgainAfter = time.Hour
)

type watcher struct {
	Options
	*state
	kernel  *kernel.Kernel
	events  *kernel.Events // events is nil if the kernel announces nothing.
	journal *journal       // journal is nil without a log.
	routes  *routes        // routes is nil without a log.
	flaps   flaps
	// isPaced says that the time between readings follows from the size of the router.
	isPaced bool
	// filter is the selection, with its keys looked for in the first reading.
	filter *match.Filter
	// searched has each interface as that reading had it, if keys were looked for.
	searched map[*link]*join.Interface

	// quiet is when the netlink queue was last found empty, and lastRead is when the last whole reading began.
	quiet, lastRead time.Time
	// graphRead is when the last reading began that could read netgraph.
	graphRead time.Time
	// lost says that events were dropped since the last reading, and stale has the
	// indexes of the interfaces that no reading has covered since a loss.
	lost  bool
	stale map[uint16]bool
	// due says when to look again at an interface that may change unannounced.
	due      map[*link]time.Time
	hadGraph bool
	warned   map[string]time.Time
	scratch  join.Table
}

// CanLog returns why no log can be kept of a kernel, or nil.
func CanLog(k *kernel.Kernel) error {
	if k.SharesHostNetwork() {
		return errors.New("a jail with no vnet of its own is not shown all neighbors, and history would take the others for absent; keep the log on the host")
	}
	return nil
}

// Run watches until ctx ends.
func Run(ctx context.Context, k *kernel.Kernel, o Options) error {
	w := &watcher{
		Options: o, kernel: k, state: &state{links: map[uint16]*link{}, byName: map[string]*link{}},
		flaps: flaps{open: map[flapKey]*flap{}}, stale: map[uint16]bool{}, due: map[*link]time.Time{}, warned: map[string]time.Time{},
	}
	w.quiet = w.Now()
	w.lastRead = w.quiet.Add(-time.Millisecond)
	events, err := k.Events()
	if err == nil {
		w.events = events
		defer w.events.Close()
		w.isPaced = w.Log != nil && w.Interval == 0
		w.Interval = cmp.Or(w.Interval, intervalWithEvents)
	} else {
		w.Interval = cmp.Or(w.Interval, intervalWithout)
		w.Warn(fmt.Sprintf("%v, so the table is compared every %v; a shorter change can pass unseen", err, w.Interval))
		if w.Log != nil && w.Interval >= longestStep {
			return fmt.Errorf("a log of such readings could vouch for no time; use an --interval below %v", longestStep)
		}
	}
	if w.Log != nil {
		w.routes = newRoutes(w.links, w.quiet)
	}
	if w.Log != nil && w.events != nil {
		w.routes.events, err = k.RouteEvents()
		if err != nil {
			return err
		}
		defer w.routes.events.Close()
	}
	if err := w.start(ctx); err != nil {
		if ctx.Err() != nil {
			err = nil
		}
		return err
	}
	err = w.follow(ctx)
	if err == nil {
		err = w.finish(context.WithoutCancel(ctx))
	}
	switch {
	case w.journal == nil:
	case err == nil:
		w.journal.stop("")
	default:
		w.journal.fail(err)
	}
	return err
}

// start reads the present state, and reports none of it as a change.
func (w *watcher) start(ctx context.Context) error {
	began := w.Now()
	s, err := w.read(ctx)
	if err != nil {
		return err
	}
	w.filter = w.Selection.Filter(s.Searchable())
	if err := w.filter.Mistyped(); err != nil {
		return err
	}
	w.reconcile(s, withoutInterface(s), began)
	if w.Selection.Searches() {
		w.searched = map[*link]*join.Interface{}
		for index, l := range w.links {
			w.searched[l] = s.Interfaces.ByIndex(index)
		}
	}
	if err := w.collect(0); err != nil {
		return err
	}
	if _, err := w.complete(len(w.pending)); err != nil {
		return err
	}
	switch {
	case w.Log != nil:
		if err := errors.Join(w.walkRoutes(false), w.logRoutes(nil)); err != nil {
			return err
		}
		w.journal = &journal{file: w.Log, completeUntil: w.completeUntil().Round(0), confirmed: w.confirmedUntil}
		w.startLog("")
		w.pace()
	case w.Initial:
		err = w.send(nil, slices.DeleteFunc(w.table(), func(e Event) bool { return !w.selects(&e) }))
	}
	w.Warn(fmt.Sprintf("watching %d entries on %d interfaces", len(s.Entries), len(w.links)))
	return err
}

// follow reports events, and reads the table when that is due, until ctx ends.
func (w *watcher) follow(ctx context.Context) error {
	for tried := w.Now(); ctx.Err() == nil; {
		if err := w.round(ctx); err != nil {
			return err
		}
		age, mustReopen := w.Now().Sub(tried), len(w.Reopen) > 0
		if !mustReopen && age < w.Interval && (age < rereadAfterLoss || !w.lacksEvents()) {
			continue
		}
		// Pending events are reported first, because their handling depends on w.lost, which a reading clears.
		if err := w.report(len(w.pending)); err != nil {
			return err
		}
		if w.lost {
			w.Warn("the kernel dropped events (overflow); reading the table again")
		}
		if err := w.reread(ctx); err != nil {
			return err
		}
		if err := w.report(w.readyCount()); err != nil {
			return err
		}
		tried = w.Now()
		w.pace()
		if w.journal != nil {
			w.markReading()
		}
		if mustReopen {
			<-w.Reopen
			if err := w.report(len(w.pending)); err != nil {
				return err
			}
			w.rotate()
		}
	}
	return nil
}

// finish reports all that is still held back. A log gets a last reading, which confirms its names and circuits.
func (w *watcher) finish(ctx context.Context) error {
	if w.journal != nil {
		if err := errors.Join(w.collect(0), w.report(len(w.pending)), w.reread(ctx)); err != nil {
			return err
		}
	}
	if err := errors.Join(w.collect(0), w.report(len(w.pending))); err != nil {
		return err
	}
	now := w.Now()
	return w.send(w.flaps.expire(now.Add(flapWindow), now), nil)
}

// lacksEvents reports whether the state may lack changes that the kernel has announced.
func (w *watcher) lacksEvents() bool { return w.lost || len(w.stale) > 0 }

// round reports what is pending, and gathers events for a while.
func (w *watcher) round(ctx context.Context) error {
	busy := len(w.pending) > 0
	if err := w.report(w.readyCount()); err != nil {
		return err
	}
	if w.events == nil || w.lost {
		select {
		case <-ctx.Done():
		case <-time.After(min(roundInterval, w.Interval)):
		}
		return nil
	}
	// If nothing was pending, the first event is reported at once.
	for until := w.Now().Add(roundInterval); !w.lost && w.Now().Before(until) && (busy || len(w.pending) == 0); {
		if err := w.collect(until.Sub(w.Now())); err != nil {
			return err
		}
	}
	return nil
}

// collect applies the events that are queued, waiting a while for the first.
func (w *watcher) collect(wait time.Duration) error {
	if w.lost {
		return nil
	}
	since := w.quiet
	queued, err := w.drain(wait)
	if len(queued) > 0 {
		w.since, w.now = since, w.Now()
	}
	for _, messages := range queued {
		if err := w.apply(messages); err != nil {
			w.warnOnce("an event cannot be read: " + err.Error())
			w.lost, w.quiet = true, since
			break
		}
	}
	return err
}

// drain returns all that is queued. Some kernels report an overflow only when the
// socket is empty, so no message can be trusted before then. Falling too far behind
// counts as an overflow.
func (w *watcher) drain(wait time.Duration) (queued [][]byte, err error) {
	if w.events == nil {
		return nil, nil
	}
	for range kernel.MostQueuedEvents {
		asked := w.Now()
		messages, err := w.events.Next(wait)
		if errors.Is(err, kernel.ErrOverflow) {
			break
		}
		if err != nil {
			return queued, err
		}
		if len(messages) > 0 {
			queued = append(queued, bytes.Clone(messages))
		} else if wait <= 0 {
			w.quiet = asked
			return queued, nil
		}
		wait = 0
	}
	w.lost = true
	return queued, nil
}

// warnOnce gives a warning unless it was given a short while ago.
func (w *watcher) warnOnce(text string) {
	const mostRemembered = 100
	now := w.Now()
	if at, given := w.warned[text]; given && now.Sub(at) < warnAgainAfter {
		return
	}
	if len(w.warned) >= mostRemembered {
		clear(w.warned)
	}
	w.warned[text] = now
	w.Warn(text)
}
