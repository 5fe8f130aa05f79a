package plugin_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestTop(t *testing.T) {
	var p plugin.Plugin
	r := synth.ISP(2, 0)
	p.Load(1, synth.Tar(r.Files()))
	r.Uptime, r.Unix = r.Uptime+100, r.Unix+100
	r.Named("ngeth1").Counters.InBytes += 1000
	p.Load(0, synth.Tar(r.Files()))
	for request, want := range map[string]string{
		`{"command":"top","since":1,"columns":["description","rate_in"]}`:        `"status":0,"rows":[{"description":"acct-1","rate_in":80},{"description":"acct-0","rate_in":0}]`,
		`{"command":"top","since":1,"by":"tag","columns":["tag","subscribers"]}`: `"status":0,"rows":[{"tag":101,"subscribers":2}]`,
		`{"command":"top","since":1,"args":"nobody"}`:                            `"status":1,"rows":[],"warnings":["no such subscriber`,
		`{"command":"top","since":0,"slot":1}`:                                   `takes the earlier reading`,
		`{"command":"top"}`:                                                      `top needs \"since\"`,
	} {
		if got := strings.ReplaceAll(string(p.Query([]byte(request))), "\n", ""); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", request, got, want)
		}
	}
}
