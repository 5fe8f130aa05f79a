package watch

import (
	"net/netip"
	"time"
)

const (
	flapWindow = 10 * time.Second
	flapsShown = 4 // in a window; further changes are only counted
)

// flaps holds back the changes of an address or a link that keeps changing.
type flaps struct {
	open  map[flapKey]*flap
	queue []*flap // oldest first
}

type flapKey struct {
	link *link
	ip   netip.Addr
}

type flap struct {
	key     flapKey
	since   time.Time
	changes int
	last    Event
}

// admit reports whether an event is to be shown now.
func (f *flaps) admit(e *Event) bool {
	if !e.IP.IsValid() && e.Kind != Up && e.Kind != Down {
		return true
	}
	key := flapKey{e.link, e.IP}
	current := f.open[key]
	if current == nil {
		current = &flap{key: key, since: e.Time}
		f.open[key], f.queue = current, append(f.queue, current)
	}
	current.changes++
	current.last = *e
	return current.changes <= flapsShown
}

// expire closes the windows that began before a time, and sums up what they held back.
func (f *flaps) expire(before, now time.Time) (summaries []Event) {
	for len(f.queue) > 0 && f.queue[0].since.Before(before) {
		done := f.queue[0]
		f.queue[0], f.queue = nil, f.queue[1:]
		delete(f.open, done.key)
		if e := done.last; done.changes > flapsShown {
			e.Time, e.Kind, e.Last, e.Count, e.OldMAC = now, Flapping, e.Kind, done.changes-flapsShown, nil
			summaries = append(summaries, e)
		}
	}
	return summaries
}
