package watch

import (
	"net/netip"
	"time"
)

const (
	flapWindow = 10 * time.Second
	// flapsShown is how many changes are reported in one window. The rest are only counted.
	flapsShown = 4
)

// flaps holds back the changes of an address or a link that keeps changing.
type flaps struct {
	open  map[flapKey]*flap
	queue []*flap // queue has the oldest window first.
}

type flapKey struct {
	link *link
	ip   netip.Addr
	// isEntry tells a session that has no address from its interface.
	isEntry bool
}

type flap struct {
	key     flapKey
	since   time.Time
	changes int
	last    Event
}

// count returns how many changes of an event's subject are being held back, this one included.
func (f *flaps) count(e *Event) (held int) {
	if e.entry == nil && e.Kind != Up && e.Kind != Down {
		return 0
	}
	key := flapKey{e.link, e.IP, e.entry != nil}
	current := f.open[key]
	if current == nil {
		current = &flap{key: key, since: e.Time}
		f.open[key], f.queue = current, append(f.queue, current)
	}
	current.changes++
	current.last = *e
	return max(current.changes-flapsShown, 0)
}

// holds reports whether the changes of an entry are being held back.
func (f *flaps) holds(l *link, ip netip.Addr) bool {
	current := f.open[flapKey{l, ip, true}]
	return current != nil && current.changes > flapsShown
}

// expire closes the windows that began before a time, and sums up what they held back.
func (f *flaps) expire(before, now time.Time) (summaries []Event) {
	for len(f.queue) > 0 && f.queue[0].since.Before(before) {
		done := f.queue[0]
		f.queue[0], f.queue = nil, f.queue[1:]
		delete(f.open, done.key)
		if e := done.last; done.changes > flapsShown {
			e.Time, e.Since, e.Kind, e.Last = now, now, Flapping, e.Kind
			e.Count, e.OldMAC, e.held = done.changes-flapsShown, nil, 0
			summaries = append(summaries, e)
		}
	}
	return summaries
}
