package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

// compared returns the kinds of the changes, and then all that is said.
func compared(t *testing.T, before, after map[string][]byte) string {
	t.Helper()
	q, err := diff.Prepare(diff.Request{Unheard: true})
	if err != nil {
		t.Fatal(err)
	}
	changes, outcome, err := q.Answer(snapshot.OfFiles(t, "before", before, q.Need()), snapshot.OfFiles(t, "after", after, q.Need()))
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, c := range changes {
		words = append(words, fmt.Sprint(c.Kind, " ", c.Row().IP))
	}
	return strings.Join(append(words, outcome.Warnings...), ",")
}

func TestUnheardGoesByTheUptime(t *testing.T) {
	for name, c := range map[string]struct {
		uptime, wall int64
		packets      uint64
		want         string
	}{
		"a minute later":         {60, 60, 10, "unheard 10.0.0.2"},
		"the clock set forward":  {60, 86400, 10, "unheard 10.0.0.2"},
		"the clock set back":     {60, -86400, 10, "unheard 10.0.0.2"},
		"a reboot":               {-60, 600, 1, "the router started again"},
		"a reboot long ago":      {60, 86400, 1, "the router started again"},
		"the captures exchanged": {-60, -60, 1, "--unheard needs the earlier reading first"},
	} {
		before, after := synth.ISP(2, 0), synth.ISP(2, 0)
		after.Uptime, after.Unix = after.Uptime+c.uptime, after.Unix+c.wall
		after.Named("ngeth0").Counters.InPackets, after.Named("ngeth1").Counters.InPackets = c.packets, c.packets
		after.Neighbors[len(after.Neighbors)-1].Expire += 50
		if got := compared(t, before.Files(), after.Files()); !strings.HasPrefix(got, c.want) || strings.Contains(got, "10.0.1.2") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestAnIncompleteCaptureIsRefused(t *testing.T) {
	whole := synth.ISP(2, 0).Files()
	for _, file := range []string{"arp.bin", "ndp.bin", "iflist.bin", "netgraph.bin", "links.json"} {
		lacking, marked := synth.ISP(2, 0).Files(), synth.ISP(2, 0).Files()
		delete(lacking, file)
		marked["meta.json"] = fmt.Appendf(nil, `{"missing": {%q: "no reply in time"}, %s`, file, marked["meta.json"][1:])
		for how, files := range map[string]map[string][]byte{"lacks": lacking, "is marked for": marked} {
			if how != "lacks" && file != "netgraph.bin" && file != "links.json" {
				continue
			}
			for _, got := range []string{compared(t, whole, files), compared(t, files, whole)} {
				if !strings.HasPrefix(got, "no verdict: the ") {
					t.Errorf("a capture that %s %s: %s", how, file, got)
				}
			}
		}
	}
}
