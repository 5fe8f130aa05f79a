package view_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

func everybody(tb testing.TB, subscribers int) *router.Snapshot {
	recording := new(capture.Recording)
	if err := recording.AddBytes("router", synth.Tar(synth.ISP(subscribers, 0).Files())); err != nil {
		tb.Fatal(err)
	}
	snap, err := router.FromSource(recording).Read(tb.Context(), router.MeterNeed(router.Selection{}))
	if err != nil {
		tb.Fatal(err)
	}
	return snap
}

// withRates gives each row one of a few rates, so that some tie.
func withRates(rows []router.Metered) []router.Metered {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		d := router.Direction{Limit: 1000, Measured: i%7 != 0}
		d.Now.Rate = random.Uint64N(uint64(len(rows) / 2))
		rows[i].Usage = router.Usage{In: d, Out: d}
	}
	return rows
}

func TestTheScreenHasTheFirstRowsAndFitsEveryWindow(t *testing.T) {
	snap := everybody(t, 30)
	sorted := top.BySubscriber.Rows(withRates(top.SubscribersOf(snap)))
	if err := view.Top(top.BySubscriber).Sort(sorted, view.TopOrder(nil)); err != nil {
		t.Fatal(err)
	}
	screen := view.TopScreen{Subscribers: withRates(top.SubscribersOf(snap)), Warnings: []string{"a\nwarning"}}
	const aboveRows = 4
	for height := range 40 {
		for width := 1; width < 130; width += 8 {
			lines, err := screen.Lines(width, height)
			if err != nil || len(lines) != min(height, aboveRows+len(sorted)) {
				t.Fatalf("%d by %d: %d lines, %v", width, height, len(lines), err)
			}
			for i, line := range lines {
				if len(line) > width || i >= aboveRows && width > 9 && !strings.HasPrefix(line, string(sorted[i-aboveRows].Subscriber.Interface.Name)+" ") {
					t.Fatalf("%d by %d: line %d is %q", width, height, i, line)
				}
			}
		}
	}
}

func BenchmarkTopScreen(b *testing.B) {
	snap := everybody(b, 12003)
	var screen view.TopScreen
	for b.Loop() {
		screen.Subscribers = withRates(top.SubscribersOf(snap))
		if _, err := screen.Lines(80, 50); err != nil {
			b.Fatal(err)
		}
	}
}
