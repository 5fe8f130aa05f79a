package main

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestMetricsAreTheSameLiveAndOffline(t *testing.T) {
	for _, name := range []string{"edge", "bras", "isp", "isp-down"} {
		fake := scripted.FromFolder(t, recorded.Path(name))
		live, offline := runOn(fake, nil, "metrics", "--per-subscriber", "--no-probe"), run("metrics", "--per-subscriber", "--from", recorded.Path(name))
		if live.status != 0 || live.stderr != "" {
			t.Errorf("%s: status %d: %s", name, live.status, live.stderr)
		}
		recorded.Same(t, strings.Split(live.stdout, "\n"), strings.Split(offline.stdout, "\n"))
	}
}

func TestMetricsAskTheKernelNoMoreThanAListing(t *testing.T) {
	server := synth.QinQ(1, 1)
	pppoe := server.AddNode("", ngbridge.TypePPPoE)
	synth.Connect(server.AddTrunk("ix1").Node, "orphans", pppoe, "ethernet")
	for i := range 3000 {
		server.AddSession(pppoe, fmt.Sprint("ng", i), fmt.Sprint("u", i), netip.AddrFrom4([4]byte{100, 70, byte(i >> 8), byte(i)}))
	}
	compareCalls(t, server)
	compareCalls(t, synth.QinQ(3000, 1))
}

func compareCalls(t *testing.T, r *synth.Router) {
	t.Helper()
	forList, forMetrics := scripted.FromRouter(t, r), scripted.FromRouter(t, r)
	if runOn(forList, nil, "list").status != 0 || runOn(forMetrics, nil, "metrics").status != 0 {
		t.Fatal("a command failed")
	}
	const fixedCalls = 10
	// A status also rests on the settings of the trunk's card.
	searches := forList.SearchesByName() + min(forMetrics.Count("capabilities"), 1)
	if len(forMetrics.Calls) > len(forList.Calls)+fixedCalls || forMetrics.SearchesByName() > searches {
		t.Errorf("%d calls and %d searches, where list has %d and %d",
			len(forMetrics.Calls), forMetrics.SearchesByName(), len(forList.Calls), forList.SearchesByName())
	}
}

func TestMetricsWithoutRootCountNoSubscribers(t *testing.T) {
	fake := scripted.FromFolder(t, recorded.Path("isp"))
	fake.Before = func(call string) error {
		if call == "open netgraph" {
			return kernel.EPERM
		}
		return nil
	}
	got := runOn(fake, nil, "metrics")
	if !strings.Contains(got.stdout, "ngarp_read_ok{part=\"graph\"} 0\n") || !strings.Contains(got.stderr, "needs root") ||
		strings.Contains(got.stdout, "ngarp_subscribers") || strings.Contains(got.stdout, "ngarp_trunk_up") {
		t.Errorf("%+v", got)
	}
}

func TestMetricsOfAKernelThatFailsSaySo(t *testing.T) {
	fake := scripted.FromFolder(t, recorded.Path("isp"))
	fake.Before = func(string) error { return kernel.EPERM }
	got := runOn(fake, nil, "metrics")
	const comments, parts = 2, 6
	if got.status != 2 || got.stderr == "" || strings.Count(got.stdout, "\"} 0\n") != parts || strings.Count(got.stdout, "\n") != comments+parts {
		t.Errorf("%+v", got)
	}
}

// Neither router has a finding, since a finding spells out the addresses that it is about.
func TestMetricsAllocateNothingPerEntry(t *testing.T) {
	allocations := func(r *synth.Router) float64 {
		folder := t.TempDir()
		must(t, synth.WriteFolder(folder, r.Files()))
		return testing.AllocsPerRun(2, func() { runQuietly(t, "metrics", "--from", folder) })
	}
	if few, many := allocations(synth.QinQ(1000, 1)), allocations(synth.QinQ(4000, 2)); many > few+300+raceAllocations {
		t.Errorf("3,000 more circuits and 10,000 more entries take %v more allocations", many-few)
	}
}
