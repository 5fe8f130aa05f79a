package ngbridge_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestTunnels(t *testing.T) {
	const session = "ng0 inet ppp0 inet; ppp0 link0 "
	for _, c := range []struct{ graph, far, want string }{
		{session + "pptpgre0 session_0; pptpgre0 lower ksocket0 x", "192.0.2.9", "pptp 192.0.2.9 "},
		{session + "pptpgre0 session_0; pptpgre0 lower tee0 left; tee0 right ksocket0 x", "2001:db8::9", "pptp 2001:db8::9 "},
		{session + "pptpgre0 session_0; pptpgre0 lower ksocket0 x", "", "pptp invalid IP the far end of the tunnel at ksocket node ksocket0 is not known"},
		{session + "pptpgre0 session_0; ksocket0", "", "pptp invalid IP hook lower of pptpgre node pptpgre0 is not connected"},
		{session + "pptpgre0 session_0; pptpgre0 lower ix0 lower; ksocket0", "", "pptp invalid IP pptpgre node pptpgre0 does not lead to a socket"},
		{session + "pptpgre0 lower; ksocket0", "", " invalid IP the way ends at pptpgre node pptpgre0"},
		{session + "pppoe0 a; pppoe0 ethernet ix0 orphans; ksocket0", "", "pppoe invalid IP ix0"},
	} {
		r, nodes := sketch(synth.AMD64, c.graph)
		far, _ := netip.ParseAddr(c.far)
		nodes["ksocket0"].Setting = r.Layout.PeerName(far)
		host := hostOf(t, r)
		port := ngbridge.New(&synth.Conn{Router: r}, host).Port(host.ByName("ng0"), nil)
		if got := fmt.Sprint(port.Transport, " ", port.Tunnel, " ", outcome(port)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.graph, got, c.want)
		}
	}
}

func TestAPPPoENodeWithNoSessionHasItsCircuit(t *testing.T) {
	r, _ := sketch(synth.AMD64, "pppoe0 ethernet ix0 orphans")
	g := ngbridge.New(&synth.Conn{Router: r}, hostOf(t, r))
	var got []string
	for _, n := range g.Nodes() {
		if port := g.PPPoEPort(n); port != nil {
			got = append(got, fmt.Sprint(port.Node, " ", port.Transport, " ", outcome(port)))
		}
	}
	if fmt.Sprint(got) != "[pppoe0 pppoe ix0]" {
		t.Errorf("got %q", got)
	}
}
