package list_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// answer returns the addresses of the rows, the status and the warnings, or else the refusal.
func answer(t *testing.T, request list.Request, r *synth.Router, leftOut ...string) string {
	t.Helper()
	q, err := list.Prepare(request)
	if err != nil {
		t.Fatal(err)
	}
	rows, outcome, err := q.Answer([]*router.Snapshot{snapshot.Of(t, "r", r, q.Need(), leftOut...)})
	if err != nil {
		return "refused"
	}
	var ips []netip.Addr
	for _, row := range rows {
		ips = append(ips, row.IP)
	}
	return fmt.Sprint(ips, outcome.Status, outcome.Warnings)
}

func TestSelections(t *testing.T) {
	for _, c := range []struct {
		selection match.Request
		leftOut   string
		want      string
	}{
		{match.Request{Keys: []string{"10.0.1.0/24"}}, "", "[10.0.1.1 10.0.1.2] 0 []"},
		{match.Request{Keys: []string{"02:5b:00:00:02:00"}}, "", "[10.0.2.2] 0 []"},
		{match.Request{Circuits: []string{"ix0:101.2"}, States: []string{"local"}}, "", "[10.0.0.1] 0 []"},
		{match.Request{Keys: []string{"192.0.2.1"}}, "", "[] 1 [no entry matches; for an address in a routed subnet, try --route 192.0.2.1]"},
		{match.Request{Circuits: []string{"ix0:101.2"}}, "netgraph.bin", "[] 2 []"}, // Whether anything matches is not known.
		{match.Request{Nodes: []string{"ngeth0"}}, "netgraph.bin", "refused"},
		{match.Request{Interfaces: []string{"ngeth0"}}, "iflist.bin", "refused"},
	} {
		if got := answer(t, list.Request{Request: c.selection}, synth.QinQ(3, 1), c.leftOut); got != c.want {
			t.Errorf("%+v gives %s, want %s", c.selection, got, c.want)
		}
	}
}

func TestRoutes(t *testing.T) {
	r, addr := synth.QinQ(3, 1), netip.MustParseAddr
	session := r.AddInterface("ng0", parse.IfVirtual)
	session.Addresses = []parse.Address{{Prefix: netip.MustParsePrefix("10.9.0.1/32"), Peer: addr("10.9.0.2"), Index: session.Index}}
	r.Route(r.Named("ngeth1"), "203.0.113.8/29", addr("10.0.1.2"))
	r.Route(r.Named("ngeth0"), "0.0.0.0/0", addr("10.0.0.2"))
	r.Route(r.Named("ngeth2"), "203.0.113.8/29", addr("10.0.2.2"))
	r.Route(r.Named("ngeth2"), "203.0.113.16/29", addr("10.0.2.99"))
	r.Route(session, "2001:db8::/48", addr("fe80::9"))
	r.Route(r.Named("lo0"), "203.0.113.24/29", netip.Addr{})
	r.Routes[len(r.Routes)-1].Flags |= parse.RouteBlackhole
	for ip, want := range map[string]string{
		"8.8.8.8":      "[10.0.0.2] 0 []",
		"203.0.113.9":  "[10.0.1.2 10.0.2.2] 0 []",
		"2001:db8::77": "[10.9.0.2] 0 []",
		"203.0.113.17": "[] 1 [the route to 203.0.113.17, 203.0.113.16/29, leads to 10.0.2.99 on ngeth2 (circuit ix0:101.4), which has no entry]",
		"203.0.113.25": "[] 1 [the route to 203.0.113.25, 203.0.113.24/29, discards its traffic]",
		"2001:db9::1":  "[] 1 [there is no route to 2001:db9::1]",
	} {
		if got := answer(t, list.Request{Routes: []string{ip}}, r); got != want {
			t.Errorf("%s gives %s, want %s", ip, got, want)
		}
	}
}
