//go:build freebsd

package livetest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

const frameBits = 8 * lab.FrameSize

// usage is a row of top or show.
type usage struct {
	row
	RateIn   *float64 `json:"rate_in"`
	RateOut  *float64 `json:"rate_out"`
	DropsIn  *uint64  `json:"drops_in"`
	DropsOut *uint64  `json:"drops_out"`
	LimitIn  uint64   `json:"limit_in"`
}

// usageOf returns the rows of all samples that a command prints.
func usageOf(t *testing.T, argv ...string) (rows []usage) {
	t.Helper()
	r := run(t, slices.Concat([]string{ngarp}, argv, []string{"-o", "json"})...)
	if r.status > 1 {
		t.Fatalf("%v: %+v", argv, r)
	}
	must(t, json.Unmarshal([]byte(r.stdout), &rows))
	return rows
}

// flow is one direction of a line under test.
type flow struct {
	stream *lab.Stream
	limit  float64
	// car is the netgraph address of its shaper, and side the part of that node's counters.
	car, side string
	want      float64
}

type line struct {
	description string
	in, out     flow
}

// startLines builds a subscriber of each kind, with streams of so many frames a second that their sums all differ.
func startLines(t *testing.T, l *lab.Lab) (lines []*line) {
	for n, plan := range []struct{ in, out, limitIn, limitOut uint64 }{
		{20, 0, 0, 0}, {0, 120, 0, 0}, {30, 15, 500, 500}, {100, 100, 20, 45}, {50, 40, 0, 0},
	} {
		var s lab.Subscriber
		if isVLAN := n == 4; isVLAN {
			s = addVLANSubscriber(l, n)
		} else {
			s = l.AddSubscriber(n)
		}
		is := &line{description: fmt.Sprint("acct-", n)}
		if plan.limitIn != 0 {
			car := fmt.Sprintf("[%x]:", uint32(l.Shape(s.Node, plan.limitIn*frameBits, plan.limitOut*frameBits)))
			is.in = flow{limit: float64(plan.limitIn * frameBits), car: car, side: "upstream"}
			is.out = flow{limit: float64(plan.limitOut * frameBits), car: car, side: "downstream"}
		}
		l.Do(l.Kernel.SetDescription(s.Name, is.description))
		l.Hear([]lab.Subscriber{s}, kernel.Inet)
		is.in.stream, is.out.stream = l.StreamIn(s.Port, int(plan.in)), l.StreamOut(s.Host, int(plan.out))
		t.Cleanup(is.stop)
		lines = append(lines, is)
	}
	return lines
}

func (l *line) stop() { l.in.stream.Stop(); l.out.stream.Stop() }

func addVLANSubscriber(l *lab.Lab, n int) lab.Subscriber {
	s := lab.Subscriber{Port: lab.Port{Outer: 500, Inner: 10}, Router: lab.Address(4*n + 1), Host: lab.Address(4*n + 2), HostMAC: lab.HostMAC(n)}
	outer := l.Clone(fmt.Sprint(l.Trunk, ".", s.Outer))
	l.Do(l.Kernel.SetUp(outer, true))
	s.Name = l.Clone(fmt.Sprint(outer, ".", s.Inner))
	l.AddAddress(s.Name, netip.PrefixFrom(s.Router, 30))
	return s
}

// startSession pings a user of mpd5 faster than its limit out, which lets more answers come than its limit in.
func startSession(t *testing.T, l *lab.Lab) *line {
	const limitIn, limitOut = 60 * frameBits, 100 * frameBits
	rule := func(direction string, limit int) string {
		return fmt.Sprintf("%s#1=all rate-limit %d %d %[3]d", direction, limit, limit/32)
	}
	_, users := l.AddMPD(1, t.TempDir(), rule("in", limitIn), rule("out", limitOut))
	must(t, l.Err())
	stream := l.StreamOut(users[0].Address, 140)
	t.Cleanup(stream.Stop)
	filter := rowsOf(t, "show", "--no-probe", users[0].User)[0].Node + ":inet."
	// mpd5 sends the frames of each direction into the upper hook of an ng_car of their own.
	return &line{users[0].User, flow{stream: stream, limit: limitIn, car: filter + "0-0-m"}, flow{stream: stream, limit: limitOut, car: filter + "1-0-m"}}
}

// dropped returns what ngctl says. With no side it adds both up.
func (f flow) dropped(t *testing.T) (sum uint64) {
	for _, match := range regexp.MustCompile(f.side+`=\{[^}]*\bdropp?ed=(\d+)`).FindAllStringSubmatch(ok(t, "ngctl", "msg", f.car, "getstats"), -1) {
		count, err := strconv.ParseUint(match[1], 10, 64)
		must(t, err)
		sum += count
	}
	return sum
}

