package plugin_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestQueries(t *testing.T) {
	var p plugin.Plugin
	after := synth.ISP(3, 1)
	after.Named("ngeth1").Flags &^= parse.InterfaceUp
	for slot, r := range []*synth.Router{synth.ISP(3, 1), after, synth.ISP(1, 0), synth.ISP(1, 0)} {
		p.Load(int32(slot), synth.Tar(r.Files()))
	}
	p.Drop(3)
	for request, want := range map[string]string{
		`{"command":"show","args":"20.0.0.9","columns":["description","circuit"]}`:                 "0 [map[circuit:ix0:101.3 description:acct-1]]",
		`{"command":"show","args":"acct-1","slot":[0,1],"columns":"status"}`:                       "0 [map[status:active] map[status:down]]",
		`{"command":"list","args":"10.0.0.2","slot":[0,2],"columns":"interface"}`:                  "0 [map[interface:ngeth0] map[interface:ngeth0]]",
		`{"command":"diff","by":"subscriber","before":0,"after":1,"columns":"before_description"}`: "1 [map[before_description:acct-1]]",
		`{"command":"list","args":"192.0.2.1"}`:                                                    "1 []",
		`{"command":"list","slot":3}`:                                                              "2 []",
		`{"command":"list","slot":[0,0]}`:                                                          "2 []",
		`{"command":"list","all":true}`:                                                            "2 []",
		`{"command":"metrics","slot":[0,1]}`:                                                       "2 []",
		`{"command":"diff","before":0}`:                                                            "2 []",
		`{"command":"check","slot":3}`:                                                             "3 []",
	} {
		var reply struct {
			Status int
			Rows   []map[string]any
		}
		text := p.Query([]byte(request))
		if err := json.Unmarshal(text, &reply); err != nil || fmt.Sprint(reply.Status, reply.Rows) != want {
			t.Errorf("%s gives %s, want %s", request, text, want)
		}
	}
}
