package watch_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/parse"
)

// scene is a router with the customers ann and bob, and the log of its watcher.
type scene struct {
	tables
	ann, bob *synth.Interface
	clock    server
	began    time.Time
	log      []byte
	// fails, if set, picks the kernel calls that fail.
	fails func(call string, isStopping bool) bool
}

func newScene(t *testing.T) *scene {
	r := synth.QinQ(2, 1)
	s := &scene{ann: r.Named("ngeth0"), bob: r.Named("ngeth1")}
	s.ann.Description, s.bob.Description = "ann", "bob"
	s.tables = tables{r, scripted.FromRouter(t, r)}
	return s
}

// watch keeps a log, with a reading every four seconds. It takes one step at 10 s, 20 s and so on, and stops 10 s after the last.
func (s *scene) watch(t *testing.T, steps ...func()) (runErr error) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		s.began = time.Now()
		for i, step := range append(steps, stop) {
			s.clock.plan(s.began.Add(time.Duration(i+1)*10*time.Second), step)
		}
		s.fake.Become(s.router)
		s.fake.Before = func(call string) error {
			if call == "wait for events" {
				s.clock.pass(100 * time.Millisecond)
			}
			if s.fails != nil && s.fails(call, ctx.Err() != nil) {
				return kernel.EINVAL
			}
			return nil
		}
		path := filepath.Join(t.TempDir(), "log")
		log, err := watchlog.Open(path, func(text string) { t.Error(text) })
		must(t, err)
		runErr = watch.Run(ctx, kernel.New(s.fake), watch.Options{Log: log, Interval: 4 * time.Second, Warn: func(string) {}, Now: time.Now})
		must(t, log.Close())
		s.log, err = os.ReadFile(path)
		must(t, err)
	})
	return runErr
}

// want checks who history says had an address, so many seconds after the start. A holder with no description goes by the interface.
func (s *scene) want(t *testing.T, ip string, seconds float64, want string) {
	t.Helper()
	stays, said := ask(t, [][]byte{s.log}, ip, s.began.Add(time.Duration(seconds*float64(time.Second))))
	got := strings.FieldsFunc(said, func(r rune) bool { return r == ' ' || r == ':' })
	got = got[:min(len(got), 1)]
	for _, stay := range stays {
		if stay.Description == "" {
			stay.Description = stay.Interface
		}
		got = append(got, string(stay.Description))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s at %v s: want %s, got %v %s\n%s", ip, seconds, want, stays, said, s.log)
	}
}

func TestALargeTableHidesNoLongerRoute(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.fake.BGPRoutes = 500_000
	s.router.Routes = append(s.router.Routes, route("192.0.2.2/31", loopback, parse.RouteBlackhole), via("192.0.2.10/32", s.bob.Index, "10.0.1.2"))
	must(t, s.watch(t, func() {
		for _, prefix := range []string{"192.0.2.0/29", "192.0.2.8/29", "192.0.2.16/29", "198.18.0.0/15"} {
			s.add(via(prefix, s.ann.Index, "10.0.0.2"))
		}
	}, func() { s.add(via("192.0.2.20/30", s.bob.Index, "10.0.1.2")) }))
	for ip, want := range map[string]string{
		"192.0.2.2": "unknown", "192.0.2.10": "unknown", "198.18.0.1": "unknown", "203.0.113.1": "unknown",
		"192.0.2.17": "ann", "192.0.2.21": "bob", "2001:db8:ffff::1": "nobody",
	} {
		s.want(t, ip, 25, want)
	}
}

func TestARouteThatExpiresNamesNobodyAfterwards(t *testing.T) {
	t.Parallel()
	for _, others := range []int{0, 500_000} {
		s := newScene(t)
		s.fake.BGPRoutes = others
		s.router.Routes = append(s.router.Routes, via("198.51.100.0/29", s.ann.Index, "10.0.0.2"))
		framed := via("192.0.2.0/29", s.ann.Index, "10.0.0.2")
		must(t, s.watch(t, func() { s.add(framed) }, func() { s.expire(framed) }))
		s.want(t, "192.0.2.1", 15, "ann")
		s.want(t, "192.0.2.1", 20.1, "unknown")
		s.want(t, "192.0.2.1", 29, map[bool]string{true: "nobody", false: "unknown"}[others == 0])
	}
}

