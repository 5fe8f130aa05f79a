package watch_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/parse"
)

// TestMain fixes the seed, so that a plain run is repeatable. -rapid.seed=0 picks one at random.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const lines = 3 // The model's server has this many interfaces, and as many addresses.

func addressOf(n int) netip.Addr { return netip.AddrFrom4([4]byte{100, 70, 0, byte(1 + n)}) }

// prefixOf returns the framed route that comes with an address.
func prefixOf(ip netip.Addr) netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{198, 18, ip.As4()[3], 0}), 29)
}

// movable are the prefixes that pass from line to line, each within the one before. The longest that is routed has innermost.
var (
	movable   = [lines]netip.Prefix{netip.MustParsePrefix("203.0.113.0/24"), netip.MustParsePrefix("203.0.113.0/29"), netip.MustParsePrefix("203.0.113.1/32")}
	innermost = movable[lines-1].Addr()
)

// lease is the truth about one route of a movable prefix.
type lease struct {
	parse.Route
	line        string
	from, until time.Time
}

// step is one thing that happens to the server or to its watcher, after a pause.
type step struct {
	Pause  time.Duration
	Action string
	// Line hangs up if it is busy, and is otherwise called for Address if that is free. A move gives it the movable prefix of that number.
	Line, Address int
	// Script is how long the server takes to put the user into the description.
	Script time.Duration
	// Cut is how many bytes a crash takes off the log.
	Cut int64
}

// call is the truth about one session.
type call struct {
	user, line  string
	ip          netip.Addr
	from, until time.Time
	// expired, if set, is when the framed route went.
	expired time.Time
}

func (c call) String() string {
	return fmt.Sprintf("%q on %q from %s", c.user, c.line, history.FormatTime(c.from))
}

// server is a PPP server that reuses its interfaces, and leaves the last user's name on them as mpd5 does.
type server struct {
	router *synth.Router
	fake   *scripted.Kernel
	calls  []*call
	onLine [lines]*call
	leases []*lease
	// agenda is what is still to happen, in order of time.
	agenda []appointment
	// eventful has each time at which something happened, and outages has the times with no watcher.
	eventful []time.Time
	outages  [][2]time.Time
}

type appointment struct {
	at time.Time
	do func()
}

func (s *server) plan(at time.Time, do func()) {
	s.agenda = append(s.agenda, appointment{at, do})
	slices.SortStableFunc(s.agenda, func(a, b appointment) int { return a.at.Compare(b.at) })
}

// pass lets time go by, and does what falls due.
func (s *server) pass(d time.Duration) {
	end := time.Now().Add(d)
	for len(s.agenda) > 0 && !s.agenda[0].at.After(end) {
		next := s.agenda[0]
		time.Sleep(time.Until(next.at))
		s.agenda, s.eventful = s.agenda[1:], append(s.eventful, time.Now())
		next.do()
	}
	time.Sleep(time.Until(end))
}

// toggle makes or ends a call, and returns the kernel's news of it.
func (s *server) toggle(st step) []byte {
	ifc, kind := s.router.Interfaces[1+st.Line], parse.NetlinkDelAddr
	c := s.onLine[st.Line]
	switch {
	case c != nil:
		c.until, s.onLine[st.Line] = time.Now(), nil
	case slices.ContainsFunc(s.onLine[:], func(c *call) bool { return c != nil && c.ip == addressOf(st.Address) }):
		return []byte{}
	default:
		c = &call{fmt.Sprint("user", len(s.calls)), string(ifc.Name), addressOf(st.Address), time.Now(), time.Now().Add(24 * time.Hour), time.Time{}}
		s.calls, s.onLine[st.Line], kind = append(s.calls, c), c, parse.NetlinkNewAddr
		s.plan(time.Now().Add(st.Script), func() {
			if s.onLine[st.Line] == c {
				ifc.Description = c.user
				s.fake.Become(s.router)
			}
		})
	}
	address := parse.Address{Prefix: netip.MustParsePrefix("100.70.255.254/32"), Peer: c.ip, Index: ifc.Index}
	ifc.Addresses = nil
	if kind == parse.NetlinkNewAddr {
		ifc.Addresses = []parse.Address{address}
	}
	// The route is announced as it comes, and goes unannounced with the address.
	route := parse.Route{Prefix: prefixOf(c.ip), Gateway: c.ip, Index: ifc.Index, Flags: parse.RouteUp | parse.RouteGateway}
	s.unroute(func(r parse.Route) bool { return r.Index == ifc.Index })
	if kind == parse.NetlinkNewAddr {
		s.router.Routes = append(s.router.Routes, route)
		s.fake.RouteEvents = append(s.fake.RouteEvents, synth.NetlinkRoute(parse.NetlinkNewRoute, 0, route))
	}
	s.fake.Become(s.router)
	return synth.NetlinkPeer(kind, address)
}

// unroute takes some routes away.
func (s *server) unroute(goes func(parse.Route) bool) {
	s.router.Routes = slices.DeleteFunc(s.router.Routes, goes)
	for _, l := range s.leases {
		if goes(l.Route) && l.until.After(time.Now()) {
			l.until = time.Now()
		}
	}
}

