package probe

import "time"

// These make a silent target take 0.9 s, and a silent group of eight under 1.1 s.
const (
	tries = 3
	// betweenTries and afterLastTry count from the write, so a long queue never shortens a host's time to reply.
	betweenTries = 250 * time.Millisecond
	afterLastTry = 400 * time.Millisecond
	// headStart is how long the first of a group is asked alone. The others follow each other by betweenMembers.
	headStart      = 100 * time.Millisecond
	betweenMembers = 12 * time.Millisecond

	// tick is the sleep between two looks at the trunks. To wake for each frame would let a flood take a whole CPU.
	tick = 2 * time.Millisecond
)

const (
	framesPerSecond = 2000
	// burst is how many frames may go at once, which makes up for a sleep that took too long.
	burst = 32
	// frameInterval leaves room for one burst in every second.
	frameInterval = time.Second/(framesPerSecond-burst) + 1
)

// pace keeps every span of a second to framesPerSecond.
type pace struct{ paidUntil time.Duration }

func (p *pace) allows(now time.Duration) bool { return p.paidUntil-now <= (burst-1)*frameInterval }
func (p *pace) spend(now time.Duration)       { p.paidUntil = max(p.paidUntil, now) + frameInterval }

// queue holds probes that all wait equally long, and so fall due in order.
type queue struct {
	delay   time.Duration
	waiting []appointment
}

type appointment struct {
	probe *probe
	due   time.Duration
}

func newQueue(delay time.Duration, most int) queue { return queue{delay, make([]appointment, 0, most)} }

func (q *queue) add(p *probe, now time.Duration) {
	q.waiting = append(q.waiting, appointment{p, now + q.delay})
}

// take returns a probe that is due, or nil.
func (q *queue) take(now time.Duration) *probe {
	if len(q.waiting) == 0 || q.waiting[0].due > now {
		return nil
	}
	p := q.waiting[0].probe
	q.waiting = q.waiting[1:]
	return p
}
