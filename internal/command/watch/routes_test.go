package watch_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/parse"
)

// routeLines plays some steps under a log, and returns its lines about routes outside 10.0.0.0/8.
func routeLines(t *testing.T, fake *scripted.Kernel, steps ...func()) (lines []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	log, err := watchlog.Open(path, func(text string) { t.Error(text) })
	must(t, err)
	play(t, fake, watch.Options{Log: log}, steps...)
	must(t, log.Close())
	text, err := os.ReadFile(path)
	must(t, err)
	for line := range strings.Lines(string(text)) {
		var r watchlog.Record
		must(t, json.Unmarshal([]byte(line), &r))
		switch {
		case r.Kind == watchlog.Unfollowed, r.Kind == watchlog.Followed:
			lines = append(lines, strings.TrimSpace(fmt.Sprint(r.Kind, " ", r.Interface)))
		case r.Elsewhere:
			lines = append(lines, fmt.Sprint(r.Kind, " ", r.Prefix, " elsewhere"))
		case r.Prefix.IsValid() && !strings.HasPrefix(r.Prefix.String(), "10."):
			lines = append(lines, strings.TrimSpace(fmt.Sprint(r.Kind, " ", r.Prefix, " ", r.Interface, " ", r.Description)))
		}
	}
	return lines
}

func routeNews(prefix string, index uint16, flags parse.RouteFlags) []byte {
	return synth.NetlinkRoute(parse.NetlinkNewRoute, 0, parse.Route{Prefix: netip.MustParsePrefix(prefix), Index: index, Flags: parse.RouteUp | flags})
}

func TestRoutesFollowTheirHolders(t *testing.T) {
	r := synth.QinQ(2, 1)
	ann, bob := r.Named("ngeth0"), r.Named("ngeth1")
	ann.Description, bob.Description = "ann", "bob"
	r.Route(ann, "192.0.2.0/28", netip.Addr{})
	fake := scripted.FromRouter(t, r)
	hear := func(news ...[]byte) func() { return func() { fake.RouteEvents = news } }
	recorded.Same(t, routeLines(t, fake,
		hear(routeNews("192.0.2.8/30", 1, parse.RouteBlackhole), routeNews("203.0.113.0/24", 2, 0)),
		hear(routeNews("192.0.2.0/28", bob.Index, 0)),
		func() { bob.Description = "cy"; fake.Become(r) },
	), []string{
		"routed 192.0.2.0/28 ngeth0 ann", "routed 192.0.2.8/30 elsewhere",
		"unrouted 192.0.2.0/28 ngeth0 ann", "routed 192.0.2.0/28 ngeth1 bob",
		"unrouted 192.0.2.0/28 ngeth1 bob", "routed 192.0.2.0/28 ngeth1 cy",
	})
	if walks := fake.Count("routes"); walks != 1 {
		t.Errorf("the table was walked %d times", walks)
	}
}

func TestRoutesGoUnannouncedWithAnAddress(t *testing.T) {
	r := synth.QinQ(1, 1)
	ifc := r.Named("ngeth0")
	r.Route(ifc, "192.0.2.0/28", netip.Addr{})
	fake := scripted.FromRouter(t, r)
	got := routeLines(t, fake, func() {
		fake.Events = [][]byte{synth.NetlinkPeer(parse.NetlinkDelAddr, parse.Address{Prefix: ifc.Addresses[0].Prefix, Peer: ifc.Addresses[0].Prefix.Addr(), Index: ifc.Index})}
		r.Routes, ifc.Addresses = nil, nil
		fake.Become(r)
	})
	recorded.Same(t, got, []string{"routed 192.0.2.0/28 ngeth0", "unrouted 192.0.2.0/28 ngeth0"})
}

func TestABGPTableIsNeitherWalkedNorLogged(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(1, 1))
	fake.BGPRoutes = 500_000
	flood := func(index uint16) func() {
		return func() {
			for i := range 3000 {
				fake.RouteEvents = append(fake.RouteEvents, routeNews(fmt.Sprintf("240.%d.%d.0/24", i>>8, i&255), index, parse.RouteGateway))
			}
		}
	}
	const trunk, subscriber = 2, 3
	got := routeLines(t, fake, flood(trunk), func() {}, func() { fake.RouteEvents = [][]byte{nil} }, func() {}, func() {}, func() {}, flood(subscriber), func() {})
	recorded.Same(t, got, []string{"unfollowed", "followed", "unfollowed ngeth0"})
	if slices.Contains(fake.Calls, "BGP routes") {
		t.Error("the table was walked")
	}
}

// After FreeBSD 15 nothing in the two messages marks them as a rename.
func TestARenameWithNoFlagKeepsItsEntries(t *testing.T) {
	r := synth.QinQ(1, 1)
	fake, ifc := scripted.FromRouter(t, r), r.Named("ngeth0")
	got := play(t, fake, watch.Options{}, func() {
		leaves := synth.NetlinkInterface(parse.NetlinkDelLink, ifc.Interface)
		ifc.Name = []byte("ann")
		fake.Become(r)
		fake.Events = [][]byte{leaves, synth.NetlinkInterface(parse.NetlinkNewLink, ifc.Interface)}
	})
	recorded.Same(t, got, []string{"renamed ngeth0 -> ann circuit ix0:101.2"})
}
