package show_test

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/router"
)

// found returns the exit status, the interfaces that some keys find, and all that is said.
func found(t *testing.T, keys string, read ...func(router.Need) *router.Snapshot) string {
	t.Helper()
	q, err := show.Prepare(strings.Split(keys, ","))
	if err != nil {
		t.Fatal(err)
	}
	var snaps []*router.Snapshot
	for _, one := range read {
		snaps = append(snaps, one(q.Need()))
	}
	rows, outcome, err := q.Answer(snaps)
	words := []string{fmt.Sprint(outcome.Status)}
	for _, row := range rows {
		words = append(words, string(row.Interface.Name))
	}
	err = errors.Join(append(outcome.Faults, err)...)
	if err != nil {
		words = append(words, err.Error())
	}
	return strings.Join(append(words, outcome.Warnings...), " ")
}

func recording(t *testing.T, name string) func(router.Need) *router.Snapshot {
	return func(need router.Need) *router.Snapshot { return snapshot.Recorded(t, name, need) }
}

func model(t *testing.T, r *synth.Router, leftOut ...string) func(router.Need) *router.Snapshot {
	return func(need router.Need) *router.Snapshot { return snapshot.Of(t, "model", r, need, leftOut...) }
}

func TestEachKindOfKey(t *testing.T) {
	for keys, want := range map[string]string{
		"acct-1003": "0 ngeth2", "ACCT-1003": "0 ngeth2", "ngeth2": "0 ngeth2", "lagg0_301_10": "0 lagg0.301.10",
		"100.64.1.12": "0 ngeth2", "198.51.100.7": "0 ngeth0", "2001:db8:ff00:1::1": "0 ngeth0", "203.0.113.1": "0 ngeth6",
		"100.64.1.10": "0 ngeth0 ngeth6", "100.96.0.22": "0 lagg0.300.22", "100.96.7.7": "0 bridge0", "192.0.2.3": "0 epair2a",
		"198.51.100.0/29": "0 ngeth0", "198.51.100.0/24": "0 ngeth0", "100.64.30.0/23": "0 lagg0.300.10 lagg0.301.10",
		"02AA.0000.0003": "0 ngeth3", "00:00:0b": "0 lagg0.300.22",
		"lagg0:100.12": "0 ngeth2", "100.12": "0 ngeth2", "lagg0:200": "0 ngeth5 ngeth6", "200": "0 ngeth5 ngeth6", "lagg0": "0 lagg0", "car11": "0 ngeth1",
		"ngeth2,acct-1003,100.64.1.13": "0 ngeth2 ngeth3",

		"acct-100":     `1 no such subscriber: "acct-100" is no interface, node or word of a description`,
		"lagg0:100.99": "1 no such circuit: lagg0:100.99; lagg0:100 has 5 other subscribers",
		"lagg1:100.12": "1 no such circuit: lagg1:100.12",
		"8.8.8.8":      "1 no such address: no entry and no route leads to 8.8.8.8",
		"fe80::99":     "1 no such address: no entry and no route leads to fe80::99",
		"ngeth2,99.99": "1 ngeth2 no such circuit: 99.99",
	} {
		if got := found(t, keys, recording(t, "isp")); got != want {
			t.Errorf("%s: %s, want %s", keys, got, want)
		}
	}
}

func TestAnExactMatchWinsOnEveryRouter(t *testing.T) {
	r := synth.ISP(12, 0)
	r.Named("ngeth1").Description, r.Named("ngeth2").Description, r.Named("ngeth3").Description = "u10", "U1", "ends in 0001"
	for keys, want := range map[string]string{"u1": "0 ng5", "U1": "0 ngeth2", "u10": "0 ngeth1", "0001": "0 ngeth3", "epair0a:401": "0 ng0 ppp-u4 ng7"} {
		if got := found(t, keys, model(t, r), recording(t, "bras")); got != want {
			t.Errorf("%s: %s, want %s", keys, got, want)
		}
	}
}

func TestAnEntryShadowsOnlyTheRoutesOfItsFIB(t *testing.T) {
	r := synth.ISP(3, 0)
	r.Named("ngeth2").FIB = 1
	r.Route(r.Named("ngeth2"), "10.0.0.0/24", netip.Addr{})
	r.RoutesInFIB1, r.Routes = r.Routes, nil
	r.Route(r.Named("ngeth1"), "10.0.0.2/32", netip.Addr{})
	r.Route(r.Named("ngeth1"), "0.0.0.0/0", netip.MustParseAddr("10.0.1.2"))
	for keys, want := range map[string]string{"10.0.0.2": "0 ngeth0 ngeth2", "9.9.9.9": "1 no such address: no entry and no route leads to 9.9.9.9"} {
		if got := found(t, keys, model(t, r)); got != want {
			t.Errorf("%s: %s, want %s", keys, got, want)
		}
	}
}

func TestNobodyIsNoAnswerWithoutThePartToLookIn(t *testing.T) {
	for _, c := range []struct{ leftOut, key, want string }{
		{"routes.bin", "20.0.0.1", "2 whether 20.0.0.1 matches is not known: the routing table is missing"},
		{"routes.bin", "10.0.1.3", "0 ngeth1 10.0.1.3 is in the subnet of ngeth1, but may be routed elsewhere"},
		{"links.json", "acct-1", "2 whether acct-1 matches is not known: the list of descriptions"},
		{"netgraph.bin", "101.2", "2 whether 101.2 matches is not known: the netgraph graph is missing"},
	} {
		if got := found(t, c.key, model(t, synth.ISP(3, 1), c.leftOut)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s without %s: %s", c.key, c.leftOut, got)
		}
	}
}
