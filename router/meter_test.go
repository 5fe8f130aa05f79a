package router_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/router"
)

// busyRouter is a made-up router on which subscriber N sends N+1 packets of 1,000 bytes a second.
type busyRouter struct {
	*synth.Router
	fake *scripted.Kernel
	live *router.Router
	// car shapes ngeth1, which is sent ten packets a second and gets two of them.
	car *synth.Node
	// change runs once, in the next wait.
	change func()
}

func newBusyRouter(t *testing.T, subscribers int) *busyRouter {
	r := &busyRouter{Router: synth.ISP(subscribers, 0)}
	r.car = r.Shape(r.Named("ngeth1"), 20_000, 16_000)
	r.fake = scripted.FromRouter(t, r.Router)
	r.live = router.FromSource(live.Source{Kernel: kernel.New(r.fake)})
	r.fake.Meanwhile = func(slept time.Duration) {
		seconds := uint64(slept / time.Second)
		for i, ifc := range r.Interfaces[2:] {
			ifc.Counters.InPackets += seconds * uint64(i+1)
			ifc.Counters.InBytes += seconds * uint64(i+1) * 1000
		}
		shaped := &r.Interfaces[3].Counters
		shaped.OutPackets, shaped.OutBytes = shaped.OutPackets+seconds*10, shaped.OutBytes+seconds*10_000
		r.car.Drops.FromUpper += seconds * 8
		if r.change != nil {
			r.change()
			r.change = nil
		}
		r.fake.Become(r.Router)
	}
	return r
}

func (r *busyRouter) meter(t *testing.T, keys ...string) *router.Meter {
	selection, err := router.Keys(keys...)
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := r.live.NewMeter(t.Context(), selection)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// refresh returns a line of text for each subscriber, by description.
func refresh(t *testing.T, m *router.Meter) map[string]string {
	t.Helper()
	rows, _, err := m.Refresh(t.Context(), 2*time.Second, nil)
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]string{}
	for _, row := range rows {
		lines[row.Subscriber.Interface.Description()] = usageText(row)
	}
	return lines
}

func usageText(row router.Metered) string {
	u, text := row.Usage, row.Subscriber.Port.Circuit.String()
	if u.In.Measured {
		text += fmt.Sprintf(" in %d out %d", u.In.Now.Rate, u.Out.Now.Rate)
	}
	if loss, known := u.Out.Loss(); known {
		load, _ := u.Out.Load()
		text += fmt.Sprintf(" load %d loss %d drops %d", load, loss, u.Out.Drops.Packets)
	}
	return text
}

func TestAMeterReadsTheGraphOnce(t *testing.T) {
	r := newBusyRouter(t, 300)
	m := r.meter(t)
	for round := 1; round <= 3; round++ {
		r.fake.Calls = nil
		got := refresh(t, m)
		if want := fmt.Sprint("ix0:101.3 in 16000 out 16000 load 100 loss 80 drops ", 16*round); got["acct-1"] != want {
			t.Errorf("the shaped one has %q, want %q", got["acct-1"], want)
		}
		if len(got) != 300 || got["acct-299"] != "ix0:101.301 in 2400000 out 0" {
			t.Errorf("of %d, the last has %q", len(got), got["acct-299"])
		}
		// A dump is first tried in a small buffer. Two sockets ask who they are, and the shaper is asked for its drops and its settings.
		if dumps, asked := r.fake.Count("interfaces")+r.fake.Count("arp"), r.fake.Count("send netgraph"); dumps != 2 || asked > 4 || r.fake.Open > 1 {
			t.Errorf("a refresh made %d dumps and %d questions, and left %d sockets open", dumps, asked, r.fake.Open)
		}
	}
}

