package iface_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
)

// newCircuitModel has ngeth0 to ngeth2 on ix0:100.10 to ix0:100.12, ngeth3 on longtrunk10:100.12,
// ngeth4 on longtrunk10:100.1000, a session on ix0:400, and vlan7 on ix0:7.
func newCircuitModel(t *testing.T) *model {
	m := newModel(t)
	for trunk, tags := range []map[uint16]string{{10: "ngeth0", 11: "ngeth1", 12: "ngeth2"}, {12: "ngeth3", 1000: "ngeth4"}} {
		root, outer := m.AddNode(fmt.Sprint("root", trunk), "vlan"), m.AddNode("", "vlan")
		root.Filter(100, outer, "downstream")
		for tag, name := range tags {
			outer.Filter(tag, m.Named(name).Node, "ether")
		}
		if trunk == 0 {
			server := m.AddNode("", "pppoe")
			root.Filter(400, server, "ethernet")
			m.AddSession(server, "ng1", "ann", netip.MustParseAddr("100.70.0.1"))
		}
	}
	m.AddTrunk("longtrunk10")
	m.wire("ix0:lower root0:downstream, longtrunk10:lower root1:downstream")
	m.command("create vlan7 vlan 7 vlandev ix0")
	m.Calls = nil
	return m
}

// withMTU names the interfaces that have the MTU 1400.
func (m *model) withMTU() string {
	var names []string
	for _, ifc := range m.Interfaces {
		if ifc.MTU == 1400 {
			names = append(names, string(ifc.Name))
		}
	}
	return strings.Join(names, " ")
}

func TestACircuitStandsForOneInterface(t *testing.T) {
	for _, c := range []struct{ word, changed, err string }{
		{"ix0:100.12", "ngeth2", ""},
		{"100.11", "ngeth1", ""},
		{"longtrunk10:100.1000", "ngeth4", ""},
		{"ix0:7", "vlan7", ""},
		{"100.12", "", "2 interfaces: ngeth2 on ix0:100.12, ngeth3 on longtrunk10:100.12"},
		{"ix0:400", "", "carries the PPP session ng1"},
		{"ix0:100", "", "no interface has that name or that circuit"},
		{"ix0:100.13", "", "no interface has that name or that circuit"},
		{"ix0:", "", "interface ix0: does not exist"},
		{"7", "", "interface 7 does not exist"},
	} {
		for _, run := range []func(*model, string) outcome{(*model).command, (*model).batch} {
			m := newCircuitModel(t)
			if o := run(m, "set "+c.word+" mtu 1400"); !says(o.err, c.err) || m.withMTU() != c.changed {
				t.Errorf("%s changed %q: %+v", c.word, m.withMTU(), o)
			}
		}
	}
}

func TestANameComesBeforeACircuitAndCostsNoMore(t *testing.T) {
	for _, run := range []func(*model, string) outcome{(*model).command, (*model).batch} {
		var calls [][]string
		for _, name := range []string{"plain", "ix0:100.10"} {
			m := newCircuitModel(t)
			m.command("set ngeth5 name " + name)
			m.Calls = nil
			if o := run(m, "set "+name+" mtu 1400"); o.err != "" || m.withMTU() != name {
				t.Errorf("%s changed %q: %+v", name, m.withMTU(), o)
			}
			calls = append(calls, m.Calls)
		}
		if !slices.Equal(calls[0], calls[1]) {
			t.Errorf("the calls differ: %q", calls)
		}
	}
}

func TestACircuitIsRefusedWithoutNetgraph(t *testing.T) {
	m := newCircuitModel(t)
	m.Before = func(call string) error { return map[string]error{"open netgraph": kernel.EPERM}[call] }
	for _, command := range []string{"destroy ix0:100.10", "destroy ix0:7"} {
		if o := m.batch(command); !strings.Contains(o.err, "not all circuits are known") || o.writes != 0 || m.removed != nil {
			t.Errorf("%s: %+v", command, o)
		}
	}
}

// Each batch is also cut off after each of its lines, and then run whole.
func TestACircuitFollowsItsInterfaceThroughABatch(t *testing.T) {
	for batch, want := range map[string]string{
		"set ngeth0 name old; set ngeth1 name ngeth0; set 100.10 mtu 1400": "old",
		"set ngeth0 name old; set ngeth1 name ngeth0; set 100.11 mtu 1400": "ngeth0",
		"set 100.10 name a; set a name b; set 100.10 mtu 1400":             "b",
		"set 100.10 mtu 1300; set ngeth0 name a; set a mtu 1400":           "a",
		"set ngeth0 mtu 1300; set 100.10 mtu 1400":                         "ngeth0",
		"set 100.11 name ix0:100.10; set ix0:100.10 mtu 1400":              "ix0:100.10",
		"destroy ix0:7; set 100.10 name vlan7 mtu 1400":                    "vlan7",
	} {
		lines := strings.Split(batch, ";")
		for cut := range lines {
			m := newCircuitModel(t)
			m.batch(strings.Join(lines[:cut], ";"))
			first, second := m.batch(batch), m.batch(batch)
			if first.err != "" || second.err != "" || second.writes != 0 || m.withMTU() != want {
				t.Errorf("%s, after %d lines of it, changed %q: %+v, and then %+v", batch, cut, m.withMTU(), first, second)
			}
		}
	}
}

func TestACircuitNeverReachesAnotherInterface(t *testing.T) {
	for batch, want := range map[string]string{
		"destroy vlan7; set ngeth5 name vlan7; set ix0:7 mtu 1400": "line 3: ix0:7 is the circuit of vlan7, which an earlier line destroys",
		"set ngeth0 name ix0; set 100.10 mtu 1400":                 "line 2: ix0 is not the interface that had the circuit ix0:100.10",
		"set ix0:7 mtu 1400; create vlan8 vlan 7 vlandev ngeth9":   "line 1: the batch gives a tag of ix0:7 to a VLAN",
		"destroy 100.12": "line 1: 100.12 is the circuit of 2 interfaces",
	} {
		m := newCircuitModel(t)
		m.keepsGoing = true
		if o := m.batch(batch); !strings.Contains(o.notes, want) || m.withMTU() != "" || m.removed != nil {
			t.Errorf("%s changed %q: %+v", batch, m.withMTU(), o)
		}
	}
}

func TestManyCircuitsShareOneReading(t *testing.T) {
	m := newCircuitModel(t)
	o := m.batch("destroy 100.10; destroy 100.11; destroy ix0:100.12; destroy longtrunk10:100.12; destroy 100.1000")
	// One socket is the reading's, and the other sends the shutdowns.
	if o != (outcome{writes: 5}) || strings.Join(m.removed, " ") != "ngeth0 ngeth1 ngeth2 ngeth3 ngeth4" || m.Count("open netgraph") != 2 {
		t.Errorf("removed %v with %d sockets: %+v", m.removed, m.Count("open netgraph"), o)
	}
}
