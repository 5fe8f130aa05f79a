package ngbridge_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestLimitsAndPaths(t *testing.T) {
	const (
		trunk   = "vlan0 downstream ix0 lower;"
		session = trunk + "pppoe0 ethernet vlan0 7; ppp0 link0 pppoe0 a; ng0 inet bpf0 iface; bpf0 ppp tcpmss0 out; tcpmss0 in ppp0 inet;"
		viaBPF  = " [ng0 bpf0 tcpmss0 ppp0 pppoe0 vlan0 ix0]"
	)
	// Node carN lets N1 bits a second through from its lower hook, and N2 from its upper.
	for _, c := range []struct{ of, graph, want string }{
		{"ngeth0", trunk + "ngeth0 ether car1 upper; car1 lower vlan0 7", "{11 12 } [ngeth0 car1 vlan0 ix0]"},
		{"ngeth0", trunk + "ngeth0 ether car1 lower; car1 upper vlan0 7", "{12 11 } [ngeth0 car1 vlan0 ix0]"},
		{"ngeth0", trunk + "ngeth0 ether car2 upper; car2 lower car1 upper; car1 lower vlan0 7", "{11 12 } [ngeth0 car2 car1 vlan0 ix0]"},
		{"ngeth0", "ngeth0 ether vlan0 7; vlan0 downstream car1 upper; car1 lower ix0 lower", "{0 0 } [ngeth0 vlan0 car1 ix0]"},
		{"a", "ix0; a ix0 5; a upper car1 upper; car1 lower a lower", "{11 12 } [a car1 ix0]"},
		{"a", trunk + "ngeth0 ether car1 upper; car1 lower vlan0 7; a ngeth0 5", "{0 0 } [a ngeth0 car1 vlan0 ix0]"},
		{"ngeth0", trunk + "ngeth0 ether car3 upper; car3 lower vlan0 7", "{0 0 car node car3 limits packets a second, and not bits} [ngeth0 car3 vlan0 ix0]"},
		{"ngeth0", trunk + "ngeth0 ether car4 upper; car4 lower vlan0 7", "{0 0 the rates of car node car4 are not known} [ngeth0 car4 vlan0 ix0]"},
		{"ng0", session + "bpf0 0-0-m car1 upper; bpf0 0-0-mi car1 lower; bpf0 1-0-m car2 upper; bpf0 1-0-mi car2 lower", "{12 22 }" + viaBPF},
		{"ng0", session + "bpf0 1-0-m car1 upper; bpf0 1-0-mi car1 lower; bpf0 1-1-m car2 upper; bpf0 1-1-mi car2 lower", "{0 0 bpf node bpf0 has different limits for different kinds of traffic}" + viaBPF},
		{"ng0", session + "bpf0 there car1 upper; bpf0 back car1 lower", "{0 0 which direction car node car1 limits is not known}" + viaBPF},
	} {
		r, nodes := sketch(synth.AMD64, c.graph)
		for n := range uint64(3) {
			if car := nodes[fmt.Sprint("car", n+1)]; car != nil {
				car.Setting = r.Layout.CarRates(10*n+11, 10*n+12)
			}
		}
		if car := nodes["car3"]; car != nil {
			car.Setting[36], car.Setting[76] = 2, 2 // This is NG_CAR_COUNT_PACKETS in both directions.
		}
		host := hostOf(t, r)
		g := ngbridge.New(&synth.Conn{Router: r}, host)
		g.KeepPaths = true
		port := g.Port(host.ByName(c.of), nil)
		if got := fmt.Sprint(g.Limits(port), slices.Collect(port.Path())); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.graph, got, c.want)
		}
	}
}
