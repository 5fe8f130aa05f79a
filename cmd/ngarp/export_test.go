package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestAFileNeverLacksTheRoutesOfALargeTable(t *testing.T) {
	t.Parallel()
	saved := filepath.Join(t.TempDir(), "large.tgz")
	runOn(withBGP(t), nil, "capture", saved)
	const withRoutes, withLimits = "circuit,routes\nlagg0:100.11,\n", "circuit,limit_in\nlagg0:100.11,5M\n"
	for _, c := range []struct {
		command, stdin string
		status, walks  int
	}{
		{"export", "", 2, 0},
		{"export --from " + saved, "", 2, 0},
		{"export --routes --columns circuit,routes", "", 0, 1},
		{"export --columns circuit,limit_in", "", 0, 0},
		{"apply --dry-run -", withRoutes, 2, 0},
		{"apply --dry-run --routes -", withRoutes, 1, 1},
		{"apply --dry-run -", withLimits, 1, 0},
	} {
		fake := withBGP(t)
		got := runOn(fake, []byte(c.stdin), strings.Fields(c.command)...)
		refused := got.stdout == "" && strings.Contains(got.stderr, "--routes")
		if got.status != c.status || refused != (c.status == 2) || fake.Count("BGP routes") != c.walks {
			t.Errorf("%s walks %d times: %+v", c.command, fake.Count("BGP routes"), got)
		}
	}
}

func TestAnExportWithAnyNamesShowsNoDifferences(t *testing.T) {
	t.Parallel()
	r := synth.ISP(4, 2)
	for i, description := range []string{"=cmd|' /C calc'!A0", " '+49 30; \"x\" ", "a\nb\xff\\x41", "\ufeff"} {
		r.Interfaces[2+i].Description = description
	}
	folder := t.TempDir()
	must(t, synth.WriteFolder(folder, r.Files()))
	exported := run("export", "--from", folder)
	got := runOn(nil, []byte(exported.stdout), "apply", "--dry-run", "--from", folder, "-")
	if strings.Count(exported.stdout, "\n") != 5 || got != (result{stdout: "no differences\n"}) {
		t.Errorf("%+v gives %+v", exported, got)
	}
}

func TestTheAdviceForAnOldCaptureWorks(t *testing.T) {
	t.Parallel()
	refused := run("export", "--from", recorded.Path("isp"))
	_, columns, _ := strings.Cut(strings.TrimSpace(refused.stderr), "--columns ")
	got := run("export", "--from", recorded.Path("isp"), "--columns", columns)
	if refused.status != 2 || got.status != 0 || !strings.HasPrefix(got.stdout, "circuit,description,interface,fib,kind,gateway,") {
		t.Errorf("%+v, and then %+v", refused, got)
	}
}
