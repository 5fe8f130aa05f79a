package ngbridge_test

import (
	"fmt"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func TestAHostOnAnIfBridgeHasItsMembersCircuit(t *testing.T) {
	r, _ := sketch(synth.AMD64, "ix0; a ix0 5; b ix0 6; above bridge0 9")
	bridge := r.AddInterface("bridge0", parse.IfBridge)
	r.Attach(bridge, ngbridge.TypeEther)
	bridge.Hosts = map[string]string{"in-a..": "a", "in-b..": "b", "lost..": "c"}
	r.Interfaces[3].Flags = 0
	host := hostOf(t, r)
	g := ngbridge.New(&synth.Conn{Router: r}, host)
	for _, c := range []struct{ of, mac, want string }{
		{"bridge0", "in-a..", "ix0:5 a 0"},
		{"bridge0", "in-b..", "ix0:6 b 1"},
		{"bridge0", "lost..", "the member of bridge bridge0, c, has gone  0"},
		{"bridge0", "absent", "bridge bridge0 has not heard this MAC on one of its members  0"},
		{"bridge0", string(bridge.MAC), "bridge0 is a bridge, so each host has the circuit of the member that it is behind  0"},
		{"above", "in-a..", "what bridge bridge0 does to the tags above it is not known  0"},
	} {
		port, member := g.Port(host.ByName(c.of), parse.MAC(c.mac)), ""
		if port.Member != nil {
			member = string(port.Member.Name)
		}
		if got := fmt.Sprint(outcome(port), " ", member, " ", port.Outage); got != c.want {
			t.Errorf("%q on %s: got %q, want %q", c.mac, c.of, got, c.want)
		}
	}
}

func TestAnOutageBelowReachesThePort(t *testing.T) {
	for _, c := range []struct {
		what   string
		change func(r *synth.Router)
		want   ngbridge.Outage
	}{
		{"nothing", func(*synth.Router) {}, ngbridge.NoOutage},
		{"the trunk is off", func(r *synth.Router) { r.Interfaces[1].Flags = 0 }, ngbridge.TrunkDown},
		{"the trunk lacks carrier", func(r *synth.Router) { r.Interfaces[1].LinkState = parse.LinkDown }, ngbridge.TrunkDown},
		{"a vlan(4) between is off", func(r *synth.Router) { r.Interfaces[2].Flags = 0 }, ngbridge.LinkDown},
		{"a lagg has no port", func(r *synth.Router) { r.Interfaces[1].MAC = make(parse.MAC, 6) }, ngbridge.TrunkDown},
		{"a lagg's only port is off", func(r *synth.Router) { addLaggPort(r, 0) }, ngbridge.TrunkDown},
		{"one of a lagg's ports is off", func(r *synth.Router) { addLaggPort(r, 0); addLaggPort(r, parse.InterfaceUp) }, ngbridge.NoOutage},
	} {
		r, _ := sketch(synth.AMD64, "ix0; a ix0 5; vlan0 downstream a lower; ngeth0 ether vlan0 7")
		c.change(r)
		host := hostOf(t, r)
		if port := ngbridge.New(&synth.Conn{Router: r}, host).Port(host.ByName("ngeth0"), nil); port.Outage != c.want || outcome(port) != "ix0:5.7" {
			t.Errorf("when %s: %+v", c.what, port)
		}
	}
}

func addLaggPort(r *synth.Router, flags parse.InterfaceFlags) {
	port := r.AddInterface(fmt.Sprint("port", len(r.Interfaces)), parse.IfLAG)
	port.MAC, port.Flags = r.Interfaces[1].MAC, flags
}

// wideBridge returns a bridge with many subscribers' links, and as many ways
// down: all to one circuit, or each to its own.
func wideBridge(links int, forked bool) *synth.Router {
	r, nodes := sketch(synth.AMD64, "vlan0 downstream ix0 lower; pppoe0 ethernet vlan0 4000; bridge0")
	bridge := nodes["bridge0"]
	bridge.Hosts = map[string]string{}
	for i := range links {
		subscriber, down := r.AddEiface(fmt.Sprint("ngeth", i)), fmt.Sprint("uplink", i)
		synth.Connect(bridge, fmt.Sprint("link", i), subscriber.Node, "ether")
		subscriber.Circuit = ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{4000}}
		if forked {
			subscriber.Circuit.Tags[0] = uint16(1 + i%3999)
			nodes["vlan0"].Filter(subscriber.Circuit.Tags[0], bridge, down)
			bridge.Hosts[string(subscriber.MAC)] = down
		} else {
			synth.Connect(bridge, down, nodes["pppoe0"], down)
		}
	}
	return r
}

func portsOfWideBridge(tb testing.TB, r *synth.Router, host ngbridge.Host) {
	g := ngbridge.New(&synth.Conn{Router: r}, host)
	g.Load()
	for _, ifc := range r.Interfaces[2:] {
		if port := g.Port(host.ByIndex(ifc.Index), ifc.MAC); !port.Circuit.Equal(ifc.Circuit) {
			tb.Fatalf("%s: %+v", ifc.Name, port)
		}
	}
}

func TestABridgeOfManyLinks(t *testing.T) {
	for _, forked := range []bool{false, true} {
		r := wideBridge(300, forked)
		portsOfWideBridge(t, r, hostOf(t, r))
	}
}

// BenchmarkWideBridge should take ten times as long for ten times the links.
func BenchmarkWideBridge(b *testing.B) {
	for _, forked := range []bool{false, true} {
		for _, links := range []int{3000, 30000} {
			b.Run(fmt.Sprintf("forked=%v/links=%d", forked, links), func(b *testing.B) {
				r := wideBridge(links, forked)
				host := hostOf(b, r)
				for b.Loop() {
					portsOfWideBridge(b, r, host)
				}
			})
		}
	}
}