func TestTopGivesTheRatesThatHostsSend(t *testing.T) {
	server, l := newLab(t), newLab(t)
	const forwarding = "net.inet.ip.forwarding" // Without it a card would tell of that, and not of the limit.
	was := strings.TrimSpace(ok(t, "sysctl", "-n", forwarding))
	ok(t, "sysctl", forwarding+"=1")
	defer ok(t, "sysctl", forwarding+"="+was)
	var lines []*line
	if lab.HasMPD() {
		lines = append(lines, startSession(t, server))
	}
	lines = append(lines, startLines(t, l)...)
	must(t, l.Err())
	time.Sleep(3 * time.Second) // The shapers use up their bursts.
	var keys []string
	var flows []*flow
	for _, is := range lines {
		keys, flows = append(keys, is.description), append(flows, &is.in, &is.out)
	}

	start, before := time.Now(), make([]uint64, len(flows))
	for i, f := range flows {
		before[i] = f.stream.Sent()
	}
	rows := usageOf(t, slices.Concat([]string{"top", "--interval", "8s"}, keys)...)
	for i, f := range flows {
		f.want = min(float64(f.stream.Sent()-before[i])*frameBits/time.Since(start).Seconds(), cmp.Or(f.limit, math.Inf(1)))
	}
	slices.SortFunc(lines, func(a, b *line) int { return cmp.Compare(b.in.want+b.out.want, a.in.want+a.out.want) })
	if len(rows) != len(lines) {
		t.Fatalf("%d rows for %d subscribers", len(rows), len(lines))
	}
	for i, is := range lines {
		got := rows[i]
		if got.Description != is.description || got.RateIn == nil || got.RateOut == nil {
			t.Fatalf("row %d is %+v, and should have the rates of %s", i, got, is.description)
		}
		figures := fmt.Sprintf("%s: in %.0f for %.0f, out %.0f for %.0f", is.description, *got.RateIn, is.in.want, *got.RateOut, is.out.want)
		if math.Abs(*got.RateIn-is.in.want) > is.in.want/10 || math.Abs(*got.RateOut-is.out.want) > is.out.want/10 {
			t.Error("off by more than a tenth: " + figures)
		}
		t.Log(figures)
	}

	defer l.PlayHosts(l.Trunk)()
	if card := ok(t, ngarp, "show", "acct-3"); !strings.Contains(card, "at its limit and dropping") {
		t.Errorf("the card does not tell of the limit:\n%s", card)
	}
	if card := ok(t, ngarp, "show", "acct-2"); strings.Contains(card, "dropping") {
		t.Errorf("the card of a line below its limit tells of drops:\n%s", card)
	}
	for _, is := range lines {
		is.stop()
	}
	time.Sleep(time.Second) // The frames that are under way arrive.
	for _, is := range lines {
		got := usageOf(t, "top", "--interval", "200ms", is.description)[0]
		judgeDrops(t, is.description+" in", is.in, got.DropsIn)
		judgeDrops(t, is.description+" out", is.out, got.DropsOut)
	}
}

func judgeDrops(t *testing.T, name string, f flow, got *uint64) {
	if (got == nil) != (f.car == "") {
		t.Fatalf("%s has the shaper %q, and the drops %v", name, f.car, got)
	}
	if got == nil {
		return
	}
	if want := f.dropped(t); *got != want || (want > 0) != (f.want == f.limit) {
		t.Errorf("%s: %d drops, and %d by ngctl, at %.0f of %.0f bit/s", name, *got, want, f.want, f.limit)
	}
	t.Logf("%s: %d drops", name, *got)
}

// top reads an interface again whenever its stamp changes, and keeps what it knows of it until then.
func TestAStampChangesWithASettingAndNotWithTraffic(t *testing.T) {
	l := newLab(t)
	subscribers := append(l.AddSubscribers(1, true), addVLANSubscriber(l, 1))
	l.AddAddress(subscribers[0].Name, netip.MustParsePrefix("2001:db8::1/64"))
	names := []string{subscribers[0].Name, subscribers[1].Name, l.AddSession(1)}
	must(t, l.Err())
	stamps := func() (all []join.Stamp) {
		dump, err := l.Kernel.Interfaces(kernel.AnyFamily, 0)
		must(t, err)
		list, err := join.NewInterfaces(dump, parse.Auto)
		must(t, err)
		for _, name := range names {
			all = append(all, list.ByName(name).Stamp())
		}
		return all
	}
	time.Sleep(3 * time.Second) // Duplicate address detection ends.
	first := stamps()
	l.Hear(subscribers, kernel.Inet)
	for _, s := range subscribers {
		run(t, "ping", "-c1", "-t1", s.Host.String())
	}
	run(t, "ping", "-6", "-c1", "-t1", lab.Host6.String()+"%"+names[0])
	if second := stamps(); !slices.Equal(first, second) {
		t.Errorf("traffic changed the stamps of %v from %v to %v", names, first, second)
	}
	for i, name := range names {
		must(t, l.Kernel.SetDescription(name, "new"))
		if stamps()[i] == first[i] {
			t.Errorf("a description left the stamp of %s as it was", name)
		}
	}
}

