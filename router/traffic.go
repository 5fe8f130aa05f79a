package router

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"time"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// ErrNotLive says that a capture was asked for what takes two samples.
var ErrNotLive = errors.New("a capture has only one sample of the counters")

// addDrops gives some interfaces their shapers, and asks those for their drops.
func (r *reading) addDrops(interfaces []*join.Interface) {
	var shapers []ngbridge.Shaper
	ends := make([]int, len(interfaces))
	for i, ifc := range interfaces {
		shapers = r.graph.AppendShapers(shapers, ifc.Port)
		ends[i] = len(shapers)
	}
	r.graph.CountDrops(shapers)
	start := 0
	for i, end := range ends {
		if end > start {
			r.serviceOf(interfaces[i]).Shapers = shapers[start:end:end]
		}
		start = end
	}
}

// Sample returns the subscriber's counters as the reading found them.
func (s *Subscriber) Sample() join.Sample {
	return join.NewSample(s.Snapshot.Clock.CountersRead(), new(s.Interface.Counters()), s.Service().Shapers)
}

// count is one dump of the interfaces, and the router's uptime then.
type count struct {
	dump []byte
	at   time.Duration
}

// withCounter gives a step the router's turn, if the router is live.
func (r *Router) withCounter(step func(source.Counter) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.source == nil {
		return fs.ErrClosed
	}
	counter, isLive := r.source.(source.Counter)
	if !isLive {
		return ErrNotLive
	}
	return step(counter)
}

// count lists some interfaces, or with index 0 all, in the memory of an old dump if there is one. It also brings the drops of some shapers up to date.
func (r *Router) count(old []byte, shapers []ngbridge.Shaper, indexes ...uint16) (c count, err error) {
	err = r.withCounter(func(counter source.Counter) error {
		c.dump, c.at, err = counter.Count(old, indexes...)
		if err != nil || len(shapers) == 0 {
			return err
		}
		return counter.AskNodes(func(g *ngbridge.Graph) { g.CountDrops(shapers) })
	})
	return c, err
}

func (r *Router) waitUntil(ctx context.Context, uptime time.Duration) error {
	return r.withCounter(func(counter source.Counter) error { return counter.WaitUntil(ctx, uptime) })
}

// Measure takes two samples of some subscribers' counters, at least a window apart, and gives each its
// [join.Interface.Traffic], unless its interface changes meanwhile. It calls meanwhile exactly
// once, between the samples if all goes well. The subscribers must be this router's, read with [Need.Drops].
func (r *Router) Measure(ctx context.Context, subscribers []Subscriber, window time.Duration, meanwhile func()) error {
	first, began, err := r.sample(subscribers)
	meanwhile()
	if err != nil {
		return err
	}
	if err := r.waitUntil(ctx, began+window); err != nil {
		return err
	}
	second, _, err := r.sample(subscribers)
	if err != nil {
		return err
	}
	traffic := make([]join.Traffic, len(subscribers))
	for i, s := range subscribers {
		if first[i].At != 0 && second[i].At != 0 {
			traffic[i] = second[i].Since(first[i])
			s.Interface.Detail().Traffic = &traffic[i]
		}
	}
	return nil
}

// sample returns the zero Sample for a subscriber whose interface has changed since it was read.
func (r *Router) sample(subscribers []Subscriber) (samples []join.Sample, at time.Duration, err error) {
	var shapers []ngbridge.Shaper
	indexes := make([]uint16, len(subscribers))
	for i := range subscribers {
		indexes[i], shapers = subscribers[i].Interface.Index, append(shapers, subscribers[i].Service().Shapers...)
	}
	c, err := r.count(nil, shapers, indexes...)
	if err != nil {
		return nil, 0, err
	}
	records := maps.Collect(parse.InterfaceRecords(c.dump))
	samples = make([]join.Sample, len(subscribers))
	for i, s := range subscribers {
		own := len(s.Service().Shapers)
		if counters, isSame := s.Interface.Recount(records[s.Interface.Index]); isSame {
			samples[i] = join.NewSample(c.at, &counters, shapers[:own])
			copy(s.Service().Shapers, shapers) // The drops that are shown must take in those that were measured.
		}
		shapers = shapers[own:]
	}
	return samples, c.at, nil
}
