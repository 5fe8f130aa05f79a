package prometheus_test

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

var needPromtool = flag.Bool("promtool", false, "fail, and do not skip, if promtool is missing")

// promtool runs Prometheus's own checker, and fails the test if that objects.
func promtool(t *testing.T, stdin string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil && !*needPromtool {
		t.Skip("promtool is not installed")
	}
	cmd := exec.Command("promtool", args...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func TestPromtoolPassesTheAlertTests(t *testing.T) {
	promtool(t, "", "check", "rules", "--lint-fatal", alertRules)
	promtool(t, "", "test", "rules", alertTests)
}

func TestPromtoolAcceptsEveryRecording(t *testing.T) {
	for _, name := range append(recorded.Names(t, ""), "failed") {
		t.Run(name, func(t *testing.T) { promtool(t, metricsOf(t, name), "check", "metrics") })
	}
}

func TestPromtoolAcceptsOddNames(t *testing.T) {
	names := []string{`a"b`, `a\`, "a\nb", "a\xff", "a\xfe", `a\xff`, "a\uFFFD", `"} 1 #`}
	r := synth.QinQ(len(names), 1)
	trunk, subscribers := r.Interfaces[1], r.Interfaces[2:]
	trunk.Name = []byte("\"ix\xe9\n")
	for i, ifc := range subscribers {
		ifc.Name, ifc.Description = []byte(names[i]), names[i]
	}
	text := metricsOfFiles(t, r.Files())
	if !strings.Contains(text, `ngarp_trunk_up{trunk="\"ix\\xe9\\x0a"} 1`) || strings.Count(text, "receive_bytes_total{") != len(names) {
		t.Errorf("the names are not all in\n%s", text)
	}
	promtool(t, text, "check", "metrics")
}

func TestPromtoolAcceptsTheDashboardsQueries(t *testing.T) {
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range dashboardQueries(t) {
		rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, query)
	}
	path := filepath.Join(t.TempDir(), "dashboard.yml")
	writeText(t, path, rules)
	promtool(t, "", "check", "rules", path)
}
