package ngbridge_test

import (
	"fmt"
	"slices"
	"strings"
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
		limits := g.Limits(port)
		if got := fmt.Sprintf("{%d %d %s} %v", limits.In, limits.Out, limits.Unknown+limits.Blocked, slices.Collect(port.Path())); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.graph, got, c.want)
		}
	}
}

func TestWhatAShaperReallyDoes(t *testing.T) {
	const (
		own     = "vlan0 downstream ix0 lower; ngeth0 ether X upper; X lower vlan0 7"
		shared  = "ngeth0 ether vlan0 7; vlan0 downstream X upper; X lower ix0 lower"
		onlyIn  = "ix0 lower X lower; ix0 upper X upper; a ix0 5; ngeth0 ether vlan0 7; vlan0 downstream a lower"
		dropped = "car node car0 drops packets of every color"
	)
	// The bytes are the actions for green, yellow and red, and the mode, for frames on their way in.
	car := func(settings ...byte) []byte {
		conf := synth.AMD64.CarRates(11, 12)
		copy(conf[32:], settings)
		return conf
	}
	for _, c := range []struct {
		graph, node string
		setting     []byte
		want        ngbridge.Limits
	}{
		{own, "car0", car(1, 1, 1, 2), ngbridge.Limits{Out: 12}},
		{own, "car0", car(1, 1, 3, 0), ngbridge.Limits{Out: 12}},
		{own, "car0", car(1, 1, 1, 3), ngbridge.Limits{In: 11, Out: 12}},
		{own, "car0", car(2, 2, 2, 2), ngbridge.Limits{In: 11, Out: 12, Blocked: dropped}},
		{shared, "car0", car(2, 2, 2, 2), ngbridge.Limits{Blocked: dropped}},
		{onlyIn, "car0", car(2, 2, 2, 2), ngbridge.Limits{Blocked: dropped}},
		{onlyIn, "car0", car(), ngbridge.Limits{}},
		{own, "pipe0", nil, ngbridge.Limits{}},
		{own, "pipe0", synth.AMD64.PipeConfig(500, 500, 0), ngbridge.Limits{In: 500, Out: 500}},
		{own, "pipe0", synth.AMD64.PipeConfig(0, 600, 1e6), ngbridge.Limits{Out: 600}},
		{own, "pipe0", synth.AMD64.PipeConfig(0, 0, 1), ngbridge.Limits{Blocked: "pipe node pipe0 loses every frame"}},
	} {
		r, nodes := sketch(synth.AMD64, strings.ReplaceAll(c.graph, "X", c.node))
		nodes[c.node].Setting = c.setting
		host := hostOf(t, r)
		g := withPaths(r, host)
		if got := g.Limits(g.Port(host.ByName("ngeth0"), nil)); got != c.want {
			t.Errorf("%q with %v: got %+v, want %+v", c.graph, c.setting, got, c.want)
		}
	}
}

// The hooks and programs are those that mpd5's IfaceSetupLimits makes for each list of rules.
func TestMPDsRules(t *testing.T) {
	const (
		session = "pppoe0 ethernet ix0 orphans; ppp0 link0 pppoe0 a; ng0 inet bpf0 iface; bpf0 ppp ppp0 inet"
		first   = "; bpf0 1-0-m car1 upper; bpf0 1-0-mi car1 lower"
		second  = "; bpf0 1-0-n bpf0 1-0-ni; bpf0 1-1-m car2 upper; bpf0 1-1-mi car2 lower"
		differs = "bpf node bpf0 has different limits for different kinds of traffic"
	)
	all := func(to string) synth.Program { return synth.Program{All: true, IfMatch: to, IfNotMatch: "ppp"} }
	some := func(to, rest string) synth.Program { return synth.Program{IfMatch: to, IfNotMatch: rest} }
	type programs = map[string]synth.Program
	for rules, c := range map[string]struct {
		more     string
		programs programs
		want     ngbridge.Limits
	}{
		"all shape":  {first, programs{"iface": all("1-0-m"), "1-0-mi": all("ppp")}, ngbridge.Limits{Out: 10}},
		"flt1 shape": {first, programs{"iface": some("1-0-m", "ppp"), "1-0-mi": all("ppp")}, ngbridge.Limits{Unknown: differs}},
		"all deny":   {"", programs{"iface": all("deny")}, ngbridge.Limits{Blocked: "bpf node bpf0 drops every packet"}},
		"flt1 deny, all shape": {
			second, programs{"iface": some("deny", "1-0-n"), "1-0-ni": all("1-1-m"), "1-1-mi": all("ppp")}, ngbridge.Limits{Out: 20},
		},
		"flt1 shape pass, all shape": {
			first + second, programs{"iface": some("1-0-m", "1-0-n"), "1-0-mi": all("ppp"), "1-0-ni": all("1-1-m"), "1-1-mi": all("ppp")},
			ngbridge.Limits{Unknown: differs},
		},
		"flt1 shape, all shape": {
			first + second, programs{"iface": some("1-0-m", "1-0-n"), "1-0-mi": all("1-1-m"), "1-0-ni": all("1-1-m"), "1-1-mi": all("ppp")},
			ngbridge.Limits{Out: 20, Unknown: differs},
		},
		"not set yet": {"", programs{"iface": {}}, ngbridge.Limits{}},
	} {
		r, nodes := sketch(synth.AMD64, session+c.more)
		for name, rate := range map[string]uint64{"car1": 10, "car2": 20} {
			if car := nodes[name]; car != nil {
				car.Setting = r.Layout.CarRates(rate, rate)
			}
		}
		c.programs["ppp"] = all("iface")
		nodes["bpf0"].Programs = c.programs
		host := hostOf(t, r)
		replayed := ngbridge.New(surveyed(t, r, host), host)
		replayed.KeepPaths = true
		for _, g := range []*ngbridge.Graph{withPaths(r, host), replayed} {
			if got := g.Limits(g.Port(host.ByName("ng0"), nil)); got != c.want {
				t.Errorf("%s: got %+v, want %+v", rules, got, c.want)
			}
		}
	}
}

func TestFaultsAndLimitsCostNoAllocationPerSubscriber(t *testing.T) {
	const subscribers = 4000
	r, nodes := sketch(synth.AMD64, "vlan0 downstream ix0 lower")
	for i := range subscribers {
		car, flows := r.AddNode("", "car"), r.AddNode("", "netflow")
		car.Setting = r.Layout.CarRates(1, 2)
		nodes["vlan0"].Filter(uint16(i+1), car, "lower")
		synth.Connect(car, "upper", flows, "iface0")
		synth.Connect(flows, "out0", r.AddEiface(fmt.Sprint("ngeth", i)).Node, "ether")
	}
	host := hostOf(t, r)
	replay := surveyed(t, r, host)
	allocations := testing.AllocsPerRun(1, func() {
		g := ngbridge.New(replay, host)
		g.KeepPaths = true
		g.Load()
		for ifc := range host.All() {
			g.Limits(g.Port(ifc, nil))
		}
	})
	if allocations > subscribers/4 {
		t.Errorf("%v allocations for %d subscribers", allocations, subscribers)
	}
}