// move routes a prefix to the caller on a line, or deletes its route if there is none. The kernel announces both.
func (s *server) move(prefix netip.Prefix, line int) {
	c := s.onLine[line]
	for _, old := range s.router.Routes {
		if old.Prefix == prefix && c == nil {
			s.fake.RouteEvents = append(s.fake.RouteEvents, synth.NetlinkRoute(parse.NetlinkDelRoute, 0, old))
		}
	}
	s.unroute(func(r parse.Route) bool { return r.Prefix == prefix })
	if c != nil {
		route := via(prefix.String(), s.router.Interfaces[1+line].Index, c.ip.String())
		s.router.Routes, s.leases = append(s.router.Routes, route), append(s.leases, &lease{route, c.line, time.Now(), time.Now().Add(24 * time.Hour)})
		s.fake.RouteEvents = append(s.fake.RouteEvents, synth.NetlinkRoute(parse.NetlinkNewRoute, 0, route))
	}
	s.fake.Become(s.router)
}

// handOver gives a settled call another user, which the kernel does not announce.
func (s *server) handOver(line int) {
	c := s.onLine[line]
	if c == nil || time.Since(c.from) < 12*time.Second {
		return
	}
	next := &call{fmt.Sprint("user", len(s.calls)), c.line, c.ip, time.Now(), c.until, c.expired}
	c.until, s.calls, s.onLine[line] = time.Now(), append(s.calls, next), next
	s.router.Interfaces[1+line].Description = next.user
	s.fake.Become(s.router)
}

// expire takes a call's routes away, which the kernel does not announce.
func (s *server) expire(line int) {
	c := s.onLine[line]
	if c == nil {
		return
	}
	c.expired = cmp.Or(c.expired, time.Now())
	s.unroute(func(r parse.Route) bool { return r.Gateway == c.ip })
	s.fake.Become(s.router)
}

// serve plays some steps under a real watcher, and returns the logs that it leaves.
func serve(t *testing.T, steps []step, hasNetlink bool) (s *server, logs [][]byte) {
	s = &server{router: synth.NewRouter(synth.AMD64)}
	for i := range lines {
		s.router.AddInterface(fmt.Sprint("ng", i), parse.IfVirtual)
	}
	s.fake = scripted.FromRouter(t, s.router)
	s.fake.Before = func(call string) error {
		s.fake.Calls = nil
		if call == "wait for events" {
			s.pass(100 * time.Millisecond)
		} else if !strings.HasPrefix(call, "size of") {
			s.pass(time.Millisecond) // So changes also fall between the calls of one reading.
		}
		if call == "open netlink" && !hasNetlink {
			return kernel.EAFNOSUPPORT
		}
		return nil
	}
	folder := t.TempDir()
	path, hangups := filepath.Join(folder, "log"), make(chan os.Signal, 1)
	var stop context.CancelFunc
	var afterStop func()
	at, isOver := time.Now(), false
	for i, st := range steps {
		at = at.Add(st.Pause)
		s.plan(at, func() {
			switch st.Action {
			case "call":
				if news := s.toggle(st); len(news) > 0 {
					s.fake.Events = append(s.fake.Events, news)
				}
			case "unheard call":
				s.toggle(st)
				s.fake.Events = append(s.fake.Events, nil)
			case "move":
				s.move(movable[st.Address], st.Line)
			case "expire":
				s.expire(st.Line)
			case "hand over":
				s.handOver(st.Line)
			case "rotate":
				if len(hangups) == 0 && os.Rename(path, fmt.Sprint(path, i)) == nil {
					hangups <- os.Interrupt
				}
			case "kill":
				if info, err := os.Stat(path); err == nil && afterStop == nil {
					afterStop = func() { must(t, os.Truncate(path, max(info.Size()-st.Cut, 0))) }
					stop()
				}
			}
		})
	}
	s.plan(at.Add(time.Minute), func() { isOver = true; stop() })
	for !isOver {
		log, err := watchlog.Open(path, func(string) {})
		must(t, err)
		var ctx context.Context
		ctx, stop = context.WithCancel(t.Context())
		s.fake.Events, s.fake.RouteEvents = nil, nil
		must(t, watch.Run(ctx, kernel.New(s.fake), watch.Options{Log: log, Reopen: hangups, Warn: func(string) {}, Now: time.Now}))
		must(t, log.Close())
		stop()
		if afterStop != nil {
			afterStop()
			killed := time.Now()
			s.pass(20 * time.Second)
			s.outages, afterStop = append(s.outages, [2]time.Time{killed, time.Now()}), nil
		}
	}
	files, err := os.ReadDir(folder)
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		must(t, err)
		logs = append(logs, data)
	}
	return s, logs
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func drawSteps(t *rapid.T, hasNetlink bool) []step {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		st := step{
			Pause:  rapid.SampledFrom([]time.Duration{3 * time.Millisecond, 300 * time.Millisecond, 2 * time.Second, 13 * time.Second, 41 * time.Second}).Draw(t, "pause"),
			Action: rapid.SampledFrom([]string{"call", "call", "call", "call", "unheard call", "move", "move", "move", "hand over", "hand over", "expire", "rotate", "kill"}).Draw(t, "action"),
			Line:   rapid.IntRange(0, lines-1).Draw(t, "line"), Address: rapid.IntRange(0, lines-1).Draw(t, "address"),
			Script: rapid.SampledFrom([]time.Duration{2 * time.Millisecond, 3 * time.Second}).Draw(t, "script"),
			Cut:    rapid.Int64Range(0, 60).Draw(t, "cut"),
		}
		// A comparison of tables is documented to miss what is shorter than its interval, and
		// a description that the watcher has just read can be taken back only while the run lasts.
		if !hasNetlink || st.Action == "rotate" || st.Action == "kill" {
			st.Pause = max(st.Pause, 13*time.Second)
		}
		return st
	}), 1, 14).Draw(t, "steps")
}