func TestAMeterGivesNobodyAnothersRate(t *testing.T) {
	for name, c := range map[string]struct {
		change           func(*busyRouter)
		who, first, then string
	}{
		"an interface is made again, with the same index and name": {func(r *busyRouter) {
			ifc := r.Named("ngeth2")
			ifc.Epoch, ifc.Description, ifc.Counters.InBytes = ifc.Epoch+1, "other", 1e9
		}, "other", "ix0:101.4", "ix0:101.4 in 24000 out 0"},
		"counters start again": {func(r *busyRouter) { r.Named("ngeth2").Counters.InPackets = 0 }, "acct-2", "ix0:101.4", "ix0:101.4 in 24000 out 0"},
		"a limit is doubled": {
			func(r *busyRouter) { r.car.Setting = r.Layout.CarRates(20_000, 32_000) },
			"acct-1", "ix0:101.3", "ix0:101.3 in 16000 out 16000 load 50 loss 80 drops 48",
		},
		"the trunk is renamed": {func(r *busyRouter) { r.Named("ix0").Name = []byte("wan") }, "acct-2", "wan:101.4", "wan:101.4 in 24000 out 0"},
	} {
		r := newBusyRouter(t, 300)
		m := r.meter(t)
		refresh(t, m)
		r.change, r.fake.Calls = func() { c.change(r) }, nil
		first := refresh(t, m)
		if asked := r.fake.Count("send netgraph"); first["acct-9"] == "ix0:101.11 in 80000 out 0" == (asked > 30) {
			t.Errorf("%s: after %d questions, a bystander has %q", name, asked, first["acct-9"])
		}
		if then := refresh(t, m); len(first) != 300 || first[c.who] != c.first || then[c.who] != c.then {
			t.Errorf("%s: of %d, it has %q and then %q", name, len(first), first[c.who], then[c.who])
		}
	}
}

func TestAMetersKeysFindNewcomersAsAWholeReadingWould(t *testing.T) {
	for key, want := range map[string]string{"ix0:": "[ACCT-0 acct-0 acct-1 acct-2]", "acct-0": "[acct-0]", "10.0.1.2": "[acct-1]", "ACCT-2": "[acct-2]"} {
		r := newBusyRouter(t, 3)
		m := r.meter(t, key)
		r.change = func() {
			ifc := r.AddEiface("ngeth3")
			ifc.Description = "ACCT-0"
			r.Named("ngeth0").Node.Hooks[0].Peer.Filter(9, ifc.Node, "ether")
		}
		if got := fmt.Sprint(slices.Sorted(maps.Keys(refresh(t, m)))); got != want {
			t.Errorf("%s finds %s, want %s", key, got, want)
		}
	}
}

func TestMeasureLeavesOutAnInterfaceThatChanges(t *testing.T) {
	r := newBusyRouter(t, 3)
	snap, err := r.live.Read(t.Context(), router.Need{Statuses: true, Drops: true})
	if err != nil {
		t.Fatal(err)
	}
	subscribers, calls := slices.Collect(snap.Subscribers()), 0
	r.change = func() { r.Named("ngeth0").Epoch++ }
	err = r.live.Measure(t.Context(), subscribers, time.Second, func() { calls++ })
	got := []string{usageText(subscribers[0].Metered()), usageText(subscribers[1].Metered()), usageText(subscribers[2].Metered())}
	want := []string{"ix0:101.2", "ix0:101.3 in 16000 out 16000 load 100 loss 80 drops 8", "ix0:101.4 in 24000 out 0"}
	if err != nil || calls != 1 || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, with %d calls meanwhile", got, err, calls)
	}
}

func TestACaptureCannotBeMetered(t *testing.T) {
	r, err := router.OpenCapture("../testdata/dumps/isp")
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := r.NewMeter(t.Context(), router.Selection{}); !errors.Is(err, router.ErrNotLive) {
		t.Errorf("got %v", err)
	}
}

func TestARateOutIsNotKnownOnceItsDropsWereCleared(t *testing.T) {
	r := newBusyRouter(t, 2)
	m := r.meter(t, "acct-1")
	refresh(t, m)
	r.change = func() { r.car.Drops.FromUpper = 0 }
	rows, _, err := m.Refresh(t.Context(), time.Second, nil)
	if err != nil {
		t.Fatal(err)
	}
	if u := rows[0].Usage; !u.In.Measured || u.Out.Measured {
		t.Errorf("got %+v", u)
	}
}
