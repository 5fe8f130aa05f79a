// Package watch reports changes of neighbors and interfaces as they happen.
//
// It follows netlink where there is one. After an overflow, and now and then
// anyway, it reads the whole table and reports the difference, so that no
// change is lost. Without netlink that is all it does.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
)

// Options say what to watch, and where to report.
type Options struct {
	Filter     join.Filter
	NoNetgraph bool
	Interval   time.Duration // between whole readings; 0 picks the usual one
	Report     func([]Event) error
	Warn       func(string)
	Now        func() time.Time
}

const (
	intervalWithEvents = time.Minute
	intervalWithout    = 5 * time.Second
	// pace is the least time between two rounds of questions to netgraph, since
	// reading a VLAN table holds up that node's traffic.
	pace = 250 * time.Millisecond
	// recovery is the least time between two readings while events are being lost.
	recovery = time.Second
)

type watcher struct {
	Options
	*state
	kernel *kernel.Kernel
	events *kernel.Events // nil without netlink
	flaps  flaps

	lost    bool            // events were dropped since the last reading
	stale   map[uint16]bool // interfaces that no reading has covered since a loss
	scratch join.Table
}

// Run watches until ctx ends.
func Run(ctx context.Context, k *kernel.Kernel, o Options) error {
	w := &watcher{Options: o, state: newState(), kernel: k, stale: map[uint16]bool{}, flaps: flaps{open: map[flapKey]*flap{}}}
	var err error
	if w.events, err = k.Events(); err == nil {
		defer w.events.Close()
		w.Interval = cmp.Or(w.Interval, intervalWithEvents)
	} else {
		w.Interval = cmp.Or(w.Interval, intervalWithout)
		w.Warn(fmt.Sprintf("netlink is not available (%v), so the table is compared every %v; a shorter change can pass unseen", err, w.Interval))
	}
	if err := w.start(); err != nil {
		return err
	}

	for read := w.Now(); ctx.Err() == nil; {
		if err := w.round(ctx); err != nil {
			return err
		}
		age := w.Now().Sub(read)
		if age < w.Interval && (age < recovery || !w.lost && len(w.stale) == 0) {
			continue
		}
		// What is pending must be judged while it is known whether events were lost.
		if err := w.report(); err != nil {
			return err
		}
		if w.lost {
			w.Warn("the kernel dropped events (overflow); reading the table again")
		}
		if err := w.reread(); err != nil {
			return err
		}
		read = w.Now()
	}
	if err := w.report(); err != nil {
		return err
	}
	return w.send(w.flaps.expire(w.Now().Add(time.Hour), w.Now()))
}

// start learns the present state, which is no change.
func (w *watcher) start() error {
	s, outcome, err := w.read()
	if err != nil {
		return err
	}
	w.NoNetgraph = !s.Gaps.Has(part.Graph)
	w.reconcile(s, doubted(s))
	err = w.collect(0)
	w.pending = nil
	for _, warning := range outcome.Warnings {
		w.Warn(warning)
	}
	w.Warn(fmt.Sprintf("watching %d entries on %d interfaces", len(s.Entries), len(w.links)))
	return err
}

// round reports what is pending, and gathers events for a while.
func (w *watcher) round(ctx context.Context) error {
	busy := len(w.pending) > 0
	if err := w.report(); err != nil {
		return err
	}
	if w.events == nil || w.lost {
		select {
		case <-ctx.Done():
		case <-time.After(min(pace, w.Interval)):
		}
		return nil
	}
	// After a quiet spell the first event is reported at once.
	for until := w.Now().Add(pace); !w.lost && w.Now().Before(until) && (busy || len(w.pending) == 0); {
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
	return w.drain(wait, func(messages []byte) error {
		w.now = w.Now()
		return w.apply(messages)
	})
}

// drain reads until the socket is empty, which is when the kernel owns up to an
// overflow. Falling too far behind counts as one.
func (w *watcher) drain(wait time.Duration, handle func([]byte) error) error {
	if w.events == nil {
		return nil
	}
	const mostInOneGo = 50_000 // more than the socket holds
	for range mostInOneGo {
		messages, err := w.events.Next(wait)
		if wait = 0; errors.Is(err, kernel.ErrOverflow) {
			break
		}
		if err != nil || len(messages) == 0 {
			return err
		}
		if err := handle(messages); err != nil {
			w.Warn("an event cannot be read: " + err.Error())
			break
		}
	}
	w.lost = true
	return nil
}

func (w *watcher) report() error {
	events := w.pending
	w.pending = nil
	if len(events) > 0 {
		ports := w.lookUpPorts(events)
		if err := w.collect(0); err != nil {
			return err
		}
		w.settle(events, ports)
	}
	now := w.Now()
	summaries := w.flaps.expire(now.Add(-flapWindow), now)
	events = slices.DeleteFunc(events, func(e Event) bool { return !w.selects(&e) || !w.flaps.admit(&e) })
	return w.send(append(summaries, events...))
}

func (w *watcher) send(events []Event) error {
	if len(events) == 0 {
		return nil
	}
	return w.Report(events)
}

// selects applies the filter to an event's new values and to its old ones.
func (w *watcher) selects(e *Event) bool {
	if !e.IP.IsValid() && (!w.Filter.Targets.Empty() || len(w.Filter.States) > 0) {
		return false
	}
	old := e.Row
	if e.OldMAC != nil {
		old.MAC = e.OldMAC
	}
	if e.OldName != nil {
		old.Interface = own(parse.Interface{Name: e.OldName})
	}
	return w.Filter.Match(&e.Row) || w.Filter.Match(&old)
}
