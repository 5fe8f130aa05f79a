package ngbridge_test

import (
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestOneCircuitIsFoundFromItsTrunk(t *testing.T) {
	r := synth.QinQ(3000, 0)
	r.Named("ngeth1500").Name = []byte("renamed")
	host, conn := hostOf(t, r), &synth.Conn{Router: r}
	above := ngbridge.New(conn, host).Above(ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{102, 502}}, 8)
	if !above[r.Named("renamed").Index] || len(above) != 2 || conn.Asked > 15 {
		t.Errorf("%v, in %d questions", above, conn.Asked)
	}
}

// A jail with a network card of its own is the usual cause, since the kernel counts its ether node too.
func TestEtherNodesThatNoNameLeadsToCostOneList(t *testing.T) {
	for name, change := range map[string]func(*synth.Router){
		"the trunk's node has another name": func(r *synth.Router) { r.Rename(r.Named("ix0").Node, "uplink") },
		"an ngeth has an ether node":        func(r *synth.Router) { r.AddNode("", ngbridge.TypeEther).Interface = &r.Named("ngeth1").Interface },
	} {
		r := synth.QinQ(100, 0)
		change(r)
		wanted, conn := r.Named("ngeth5"), &synth.Conn{Router: r, Limit: 1 << 20}
		if above := ngbridge.New(conn, hostOf(t, r)).Above(wanted.Circuit, 8); !above[wanted.Index] || len(above) != 2 || conn.Asked > 20 {
			t.Errorf("%s: %v, in %d questions", name, above, conn.Asked)
		}
	}
}

func TestAboveGivesUpWhereItCouldMissSomebody(t *testing.T) {
	for name, change := range map[string]func(*synth.Router){
		"the list of nodes is needed, and too long": func(r *synth.Router) { r.Rename(r.Named("ix0").Node, "uplink") },
		"tags are rotated somewhere":                func(r *synth.Router) { r.AddNode("", "vlan_rotate") },
		"a node does not answer":                    func(r *synth.Router) { r.Named("ngeth1").Node.Hooks[0].Peer.Gone = true },
	} {
		r := synth.QinQ(100, 0)
		change(r)
		if above := ngbridge.New(&synth.Conn{Router: r, Limit: 6000}, hostOf(t, r)).Above(ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{101, 7}}, 8); above != nil {
			t.Errorf("%s: %v", name, above)
		}
	}
}
