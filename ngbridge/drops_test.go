package ngbridge_test

import (
	"fmt"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestDrops(t *testing.T) {
	const (
		trunk   = "vlan0 downstream ix0 lower;"
		session = trunk + "pppoe0 ethernet vlan0 7; ppp0 link0 pppoe0 a; ng0 inet bpf0 iface; bpf0 ppp ppp0 inet;"
	)
	for _, c := range []struct{ of, graph, want string }{
		{"ngeth0", trunk + "ngeth0 ether car1 upper; car1 lower vlan0 7", "{1 true} {2 true}"},
		{"ngeth0", trunk + "ngeth0 ether car1 lower; car1 upper vlan0 7", "{2 true} {1 true}"},
		{"ngeth0", trunk + "ngeth0 ether pipe1 upper; pipe1 lower car1 upper; car1 lower vlan0 7", "{301 true} {502 true}"},
		{"ngeth0", trunk + "ngeth0 ether vlan0 7", "{0 false} {0 false}"},
		{"ngeth0", "ngeth0 ether vlan0 7; vlan0 downstream car1 upper; car1 lower ix0 lower", "{0 false} {0 false}"},
		{"ng0", session + "bpf0 0-0-m car1 lower; bpf0 0-0-mi car1 upper; bpf0 1-0-m car2 upper; bpf0 1-0-mi car2 lower", "{1 true} {20 true}"},
		{"ng0", session + "bpf0 1-0-m car1 upper; bpf0 1-0-mi car1 lower; bpf0 1-1-m car2 upper; bpf0 1-1-mi car2 lower", "{0 false} {22 true}"},
	} {
		r, nodes := sketch(synth.AMD64, c.graph)
		for name, drops := range map[string][2]uint64{"car1": {1, 2}, "car2": {10, 20}, "pipe1": {300, 500}} {
			if n := nodes[name]; n != nil {
				n.Drops.FromLower, n.Drops.FromUpper = drops[0], drops[1]
			}
		}
		host := hostOf(t, r)
		g := ngbridge.New(&synth.Conn{Router: r}, host)
		g.KeepPaths = true
		shapers := g.AppendShapers(nil, g.Port(host.ByName(c.of), nil))
		ngbridge.New(&synth.Conn{Router: r}, nil).CountDrops(shapers)
		if got := fmt.Sprint(ngbridge.DropsOf(shapers)); got != c.want {
			t.Errorf("%q: got %s, want %s", c.graph, got, c.want)
		}
	}
}

func TestAShaperThatChangesOrGoes(t *testing.T) {
	r := synth.QinQ(1, 0)
	car := r.Shape(r.Named("ngeth0"), 1000, 2000)
	host := hostOf(t, r)
	g := ngbridge.New(&synth.Conn{Router: r}, host)
	g.KeepPaths = true
	port := g.Port(host.ByName("ngeth0"), nil)
	shapers, kept := g.AppendShapers(nil, port), port.Detached()
	if g.HasChanged(shapers[0]) || kept.Circuit.String() != "ix0:101.2" || kept.Node == port.Node || kept.Node.ID != port.Node.ID {
		t.Errorf("at first the shapers are %+v, and the port is %+v", shapers, kept)
	}
	car.Setting = r.Layout.CarRates(1000, 3000)
	if !g.HasChanged(shapers[0]) {
		t.Error("a new limit is no change")
	}
	r.Shutdown(car)
	g.CountDrops(shapers)
	if in, out := ngbridge.DropsOf(shapers); in.Known || out.Known {
		t.Errorf("a shaper that has gone dropped %v and %v", in, out)
	}
}

// batching notes what is announced to it.
type batching struct {
	*synth.Conn
	batches []int
}

func (b *batching) Prefetch(nodes []ngmsg.ID, q ngmsg.Question) {
	if q == ngmsg.CarCounters {
		b.batches = append(b.batches, len(nodes))
	}
}

func TestManyShapersAreAnnouncedTogether(t *testing.T) {
	r := synth.QinQ(250, 0)
	for _, ifc := range r.Interfaces[2:] {
		r.Shape(ifc, 1, 1).Drops.FromLower = 2
	}
	host, conn := hostOf(t, r), &batching{Conn: &synth.Conn{Router: r}}
	g := ngbridge.New(conn, host)
	g.KeepPaths = true
	var shapers []ngbridge.Shaper
	for _, ifc := range r.Interfaces[2:] {
		shapers = g.AppendShapers(shapers, g.Port(host.ByIndex(ifc.Index), nil))
	}
	g.CountDrops(shapers)
	if in, _ := ngbridge.DropsOf(shapers); in.Packets != 500 || fmt.Sprint(conn.batches) != "[250]" {
		t.Errorf("%v were dropped, as announced in groups of %v", in, conn.batches)
	}
}
