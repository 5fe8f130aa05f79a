package plugin_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestCheckIgnoresWhomAKeyFinds(t *testing.T) {
	var p plugin.Plugin
	p.Load(0, synth.Tar(synth.QinQ(8, 0).Files()))
	for request, want := range map[string]string{
		`{"command":"check"}`:                    `{"status":2,`,
		`{"command":"check","ignore":"ix0:101"}`: `{"status":0,"rows":[]`,
		`{"command":"check","ignore":[""]}`:      `{"status":3,`,
	} {
		if reply := string(p.Query([]byte(request))); !strings.HasPrefix(reply, want) {
			t.Errorf("%s gives %s", request, reply)
		}
	}
}

func TestMetricsAreRows(t *testing.T) {
	var p plugin.Plugin
	p.Load(0, synth.Tar(synth.ISP(3, 0).Files()))
	for request, want := range map[string]string{
		`{"command":"metrics"}`:                       `{"name":"ngarp_subscribers","labels":{"trunk":"ix0","tag":"101","transport":"ethernet"},"value":3}`,
		`{"command":"metrics","per_subscriber":true}`: `"description":"acct-2","circuit":"ix0:101.4","trunk":"ix0","tag":"101","transport":"ethernet"},"value":10}`,
		`{"command":"metrics","columns":"name"}`:      `{"name":"ngarp_trunk_up"}`,
	} {
		if reply := string(p.Query([]byte(request))); !strings.HasPrefix(reply, `{"status":0,`) || !strings.Contains(reply, want) {
			t.Errorf("%s gives %s", request, reply)
		}
	}
}