// Each interface takes the index and the name of one that has just gone. The nth gets frames only if n is odd,
// and only a third have a shaper, so that a rate or a limit of its forerunner shows.
func TestNoRateIsAnothersUnderChurn(t *testing.T) {
	const alive, perSecond, limit = 5, 50, 1000 * frameBits
	l := newLab(t)
	startChurn(t)
	var stopping atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		var removals []func()
		for n := 0; !stopping.Load() && l.Err() == nil; n++ {
			port := l.AddPort(100, churnTag(n))
			l.Do(l.Kernel.SetUp(port.Name, true))
			if n%3 == 0 {
				l.Shape(port.Node, uint64(limit+n), limit)
			}
			l.Do(l.Kernel.SetDescription(port.Name, fmt.Sprint("line", n)))
			stream := l.StreamIn(port, n%2*perSecond)
			removals = append(removals, func() { stream.Stop(); l.Do(l.Kernel.SetUp(port.Name, false)); l.Remove(port.Node) })
			time.Sleep(time.Second)
			if len(removals) == alive {
				removals[0]()
				removals = removals[1:]
			}
		}
		for _, remove := range removals {
			remove()
		}
	})
	defer func() { stopping.Store(true); group.Wait() }()

	var busy, idle, unmeasured int
	for _, r := range usageOf(t, "top", "--interval", "500ms", "--count", fmt.Sprint(int(2*churnTime.Seconds()))) {
		number, isLine := strings.CutPrefix(r.Description, "line")
		n, _ := strconv.Atoi(number)
		if isLine && (r.Trunk != "" && r.circuit() != fmt.Sprintf("%s:100.%d", l.Trunk, churnTag(n)) || r.LimitIn != 0 && r.LimitIn != uint64(limit+n)) {
			t.Errorf("%s has another's circuit or limit: %+v", r.Description, r)
		}
		// The bound is all that one line ever sends, within one interval. It holds however the sender is delayed.
		const most = 2 * alive * perSecond * frameBits
		switch {
		case r.RateIn == nil:
			unmeasured++
		case !isLine && !strings.HasPrefix(r.Description, "c"):
		case *r.RateIn > float64(n%2*most) || *r.RateOut > frameBits:
			t.Errorf("%s has %.0f bit/s in and %.0f out", r.Description, *r.RateIn, *r.RateOut)
		case *r.RateIn > 0:
			busy++
		default:
			idle++
		}
	}
	t.Logf("%d rows had traffic, %d had none, and %d had no rate", busy, idle, unmeasured)
	if min(busy, idle, unmeasured) == 0 {
		t.Error("top did not meet each kind of row")
	}
}

func TestTheKernelSurvivesCountingShapersThatAreGoing(t *testing.T) {
	l, maker := newLab(t), newLab(t)
	if runtime.NumCPU() < 2 {
		t.Skip("races show only on two CPUs")
	}
	var newest [2]atomic.Uint32
	var stopping atomic.Bool
	var group sync.WaitGroup
	made := 0
	group.Go(func() {
		for ; !stopping.Load() && maker.Err() == nil; made++ {
			id := maker.AddLoneNode([]string{"car", "pipe"}[made%2], "lower")
			newest[made%2].Store(uint32(id))
			time.Sleep(time.Millisecond)
			maker.Remove(id)
		}
	})
	defer func() { stopping.Store(true); group.Wait(); t.Logf("%d shapers came and went", made) }()
	conn, err := l.Kernel.Netgraph()
	must(t, err)
	defer conn.Close()
	var answered, gone [2]int
	for end := time.Now().Add(*churnTime); time.Now().Before(end); {
		for i, question := range []ngmsg.Question{ngmsg.CarCounters, ngmsg.PipeCounters} {
			id := ngbridge.ID(newest[i].Load())
			if id == 0 {
				continue // None has been made yet, and 0 would address the test's own socket.
			}
			batch := []ngbridge.ID{id, id, id, id}
			conn.Prefetch(batch, question)
			for range len(batch) + 1 {
				switch _, err := conn.Ask(ngbridge.Address{ID: id}, question); {
				case err == nil:
					answered[i]++
				case errors.Is(err, kernel.ETIMEDOUT):
					t.Logf("a node went without answering: %v", err)
				default:
					gone[i]++
				}
			}
		}
	}
	t.Logf("ng_car and ng_pipe answered %v times, and were gone %v times", answered, gone)
	if min(answered[0], answered[1], gone[0], gone[1]) == 0 {
		t.Error("the questions did not meet shapers as they went")
	}
}
