package join_test

import (
	"net/netip"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func TestTrafficBetweenSamples(t *testing.T) {
	known := func(packets uint64) ngbridge.Drops { return ngbridge.Drops{Packets: packets, Known: true} }
	was := join.Sample{At: time.Second, In: join.Count{Packets: 5, Bytes: 500}, Out: join.Count{Packets: 5, Bytes: 500}, DropsIn: known(7), DropsOut: known(7)}
	is := join.Sample{At: 3 * time.Second, In: join.Count{Packets: 15, Bytes: 1500}, Out: join.Count{Packets: 45, Bytes: 4500}, DropsIn: known(37), DropsOut: known(37)}
	// Each way, 40 packets of 100 bytes came in two seconds, and 10 passed.
	flow := join.Flow{Rate: 4000, Offered: 40, Dropped: known(30)}
	if got := is.Since(was); got != (join.Traffic{In: flow, Out: flow, Over: 2 * time.Second}) || got.In.Loss() != 0.75 {
		t.Errorf("got %+v", got)
	}
	cleared, restarted, atOnce := is, is, is
	cleared.DropsIn, restarted.Out.Bytes, atOnce.At = known(1), 499, was.At
	if got := cleared.Since(was).In; got.Dropped.Known || got.Rate != 4000 {
		t.Errorf("after a shaper's counters were cleared: %+v", got)
	}
	if restarted.Since(was) != (join.Traffic{}) || atOnce.Since(was) != (join.Traffic{}) {
		t.Errorf("got %+v after a restart, and %+v in no time", restarted.Since(was), atOnce.Since(was))
	}
}

func TestAStampChangesWithAllButTheCounters(t *testing.T) {
	stampAfter := func(change func(*synth.Router, *synth.Interface)) join.Stamp {
		r := synth.QinQ(1, 0)
		change(r, r.Named("ngeth0"))
		list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
		if err != nil {
			t.Fatal(err)
		}
		return list.ByIndex(3).Stamp()
	}
	plain := stampAfter(func(*synth.Router, *synth.Interface) {})
	if stampAfter(func(_ *synth.Router, i *synth.Interface) { i.Counters.InBytes++ }) != plain {
		t.Error("traffic changes the stamp")
	}
	for name, change := range map[string]func(*synth.Router, *synth.Interface){
		"made again":  func(_ *synth.Router, i *synth.Interface) { i.Epoch++ },
		"renamed":     func(_ *synth.Router, i *synth.Interface) { i.Name = []byte("ngeth7") },
		"unhooked":    func(_ *synth.Router, i *synth.Interface) { i.LinkState = parse.LinkDown },
		"readdressed": func(r *synth.Router, i *synth.Interface) { r.AddAddress(i, netip.MustParsePrefix("10.9.0.1/24")) },
	} {
		if stampAfter(change) == plain {
			t.Errorf("an interface that is %s keeps its stamp", name)
		}
	}
}

func TestASampleHasTheCountersAndTheBestTime(t *testing.T) {
	r := synth.QinQ(1, 0)
	r.Named("ngeth0").Counters = parse.Counters{InPackets: 1, InBytes: 2, OutPackets: 3, OutBytes: 4}
	list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
	if err != nil {
		t.Fatal(err)
	}
	for clock, at := range map[join.Clock]time.Duration{{Uptime: 5}: 5 * time.Second, {Uptime: 5, CountedAt: 6100 * time.Millisecond}: 6100 * time.Millisecond} {
		want := join.Sample{At: at, In: join.Count{Packets: 1, Bytes: 2}, Out: join.Count{Packets: 3, Bytes: 4}}
		if got := join.NewSample(clock.CountersRead(), new(list.ByName("ngeth0").Counters()), nil); got != want {
			t.Errorf("%+v gives %+v", clock, got)
		}
	}
}
