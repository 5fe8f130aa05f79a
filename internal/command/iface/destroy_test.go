package iface_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

// wire builds a graph from connections such as "ngeth0:ether car1:upper". A new
// node gets its type from its name.
func (m *model) wire(connections string) {
	node := func(end string) (*synth.Node, string) {
		name, hook, _ := strings.Cut(end, ":")
		for _, n := range m.Nodes {
			if n.Name == name {
				return n, hook
			}
		}
		return m.AddNode(name, ngbridge.NodeType(strings.TrimRight(name, "0123456789"))), hook
	}
	for connection := range strings.SplitSeq(connections, ",") {
		ends := strings.Fields(connection)
		a, hook := node(ends[0])
		b, peerHook := node(ends[1])
		synth.Connect(a, hook, b, peerHook)
	}
}

func TestDestroyWithItsCircuit(t *testing.T) {
	const others = ", ngeth1:ether vlan1:v11, vlan1:downstream ix0:lower"
	for _, c := range []struct{ graph, removed, notes string }{
		{"ngeth0:ether vlan1:v10", "ngeth0", ""},
		{"ngeth0:ether car1:upper, car1:lower tee1:right, tee1:left vlan1:v10, tee1:left2right hole1:x", "ngeth0 car1 tee1 hole1", ""},
		{"ngeth0:ether bpf1:a, bpf1:m car1:upper, bpf1:n car1:lower, bpf1:x bpf1:y, bpf1:b vlan1:v10", "ngeth0 bpf1 car1", ""},
		{"ngeth0:ether vlan2:v10, vlan2:downstream vlan1:v100", "ngeth0", ""},
		{"ngeth0:ether car1:upper, car1:lower bridge1:link0, bridge1:link1 vlan1:v10", "ngeth0 car1", ""},
		{"ngeth0:ether netflow1:out1, netflow1:iface1 car1:upper, car1:lower vlan1:v10, ngeth2:ether netflow1:out10, netflow1:iface10 vlan1:v12", "ngeth0 car1", ""},
		{"ngeth0:ether tee1:left2right, tee1:right ngeth2:ether, tee1:left vlan1:v12", "ngeth0", "leaves the tee node tee1, which may serve others"},
		{"ngeth0:ether car1:upper, car1:lower ngeth2:ether", "ngeth0 car1", "leaves the eiface node ngeth2"},
		{"ngeth0:ether etf1:a, etf1:downstream vlan1:v10", "ngeth0", "leaves the etf node etf1"},
	} {
		m := newModel(t)
		m.wire(c.graph + others)
		if o := m.command("destroy ngeth0 --circuit"); o.err != "" || !says(o.notes, c.notes) || strings.Join(m.removed, " ") != c.removed {
			t.Errorf("%s: removed %v, %+v", c.graph, m.removed, o)
		}
	}
}

func TestDestroySaysWhatIsLeft(t *testing.T) {
	m := newModel(t)
	m.wire("ngeth0:ether car1:upper, car1:lower vlan1:v10, ngeth1:ether vlan1:v11")
	const want = "ngeth0 is gone, and leaves the car node car1, and hook v10 of the vlan node vlan1 with its VLAN filter; " +
		"destroy --circuit would have removed that too, and so does: ngctl shutdown '[d]:'\n"
	if o := m.batch("destroy ngeth0; destroy ngeth1"); o != (outcome{notes: want, writes: 2}) || strings.Join(m.removed, " ") != "ngeth0 ngeth1" {
		t.Errorf("removed %v, %+v", m.removed, o)
	}
}

func TestACircuitThatCannotBeReadStaysWhole(t *testing.T) {
	m := newModel(t)
	m.wire("ngeth0:ether car1:upper, car1:lower vlan1:v10")
	m.Nodes[len(m.Nodes)-2].Gone = true
	if o := m.command("destroy ngeth0 --circuit"); !strings.Contains(o.err, "nothing was removed") || m.removed != nil {
		t.Errorf("removed %v, %+v", m.removed, o)
	}
	m.Before = func(call string) error { return map[string]error{"open netgraph": kernel.EAFNOSUPPORT}[call] }
	if o := m.command("destroy ngeth0"); !strings.Contains(o.err, "ng_socket is not loaded") {
		t.Errorf("%+v", o)
	}
}

func TestManyDestroysShareOneReadingOfTheGraph(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // Readings are counted by their sockets, and each CPU may open one.
	m := newModel(t)
	var lines []string
	for i := range 100 {
		m.AddEiface(fmt.Sprint("ngeth", 10+i)).Name = fmt.Append(nil, "cust", i)
		lines = append(lines, fmt.Sprint("destroy cust", i))
	}
	if o := m.batch(strings.Join(lines, ";")); o != (outcome{writes: 100}) || len(m.removed) != 100 || m.removed[99] != "ngeth109" || m.Count("open netgraph") > 6 {
		t.Errorf("%d nodes were removed, with %d readings: %+v", len(m.removed), m.Count("open netgraph"), o)
	}
}

func TestOnFreeBSD13ANodeIsIdleBeforeItIsShutDown(t *testing.T) {
	m := newModel(t)
	m.Layout = synth.AMD64On13
	m.wire("ngeth0:ether vlan1:v10")
	ifc := m.Named("ngeth0")
	o := m.command("destroy ngeth0")
	if last := len(m.Writes) - 1; o.err != "" || ifc.Up() || last < 3 || m.Writes[1].What != `rmhook "ether"` || m.Writes[last].What != `shutdown ""` {
		t.Errorf("%+v, after %v", o, m.Writes)
	}
}

func TestDestroySaysThatMpdWasNotTold(t *testing.T) {
	m := newModel(t)
	m.wire("ng0:inet ppp1:inet")
	m.Nodes[len(m.Nodes)-1].Name = "mpd123-B1"
	if o := m.command("destroy --circuit ng0"); o.err != "" || !strings.Contains(o.notes, "ng0 was a session of mpd5") {
		t.Errorf("%+v", o)
	}
}
