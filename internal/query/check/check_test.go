package check_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// alarms returns the findings that change the exit status, or the refusal.
func alarms(snap *router.Snapshot, skip ...string) (lines []string) {
	options := check.Defaults()
	options.Skip = skip
	result, _, err := check.Run(snap, options)
	if err != nil {
		return []string{err.Error()}
	}
	for _, f := range result.Findings {
		if f.Severity != check.OK {
			lines = append(lines, f.Check.Name+": "+f.Message)
		}
	}
	return lines
}

func TestTheRecordedRouters(t *testing.T) {
	for name, want := range map[string][]string{
		"isp":      {"silent-tag: all 10 circuits under lagg0:101 are silent"},
		"isp-down": {"trunk-down: trunk lagg0 is down, with 30 subscribers on it"},
		"bras":     nil, "bras-after": nil,
	} {
		recorded.Same(t, alarms(snapshot.Recorded(t, name, check.Need(check.Defaults()))), want)
	}
}

func TestWhatCountsAsEvidence(t *testing.T) {
	const down = "silent-tag: all 8 circuits under ix0:101 are silent"
	entry := func(r *synth.Router, name, ip string) *parse.Neighbor {
		return r.Learn(r.Named(name), netip.MustParseAddr(ip), parse.MAC(name))
	}
	static := func(r *synth.Router, packets uint64) {
		entry(r, "ngeth0", "10.0.0.2").Expire, r.Named("ngeth0").Counters.InPackets = 0, packets
	}
	for name, c := range map[string]struct {
		change func(*synth.Router)
		want   string
	}{
		"a learned entry":  {func(r *synth.Router) { entry(r, "ngeth0", "10.0.0.2") }, ""},
		"an expired entry": {func(r *synth.Router) { entry(r, "ngeth0", "10.0.0.2").Expire = 1 }, down},
		"packets before the outage": {func(r *synth.Router) {
			r.Named("ngeth0").Counters.InPackets, r.Named("ngeth1").Counters.InPackets = 9, 9
		}, down},
		"a static host that spoke":   {func(r *synth.Router) { static(r, 9) }, ""},
		"a static host that did not": {func(r *synth.Router) { static(r, 0) }, down},
		"one address twice": {
			func(r *synth.Router) { entry(r, "ngeth0", "10.9.0.2"); entry(r, "ngeth1", "10.9.0.2") }, "duplicate-ip: 10.9.0.2 is on ix0:101.2, ix0:101.3",
		},
		"in two FIBs": {func(r *synth.Router) {
			entry(r, "ngeth0", "10.9.0.2")
			entry(r, "ngeth1", "10.9.0.2")
			r.Named("ngeth1").FIB = 1
		}, ""},
		"the trunk down":  {func(r *synth.Router) { r.Named("ix0").LinkState = parse.LinkDown }, "trunk-down: trunk ix0 is down, with 8 subscribers on it"},
		"a spare card":    {func(r *synth.Router) { r.AddTrunk("ix1").LinkState = parse.LinkDown }, down},
		"a waiting iface": {func(r *synth.Router) { r.Attach(r.AddInterface("ng0", parse.IfVirtual), ngbridge.TypeIface) }, down},
		"a PPPoE trunk whose sessions have ended": {func(r *synth.Router) {
			trunk := r.AddTrunk("ix1")
			trunk.LinkState = parse.LinkDown
			synth.Connect(trunk.Node, "orphans", r.AddNode("", "pppoe"), "ethernet")
		}, "trunk-down: trunk ix1 is down, with 0 subscribers on it," + down},
	} {
		r := synth.QinQ(8, 0)
		c.change(r)
		if got := strings.Join(alarms(snapshot.Of(t, name, r, check.Need(check.Defaults()), "routes.bin")), ","); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAVerdictNeedsItsPartsWhole(t *testing.T) {
	for file, part := range map[string]string{
		"arp.bin": "the ARP table", "ndp.bin": "the NDP table", "iflist.bin": "the interface list", "netgraph.bin": "the netgraph graph", "links.json": "the list of descriptions",
	} {
		snap := snapshot.Of(t, "r", synth.QinQ(8, 1), check.Need(check.Defaults()), file)
		refusal := strings.Join(alarms(snap), ",")
		_, skip, advised := strings.Cut(refusal, "--skip ")
		if !strings.HasPrefix(refusal, "no verdict: "+part) || !advised || len(alarms(snap, strings.Split(skip, ",")...)) != 0 {
			t.Errorf("without %s: %s", file, refusal)
		}
		var notRun []string
		for _, c := range check.Find(snap, check.Defaults()).NotRun {
			notRun = append(notRun, c.Name)
		}
		if !slices.Equal(notRun, strings.Split(skip, ",")) {
			t.Errorf("without %s, the checks that are not run are %q", file, notRun)
		}
	}
}

func TestAnEmptiedTableIsNoOutage(t *testing.T) {
	files := synth.QinQ(8, 1).Files()
	files["arp.bin"] = nil
	if got := strings.Join(alarms(snapshot.OfFiles(t, "r", files, check.Need(check.Defaults()))), ","); !strings.HasPrefix(got, "no verdict: the ARP table is incomplete") {
		t.Error(got)
	}
}
