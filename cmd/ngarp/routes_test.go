package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func withBGP(t *testing.T) *scripted.Kernel {
	fake := scripted.FromFolder(t, recorded.Path("isp"))
	fake.BGPRoutes = 500_000
	return fake
}

func TestALargeTableIsWalkedOnlyIfAskedAndASmallOneOnce(t *testing.T) {
	for _, command := range []string{
		"show acct-1001", "show 198.51.100.3", "show 198.51.100.0/29", "show lagg0:", "nodes 198.51.100.3", "list", "list --route 198.51.100.3",
		"check", "metrics", "capture -", "diff --by subscriber " + recorded.Path("isp"),
	} {
		small, large, forced := scripted.FromFolder(t, recorded.Path("isp")), withBGP(t), withBGP(t)
		runOn(small, nil, strings.Fields(command)...)
		if walks, fibs := small.Count("routes"), int(small.Settings["net.fibs"]); walks > fibs || small.Count("size of routes") > 0 {
			t.Errorf("%s walks %d FIBs %d times, and asks for %d sizes", command, fibs, walks, small.Count("size of routes"))
		}
		runOn(large, nil, strings.Fields(command)...)
		if walks := large.Count("BGP routes") + large.Count("size of BGP routes"); walks > 0 {
			t.Errorf("%s walks a large table %d times", command, walks)
		}
		if name, _, _ := strings.Cut(command, " "); name == "show" || name == "capture" || name == "diff" {
			runOn(forced, nil, strings.Fields(command+" --routes")...)
			if forced.Count("BGP routes") != 1 || forced.Count("size of BGP routes") > 0 {
				t.Errorf("%s --routes walks a large table %d times", command, forced.Count("BGP routes"))
			}
		}
	}
}

// In isp, acct-1001 has a host route, a /29 and a /56; acct-1002 has a host route; and so has acct-1003, whose host is off.
func TestLookupsAndCountsStandInForAWalk(t *testing.T) {
	for _, withAlgorithms := range []bool{false, true} {
		fake := withBGP(t)
		if withAlgorithms {
			fake.Settings["net.route.algo.debug_level"] = 5
		}
		saved := filepath.Join(t.TempDir(), "large.tgz")
		runOn(fake, nil, "capture", saved)
		const want = "acct-1001,2001:db8:ff00::/56,1\nacct-1002,,0\nacct-1003,,1\n"
		for _, from := range [][]string{nil, {"--from", saved}} {
			args := append(strings.Fields("show acct-1001 acct-1002 acct-1003 -o csv --no-header --columns description,routes,routes_unlisted"), from...)
			if got := runOn(fake, nil, args...); got.stdout != want || got.status != 0 {
				t.Errorf("%v: %+v", from, got)
			}
		}
		for _, c := range []struct {
			command, has string
			status       int
		}{
			{"diff --by subscriber " + saved, "nothing changed on the router", 0},
			{"show acct-1001", "1 route is not listed", 0},
			{"show 198.51.100.3", "the route to 198.51.100.0/29", 0},
			{"show 198.51.100.0/29", "acct-1001", 0},
			{"show 203.0.113.200", "no such address", 1},
			{"show 198.51.100.3 --from " + saved, "is not known", 2},
		} {
			if got := runOn(fake, nil, strings.Fields(c.command)...); got.status != c.status || !strings.Contains(got.stdout+got.stderr, c.has) {
				t.Errorf("%s: %+v", c.command, got)
			}
		}
	}
}

func TestALostRouteShowsInTheCounts(t *testing.T) {
	r := synth.ISP(3, 1)
	fake := scripted.FromRouter(t, r)
	fake.BGPRoutes = 500_000
	before := filepath.Join(t.TempDir(), "before.tgz")
	runOn(fake, nil, "capture", before)
	r.Routes = r.Routes[1:]
	fake.Become(r)
	if got := runOn(fake, nil, "diff", "--by", "subscriber", before); got.status != 1 || !strings.Contains(got.stdout, "(1 route -> 0 routes)") {
		t.Errorf("%+v", got)
	}
}

// Each answer is copied to every routing daemon.
func TestLookupsInALargeTableAreFew(t *testing.T) {
	fake := scripted.FromRouter(t, synth.ISP(1000, 1))
	fake.BGPRoutes = 500_000
	runOn(fake, nil, "capture", "-")
	if lookups := fake.Count("send route"); lookups > 256 {
		t.Errorf("%d lookups", lookups)
	}
}