func TestRoutesToAnyKindOfInterfaceAreLoggedUnlessTheyLeadUpstream(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	port := s.router.AddInterface("ix1", parse.IfEthernet)
	s.router.Routes = append(s.router.Routes, via("0.0.0.0/0", port.Index, "172.16.0.1"),
		via("192.0.2.0/29", trunk, "172.17.0.2"), via("192.0.2.8/29", port.Index, "172.16.0.2"), via("192.0.2.16/29", port.Index, "172.16.0.1"))
	must(t, s.watch(t))
	for ip, want := range map[string]string{"192.0.2.1": "ix0", "192.0.2.9": "ix1", "192.0.2.17": "nobody", "203.0.113.1": "nobody"} {
		s.want(t, ip, 5, want)
	}
}

func TestAnInterfaceWithManyRoutesHidesOnlyWhatTheyCanBe(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for i := range 1100 {
		s.router.Routes = append(s.router.Routes, via(fmt.Sprintf("240.%d.%d.0/24", i>>8, i&255), trunk, "172.17.0.2"))
	}
	s.router.Routes = append(s.router.Routes, via("192.0.2.0/29", s.ann.Index, "10.0.0.2"))
	must(t, s.watch(t, func() { s.add(via("240.0.0.0/16", s.bob.Index, "10.0.1.2")) }))
	for _, seconds := range []float64{11, 15} {
		for ip, want := range map[string]string{"192.0.2.1": "ann", "240.0.1.1": "unknown", "240.1.1.1": "unknown", "2001:db8:ffff::1": "nobody"} {
			s.want(t, ip, seconds, want)
		}
	}
}

func TestALongerRouteOfACrowdedInterfaceCountsThoughItGoesBeforeTheNextReading(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for i := range 1100 {
		s.router.Routes = append(s.router.Routes, via(fmt.Sprintf("240.%d.%d.0/24", i>>8, i&255), trunk, "172.17.0.2"))
	}
	longer := s.router.Routes[len(s.router.Routes)-1100]
	must(t, s.watch(t, func() {
		s.add(via("240.0.0.0/16", s.bob.Index, "10.0.1.2"))
		s.clock.plan(time.Now().Add(1500*time.Millisecond), func() { s.remove(longer) })
	}))
	s.want(t, "240.0.0.1", 11.2, "unknown")
}

func TestTheRoutersOwnAddressIsNoCustomers(t *testing.T) {
	t.Parallel()
	for others, want := range map[int]string{0: "nobody", 500_000: "unknown"} {
		s := newScene(t)
		s.fake.BGPRoutes = others
		own := route("192.0.2.1/32", loopback, parse.RouteHost|parse.RoutePinned)
		must(t, s.watch(t, func() { s.add(via("192.0.2.0/29", s.ann.Index, "10.0.0.2")) }, func() {
			s.router.Routes = append(s.router.Routes, own)
			s.fake.Become(s.router)
			s.fake.Events = [][]byte{synth.NetlinkPeer(parse.NetlinkNewAddr, parse.Address{Prefix: own.Prefix, Peer: own.Prefix.Addr(), Index: loopback})}
		}))
		s.want(t, "192.0.2.1", 15, "ann")
		s.want(t, "192.0.2.1", 20.1, "unknown")
		s.want(t, "192.0.2.1", 28, want)
	}
}

func TestCircuitsThatCannotBeReadHideNoName(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.router.Routes = append(s.router.Routes, via("192.0.2.0/29", s.ann.Index, "10.0.0.2"))
	s.fails = func(call string, _ bool) bool {
		return strings.Contains(call, "netgraph") && time.Since(s.began) > 10*time.Second
	}
	must(t, s.watch(t, slices.Repeat([]func(){func() {}}, 15)...))
	s.want(t, "ix0:101.2", 140, "unknown")
	for _, ip := range []string{"192.0.2.1", "10.0.0.2"} {
		s.want(t, ip, 140, "ann")
	}
}

