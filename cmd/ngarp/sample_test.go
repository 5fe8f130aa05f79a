package main

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// tagForEach returns a router whose subscribers have a vlan(4) and a fresh entry each.
func tagForEach(subscribers int) *synth.Router {
	r := synth.VLANs(subscribers)
	for i, ifc := range r.Interfaces[1:] {
		ifc.Counters.InPackets = 9
		r.Learn(ifc, netip.AddrFrom4([4]byte{10, 0, byte(i), 2}), parse.MAC{2, 9, 0, 0, 0, byte(i)})
	}
	return r
}

func TestTagsOfOneSubscriberAreSampledTogether(t *testing.T) {
	r := tagForEach(20)
	for _, c := range []struct {
		on           int
		command, has string
	}{
		{0, "check", "critical silent-tag: nobody answers under the one-subscriber tags of ix0, where 8 of 20 circuits were probed"},
		{0, "check --probe", "NGARP CRITICAL - 1 silent-tag |"},
		{0, "metrics", `ngarp_subscribers_active{trunk="ix0",tag="20",transport="ethernet"} 0`},
		{1, "check --probe", "NGARP OK"},
		{20, "check", "NGARP OK"},
		{20, "metrics", `ngarp_tag_answers{trunk="ix0",tag="1"} 1`},
	} {
		fake := scripted.FromRouter(t, r)
		fake.Wire = scripted.Hosts(hostsOf(r)[:c.on]...)
		if got := runOn(fake, nil, strings.Fields(c.command)...); !strings.Contains(got.stdout, c.has) {
			t.Errorf("%s with %d on: %.400v", c.command, c.on, got)
		}
	}
}

func TestMetricsLeaveOutSessionsThatStartOrEnd(t *testing.T) {
	r := synth.NewRouter(synth.AMD64)
	server := r.AddNode("", "pppoe")
	synth.Connect(r.AddTrunk("ix0").Node, "orphans", server, "ethernet")
	r.AddSession(server, "ng0", "up", netip.MustParseAddr("100.70.0.1"))
	r.AddSession(server, "ng1", "ending", netip.MustParseAddr("100.70.0.2")).Flags &^= parse.InterfaceUp
	r.AddSession(server, "ng2", "starting", netip.Addr{}).Addresses = nil
	says(t, answering(t, r), "metrics", `ngarp_subscribers{trunk="ix0",tag="",transport="pppoe"} 1`+"\n")
}

func says(t *testing.T, fake *scripted.Kernel, command, want string) {
	t.Helper()
	if got := runOn(fake, nil, strings.Fields(command)...); !strings.Contains(got.stdout, want) {
		t.Errorf("%s lacks %q: %.600v", command, want, got)
	}
}
