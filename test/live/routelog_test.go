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
	close(stop)
	must(t, <-stopped)
	data, err := os.ReadFile(log)
	must(t, err)
	text := string(data)
	if strings.Contains(text, `"prefix":"24`) || strings.Contains(text, `"lost"`) || strings.Count(text, `"prefix":"198.19.1.`) != prefixes {
		t.Errorf("the log is\n%s", text)
	}
	t.Logf("%d lines, %d of them unfollowed", strings.Count(text, "\n"), strings.Count(text, `"unfollowed"`))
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
