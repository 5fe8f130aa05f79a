package fuzz

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func TestAboveMissesNobody(outer *testing.T) {
	answers := 0
	rapid.Check(outer, func(t *rapid.T) {
		r := genRouter(t)
		list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
		must(t, err)
		wanted := rapid.SampledFrom(r.Interfaces).Draw(t, "interface").Circuit
		wanted.Tags = wanted.Tags[:rapid.IntRange(0, len(wanted.Tags)).Draw(t, "tags")]
		if !wanted.Known() {
			return
		}
		if len(wanted.Tags) > 0 && rapid.Bool().Draw(t, "any trunk") {
			wanted.Trunk = ""
		}
		above := ngbridge.New(&synth.Conn{Router: r}, r.Host(list)).Above(wanted, 100)
		if above == nil {
			return
		}
		answers++
		for _, ifc := range r.Interfaces {
			if (*match.Circuit)(&wanted).Holds(ifc.Circuit) && !above[ifc.Index] {
				t.Fatalf("%s is on %v, and is not among those above %v", ifc.Name, ifc.Circuit, wanted)
			}
		}
	})
	if answers == 0 {
		outer.Error("Above never answered")
	}
}
