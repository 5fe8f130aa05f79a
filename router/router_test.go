package router_test

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

func TestWhatWasNotAskedForIsAbsentAndNotEmpty(t *testing.T) {
	for name, c := range map[string]struct {
		need   router.Need
		absent part.Set
	}{
		"the zero need":    {router.Need{}, part.Graph | part.Routes},
		"routes":           {router.Need{Routes: true}, part.Graph},
		"only IPv4":        {router.Need{Selection: router.Selection{NoIPv6: true}, Circuits: true}, part.NDP | part.Routes},
		"hooks":            {router.Need{Hooks: true}, part.Routes},
		"limits":           {router.Need{Limits: true}, part.Routes},
		"a filter by node": {router.Need{Selection: router.Selection{Nodes: []string{"ngeth0"}}}, part.Routes},
		"everything":       {everything, 0},
	} {
		var absent part.Set
		for _, gap := range snapshot.Of(t, "r", synth.ISP(2, 1), c.need).Gaps {
			absent |= gap.Parts
			if gap.Extent != part.Absent || gap.Cause != part.NotAsked {
				t.Errorf("%s has the gap %+v", name, gap)
			}
		}
		if absent != c.absent {
			t.Errorf("%s lacks %q, want %q", name, absent, c.absent)
		}
	}
}

func TestRawEntriesAreThoseOfTheKernel(t *testing.T) {
	model := synth.QinQ(3, 2)
	snap := snapshot.Of(t, "r", model, router.Need{Neighbors: true})
	var got []parse.Neighbor
	snap.Neighbors.Each(func(n *parse.Neighbor) { got = append(got, *n) })
	if len(got) != len(model.Neighbors) || len(snap.Entries) != 0 {
		t.Fatalf("got %d raw entries and %d joined ones, want %d and none", len(got), len(snap.Entries), len(model.Neighbors))
	}
	for i, want := range model.Neighbors {
		if got[i].IP != want.IP || snap.InterfaceOf(&got[i]).Index != want.Index {
			t.Errorf("entry %d is %+v, want %+v", i, got[i], want)
		}
	}
}

func TestASnapshotOutlivesItsRouter(t *testing.T) {
	r, err := router.OpenCapture(recorded.Path("isp"))
	if err != nil {
		t.Fatal(err)
	}
	snap, err := r.Read(t.Context(), everything)
	if err := errors.Join(err, r.Close(), r.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Read(t.Context(), everything); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a closed router gives %v", err)
	}
	if got, want := len(namesOf(snap)), len(recorded.Subscribers(t, "isp")); got != want {
		t.Errorf("the snapshot has %d subscribers, want %d", got, want)
	}
}

func TestACancelledReadingLeavesNothingOpen(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(2, 1))
	k := kernel.New(fake)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	fake.Before = func(string) error { cancel(); return nil }
	r := router.FromSource(live.Source{Kernel: k})
	snap, err := r.Read(ctx, everything)
	k.Close()
	if snap != nil || !errors.Is(err, context.Canceled) || fake.Open != 0 {
		t.Errorf("the reading leaves %d sockets open, and its error is %v", fake.Open, err)
	}
	fake.Calls = nil
	if _, err := r.Read(ctx, everything); !errors.Is(err, context.Canceled) || len(fake.Calls) > 0 {
		t.Errorf("a reading that was cancelled beforehand makes the calls %v, and its error is %v", fake.Calls, err)
	}
}

// This test finds the most under the race detector.
func TestGoroutinesShareARouterAndASnapshot(t *testing.T) {
	r, err := router.OpenCapture(recorded.Path("isp"))
	if err != nil {
		t.Fatal(err)
	}
	shared, lines := snapshot.Recorded(t, "isp", everything), recorded.Subscribers(t, "isp")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for _, line := range lines {
				if got := shared.Interfaces.ByName(line["interface"]).Description(); got != line["description"] {
					t.Errorf("%s is described as %q, want %q", line["interface"], got, line["description"])
				}
			}
			for s := range shared.Subscribers() {
				if s.Status() == router.UnknownStatus || len(slices.Collect(s.Port.Path())) == 0 {
					t.Errorf("%s has no status or no path", s.Interface.Name)
				}
			}
			if own, err := r.Read(t.Context(), everything); err != nil || !slices.Equal(namesOf(own), namesOf(shared)) {
				t.Errorf("a reading beside others has the subscribers %v: %v", namesOf(own), err)
			}
		})
	}
	group.Wait()
}

func TestAKernelAtRestGivesItsPlainARPTableInPlace(t *testing.T) {
	model := synth.QinQ(3, 2)
	snap, err := router.FromSource(live.Source{Kernel: kernel.New(scripted.FromRouter(t, model))}).Read(t.Context(), router.Need{PlainARP: true})
	if err != nil || snap.Plain == nil || snap.Interfaces != nil {
		t.Fatalf("got %+v and %v", snap, err)
	}
	entries := 0
	snap.Plain.ByInterface(func(*parse.Neighbor, []byte) { entries++ })
	if entries != len(model.Neighbors) {
		t.Errorf("got %d entries, want %d", entries, len(model.Neighbors))
	}
}
