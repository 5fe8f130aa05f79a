package plugin_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestExportAndApply(t *testing.T) {
	t.Parallel()
	var p plugin.Plugin
	p.Load(0, synth.Tar(synth.ISP(2, 1).Files()))
	const dryRun = `{"command":"apply","dry_run":true,"columns":["change","circuit","is"],`
	for request, want := range map[string]string{
		`{"command":"export","columns":["circuit","routes"]}`:                        `"status":0,"rows":[{"circuit":"ix0:101.2","routes":"20.0.0.0/29"},`,
		dryRun + `"file":"circuit\nix0:101.2\nix0:101.3\n"}`:                         `"status":0,"rows":[]`,
		dryRun + `"file":"circuit;who\nix0:101.2;ann\n","column":"description=who"}`: `"status":1,"rows":[{"change":"set","circuit":"ix0:101.2","is":"acct-0"},{"change":"extra"`,
		dryRun + `"file":"circuit\n","prune":true}`:                                  `would remove 2 of 2`,
		dryRun + `"file":"circuit\n","prune":true,"max_remove":2}`:                   `"status":1`,
		dryRun + `"file":"circuit\n1.2\n"}`:                                          `row 2, column circuit`,
		`{"command":"apply","file":"circuit\n"}`:                                     `needs \"dry_run\"`,
	} {
		if got := strings.ReplaceAll(string(p.Query([]byte(request))), "\n", ""); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", request, got, want)
		}
	}
}
