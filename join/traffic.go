package join

import (
	"math"
	"time"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Sample is the counters of an interface and of its shapers at one time.
type Sample struct {
	// At is the router's uptime.
	At                time.Duration
	In, Out           Count
	DropsIn, DropsOut ngbridge.Drops
}

// Count is what an interface has counted in one direction.
type Count struct{ Packets, Bytes uint64 }

// NewSample returns an interface's counters with those of some shapers.
func NewSample(at time.Duration, n *parse.Counters, shapers []ngbridge.Shaper) Sample {
	s := Sample{At: at, In: Count{n.InPackets, n.InBytes}, Out: Count{n.OutPackets, n.OutBytes}}
	s.DropsIn, s.DropsOut = ngbridge.DropsOf(shapers)
	return s
}

// Traffic is what a subscriber sent (In) and got (Out) between two samples.
type Traffic struct {
	In, Out Flow
	// Over is the time between the samples. It is zero if the traffic is not known.
	Over time.Duration
}

// Flow is one direction of [Traffic].
type Flow struct {
	// Rate is the bits a second that passed the shapers.
	Rate uint64
	// Offered counts the packets that came to the shapers, and Dropped those that they dropped.
	Offered uint64
	Dropped ngbridge.Drops
}

// Loss returns the share of the packets that were dropped, from 0 to 1.
func (f Flow) Loss() float64 { return float64(f.Dropped.Packets) / float64(max(f.Offered, 1)) }

// Since returns the traffic since an earlier sample of the same interface and shapers.
// It is not known if no time has passed, or a counter has started again.
func (s Sample) Since(was Sample) Traffic {
	in, inRose := s.In.since(was.In)
	out, outRose := s.Out.since(was.Out)
	if s.At <= was.At || !inRose || !outRose {
		return Traffic{}
	}
	t := Traffic{Over: s.At - was.At}
	t.In.Dropped, t.Out.Dropped = dropsSince(s.DropsIn, was.DropsIn), dropsSince(s.DropsOut, was.DropsOut)
	// The interface counts a packet on its way in after the shapers, and one on its way out before
	// them. ng_car counts no bytes, so the packets that it dropped are taken to be of average size.
	t.In.Offered, t.Out.Offered = in.Packets+t.In.Dropped.Packets, max(out.Packets, t.Out.Dropped.Packets)
	if in.Bytes == 0 && out.Bytes == 0 {
		return t
	}
	const bitsPerByte = 8
	t.In.Rate = uint64(math.Round(float64(in.Bytes) * bitsPerByte / t.Over.Seconds()))
	t.Out.Rate = uint64(math.Round(float64(out.Bytes) * bitsPerByte * (1 - t.Out.Loss()) / t.Over.Seconds()))
	return t
}

func (c Count) since(was Count) (more Count, rose bool) {
	return Count{c.Packets - was.Packets, c.Bytes - was.Bytes}, c.Packets >= was.Packets && c.Bytes >= was.Bytes
}

// dropsSince leaves the drops unknown if another program has cleared a shaper's counters.
func dropsSince(is, was ngbridge.Drops) ngbridge.Drops {
	if !is.Known || !was.Known || is.Packets < was.Packets {
		return ngbridge.Drops{}
	}
	return ngbridge.Drops{Packets: is.Packets - was.Packets, Known: true}
}

// Traffic returns what the interface carried between two samples, if it was measured.
func (i *Interface) Traffic() Traffic {
	if i.Details == nil || i.Details.Traffic == nil {
		return Traffic{}
	}
	return *i.Details.Traffic
}
