package match_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/router"
)

func TestTheEntriesThatASelectionTakes(t *testing.T) {
	keys := func(texts ...string) match.Request { return match.Request{Keys: texts} }
	circuit := func(text string) match.Request { return match.Request{Circuits: []string{text}, IPv4: true} }
	snap := snapshot.Recorded(t, "edge", router.Need{Subscribers: true, Descriptions: true})
	for _, c := range []struct {
		request match.Request
		want    string
	}{
		{keys("100.64.0.2", "::ffff:100.64.201.10"), "201.10 0.2"},
		{keys("100.64.0.9/29"), "0.9 0.10"},
		{keys("fe80::2"), "fe80::2 fe80::2"},
		{keys("fe80::2%ngeth3", "fe80::1%10"), "fe80::2 fe80::1"},
		{keys("02:5B:00:00:00:6D", "02-5b-00-00-00-6e", "025B.0000.00C8", "025b00000032", "2:5b:0:0:0:33", "025b-0000-0004"), "0.9 0.10 0.50 0.51 0.100 2001:db8:0:a::50 2001:db8:0:a::51 4.2"},
		{match.Request{States: []string{"Incomplete"}, IPv6: true}, "2001:db8:0:a::66"},
		{match.Request{Interfaces: []string{`=a,"b"`, "ngeth1?"}}, "6.1 6.2 11.1 11.2"},
		{match.Request{Nodes: []string{"flat-*", "0000001a"}}, "4.1 4.2 11.1 11.2"},
		{circuit("epair0a:200.18"), "8.1 8.2 9.1 9.2"},
		{circuit("200.18"), "8.1 8.2 9.1 9.2"},
		{circuit("epair0a:400"), "201.10 201.11"},
		{circuit("epair0a:10"), ""},
		{circuit("vtnet0"), "10.0.2.2 10.0.2.15"},
	} {
		selection, err := c.request.Selection()
		if err != nil {
			t.Fatal(err)
		}
		filter := selection.Filter(snap.Searchable())
		var taken []string
		for _, row := range snap.Entries {
			if filter.Entry(&row) {
				taken = append(taken, strings.TrimPrefix(row.IP.String(), "100.64."))
			}
		}
		if got := strings.Join(taken, " "); got != c.want {
			t.Errorf("%+v takes %q, want %q", c.request, got, c.want)
		}
	}
}

func TestBadSelectionsAreRefused(t *testing.T) {
	requests := []match.Request{{States: []string{"asleep"}}, {Nodes: []string{"n"}, NoNetgraph: true}}
	for _, text := range []string{"", "100.64.0.256", "10.0.0.0/33"} {
		requests = append(requests, match.Request{Keys: []string{text}})
	}
	for _, text := range []string{"", "100.64.0.256", "ix0:x", "ix0:100.", "ix0:4096"} {
		requests = append(requests, match.Request{Circuits: []string{text}})
	}
	for _, request := range requests {
		if _, err := request.Selection(); err == nil {
			t.Errorf("%+v is accepted", request)
		}
	}
}
