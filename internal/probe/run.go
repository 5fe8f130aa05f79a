package probe

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
)

var errDropped = errors.New("more frames came than could be read, so a reply may have been lost")

// trunk is an interface that targets are reached through.
type trunk struct {
	name   string
	tap    *kernel.Tap // tap is nil if the trunk could not be opened, or has gone.
	probes map[exchange]*probe
	drops  int   // drops counts the reads that found frames dropped.
	err    error // err is the first reason why a target got no verdict.
}

func (t *trunk) note(err error) {
	if t.err == nil {
		t.err = err
	}
}

// group is the targets of which one answer is enough.
type group struct {
	first, last *probe
	answered    bool
}

// probe is the progress of one target.
type probe struct {
	*Target
	result *Result
	trunk  *trunk
	group  *group
	// nextMember follows it in its group, and twin is another probe that the same reply answers.
	nextMember, twin *probe

	tries       int
	dropsBefore int  // dropsBefore is the trunk's count at the first try.
	missedTry   bool // missedTry tells that the trunk had no room for one of its frames.
	done        bool
	answer      [macSize]byte
}

// run is the state of one [Run].
type run struct {
	results []Result
	trunks  []*trunk
	pending int // pending counts the probes that are not done.

	fresh, secondMembers, laterMembers, retries, verdicts queue

	pace  pace
	frame [longestReply]byte
}

func newRun(targets []Target) *run {
	n := len(targets)
	r := &run{
		results: make([]Result, n),
		fresh:   newQueue(0, n), secondMembers: newQueue(headStart, n), laterMembers: newQueue(betweenMembers, n),
		retries: newQueue(betweenTries, (tries-1)*n), verdicts: newQueue(afterLastTry, n),
	}
	probes, trunks, groups := make([]probe, n), map[string]*trunk{}, map[int]*group{}
	for i := range targets {
		target := &targets[i]
		t := trunks[target.Trunk]
		if t == nil {
			t = &trunk{name: target.Trunk, probes: map[exchange]*probe{}}
			trunks[t.name], r.trunks = t, append(r.trunks, t)
		}
		if err := target.check(); err != nil {
			t.note(err)
			continue
		}
		p, e := &probes[i], exchangeOf(target)
		*p = probe{Target: target, result: &r.results[i], trunk: t, twin: t.probes[e], group: groups[target.Group]}
		t.probes[e] = p
		r.pending++
		if p.group != nil {
			p.group.last.nextMember = p
			p.group.last = p
			continue
		}
		if p.Group != 0 {
			p.group = &group{first: p, last: p}
			groups[p.Group] = p.group
		}
		r.fresh.add(p, 0)
	}
	return r
}

// ask sends and listens until every probe is done.
func (r *run) ask(ctx context.Context, taps *kernel.Taps) error {
	for r.pending > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		// The clock is read before the trunks, so that every reply that came in time is seen before a verdict.
		now := taps.Now()
		for _, t := range r.trunks {
			r.listen(t)
		}
		for p := r.verdicts.take(now); p != nil; p = r.verdicts.take(now) {
			r.judge(p)
		}
		if more := r.sendBurst(taps); !more && r.pending > 0 {
			taps.Sleep(tick)
		}
	}
	return nil
}

// sendBurst makes the tries that are due, and reports whether it stopped only to let replies be read.
func (r *run) sendBurst(taps *kernel.Taps) (more bool) {
	now := taps.Now()
	for sent := 0; sent < burst; {
		if !r.pace.allows(now) {
			return false
		}
		p := r.nextDue(now)
		if p == nil {
			return false
		}
		if p.done {
			continue
		}
		written := r.write(p)
		now = taps.Now()
		sent++
		if written {
			r.pace.spend(now)
		}
		r.schedule(p, now)
	}
	return true
}

// nextDue puts what has begun before what has not, so that a target's tries stay within a second.
func (r *run) nextDue(now time.Duration) *probe {
	for _, q := range [...]*queue{&r.retries, &r.laterMembers, &r.secondMembers, &r.fresh} {
		if p := q.take(now); p != nil {
			return p
		}
	}
	return nil
}

// write makes one try, and reports whether the frame may have left.
func (r *run) write(p *probe) bool {
	p.tries++
	if p.tries == 1 {
		p.dropsBefore = p.trunk.drops
	}
	if p.trunk.tap == nil {
		r.finish(p)
		return false
	}
	switch err := p.trunk.tap.Write(request(r.frame[:], p.Target, p.tries == tries)); {
	case err == nil:
	case errors.Is(err, kernel.ENOBUFS):
		p.missedTry = true // A full queue soon has room again, so a later try may still get an answer.
	default:
		p.trunk.note(err)
		r.finish(p)
		return false
	}
	return true
}

// schedule queues what follows a try.
func (r *run) schedule(p *probe, now time.Duration) {
	switch {
	case p.tries > 1 || p.nextMember == nil:
	case p == p.group.first:
		r.secondMembers.add(p.nextMember, now)
	default:
		r.laterMembers.add(p.nextMember, now)
	}
	if p.tries < tries {
		r.retries.add(p, now)
	} else {
		r.verdicts.add(p, now)
	}
}

func (r *run) listen(t *trunk) {
	if t.tap == nil {
		return
	}
	dropped, err := t.tap.Read(func(frame []byte) { r.hear(t, frame) })
	if dropped {
		t.drops++
	}
	if err != nil {
		t.note(err)
		t.tap = nil
	}
}

func (r *run) hear(t *trunk, frame []byte) {
	var heard reply
	if !heard.decode(frame) {
		return
	}
	p := t.probes[heard.exchange]
	if p == nil && heard.tags[0].Protocol == type8021Q {
		// BPF shows a tag that the card has taken off as 802.1Q, whatever it was.
		heard.tags[0].Protocol = type8021AD
		p = t.probes[heard.exchange]
	}
	for ; p != nil; p = p.twin {
		if p.tries > 0 {
			r.answer(p, heard.hostMAC)
		}
	}
}

// answer takes a reply, even a late one. After one from a stranger the tries go on, since the expected host may answer too.
func (r *run) answer(p *probe, from [macSize]byte) {
	isExpected := bytes.Equal(p.MAC, from[:])
	if isExpected || p.result.MAC == nil {
		p.answer = from
		*p.result = Result{Asked: true, MAC: p.answer[:]}
	}
	if isExpected || len(p.MAC) == 0 {
		r.finish(p)
	}
	if p.group == nil || p.group.answered {
		return
	}
	p.group.answered = true
	for member := p.group.first; member != nil; member = member.nextMember {
		if member != p {
			r.finish(member)
		}
	}
}

// judge ends a probe whose time is up. It is silent only if nothing on this side can have lost the reply.
func (r *run) judge(p *probe) {
	switch {
	case p.done || p.result.Asked || p.trunk.tap == nil:
	case p.missedTry:
		p.trunk.note(kernel.ENOBUFS)
	case p.trunk.drops != p.dropsBefore:
		p.trunk.note(errDropped)
	default:
		p.result.Asked = true
	}
	r.finish(p)
}

func (r *run) finish(p *probe) {
	if !p.done {
		p.done = true
		r.pending--
	}
}
