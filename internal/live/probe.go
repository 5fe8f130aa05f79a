package live

import (
	"context"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// Probe implements [source.Prober].
func (s Source) Probe(ctx context.Context, targets []source.Target) ([]join.Probe, error) {
	onTheWire, tags := make([]probe.Target, len(targets)), make([]probe.Tag, 0, 2*len(targets))
	for i, t := range targets {
		first := len(tags)
		for depth, id := range t.Port.Circuit.Tags {
			tags = append(tags, probe.Tag{Protocol: t.Port.TagProtocols()[depth], ID: id})
		}
		onTheWire[i] = probe.Target{
			Trunk: t.Port.Circuit.Trunk, Tags: tags[first:], SourceMAC: t.SourceMAC, SourceIP: t.SourceIP, IP: t.IP, MAC: t.MAC, Group: t.Group,
		}
	}
	results, err := probe.Run(ctx, s.Kernel, onTheWire)
	probes := make([]join.Probe, len(targets))
	var answered []int
	for i, result := range results {
		t := &targets[i]
		if result.Asked {
			probes[i] = join.Probe{IP: t.IP, MAC: result.MAC}
		}
		// A card may update its own counters only once a second, and nothing lies between it and itself.
		if len(result.MAC) > 0 && t.Interface.Knows(join.CountersFact) && string(t.Interface.Name) != t.Port.Circuit.Trunk {
			answered = append(answered, i)
		}
	}
	for _, i := range s.neverArrived(ctx, targets, answered) {
		probes[i].Lost = true
	}
	return probes, err
}

// neverArrived returns those of some answered targets whose interface has counted no packet since it was read.
// An answer may wait in a shaper or a queue, so the counters get some time. Where in doubt, it returns none.
func (s Source) neverArrived(ctx context.Context, targets []source.Target, waiting []int) []int {
	for _, pause := range []time.Duration{0, 20 * time.Millisecond, 180 * time.Millisecond, 500 * time.Millisecond} {
		if len(waiting) == 0 || ctx.Err() != nil {
			return nil
		}
		time.Sleep(pause)
		indexes := make([]uint16, len(waiting))
		for at, i := range waiting {
			indexes[at] = targets[i].Interface.Index
		}
		list := interfacesNow(s.Kernel, kernel.LinkOnly, indexes)
		waiting = slices.DeleteFunc(waiting, func(i int) bool {
			was := targets[i].Interface
			is := list.ByIndex(was.Index)
			return is == nil || is.Epoch != was.Epoch || is.Counters().InPackets != was.Counters().InPackets
		})
	}
	return waiting
}
