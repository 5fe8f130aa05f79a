//go:build freebsd

package livetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func lastConfirmed(t *testing.T, log string) time.Time {
	var mark struct{ Confirmed time.Time }
	for line := range strings.Lines(logText(t, log)) {
		_ = json.Unmarshal([]byte(line), &mark) // The last line may be half written.
	}
	return mark.Confirmed
}

func TestHistoryNamesEachCallerAndKnowsItsGaps(t *testing.T) {
	l := newLab(t)
	folder := t.TempDir()
	log, session := filepath.Join(folder, "ngarp.log"), l.AddSession(0)
	const address, framed, routed = "198.19.0.2", "198.19.1.0/29", "198.19.1.3"
	// A caller gets the address before the description, as with mpd5, and on the same interface as the last one.
	call := func(user string) {
		ok(t, "ifconfig", session, "inet", "198.19.0.1/32", address)
		ok(t, "route", "add", framed, address) // It goes unannounced with the address.
		ok(t, "ifconfig", session, "description", user)
	}
	hangUp := func() { ok(t, "ifconfig", session, "inet", "198.19.0.1", "-alias") }
	// A moment is a time at which nothing changes, and that a mark has since confirmed.
	moment := func() string {
		time.Sleep(2 * time.Second)
		at := time.Now()
		for limit := at.Add(time.Minute); time.Now().Before(limit) && !lastConfirmed(t, log).After(at); {
			time.Sleep(200 * time.Millisecond)
		}
		return at.Format(time.RFC3339Nano)
	}

	w := startWatch(t, "--log", log, "--interval", "1s")
	call("ann")
	ann := moment()
	hangUp()
	must(t, os.Rename(log, log+".0"))
	must(t, w.cmd.Process.Signal(syscall.SIGHUP))
	nobody := moment()
	time.Sleep(3 * time.Second) // Within five seconds of ann's call, a new description might still be hers.
	call("bob")
	bob := moment()
	w.kill()
	hangUp()
	call("cy")
	gap := time.Now().Format(time.RFC3339Nano)
	startWatch(t, "--log", log, "--interval", "1s")
	cy := moment()

	for at, user := range map[string]string{ann: "ann", bob: "bob", cy: "cy"} {
		for _, ip := range []string{address, routed} {
			if rows := rowsOf(t, "history", ip, folder, "--at", at); len(rows) != 1 || rows[0].Description != user || rows[0].Trunk != l.Trunk {
				t.Errorf("%s had %s at %s, and history says %+v", user, ip, at, rows)
			}
		}
	}
	for at, verdict := range map[string]string{nobody: "nobody had", gap: "unknown"} {
		if r := run(t, ngarp, "history", address, folder, "--at", at); r.status != 1 || !strings.Contains(r.stderr, verdict) {
			t.Errorf("at %s, want %q: %+v", at, verdict, r)
		}
	}
}
