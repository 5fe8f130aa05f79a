package ngbridge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestSessionsThatShareANode(t *testing.T) {
	const sessions = 300
	for shared, want := range map[string]string{"netflow0": "ix0:%[1]d", "bpf0": "the filters at tcpmss node tcpmss%[1]d have more than 256 hooks"} {
		graph := "vlan0 downstream ix0 lower"
		for n := 1; n <= sessions; n++ {
			graph += fmt.Sprintf("; ng%[1]d inet tcpmss%[1]d out; tcpmss%[1]d in %[2]s out%[1]d; %[2]s iface%[1]d ppp%[1]d inet;"+
				"ppp%[1]d link0 pppoe%[1]d a; pppoe%[1]d ethernet vlan0 %[1]d", n, shared)
		}
		r, _ := sketch(synth.AMD64, graph)
		host := hostOf(t, r)
		// One by one, loaded whole, and with a socket too small for the shared node's list.
		for _, c := range []struct {
			limit int
			load  bool
		}{{0, false}, {0, true}, {60_000, false}, {60_000, true}} {
			g := ngbridge.New(&synth.Conn{Router: r, Own: r.NextID, Limit: c.limit}, host)
			if c.load {
				g.Load()
			}
			for n := 1; n <= sessions; n++ {
				got := outcome(g.Port(host.ByName(fmt.Sprint("ng", n)), nil))
				if got != fmt.Sprintf(want, n) && (shared != "bpf0" || !strings.Contains(got, "does not fit a socket")) {
					t.Fatalf("ng%d through %s, %+v: %s", n, shared, c, got)
				}
			}
		}
	}
}
