//go:build freebsd

package livetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/lab"
)

func logText(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// The same prefixes and hosts come and go twice, the second time beside 500,000 routes that change twenty times a second.
func TestALogIgnoresABGPTableAndLosesNoEvent(t *testing.T) {
	skipIfShort(t)
	l := newLab(t)
	session, uplink := l.AddSession(0), l.Clone("epair")
	ok(t, "ifconfig", session, "inet", "198.19.0.1/32", "198.19.0.2")
	ok(t, "ifconfig", uplink, "inet", "198.19.2.1/24")
	ok(t, "route", "add", "198.19.1.2/32", "127.0.0.1", "-blackhole")
	t.Cleanup(func() { ok(t, "route", "delete", "198.19.1.2/32") })
	log := filepath.Join(t.TempDir(), "ngarp.log")
	w := startCommand(t, ngarp, "watch", "--log", log)
	w.await(w.warnings, "its start", func(line string) bool { return strings.Contains(line, "watching") })

	const prefixes = 8
	// change checks what the log gains, and returns a time at which all prefixes were there.
	change := func() (at string) {
		time.Sleep(5 * time.Second)
		before := len(logText(t, log))
		for _, verb := range []string{"add", "delete"} {
			at = time.Now().Format(time.RFC3339Nano)
			for n := 1; n <= prefixes; n++ {
				time.Sleep(2 * time.Second)
				host := fmt.Sprint("198.19.2.", 100+n)
				ok(t, "route", verb, fmt.Sprintf("198.19.1.%d/29", 8*n), "198.19.0.2")
				ok(t, map[string][]string{"add": {"arp", "-s", host, "02:00:00:00:00:01"}, "delete": {"arp", "-d", host}}[verb]...)
			}
			time.Sleep(3 * time.Second)
		}
		added := logText(t, log)[before:]
		counts := map[string]int{}
		for line := range strings.Lines(added) {
			var r row
			must(t, json.Unmarshal([]byte(line), &r))
			counts[r.Event]++
		}
		t.Logf("%d bytes: %v", len(added), counts)
		delete(counts, "beat")
		if !maps.Equal(counts, map[string]int{"routed": prefixes, "unrouted": prefixes, "new": prefixes, "gone": prefixes}) {
			t.Errorf("the log gained\n%s", added)
		}
		return at
	}
	change()
	table, err := lab.NewBGPTable(500_000, netip.MustParseAddr("198.19.2.2"))
	must(t, err)
	stop, stopped := make(chan struct{}), make(chan error)
	go func() { stopped <- table.Churn(stop) }()
	time.Sleep(time.Minute) // The readings were that far apart while the table could still be walked.
	ok(t, "route", "add", "198.19.1.0/29", "198.19.0.2")
	at := change()
	close(stop)
	must(t, <-stopped)
	text := logText(t, log)
	t.Logf("%d lines, %d of them unfollowed", strings.Count(text, "\n"), strings.Count(text, `"unfollowed"`))
	if strings.Contains(text, `"prefix":"24`) || strings.Contains(text, `"lost"`) {
		t.Errorf("the log is\n%s", text)
	}
	for ip, want := range map[string]int{"198.19.1.2": 0, "198.19.1.10": 1} {
		if rows := rowsOf(t, "history", ip, log, "--at", at); len(rows) != want {
			t.Errorf("%s at %s has the holders %+v in\n%s", ip, at, rows, text)
		}
	}
}

func TestALogKeepsTheOtherPathsOfARoute(t *testing.T) {
	l := newLab(t)
	const prefix, routed = "198.19.1.0/29", "198.19.1.3"
	kept, deleted := l.AddSession(0), l.AddSession(1)
	ok(t, "ifconfig", kept, "inet", "198.19.0.1/32", "198.19.0.2")
	ok(t, "ifconfig", deleted, "inet", "198.19.0.3/32", "198.19.0.4")
	ok(t, "route", "add", prefix, "198.19.0.2")
	log := filepath.Join(t.TempDir(), "ngarp.log")
	w := startWatch(t, "--log", log)
	if r := run(t, "route", "add", prefix, "198.19.0.4"); r.status != 0 {
		t.Skip("the kernel has no routes with several paths: ", r.stderr)
	}
	time.Sleep(2 * time.Second)
	ok(t, "route", "delete", prefix, "198.19.0.4")
	time.Sleep(2 * time.Second)
	must(t, w.cmd.Process.Signal(os.Interrupt))
	must(t, w.cmd.Wait())
	text, rows := logText(t, log), rowsOf(t, "history", routed, log)
	if len(rows) != 2 || rows[0].Interface != kept || rows[1].Interface != deleted || strings.Count(text, `"unrouted"`) != 1 {
		t.Errorf("the holders are %+v in\n%s", rows, text)
	}
}

func TestALogOutlastsChurn(t *testing.T) {
	c := startChurn(t)
	log := filepath.Join(t.TempDir(), "ngarp.log")
	w := startWatch(t, "--log", log, "--interval", "1s")
	time.Sleep(*churnTime / 3)
	must(t, w.cmd.Process.Signal(os.Interrupt))
	must(t, w.cmd.Wait())
	c.stop()
	judged := 0
	for _, s := range decoded[struct {
		row
		Prefix netip.Prefix
	}](t, ngarp, "history", "198.18.0.0/15", log) {
		n, err := strconv.Atoi(strings.TrimPrefix(s.Description, "c"))
		if err != nil || !s.Prefix.IsValid() {
			continue
		}
		judged++
		if !s.Prefix.Contains(churnAddress(n)) || s.Trunk != "" && s.Tags[len(s.Tags)-1] != churnTag(n) {
			t.Errorf("interface %d never had %+v", n, s)
		}
	}
	text := logText(t, log)
	t.Logf("%d interfaces were made, %d routes logged and %d judged", c.made.Load(), strings.Count(text, `"routed"`), judged)
	if !strings.Contains(text, `"stop"`) || !strings.Contains(text, `"created"`) {
		t.Errorf("the log is\n%s", text)
	}
}
