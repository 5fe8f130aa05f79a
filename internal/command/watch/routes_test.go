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
	"time"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/parse"
)

// routeLines plays some steps under a log, and returns its lines about routes.
func routeLines(t *testing.T, fake *scripted.Kernel, steps ...func()) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	log, err := watchlog.Open(path, func(text string) { t.Error(text) })
	must(t, err)
	play(t, fake, watch.Options{Log: log, Interval: time.Hour}, steps...)
	must(t, log.Close())
	text, err := os.ReadFile(path)
	must(t, err)
	return routeLinesOf(t, text)
}

// routeLinesOf returns the lines of a log about routes outside 10.0.0.0/8.
func routeLinesOf(t *testing.T, log []byte) (lines []string) {
	t.Helper()
	for line := range strings.Lines(string(log)) {
		var r watchlog.Record
		must(t, json.Unmarshal([]byte(line), &r))
		switch {
		case r.Kind == watchlog.Unfollowed, r.Kind == watchlog.Followed:
			lines = append(lines, strings.TrimSuffix(fmt.Sprint(r.Kind, " ", r.Prefix), " invalid Prefix"))
		case r.Elsewhere:
			lines = append(lines, fmt.Sprint(r.Kind, " ", r.Prefix, " elsewhere"))
		case r.Prefix.IsValid() && !strings.HasPrefix(r.Prefix.String(), "10."):
			lines = append(lines, strings.TrimSpace(fmt.Sprint(r.Kind, " ", r.Prefix, " ", r.Interface, " ", r.Description)))
		}
	}
	return lines
}

// These are the indexes of a made-up router's first interfaces.
const loopback, trunk = 1, 2

func route(prefix string, index uint16, flags parse.RouteFlags) parse.Route {
	return parse.Route{Prefix: netip.MustParsePrefix(prefix), Index: index, Flags: parse.RouteUp | flags}
}

func via(prefix string, index uint16, gateway string) parse.Route {
	r := route(prefix, index, parse.RouteGateway)
	r.Gateway = netip.MustParseAddr(gateway)
	return r
}

// tables changes the routes of a scripted kernel.
type tables struct {
	router *synth.Router
	fake   *scripted.Kernel
}

// add announces routes, each of which replaces any to the same prefix.
func (t tables) add(routes ...parse.Route) {
	for _, r := range routes {
		t.router.Routes = append(slices.DeleteFunc(t.router.Routes, func(old parse.Route) bool { return old.Prefix == r.Prefix }), r)
		t.fake.RouteEvents = append(t.fake.RouteEvents, synth.NetlinkRoute(parse.NetlinkNewRoute, 0, r))
	}
	t.fake.Become(t.router)
}

// expire removes a route unannounced.
func (t tables) expire(r parse.Route) {
	t.router.Routes = slices.DeleteFunc(t.router.Routes, func(old parse.Route) bool { return old == r })
	t.fake.Become(t.router)
}

// remove announces that one path of a route has gone.
func (t tables) remove(r parse.Route) {
	t.expire(r)
	t.fake.RouteEvents = append(t.fake.RouteEvents, synth.NetlinkRoute(parse.NetlinkDelRoute, 0, r))
}

func TestRoutesFollowTheirHolders(t *testing.T) {
	r := synth.QinQ(2, 1)
	ann, bob := r.Named("ngeth0"), r.Named("ngeth1")
	ann.Description, bob.Description = "ann", "bob"
	r.Route(ann, "192.0.2.0/28", netip.Addr{})
	fake := scripted.FromRouter(t, r)
	tables := tables{r, fake}
	recorded.Same(t, routeLines(t, fake,
		func() {
			tables.add(route("192.0.2.8/30", loopback, parse.RouteBlackhole), route("203.0.113.0/24", loopback, parse.RouteBlackhole))
		},
		func() { tables.add(route("192.0.2.0/28", bob.Index, 0)) },
		func() { bob.Description = "cy"; fake.Become(r) },
	), []string{
		"routed 192.0.2.0/28 ngeth0 ann", "routed 192.0.2.8/30 elsewhere",
		"unrouted 192.0.2.0/28 ngeth0 ann", "routed 192.0.2.0/28 ngeth1 bob",
		"unrouted 192.0.2.0/28 ngeth1 bob", "routed 192.0.2.0/28 ngeth1 cy",
	})
	if walks := fake.Count("routes"); walks != 2 {
		t.Errorf("the table was walked %d times, and not only at the start and at the end", walks)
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
