package metrics

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestDropsByTagAndBySubscriber(t *testing.T) {
	r, o := synth.ISP(1001, 0), Options{PerSubscriber: true}
	r.Shape(r.Named("ngeth0"), 1, 1).Drops.FromLower = 3
	second := r.Shape(r.Named("ngeth1"), 1, 1)
	second.Drops.FromLower, second.Drops.FromUpper = 4, 50
	series, _, err := Answer(snapshot.Of(t, "r", r, Need(o)), o)
	var got []string
	for _, s := range series {
		if strings.Contains(s.Metric.Name, "drops") {
			got = append(got, fmt.Sprint(s.Metric.Name, s.Labels[:4], s.Value))
		}
	}
	want := []string{
		"ngarp_shaper_drops[ix0 101 ethernet in] 7", "ngarp_shaper_drops[ix0 101 ethernet out] 50",
		"ngarp_subscriber_receive_drops_total[ngeth0 3 acct-0 ix0:101.2] 3", "ngarp_subscriber_receive_drops_total[ngeth1 4 acct-1 ix0:101.3] 4",
		"ngarp_subscriber_transmit_drops_total[ngeth0 3 acct-0 ix0:101.2] 0", "ngarp_subscriber_transmit_drops_total[ngeth1 4 acct-1 ix0:101.3] 50",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
