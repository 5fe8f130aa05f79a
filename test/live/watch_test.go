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
	"slices"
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
	cmd              *exec.Cmd
	events, warnings chan string
	// source is that of a change: "event" with netlink, and "table" without.
	source string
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

func hasNetlink(t *testing.T) bool {
	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	events, err := k.Events()
	if err == nil {
		events.Close()
	}
	return err == nil
}

// startWatch relies on netlink alone where there is one, and otherwise reads the table often.
func startWatch(t *testing.T, args ...string) *watcher {
	interval, source := "1h", "event"
	if !hasNetlink(t) {
		interval, source = "300ms", "table"
	}
	if !slices.Contains(args, "--interval") {
		args = append([]string{"--interval", interval}, args...)
	}
	w := startCommand(t, append([]string{ngarp, "watch", "-o", "jsonl"}, args...)...)
	w.source = source
	w.await(w.warnings, "its start", func(line string) bool { return strings.Contains(line, "watching") })
	return w
}

func startCommand(t *testing.T, argv ...string) *watcher {
	cmd := exec.Command(argv[0], argv[1:]...)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		if cmd.ProcessState == nil {
			must(t, cmd.Process.Signal(syscall.SIGCONT))
			must(t, cmd.Process.Signal(os.Interrupt))
			must(t, cmd.Wait())
		}
	})
	return &watcher{t: t, cmd: cmd, events: linesOf(stdout), warnings: linesOf(stderr)}
}

func (w *watcher) kill() {
	must(w.t, w.cmd.Process.Kill())
	if w.cmd.Wait() == nil {
		w.t.Fatal("watch had ended by itself")
	}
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
			seen = append(seen[max(0, len(seen)-9):], line)
			if matches(line) {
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
	w := startWatch(t)
	s := l.AddSubscribers(1, false)[0]
	circuit, otherMAC := circuitOf(l, s.Port), parse.MAC{2, 0, 0, 0, 0, 9}
	w.expect(w.source, "new", s.Host, s.HostMAC, s.Name, circuit)
	l.Greet(s.Port, otherMAC, s.Host, s.Router)
	w.expect(w.source, "mac", s.Host, otherMAC, s.Name, circuit)
	ok(t, "arp", "-d", s.Host.String())
	w.expect(w.source, "gone", s.Host, otherMAC, s.Name, circuit)
	ok(t, "ifconfig", s.Name, "name", "lab0")
	w.expect(w.source, "renamed lab0", circuit)
	s.Host = lab.Address(1000) // Another change of the first address would count as flapping.
	l.AddAddress("lab0", netip.PrefixFrom(s.Host.Next(), 24))
	l.Hear([]lab.Subscriber{s}, kernel.Inet)
	w.expect(w.source, "new", s.Host, s.HostMAC, "lab0", circuit)
	l.Remove(s.Node)
	w.expect(w.source, "gone", s.Host, s.HostMAC, "lab0", circuit)
	w.expect(w.source, "destroyed lab0", circuit)

	session := l.AddSession(0)
	ok(t, "ifconfig", session, "inet", "198.19.0.1/32", "198.19.0.2")
	w.expect(w.source, "new 198.19.0.2", session, fmt.Sprint(l.Trunk, ":", lab.SessionTag))
}

func TestWatchRecoversFromAnOverflow(t *testing.T) {
	l := newLab(t)
	if !hasNetlink(t) {
		t.Skip("without netlink there is no queue to overflow")
	}
	subscribers := l.AddSubscribers(2, false)
	flood := l.Clone("vlan")
	w := startWatch(t, "198.18.0.0/24")
	must(t, w.cmd.Process.Signal(syscall.SIGSTOP))
	for i := range 60000 { // At 350 bytes each, these events are more than any buffer that watch can get.
		l.Do(l.Kernel.SetUp(flood, i%2 == 0))
	}
	changed, removed := subscribers[0], subscribers[1]
	for range 100 { // Small events then take the room that is left.
		l.Greet(removed.Port, removed.HostMAC, removed.Host, removed.Router)
	}
	changed.HostMAC = parse.MAC{2, 0, 0, 0, 0, 9}
	l.Hear([]lab.Subscriber{changed}, kernel.Inet)
	l.Remove(removed.Node)
	must(t, w.cmd.Process.Signal(syscall.SIGCONT))

	w.await(w.warnings, "the overflow", func(line string) bool { return strings.Contains(line, "overflow") })
	w.expect("table gone", removed.Host, removed.HostMAC, removed.Name, circuitOf(l, removed.Port))
	w.expect("table mac", changed.Host, changed.HostMAC, changed.Name, circuitOf(l, changed.Port))
}

func TestWatchNeverGuessesTheCircuitOfAVLAN(t *testing.T) {
	l := newLab(t)
	w := startWatch(t)
	const count, firstTag = 40, 2000
	circuits := map[string]string{}
	for tag := firstTag; tag < firstTag+count; tag++ {
		name := strings.TrimSpace(ok(t, "ifconfig", "vlan", "create", "vlan", fmt.Sprint(tag), "vlandev", l.Trunk))
		l.Adopt(name)
		circuits[name] = fmt.Sprint(l.Trunk, ":", tag)
	}
	var last string
	w.awaitRow("every vlan", func(r row) bool {
		if want, isNew := circuits[r.Interface]; isNew && r.Event == "created" {
			// A reading can meet a vlan that is still being made, and must then say why it has no circuit.
			if r.circuit() != want && (r.Trunk != "" || r.Note == "" || w.source == "event") {
				t.Errorf("%s is on %s: %+v", r.Interface, want, r)
			}
			delete(circuits, r.Interface)
			last = r.Interface
		}
		return len(circuits) == 0
	})

	ok(t, "ifconfig", last, "-vlandev")
	ok(t, "ifconfig", last, "vlan", "3000", "vlandev", l.Trunk)
	ok(t, "ifconfig", last, "inet", "198.19.7.1/24")
	ok(t, "arp", "-s", "198.19.7.2", "02:00:00:00:07:02")
	w.expect(w.source, "new 198.19.7.2 02:00:00:00:07:02", last, l.Trunk+":3000")
}

func TestWatchEndsThoughItsReaderHasStalled(t *testing.T) {
	newLab(t).AddSubscribers(200, false) // Their table is more than a pipe holds.
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		cmd := exec.Command(ngarp, "watch", "--initial", "-o", "jsonl")
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = stdout.Read(make([]byte, 1))
		must(t, err)
		must(t, cmd.Process.Signal(signal))
		timer := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		if err := cmd.Wait(); !timer.Stop() || err != nil {
			t.Errorf("watch did not end on %v: %v", signal, err)
		}
	}
}

