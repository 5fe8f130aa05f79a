package main

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// tagForEach returns a router whose subscribers have a vlan(4) and a fresh entry each.
func tagForEach(subscribers int) *synth.Router {
	r := synth.VLANs(subscribers)
	for i := range subscribers {
		ifc := r.Named(fmt.Sprint("ix0.", i+1))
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
		{0, "check --probe", "NGARP CRITICAL - 1 silent-tag, 20 silent-circuit |"},
		{0, "metrics", `ngarp_subscribers_active{trunk="ix0",tag="20",transport="ethernet"} 0`},
		{1, "check --probe", "NGARP OK"},
		{20, "check", "NGARP OK"},
		{20, "metrics", `ngarp_tag_answers{trunk="ix0",tag="1"} 1`},
	} {
		fake := scripted.FromRouter(t, r)
		fake.Wire = scripted.Hosts(hostsOf(r)[:c.on]...)
		says(t, fake, c.command, c.has)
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
		t.Errorf("%s lacks %q: %.600s%s", command, want, got.stdout, got.stderr)
	}
}

func TestALostAnswerDoesNotEndTheSample(t *testing.T) {
	for _, c := range []struct {
		subscribers, unreached int
		command, has           string
	}{
		{12, 12, "check", "critical unplugged: all 12 subscribers under ix0:101: "},
		{12, 12, "metrics", `ngarp_tag_answers{trunk="ix0",tag="101"} 0`},
		{80, 80, "check", "critical unplugged: 65 of 80 subscribers under ix0:101: "},
		{12, 1, "check", "NGARP WARNING - 1 unplugged |"},
		{12, 11, "check", "NGARP WARNING - 11 unplugged |"},
		{12, 1, "metrics", `ngarp_tag_answers{trunk="ix0",tag="101"} 1`},
	} {
		r := synth.ISP(c.subscribers, 0)
		fake := answering(t, r)
		for i := range c.unreached {
			fake.Unreached = append(fake.Unreached, r.Named(fmt.Sprint("ngeth", i)).Index)
		}
		says(t, fake, c.command, c.has)
	}
}

func TestCheckProbesItsSuspects(t *testing.T) {
	r := synth.ISP(3, 0)
	// The host has moved to the address that is routed to it, and the entry of another is left.
	moved, left := r.Named("ngeth2"), netip.MustParseAddr("10.7.0.2")
	r.Route(moved, "10.0.2.2/32", netip.Addr{})
	hosts := hostsOf(r)
	r.Neighbors[slices.IndexFunc(r.Neighbors, func(n parse.Neighbor) bool { return n.IP == hosts[2].IP })].IP = left
	for command, want := range map[string]string{"check --no-probe": "NGARP WARNING - 1 wrong-address", "show acct-2": "acct-2: active", "check": "NGARP OK"} {
		fake := scripted.FromRouter(t, r)
		fake.Wire = scripted.Hosts(hosts...)
		says(t, fake, command, want)
	}
}

func TestCheckSaysWhoseRoutesItDidNotLookUp(t *testing.T) {
	const subscribers = 1000
	r := synth.ISP(subscribers, 0)
	for _, n := range r.Neighbors {
		if n.Flags&parse.RoutePinned == 0 {
			r.Route(r.Interfaces[n.Index-1], n.IP.String()+"/32", netip.Addr{})
		}
	}
	large := func() *scripted.Kernel {
		fake := answering(t, r)
		fake.BGPRoutes = 500_000
		return fake
	}
	says(t, large(), "check", "routes of 1000 hosts not checked; --routes |")
	says(t, large(), "check --routes", "NGARP OK - no findings |")
	says(t, large(), "check --skip no-route", "NGARP OK - no findings |")
}
