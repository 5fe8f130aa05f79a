package plugin_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestEverybodyOnSeveralRouters(t *testing.T) {
	var p plugin.Plugin
	p.Load(0, synth.Tar(synth.QinQ(2, 1).Files()))
	p.Load(1, synth.Tar(synth.QinQ(8, 0).Files()))
	p.Load(2, synth.QinQ(1, 1).Files()["arp.bin"]) // It has neither interfaces nor nodes.
	for request, want := range map[string]string{
		`{"command":"show","columns":"interface"}`:                                    `{"status":0,"rows":[{"interface":"ngeth0"},{"interface":"ngeth1"}],`,
		`{"command":"show","slot":[0,1],"status":"active","columns":"interface"}`:     `{"status":0,"rows":[{"interface":"ngeth0"},{"interface":"ngeth1"}],`,
		`{"command":"show","status":["down","blocked"]}`:                              `{"status":1,"rows":[]`,
		`{"command":"show","status":"online"}`:                                        `{"status":2,"rows":[]`,
		`{"command":"show","slot":[0,2,1],"summary":true,"columns":"subscribers"}`:    `{"status":2,"rows":[{"subscribers":2},{"subscribers":8}],`,
		`{"command":"nodes","slot":[2,0,1],"args":"ngeth7","columns":"router"}`:       `{"status":2,"rows":[{"router":"slot1file1"}],`,
		`{"command":"check","slot":[0,1],"skip":"silent-circuit","columns":"router"}`: `{"status":2,"rows":[{"router":"slot1file1"}],`,
	} {
		if reply := strings.Join(strings.Fields(string(p.Query([]byte(request)))), ""); !strings.HasPrefix(reply, want) {
			t.Errorf("%s gives %s", request, reply)
		}
	}
}
