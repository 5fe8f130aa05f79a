package router

import (
	"math"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Usage is how much of its line a subscriber uses. In is from the subscriber.
type Usage struct {
	In, Out Direction
	// OutMayIncludeDrops says that the traffic out was counted before a shaper whose drops are not known.
	OutMayIncludeDrops bool
	// Uncounted says that a shaper did not tell its drops.
	Uncounted bool

	blocked bool
}

// Direction is one direction of a [Usage].
type Direction struct {
	// Limit is in bits a second, and zero if there is none.
	Limit uint64
	// Drops counts from when the shapers were made.
	Drops ngbridge.Drops
	// Now is the traffic between two samples, if it was Measured.
	Now      join.Flow
	Measured bool
	// Presumed is the bits a second that [Direction.Rank] adds for a rate that is not known.
	Presumed uint64
}

// Usage needs [Need.Drops] for the drops, and two samples for the rates.
func (s *Subscriber) Usage() Usage {
	service := s.Service()
	u := Usage{In: Direction{Limit: service.Limits.In}, Out: Direction{Limit: service.Limits.Out}, blocked: service.Limits.Blocked != ""}
	u.SetTraffic(s.Interface.Traffic())
	u.setDrops(service.Shapers)
	return u
}

func (u *Usage) setDrops(shapers []ngbridge.Shaper) {
	u.In.Drops, u.Out.Drops = ngbridge.DropsOf(shapers)
	u.Uncounted = len(shapers) > 0 && !u.In.Drops.Known && !u.Out.Drops.Known
}

// Metered returns the subscriber with its counters as the reading found them.
func (s *Subscriber) Metered() Metered {
	sample := s.Sample()
	return Metered{Subscriber: *s, In: sample.In, Out: sample.Out, Usage: s.Usage()}
}

// SetTraffic gives the usage its rates.
func (u *Usage) SetTraffic(t join.Traffic) {
	u.In.Now, u.In.Measured, u.Out.Now, u.Out.Measured = t.In, t.Over > 0, t.Out, t.Over > 0
	u.Out.Presumed = 0
	// Without the drops, a rate out is what came to the shaper. On a blocked line, or above the limit, that need not be near what passed.
	u.OutMayIncludeDrops = (u.Out.Limit != 0 || u.blocked) && t.Out.Rate > 0 && !t.Out.Dropped.Known
	switch {
	case !u.OutMayIncludeDrops:
	case u.blocked:
		u.Out.Now, u.Out.Measured = join.Flow{}, false
	case t.Out.Rate > u.Out.Limit:
		u.Out.Now, u.Out.Measured, u.Out.Presumed = join.Flow{}, false, u.Out.Limit
	}
}

// Rank returns the rate to sort by. A line that was offered more than its limit, and has no known rate, ranks by the limit.
func (d Direction) Rank() (uint64, bool) {
	return d.Now.Rate + d.Presumed, d.Measured || d.Presumed > 0
}

// Measured reports whether both rates are known.
func (u *Usage) Measured() bool { return u.In.Measured && u.Out.Measured }

const percent = 100

// Load returns the rate as a percentage of the limit.
func (d Direction) Load() (uint64, bool) {
	return uint64(math.Round(percent * float64(d.Now.Rate) / float64(max(d.Limit, 1)))), d.Measured && d.Limit != 0
}

// Loss returns the percentage of the packets between the samples that were dropped. It is zero only if none was.
func (d Direction) Loss() (uint64, bool) {
	return max(uint64(math.Round(percent*d.Now.Loss())), min(d.Now.Dropped.Packets, 1)), d.Now.Dropped.Known
}

// LossEver returns the percentage of all packets so far that were dropped each way, or zero if the shapers outlived an interface.
func (s *Subscriber) LossEver() (in, out uint64) {
	share := func(dropped, offered uint64) uint64 {
		if dropped > offered {
			return 0
		}
		return uint64(math.Round(percent * float64(dropped) / float64(max(offered, 1))))
	}
	n := s.Sample()
	return share(n.DropsIn.Packets, n.In.Packets+n.DropsIn.Packets), share(n.DropsOut.Packets, n.Out.Packets)
}

// AtLimit reports whether a shaper drops packets because the rate has reached its limit. One whose bursts are too small drops them sooner.
func (d Direction) AtLimit() bool {
	const nearlyFull = 80
	load, known := d.Load()
	return known && load >= nearlyFull && d.Now.Dropped.Packets > 0
}
