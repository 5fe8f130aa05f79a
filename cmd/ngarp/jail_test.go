package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/scripted"
)

func jailedKernel(t *testing.T) *scripted.Kernel {
	fake := edgeKernel(t)
	fake.Settings["security.jail.jailed"] = 1
	return fake
}

func TestAJailAndItsCaptureGiveNoVerdict(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "jail.tgz")
	runOn(jailedKernel(t), nil, "capture", "--routes", saved)
	for command, status := range map[string]int{"list": 0, "list 198.51.100.77": 2, "show 198.51.100.77": 2, "list --route 198.51.100.77": 2, "check": 3} {
		args := strings.Fields(command)
		for _, got := range []result{runOn(jailedKernel(t), nil, args...), run(append(args, "--from", saved)...)} {
			if got.status != status || !strings.Contains(got.stderr, "jail with no vnet") {
				t.Errorf("%s: %+v", command, got)
			}
		}
	}
	if got := run("diff", saved, saved); got.status != 2 || !strings.Contains(got.stderr, "jail with no vnet") {
		t.Errorf("diff: %+v", got)
	}
	for _, got := range []result{runOn(jailedKernel(t), nil, "metrics"), run("metrics", "--from", saved)} {
		if !strings.Contains(got.stdout, `ngarp_read_ok{part="arp"} 0`) || strings.Contains(got.stdout, "ngarp_subscribers") {
			t.Errorf("metrics: %+v", got)
		}
	}
	if got := run("history", "198.51.100.77", saved); strings.Contains(got.stdout, "nobody") || !strings.Contains(got.stderr, "unknown: ") {
		t.Errorf("history: %+v", got)
	}
}

func TestAJailKeepsNoLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	got := runOn(jailedKernel(t), nil, "watch", "--log", path)
	if _, err := os.Stat(path); err == nil || got.status != 2 || !strings.Contains(got.stderr, "jail with no vnet") {
		t.Errorf("%+v, and the log: %v", got, err)
	}
}

func TestArpAndNdpSayNothingOfAJail(t *testing.T) {
	for _, program := range []string{"arp", "ndp"} {
		if got := runOn(jailedKernel(t), nil, program, "-an"); got != runOn(edgeKernel(t), nil, program, "-an") {
			t.Errorf("%s: %+v", program, got)
		}
	}
}