func ask(t *testing.T, logs [][]byte, key string, at time.Time) (stays []history.Stay, said string) {
	q, err := history.Prepare(history.Request{Key: key, At: history.FormatTime(at)})
	must(t, err)
	for i, log := range logs {
		must(t, q.AddLog(fmt.Sprint(i), bytes.NewReader(log)))
	}
	stays, outcome := q.Answer()
	return stays, strings.Join(outcome.Warnings, "\n")
}

// isSlight reports whether a call ended before its description had to be believed.
func (c *call) isSlight() bool { return c.until.Sub(c.from) < 12*time.Second }

// judge returns what is wrong with the answer about one address at one time.
func (s *server) judge(t *testing.T, logs [][]byte, ip netip.Addr, at time.Time) error {
	stays, said := ask(t, logs, ip.String(), at)
	var truth call
	var longest lease
	for _, l := range s.leases {
		if l.Prefix.Contains(ip) && at.After(l.from) && at.Before(l.until) && l.Prefix.Bits() > longest.Prefix.Bits() {
			longest = *l
		}
	}
	for _, c := range s.calls {
		isRouted := c.line == longest.line || prefixOf(c.ip).Contains(ip) && (c.expired.IsZero() || at.Before(c.expired))
		if (c.ip == ip || isRouted) && at.After(c.from) && at.Before(c.until) {
			truth = *c
		}
	}
	for _, stay := range stays {
		if string(stay.Interface) != truth.line || stay.Description != "" && string(stay.Description) != truth.user {
			return fmt.Errorf("it names %v, and the truth is %+v", stay, truth)
		}
	}
	isCalm := !slices.ContainsFunc(s.eventful, func(t time.Time) bool { return at.Sub(t).Abs() < 12*time.Second })
	for _, outage := range s.outages {
		if at.After(outage[0]) && at.Before(outage[1]) && (len(stays) > 0 || !strings.Contains(said, "unknown")) {
			return fmt.Errorf("no watcher ran, and it says %v %s", stays, said)
		}
		// A crash takes the time since the last beat with it, and a cut line takes that beat too.
		isCalm = isCalm && (at.Before(outage[0].Add(-watchlog.LongestSilence)) || at.After(outage[1].Add(time.Second)))
	}
	switch isNobody := strings.Contains(said, "nobody had"); {
	case isNobody && truth.user != "":
		return fmt.Errorf("it says nobody, and the truth is %+v", truth)
	case isCalm && !isNobody && (len(stays) != 1 || stays[0].Description == ""):
		return fmt.Errorf("nothing hides %+v, and it says %v %s", truth, stays, said)
	}
	return nil
}

func TestHistoryOfALogIsTrueToAModel(t *testing.T) {
	addresses := []netip.Addr{innermost}
	for n := range lines {
		addresses = append(addresses, addressOf(n), prefixOf(addressOf(n)).Addr().Next())
	}
	rapid.Check(t, func(rt *rapid.T) {
		hasNetlink := rapid.IntRange(0, 3).Draw(rt, "kernel") < 3
		steps := drawSteps(rt, hasNetlink)
		var s *server
		var logs [][]byte
		var began time.Time
		synctest.Test(t, func(t *testing.T) {
			began = time.Now()
			s, logs = serve(t, steps, hasNetlink)
		})
		for _, c := range s.calls {
			if stays, said := ask(t, logs, c.user, c.from.Add(time.Second)); !c.isSlight() && len(stays) == 0 && strings.Contains(said, "nobody had") {
				rt.Fatalf("%v is denied: %s\n%s", c, said, bytes.Join(logs, []byte("--\n")))
			}
		}
		for _, event := range s.eventful[:len(s.eventful)-1] {
			for _, offset := range []time.Duration{-100 * time.Millisecond, 2 * time.Millisecond, 600 * time.Millisecond, 4 * time.Second, 15 * time.Second} {
				at := event.Add(offset)
				if at.Before(began.Add(time.Second)) || slices.ContainsFunc(s.eventful, at.Equal) {
					continue
				}
				for _, ip := range addresses {
					if err := s.judge(t, logs, ip, at); err != nil {
						rt.Fatalf("%v at %s: %v\n%s", ip, history.FormatTime(at), err, bytes.Join(logs, []byte("--\n")))
					}
				}
			}
		}
	})
}
