package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/router"
)

func takenAt(tb testing.TB, path string) time.Time {
	r, err := router.OpenCapture(path)
	must(tb, err)
	snap, err := r.Read(tb.Context(), router.Need{Statuses: true})
	must(tb, err)
	return time.Unix(snap.Clock.Unix, 0)
}

// call is a session with two addresses. Its times are minutes before now.
type call struct {
	user        string
	index       int
	from, until int
}

// logOf writes the run of a watcher between two times, which are minutes before now.
func logOf(now time.Time, from, until int, calls []call) []byte {
	at := func(minute int) time.Time { return now.Add(-time.Duration(minute) * time.Minute) }
	log := (&watchlog.Record{Time: at(from), Kind: watchlog.Start, Format: watchlog.Version, Router: "bras"}).AppendTo(nil)
	for minute := from; minute >= until; minute-- {
		for _, c := range calls {
			r := watchlog.Record{Time: at(minute), Since: at(minute), Index: uint16(c.index + 1), State: "peer", Transport: "pppoe"}
			switch {
			case minute == from && c.from >= from && c.until < from:
				r.Kind, r.Since = watchlog.Present, time.Time{}
			case minute == c.from:
				r.Kind = watchlog.New
			case minute == c.until && minute != from:
				r.Kind = watchlog.Gone
			default:
				continue
			}
			r.Holder = watchlog.Holder{Interface: watchlog.Text(fmt.Sprint("ng", c.index)), Description: watchlog.Text(c.user), Trunk: "ix0", Tags: []uint16{400}}
			r.IP = netip.AddrFrom4([4]byte{100, 99, byte(c.index >> 8), byte(c.index)})
			log = r.AppendTo(log)
			if c.index == 0 {
				r.IP = netip.MustParseAddr("2001:db8::99")
				log = r.AppendTo(log)
			}
		}
		log = (&watchlog.Record{Time: at(minute), Kind: watchlog.Beat, Confirmed: at(minute).Add(-time.Second)}).AppendTo(log)
	}
	return log
}

func TestShowClaimsOnlyWhatTheLogProves(t *testing.T) {
	from := recorded.Path("bras")
	now := takenAt(t, from)
	calls := []call{{"ann", 0, 2000, 1500}, {"ann", 0, 700, 500}, {"ann", 0, 300, 200}, {"ann", 0, -50, -60}}
	for name, c := range map[string]struct {
		runs      [][2]int
		key, want string
	}{
		"across a rotation":   {[][2]int{{600, 0}, {2040, 600}}, "ann", `3 h ago: "ann" on ng0 of bras, circuit ix0:400; 2 sessions in`},
		"across a gap":        {[][2]int{{590, 0}, {2040, 600}}, "ann", "; at least 2 sessions in"},
		"with a stale log":    {[][2]int{{2040, 100}}, "ann", "or later in a gap of the log"},
		"after the capture":   {[][2]int{{-10, -99}, {600, -10}, {2040, 600}}, "ann", "ix0:400; 2 sessions in"},
		"never there":         {[][2]int{{600, 0}, {4400, 600}}, "bob", "bob is not in the last 3 days of the log\n"},
		"perhaps in a gap":    {[][2]int{{500, 0}, {4400, 600}}, "bob", "3 days of the log, which has gaps"},
		"with no log to read": {nil, "ann", "may not be dialled in"},
	} {
		path := filepath.Join(t.TempDir(), "ngarp.log")
		for i, run := range c.runs {
			must(t, os.WriteFile(strings.TrimSuffix(fmt.Sprint(path, ".", i-1), ".-1"), logOf(now, run[0], run[1], calls), 0o600))
		}
		var stdout, stderr bytes.Buffer
		status := (&session{stdout: &stdout, stderr: &stderr}).run([]string{"ngarp", "show", c.key, "--from", from, "--log", path})
		if status != 1 || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("%s: status %d, stdout %q, stderr %q; want %q", name, status, &stdout, &stderr, c.want)
		}
	}
}

func TestAUserMayBeOfflineWhereNoSessionIsLeft(t *testing.T) {
	from := t.TempDir()
	must(t, synth.WriteFolder(from, synth.QinQ(1, 1).Files()))
	var stdout, stderr bytes.Buffer
	(&session{stdout: &stdout, stderr: &stderr}).run([]string{"ngarp", "show", "ann", "--from", from})
	if !strings.Contains(stderr.String(), "may not be dialled in") {
		t.Error(&stderr)
	}
}

// BenchmarkShowWithLog runs show with and without 400 days of logs in turn. Each day a tenth of 12,003 subscribers redial.
// The files before the third are copies of it, since show does not get further.
func BenchmarkShowWithLog(b *testing.B) {
	const day, subscribers = 24 * 60, 12003
	from, path, files := b.TempDir(), filepath.Join(b.TempDir(), "ngarp.log"), map[string][]byte{}
	for _, name := range strings.Fields("arp.bin ndp.bin iflist.bin netgraph.bin routes.bin links.json meta.json") {
		files[name] = recorded.File(b, "qinq-12003", name) // The time to inflate it would hide that of the log.
	}
	must(b, synth.WriteFolder(from, files))
	now := takenAt(b, from)
	logs := make([][]byte, 3)
	for age := range logs {
		var calls []call
		for i := range subscribers {
			c := call{fmt.Sprint("user", i), i, 9 * day, -1}
			if i%10 == 0 {
				c.until = age*day + 2 + i%(day-3)
				calls = append(calls, call{c.user, i, c.until - 1, -1})
			}
			calls = append(calls, c)
		}
		logs[age] = logOf(now, (age+1)*day, age*day, calls)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(logs[2])
	must(b, err)
	must(b, w.Close())
	must(b, os.WriteFile(path, logs[0], 0o600))
	must(b, os.WriteFile(path+".0", logs[1], 0o600))
	must(b, os.WriteFile(path+".1.gz", packed.Bytes(), 0o600))
	for age := 2; age < 400; age++ {
		must(b, os.Link(path+".1.gz", fmt.Sprint(path, ".", age, ".gz")))
	}
	var without, with time.Duration
	for b.Loop() {
		start := time.Now()
		runQuietly(b, "show", "stranger", "--from", from)
		between := time.Now()
		runQuietly(b, "show", "stranger", "--from", from, "--log", path)
		without, with = without+between.Sub(start), with+time.Since(between)
	}
	b.ReportMetric(float64(with)/float64(without), "with/without")
	b.ReportMetric(float64(without)/float64(b.N), "ns/op")
}
