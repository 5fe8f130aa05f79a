package view

import (
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

func TestShortRates(t *testing.T) {
	for bits, want := range map[uint64]string{0: "0", 999: "999", 1000: "1k", 1544000: "1.54M", 50e6: "50M", 99_960: "100k", 999_600: "1M", 2500e6: "2.5G"} {
		if got := string(appendShortRate(nil, bits)); got != want {
			t.Errorf("%d is %q, want %q", bits, got, want)
		}
	}
}

func TestACardSaysWhyALineIsSlow(t *testing.T) {
	dropping := func(rate, dropped uint64) *join.Traffic {
		return &join.Traffic{Over: time.Second, Out: join.Flow{Rate: rate, Offered: 1000, Dropped: ngbridge.Drops{Packets: dropped, Known: true}}}
	}
	for want, traffic := range map[string]*join.Traffic{
		"acct-0: active, but at its limit and dropping packets: out 89%\n": dropping(49e6, 890),
		"acct-0: active, but its shaper is dropping packets: out 1%\n":     dropping(5e6, 1),
		"acct-0: active; heard": dropping(50e6, 0),
		"  rate       in 0 bit/s (0% of the limit), out 49 Mbit/s (98% of the limit)\n": dropping(49e6, 890),
		"  drops      in 0 packets, out 3000 packets (89% just now)\n":                  dropping(49e6, 890),
		"  drops      in 0 packets, out 3000 packets (30% of all so far)\n":             nil,
	} {
		r := synth.ISP(1, 0)
		r.Shape(r.Named("ngeth0"), 5e6, 50e6).Drops.FromUpper, r.Named("ngeth0").Counters.OutPackets = 3000, 10_000
		var out strings.Builder
		for sub := range snapshot.Of(t, "r", r, router.Need{Statuses: true, Drops: true, Descriptions: true}).Subscribers() {
			sub.Interface.Detail().Traffic = traffic
			if err := Cards([]show.Row{{Subscriber: sub}}, nil, false).Print(&out, render.Options{}); err != nil {
				t.Fatal(err)
			}
		}
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in\n%s", want, &out)
		}
	}
}
