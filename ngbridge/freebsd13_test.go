package ngbridge_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// fragileRouter has ngeth and PPPoE subscribers, every other one renamed, and last an iface node with no hook.
func fragileRouter() *synth.Router {
	r := synth.QinQ(100, 0)
	r.Layout = synth.AMD64On13
	r.Named("ix0").Baudrate = 25e9 // No ngeth has this speed, so the trunk needs no search to be one.
	server := r.AddNode("", ngbridge.TypePPPoE)
	r.Nodes[0].Filter(400, server, "ethernet")
	for i := range 20 {
		session := r.AddSession(server, fmt.Sprint("ng", i), "", netip.AddrFrom4([4]byte{10, 9, 0, byte(i)}))
		session.Circuit = ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{400}}
	}
	for i := 2; i < len(r.Interfaces); i += 2 {
		r.Interfaces[i].Name = fmt.Append(nil, "renamed", i)
	}
	r.Attach(r.AddInterface("ng20", parse.IfVirtual), ngbridge.TypeIface)
	return r
}

func TestAFragileKernelsNodesAreAskedOnlyAlongAHook(t *testing.T) {
	r := fragileRouter()
	host, conn := hostOf(t, r), &synth.Conn{Router: r, Own: r.NextID}
	checkSurvey(t, conn, host, 200)

	for _, ifc := range r.Interfaces[1:] {
		located := ngbridge.New(conn, host)
		located.Locate = func(asked *parse.Interface) (ngbridge.Address, bool) {
			return ngbridge.Address{ID: r.Interfaces[asked.Index-1].Node.ID}, true
		}
		for way, g := range map[string]*ngbridge.Graph{"searched": ngbridge.New(conn, host), "located": located} {
			if port := g.Port(host.ByIndex(ifc.Index), nil); !port.Circuit.Equal(ifc.Circuit) {
				t.Errorf("%s, %s: %+v", ifc.Name, way, port)
			}
		}
	}
	if port := ngbridge.New(conn, host).Port(host.ByName("ng20"), nil); port.Node == nil || port.Certainty != ngbridge.Unconfirmed {
		t.Errorf("the node that has no hook to be asked along: %+v", port)
	}
	if found := ngbridge.New(conn, host).Above(r.Interfaces[7].Circuit, 8); !found[r.Interfaces[7].Index] {
		t.Errorf("above one circuit are %v", found)
	}
	if len(conn.Endangered) > 0 {
		t.Errorf("%d questions went straight to a node, the first to %s", len(conn.Endangered), conn.Endangered[0].Name)
	}
}

func TestASearchOfAFragileKernelSaysWhatItPassedOver(t *testing.T) {
	r := fragileRouter()
	// The list of an ng_vlan node's hooks fits, and that of all nodes does not.
	for range 100 {
		r.AddNode("", ngbridge.TypeHole)
	}
	host, conn := hostOf(t, r), &synth.Conn{Router: r, Own: r.NextID, Limit: 14000}
	g := ngbridge.New(conn, host)
	if wrong := wrongCircuits(r, g, host); wrong != 1 || g.Shortfall() == nil || len(conn.Endangered) > 0 {
		t.Errorf("%d lack their node, where only the idle one should; %d were endangered; %v", wrong, len(conn.Endangered), g.Shortfall())
	}
}
