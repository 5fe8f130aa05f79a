package live_test

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// keysOf returns a key of every kind for an interface.
func keysOf(s router.Subscriber) []string {
	name := string(s.Interface.Name)
	keys := []string{name, strings.ToUpper(name)}
	keys = slices.AppendSeq(keys, match.Words(s.Interface.Description()))
	if node := s.Port.Node; node != nil {
		keys = append(keys, node.Name, node.ID.String())
	}
	for step := range s.Port.Path() {
		if step.Node != nil {
			keys = append(keys, step.Node.Name)
		}
	}
	if circuit := s.Port.Circuit; circuit.Known() {
		for depth := range circuit.Tags {
			text := ngbridge.Circuit{Trunk: circuit.Trunk, Tags: circuit.Tags[:depth+1]}.String()
			keys = append(keys, text, strings.TrimPrefix(text, circuit.Trunk+":"))
		}
	}
	for _, row := range s.Entries {
		if row.IP.IsValid() {
			keys = append(keys, row.IP.String(), netip.PrefixFrom(row.IP, row.IP.BitLen()-2).Masked().String())
		}
		if len(row.MAC) > 0 {
			keys = append(keys, row.MAC.String(), row.MAC[3:].String())
		}
	}
	for _, prefix := range s.Service().Routes {
		keys = append(keys, prefix.String(), prefix.Addr().Next().String())
	}
	return slices.DeleteFunc(keys, func(key string) bool { return strings.TrimSpace(key) == "" })
}

// requestsFor returns selections of every kind for the interfaces that are chosen.
func requestsFor(whole *router.Snapshot, chosen func(name string) bool) map[string]match.Request {
	requests := map[string]match.Request{}
	previous := "nobody"
	for s := range whole.EveryInterface() {
		name := string(s.Interface.Name)
		if !chosen(name) {
			continue
		}
		requests["-i "+name] = match.Request{Interfaces: []string{name}}
		if s.Port.Node != nil {
			requests["--node "+s.Port.Node.ID.String()] = match.Request{Nodes: []string{s.Port.Node.ID.String()}}
		}
		for _, key := range keysOf(s) {
			requests[key] = match.Request{Keys: []string{key}}
			requests["--circuit "+key] = match.Request{Circuits: []string{key}}
		}
		requests[name+" "+previous] = match.Request{Keys: []string{name, previous}}
		previous = name
	}
	return requests
}

// selected spells out what a selection finds in a reading: its subscribers if they were asked for, or else its entries.
func selected(snap *router.Snapshot, need router.Need) (found []string) {
	filter := need.Selection.Filter(snap.Searchable())
	if !need.Subscribers {
		return rowsOf(slices.DeleteFunc(slices.Clone(snap.Entries), func(row join.Row) bool { return !filter.Entry(&row) }))
	}
	for s := range snap.EveryInterface() {
		if filter.Line(s.Interface, s.Port) {
			found = append(found, detailsOf(s))
		}
	}
	return found
}

func checkNarrowReadings(t *testing.T, fake *scripted.Kernel, chosen func(name string) bool) {
	card := router.Need{Subscribers: true, Routes: true, Limits: true, Descriptions: true}.ForColumns([]string{"fib"}, true)
	rows := router.Need{Circuits: true}.ForColumns([]string{"description", "fib"}, true)
	requests, answered := requestsFor(read(t, fake, card), chosen), 0
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		for _, need := range []router.Need{rows, card} {
			need.Selection = selectionOf(t, requests[name])
			narrow := read(t, fake, need)
			got := selected(narrow, need)
			// Without a search, the reading itself must have dropped the other entries.
			if !need.Subscribers && !need.Selection.Searches() {
				got = rowsOf(narrow.Entries)
			}
			need.Selection.KeepsOthers = true
			want := selected(read(t, fake, need), need)
			if !slices.Equal(got, want) || narrow.Gaps.Faults() != nil {
				t.Errorf("%s, with Subscribers %v, gives\n%s\nwant\n%s\n%v", name, need.Subscribers, strings.Join(got, "\n"), strings.Join(want, "\n"), narrow.Gaps.Faults())
			}
			answered += min(len(want), 1)
		}
	}
	if answered < len(requests) {
		t.Errorf("only %d readings for %d selections find anything", answered, len(requests))
	}
}

func TestANarrowReadingFindsWhatTheWholeOneDoes(t *testing.T) {
	eachRouter(t, func(t *testing.T, fake *scripted.Kernel) {
		t.Parallel()
		chosen := strings.Fields("ngeth1 ngeth6 bridge0 lagg0.300.21 vlan7 ng5 ppp-u4")
		checkNarrowReadings(t, fake, func(name string) bool { return slices.Contains(chosen, name) })
	})
}

func TestANarrowReadingOfALargeRouterFindsWhatTheWholeOneDoes(t *testing.T) {
	r := synth.ISP(70, 1)
	// Two interfaces exchange their names, and their nodes keep the old ones.
	a, b := r.Named("ngeth3"), r.Named("ngeth4")
	a.Name, b.Name = b.Name, a.Name
	r.Named("ngeth5").Name = []byte("renamed")
	r.Rename(r.Named("ngeth6").Node, "acct-7") // This name is also another subscriber's description.
	r.Named("ngeth8").Description = "ngeth9 02:5b:00:00:0a:00 101.13"
	r.Named("ngeth12").Description = "ACCT-13"

	bridge := r.AddInterface("bridge0", parse.IfBridge)
	bridge.Hosts = map[string]string{}
	r.AddAddress(bridge, netip.MustParsePrefix("192.0.2.1/24"))
	for i := range byte(2) {
		member, mac := r.AddInterface(fmt.Sprint("vlan", i), parse.IfVLAN), parse.MAC{2, 0xbb, 0, 0xcc, 0, i}
		member.Parent, member.Tag, member.Description = "ix0", 500+uint16(i), fmt.Sprint("flat-", i)
		member.Flags |= parse.InterfacePromiscuous
		bridge.Hosts[string(mac)] = string(member.Name)
		r.Learn(bridge, netip.AddrFrom4([4]byte{192, 0, 2, 10 + i}), mac)
	}
	r.Route(bridge, "198.51.100.0/29", netip.MustParseAddr("192.0.2.10"))

	server := r.AddNode("server", "pppoe")
	synth.Connect(r.AddTrunk("ix1").Node, "orphans", server, "ethernet")
	r.AddSession(server, "ng0", "ann 02:5b:00:00:07:00", netip.MustParseAddr("100.70.0.1"))

	chosen := strings.Fields("ngeth3 renamed ngeth6 ngeth8 ngeth12 bridge0 vlan0 ng0")
	checkNarrowReadings(t, scripted.FromRouter(t, r), func(name string) bool { return slices.Contains(chosen, name) })
}