func TestABGPTableIsNeitherWalkedNorLogged(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.fake.BGPRoutes = 500_000
	flood := func(index uint16) func() {
		return func() {
			for i := range 3000 {
				s.fake.RouteEvents = append(s.fake.RouteEvents, synth.NetlinkRoute(parse.NetlinkNewRoute, 0, via(fmt.Sprintf("240.%d.%d.0/24", i>>8, i&255), index, "172.17.0.2")))
			}
		}
	}
	must(t, s.watch(t, flood(trunk), func() { s.fake.RouteEvents = [][]byte{nil} }, flood(s.ann.Index)))
	recorded.Same(t, routeLinesOf(t, s.log), []string{"unfollowed 0.0.0.0/0", "unfollowed", "followed"})
	if slices.Contains(s.fake.Calls, "BGP routes") {
		t.Error("the table was walked")
	}
}

func TestAPathThatIsDeletedLeavesTheOthers(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	path := via("192.0.2.0/29", s.bob.Index, "10.0.1.2")
	s.router.Routes = append(s.router.Routes, via("192.0.2.0/29", s.ann.Index, "10.0.0.2"), path)
	must(t, s.watch(t, func() { s.remove(path) }))
	s.want(t, "192.0.2.1", 5, "bob ann")
	s.want(t, "192.0.2.1", 11, "ann")
}

func TestANameThatChangesJustBeforeItsStayEndsIsNotVouchedFor(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.router.Routes = append(s.router.Routes, via("192.0.2.0/29", s.ann.Index, "10.0.0.2"))
	must(t, s.watch(t, func() {
		s.ann.Description = "cy"
		s.fake.Become(s.router)
		time.Sleep(time.Second)
		s.add(via("192.0.2.0/29", s.bob.Index, "10.0.1.2"))
		s.fake.Events = [][]byte{synth.NetlinkNeighbor(parse.NetlinkDelNeigh, 0, parse.Neighbor{IP: netip.MustParseAddr("10.0.0.2"), Index: s.ann.Index})}
	}))
	for _, ip := range []string{"192.0.2.1", "10.0.0.2"} {
		s.want(t, ip, 5, "ann")
		s.want(t, ip, 9.5, "unknown")
	}
}

func TestANameThatChangesJustBeforeEventsAreLostIsNotVouchedFor(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	session := s.router.AddInterface("ng0", parse.IfVirtual)
	session.Description = "cy"
	session.Addresses = []parse.Address{{Prefix: netip.MustParsePrefix("192.0.2.1/32"), Peer: netip.MustParseAddr("192.0.2.2"), Index: session.Index}}
	must(t, s.watch(t, func() {
		session.Description = "dee"
		s.fake.Become(s.router)
		s.clock.plan(time.Now().Add(time.Second), func() { s.fake.Events = [][]byte{nil} })
	}))
	s.want(t, "192.0.2.2", 7, "cy")
	s.want(t, "192.0.2.2", 10.5, "unknown")
}

func TestACallerDoesNotGetANameThatTheLastOneGotLate(t *testing.T) {
	t.Parallel()
	steps := []step{
		{Pause: 2 * time.Second, Action: "call"}, {Pause: 15 * time.Second, Action: "hand over"}, {Pause: time.Millisecond, Action: "call"},
		{Pause: time.Millisecond, Action: "call", Script: 3 * time.Second}, {Pause: 2 * time.Second, Action: "call"},
	}
	synctest.Test(t, func(t *testing.T) {
		s, logs := serve(t, steps, true)
		must(t, s.judge(t, logs, addressOf(0), s.calls[2].from.Add(600*time.Millisecond)))
	})
}

func TestARouteThatExpiresIsNotVouchedForUntilItsSuccessorComes(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	old := via("192.0.2.0/29", trunk, "172.17.0.2")
	s.router.Routes = append(s.router.Routes, old)
	must(t, s.watch(t, func() {
		s.expire(old)
		s.clock.plan(time.Now().Add(time.Second), func() { s.add(via("192.0.2.0/29", s.bob.Index, "10.0.1.2")) })
	}))
	s.want(t, "192.0.2.1", 7, "ix0")
	s.want(t, "192.0.2.1", 10.5, "unknown")
}

func TestALogGetsItsStopMarkThoughTheLastReadingFails(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.fails = func(_ string, isStopping bool) bool { return isStopping }
	err := s.watch(t)
	if !errors.Is(err, kernel.EINVAL) || !strings.Contains(string(s.log), `"event":"stop"`) {
		t.Errorf("%v\n%s", err, s.log)
	}
	s.want(t, "10.0.0.2", 3, "ann")
}
