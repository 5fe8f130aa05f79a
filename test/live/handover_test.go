//go:build freebsd

package livetest

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var keptLogs = flag.String("logs", "", "a folder in which the test of hand-overs leaves its logs")

// period is the time from one instant to another.
type period struct{ From, Until time.Time }

func (p period) has(at time.Time) bool { return !at.Before(p.From) && !at.After(p.Until) }

// handOver is the period within which an address passed to a holder, who is empty for nobody.
type handOver struct {
	period
	holder string
}

// holders is the truth about each address, in order of time.
type holders map[string][]handOver

// pass makes a change that gives some addresses to a holder.
func (h holders) pass(holder string, change func(), addresses ...string) {
	from := time.Now().Truncate(time.Millisecond)
	change()
	for _, ip := range addresses {
		h[ip] = append(h[ip], handOver{period{from, time.Now()}, holder})
	}
}

// at returns the one holder of an address. During a change it returns both, and nobody.
func (h holders) at(ip string, at time.Time) (possible []string) {
	for _, next := range h[ip] {
		if next.has(at) {
			return append(possible, next.holder, "")
		}
		if at.After(next.Until) {
			possible = []string{next.holder}
		}
	}
	return possible
}

// eventually repeats a command until its output has a text, or with isWanted unset until it has not.
func eventually(t *testing.T, text string, isWanted bool, argv ...string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); strings.Contains(run(t, argv...).stdout, text) != isWanted; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v: the presence of %q never became %v", argv, text, isWanted)
		}
	}
}

// tellCustomers gives commands to the mpd5 that dials for the customers of bras.sh.
func tellCustomers(t *testing.T, commands ...string) {
	cmd := exec.Command("jexec", "cpe", "nc", "-w", "2", "127.0.0.1", "5005")
	cmd.Stdin = strings.NewReader("tester\rsecret\r" + strings.Join(commands, "\r") + "\rexit\r")
	runCommand(t, cmd)
}

// changesOf returns the changes of one round on the router of isp.sh and bras.sh. Each round undoes the moves of the one before.
func changesOf(t *testing.T, truth holders, round int) []func() {
	account := func(n int) string { return fmt.Sprint("acct-", 2000+1000*round+n) }
	describe := func(ifc, holder, ip string) func() {
		return func() { truth.pass(holder, func() { ok(t, "ifconfig", ifc, "description", holder) }, ip) }
	}
	next := [...]struct{ holder, ifc, gateway, gateway6 string }{
		{"acct-1006", "ngeth5", "100.64.2.10", "2001:db8:b0::2"}, {"acct-1001", "ngeth0", "100.64.1.10", "2001:db8:a0::2"},
	}[round%2]
	caller := fmt.Sprint("u", 103+100*round)
	return []func(){
		func() {
			truth.pass(next.holder, func() {
				ok(t, "route", "delete", "198.51.100.0/29")
				ok(t, "route", "add", "198.51.100.0/29", next.gateway, "-ifp", next.ifc)
			}, "198.51.100.3")
		},
		describe("ngeth1", account(2), "100.64.1.11"),
		func() {
			truth.pass("", func() {
				tellCustomers(t, "link l3", "close")
				eventually(t, "100.70.0.3 ", false, "netstat", "-rn4")
			}, "100.70.0.3", "198.18.0.25")
		},
		func() {
			truth.pass(next.holder, func() { ok(t, "route", "-6", "change", "2001:db8:ff00::/56", next.gateway6, "-ifp", next.ifc) }, "2001:db8:ff00:7::1")
		},
		func() {
			truth.pass(caller, func() {
				tellCustomers(t, "link l3", "set auth authname "+caller, "open")
				eventually(t, "description: "+caller, true, "ifconfig", "-a", "-G", "vlan", "inet")
			}, "100.70.0.3", "198.18.0.25")
		},
		describe("lagg0.300.21", account(30), "100.96.0.21"),
		describe("ngeth6", account(7), "203.0.113.3"),
	}
}