func TestWatchReadsTheTableInAJailWithNoVnet(t *testing.T) {
	l := newLab(t)
	s := l.AddSubscribers(1, false)[0]
	ok(t, "jail", "-c", "name=ngarpwatch", "path=/", "ip4=inherit", "persist")
	t.Cleanup(func() { ok(t, "jail", "-r", "ngarpwatch") })
	w := startCommand(t, "jexec", "ngarpwatch", ngarp, "watch", "-o", "jsonl", "--interval", "300ms")
	w.await(w.warnings, "the jail", func(line string) bool { return strings.Contains(line, "jail with no vnet") })
	w.await(w.warnings, "its start", func(line string) bool {
		if strings.Contains(line, "needs root") {
			t.Errorf("root is told: %s", line)
		}
		return strings.Contains(line, "watching")
	})
	ok(t, "arp", "-d", s.Host.String())
	w.expect("table gone", s.Host, s.HostMAC, s.Name)
}

func TestWatchUnderChurn(t *testing.T) {
	newLab(t)
	isPolled := !hasNetlink(t)
	w := startWatch(t, "--interval", map[bool]string{false: "2s", true: "10ms"}[isPolled], "198.19.0.0/16")
	c := startChurn(t)
	time.Sleep(*churnTime)
	c.stop()
	present, events, withCircuit := map[string]bool{}, int64(0), 0
	w.awaitRow("every address coming and going", func(r row) bool {
		c.judge(t, r)
		if r.Event == "changed" {
			return false
		}
		if present[r.IP] == (r.Event == "new") {
			t.Errorf("%+v does not follow from the events before it", r)
		}
		present[r.IP] = true
		if r.Event != "new" {
			delete(present, r.IP)
		}
		events, withCircuit = events+1, withCircuit+min(len(r.Trunk), 1)
		// A comparison of tables misses the addresses that came and went between two readings.
		return events == 2*c.made.Load() || isPolled && len(present) == 0 && len(w.events) == 0
	})
	t.Logf("%d events, %d with a circuit", events, withCircuit)
}
