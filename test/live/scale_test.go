//go:build freebsd

package livetest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds thousands of interfaces")
	}
}

func TestTwelveThousandSubscribers(t *testing.T) {
	skipIfShort(t)
	l := newLab(t)
	want := map[string]string{}
	for _, s := range l.AddSubscribers(12003, false) {
		want[s.Host.String()] = circuitOf(l, s.Port)
	}
	rows := rowsOf(t, "list", "198.18.0.0/15")
	stock := slices.DeleteFunc(recorded.Entries([]byte(ok(t, "arp", "-an"))), func(entry string) bool { return !strings.HasPrefix(entry, "198.18.") })
	recorded.Same(t, entriesOf(rows), stock)
	for _, r := range rows {
		if want[r.IP] == r.circuit() {
			delete(want, r.IP)
		}
	}
	t.Logf("%d subscribers lack their circuit", len(want))
	if len(want) > 0 {
		t.Fail()
	}
}

// checkAllMapped checks that each interface has its node and circuit, live and in a capture.
func checkAllMapped(t *testing.T, want map[string]string) {
	if r := run(t, "ngctl", "list"); r.status == 0 {
		t.Log("ngctl list works here, so the sysctls are not the defaults")
	}
	file := filepath.Join(t.TempDir(), "capture.tgz")
	for _, args := range [][]string{{"nodes"}, {"nodes", "--from", file}} {
		if len(args) > 1 {
			if r := run(t, ngarp, "capture", file); r.status != 0 || r.stderr != "" {
				t.Errorf("capture: %+v", r)
			}
		}
		right := 0
		for _, r := range rowsOf(t, args...) {
			if r.Trunk != "" && want[r.Interface] == r.circuit() {
				right++
			}
		}
		t.Logf("%v: %d of %d interfaces have their circuit", args, right, len(want))
		if right != len(want) {
			t.Fail()
		}
	}
}

func TestThirtyThousandNodes(t *testing.T) {
	skipIfShort(t)
	l := newLab(t)
	want := map[string]string{}
	for n := range 30000 {
		p := l.AddPort(lab.Tags(n))
		want[p.Name] = circuitOf(l, p)
	}
	checkAllMapped(t, want)
}

func TestFourteenThousandSessions(t *testing.T) {
	skipIfShort(t)
	checkSessions(t, 14000, (*lab.Lab).AddSession)
}

func checkSessions(t *testing.T, count int, add func(*lab.Lab, int) string) {
	l := newLab(t)
	want, name := map[string]string{}, ""
	for n := range count {
		name = add(l, n)
		want[name] = fmt.Sprint(l.Trunk, ":", lab.SessionTag)
	}
	must(t, l.Err())
	if rows := rowsOf(t, "iface", "show", name); rows[0].circuit() != want[name] {
		t.Errorf("one session: %+v", rows)
	}
	checkAllMapped(t, want)
}