func TestHistoryFollowsHandOversThroughRotationsStopsAndKills(t *testing.T) {
	buildRouter(t, "isp")
	script(t, "bras")
	eventually(t, "198.18.0.24/29", true, "netstat", "-rn4")
	eventually(t, "198.18.0.72/29", true, "netstat", "-rn4")
	truth := holders{}
	for ip, holder := range map[string]string{
		"198.51.100.3": "acct-1001", "2001:db8:ff00:7::1": "acct-1001", "100.64.1.11": "acct-1002", "203.0.113.3": "acct-1007",
		"100.96.0.21": "acct-1030", "100.70.0.3": "u3", "198.18.0.25": "u3",
	} {
		truth.pass(holder, func() {}, ip)
	}
	folder := *keptLogs
	if folder == "" {
		folder = t.TempDir()
	}
	log := filepath.Join(folder, "ngarp.log")
	var w *watcher
	var runs []period
	start := func() {
		w = startCommand(t, ngarp, "watch", "--log", log)
		w.await(w.warnings, "its start", func(line string) bool { return strings.Contains(line, "watching") })
		runs = append(runs, period{From: time.Now()})
	}
	end := func(signal os.Signal) {
		runs[len(runs)-1].Until = time.Now()
		must(t, w.cmd.Process.Signal(signal))
		if err := w.cmd.Wait(); signal != os.Kill {
			must(t, err)
		}
	}
	const rounds, pause = 4, 10 * time.Second
	start()
	for round := range rounds {
		for step, change := range changesOf(t, truth, round) {
			time.Sleep(pause)
			change()
			// Each follows a change at once, and another change each round.
			switch step {
			case round:
				must(t, os.Rename(log, fmt.Sprint(log, ".", round)))
				must(t, w.cmd.Process.Signal(syscall.SIGHUP))
			case round + 3:
				end([]os.Signal{os.Kill, syscall.SIGTERM}[round%2])
				start()
			}
		}
	}
	time.Sleep(pause)
	end(syscall.SIGTERM)

	var named, held int
	for ip := range truth {
		n, h := judgeHistory(t, truth, ip, folder, runs)
		t.Logf("%s: named at %d of %d times", ip, n, h)
		named, held = named+n, held+h
	}
	t.Logf("named %.1f%%", 100*float64(named)/float64(held))
	if named*100 <= held*95 {
		t.Error("history names the holder for no more than 95% of the time that watch ran")
	}
}

// judgeHistory compares history with the truth every 50 ms. It counts the times at which
// watch ran and somebody held the address, and those of them at which history names them.
func judgeHistory(t *testing.T, truth holders, ip, folder string, runs []period) (named, held int) {
	type stay struct {
		period
		Description string
	}
	stays := decoded[stay](t, ngarp, "history", ip, folder)
	var asked time.Time
	for at := runs[0].From.Truncate(time.Millisecond); at.Before(runs[len(runs)-1].Until); at = at.Add(50 * time.Millisecond) {
		possible, isNamed := truth.at(ip, at), false
		for _, s := range stays {
			holder, _, _ := strings.Cut(s.Description, " ")
			if !s.has(at) || holder == "" {
				continue
			}
			isNamed = true
			if !slices.Contains(possible, holder) {
				t.Errorf("%s at %v: history names %s, and the truth is %q", ip, at, holder, possible)
			}
		}
		if slices.Contains(possible, "") {
			continue
		}
		if !isNamed && at.Sub(asked) > 400*time.Millisecond {
			asked = at
			if r := run(t, ngarp, "history", ip, folder, "--at", at.Format("2006-01-02T15:04:05.000Z07:00")); strings.Contains(r.stderr, "nobody had") {
				t.Errorf("the truth is %q: %s", possible, r.stderr)
			}
		}
		if slices.ContainsFunc(runs, func(p period) bool { return p.has(at) }) {
			held++
			if isNamed {
				named++
			}
		}
	}
	return named, held
}
