//go:build freebsd

package livetest

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/lab"
)

func TestALogIgnoresABGPTableAndLosesNoEvent(t *testing.T) {
	l := newLab(t)
	session, uplink := l.AddSession(0), l.Clone("epair")
	ok(t, "ifconfig", session, "inet", "198.19.0.1/32", "198.19.0.2")
	ok(t, "ifconfig", uplink, "inet", "198.19.2.1/24")
	ok(t, "route", "add", "198.19.1.2/32", "127.0.0.1", "-blackhole")
	t.Cleanup(func() { ok(t, "route", "delete", "198.19.1.2/32") })
	log := filepath.Join(t.TempDir(), "ngarp.log")
	startWatch(t, "--log", log, "--interval", "2s")
	table, err := lab.NewBGPTable(500_000, netip.MustParseAddr("198.19.2.2"))
	must(t, err)
	stop, stopped := make(chan struct{}), make(chan error)
	go func() { stopped <- table.Churn(stop) }()
	time.Sleep(4 * time.Second)
	const prefixes = 5
	for n := range prefixes {
		ok(t, "route", "add", fmt.Sprintf("198.19.1.%d/29", 8*n), "198.19.0.2")
		time.Sleep(time.Second)
	}
	at := time.Now().Format(time.RFC3339Nano)
	time.Sleep(8 * time.Second)
	close(stop)
	must(t, <-stopped)
	data, err := os.ReadFile(log)
	must(t, err)
	text := string(data)
	if strings.Contains(text, `"prefix":"24`) || strings.Contains(text, `"lost"`) || strings.Count(text, `/29","interface":"`+session) != prefixes {
		t.Errorf("the log is\n%s", text)
	}
	for ip, want := range map[string]int{"198.19.1.2": 0, "198.19.1.10": 1} {
		if rows := rowsOf(t, "history", ip, log, "--at", at); len(rows) != want {
			t.Errorf("%s at %s has the holders %+v in\n%s", ip, at, rows, text)
		}
	}
	t.Logf("%d lines, %d of them unfollowed", strings.Count(text, "\n"), strings.Count(text, `"unfollowed"`))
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
	data, err := os.ReadFile(log)
	must(t, err)
	rows := rowsOf(t, "history", routed, log)
	if len(rows) != 2 || rows[0].Interface != kept || rows[1].Interface != deleted || strings.Count(string(data), `"unrouted"`) != 1 {
		t.Errorf("the holders are %+v in\n%s", rows, data)
	}
}

func TestALogOutlastsChurn(t *testing.T) {
	startChurn(t)
	log := filepath.Join(t.TempDir(), "ngarp.log")
	w := startWatch(t, "--log", log, "--interval", "1s")
	time.Sleep(12 * time.Second)
	must(t, w.cmd.Process.Signal(os.Interrupt))
	must(t, w.cmd.Wait())
	data, err := os.ReadFile(log)
	must(t, err)
	if text := string(data); !strings.Contains(text, `"routed"`) || !strings.Contains(text, `"unrouted"`) {
		t.Errorf("no subnet came and went in\n%s", text)
	}
}
