package ngbridge_test

import (
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

// The expected orders follow ng_vlanrotate_rcvdata: a frame from hook "ordered"
// has its tags rotated outwards by rot, and one from "original" by minus rot.
func TestRotation(t *testing.T) {
	const above = "ngeth0 ether vlan3 3; vlan3 downstream vlan2 2; vlan2 downstream vlan1 1; vlan0 downstream ix0 lower;"
	const fromOrdered = above + "vlan1 downstream vlan_rotate0 ordered; vlan_rotate0 original "
	const fromOriginal = above + "vlan1 downstream vlan_rotate0 original; vlan_rotate0 ordered "
	for _, c := range []struct {
		graph   string
		setting []byte
		want    string
	}{
		{fromOrdered + "ix1 lower", []byte{1, 0, 9}, "ix1:2.3.1"},
		{fromOrdered + "ix1 lower", []byte{0xff, 0, 9}, "ix1:3.1.2"},
		{fromOriginal + "ix1 lower", []byte{1, 0, 9}, "ix1:3.1.2"},
		{fromOrdered + "ix1 lower", []byte{0, 0, 9}, "ix1:1.2.3"},
		{fromOrdered + "vlan0 9", []byte{2, 3, 3}, "ix0:9.3.1.2"},
		{above + "vlan1 downstream vlan_rotate0 incomplete; vlan_rotate0 original ix1 lower", []byte{1, 0, 9}, "ix1:1.2.3"},
		{fromOrdered + "ix1 lower", []byte{3, 0, 9}, "vlan_rotate node vlan_rotate0 does not pass on frames with 3 tags"},
		{fromOrdered + "ix1 lower", []byte{1, 2, 2}, "vlan_rotate node vlan_rotate0 does not pass on frames with 3 tags"},
		{fromOrdered + "ix1 lower", nil, "vlan_rotate node vlan_rotate0 has gone"},
	} {
		r, nodes := sketch(synth.AMD64, c.graph)
		nodes["vlan_rotate0"].Setting = c.setting
		host := hostOf(t, r)
		if got := outcome(ngbridge.New(&synth.Conn{Router: r}, host).Port(host.ByName("ngeth0"), nil)); got != c.want {
			t.Errorf("%q with %v: got %s, want %s", c.graph[len(above):], c.setting, got, c.want)
		}
	}
}
