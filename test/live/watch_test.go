//go:build freebsd

package livetest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/parse"
)

type watcher struct {
	t                *testing.T
	process          *os.Process
	events, warnings chan string
}

func linesOf(r io.Reader) chan string {
	lines := make(chan string, 1<<20)
	go func() {
		for s := bufio.NewScanner(r); s.Scan(); {
			lines <- s.Text()
		}
		close(lines)
	}()
	return lines
}

func startWatch(t *testing.T, args ...string) *watcher {
	cmd := exec.Command(ngarp, append([]string{"watch", "-o", "jsonl"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, cmd.Process.Signal(syscall.SIGCONT))
		must(t, cmd.Process.Signal(os.Interrupt))
		must(t, cmd.Wait())
	})
	w := &watcher{t, cmd.Process, linesOf(stdout), linesOf(stderr)}
	w.await(w.warnings, "its start", func(line string) bool { return strings.Contains(line, "watching") })
	return w
}

func (w *watcher) await(lines chan string, what string, matches func(string) bool) {
	w.t.Helper()
	var seen []string
	for timeout := time.After(20 * time.Second); ; {
		select {
		case line, open := <-lines:
			if !open {
				w.t.Fatalf("watch ended before %s: %s", what, <-w.warnings)
			}
			if seen = append(seen[max(0, len(seen)-9):], line); matches(line) {
				return
			}
		case <-timeout:
			w.t.Fatalf("watch never reported %s; its last lines:\n%s", what, strings.Join(seen, "\n"))
		}
	}
}

func (w *watcher) awaitRow(what string, matches func(row) bool) {
	w.t.Helper()
	w.await(w.events, what, func(line string) bool {
		var r row
		must(w.t, json.Unmarshal([]byte(line), &r))
		return matches(r)
	})
}

func (w *watcher) expect(words ...any) {
	w.t.Helper()
	want := strings.TrimSpace(fmt.Sprintln(words...))
	w.awaitRow(want, func(r row) bool {
		return strings.Join(strings.Fields(fmt.Sprintln(r.Source, r.Event, r.IP, r.MAC, r.Interface, r.circuit())), " ") == want
	})
}

func TestWatchReportsEachKindOfChange(t *testing.T) {
	l := newLab(t)
	w := startWatch(t, "--interval", "1h")
	s := l.AddSubscribers(1, false)[0]
	circuit, otherMAC := circuitOf(l, s.Port), parse.MAC{2, 0, 0, 0, 0, 9}
	w.expect("event new", s.Host, s.HostMAC, s.Name, circuit)
	l.Greet(s.Port, otherMAC, s.Host, s.Router)
	w.expect("event mac", s.Host, otherMAC, s.Name, circuit)
	ok(t, "arp", "-d", s.Host.String())
	w.expect("event gone", s.Host, otherMAC, s.Name, circuit)
	ok(t, "ifconfig", s.Name, "name", "lab0")
	w.expect("event renamed lab0", circuit)
	s.Host = lab.Address(1000) // the first address would now count as flapping
	l.AddAddress("lab0", netip.PrefixFrom(s.Host.Next(), 24))
	l.Hear([]lab.Subscriber{s}, kernel.Inet)
	w.expect("event new", s.Host, s.HostMAC, "lab0", circuit)
	l.Remove(s.Node)
	w.expect("event gone", s.Host, s.HostMAC, "lab0", circuit)
	w.expect("event destroyed lab0", circuit)

	session := l.AddSession(0)
	ok(t, "ifconfig", session, "inet", "198.19.0.1/32", "198.19.0.2")
	w.expect("event new 198.19.0.2", session, fmt.Sprint(l.Trunk, ":", lab.SessionTag))
}

func TestWatchRecoversFromAnOverflow(t *testing.T) {
	l := newLab(t)
	subscribers := l.AddSubscribers(2, false)
	flood := l.Clone("vlan")
	w := startWatch(t, "--interval", "1h", "198.18.0.0/24")
	must(t, w.process.Signal(syscall.SIGSTOP))
	for i := range 60000 { // at 350 bytes each, more than any buffer that it can get
		l.Do(l.Kernel.SetUp(flood, i%2 == 0))
	}
	changed, removed := subscribers[0], subscribers[1]
	for range 100 { // and small events take the room that is left
		l.Greet(removed.Port, removed.HostMAC, removed.Host, removed.Router)
	}
	changed.HostMAC = parse.MAC{2, 0, 0, 0, 0, 9}
	l.Hear([]lab.Subscriber{changed}, kernel.Inet)
	l.Remove(removed.Node)
	must(t, w.process.Signal(syscall.SIGCONT))

	w.await(w.warnings, "the overflow", func(line string) bool { return strings.Contains(line, "overflow") })
	w.expect("table gone", removed.Host, removed.HostMAC, removed.Name, circuitOf(l, removed.Port))
	w.expect("table mac", changed.Host, changed.HostMAC, changed.Name, circuitOf(l, changed.Port))
}

func TestWatchUnderChurn(t *testing.T) {
	newLab(t)
	w := startWatch(t, "--interval", "2s", "198.19.0.0/16")
	c := startChurn(t)
	time.Sleep(*churnTime)
	c.stop()
	present, events, withCircuit := map[string]bool{}, int64(0), 0
	w.awaitRow("every address coming and going", func(r row) bool {
		if c.judge(t, r); present[r.IP] == (r.Event == "new") {
			t.Errorf("%+v does not follow from the events before it", r)
		}
		present[r.IP], events, withCircuit = r.Event == "new", events+1, withCircuit+min(len(r.Trunk), 1)
		return events == 2*c.made.Load()
	})
	t.Logf("%d events, %d with a circuit", events, withCircuit)
}
