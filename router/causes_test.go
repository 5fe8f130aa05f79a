package router_test

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// diagnose probes the first subscriber of a running router, where the hosts with some addresses are on.
func diagnose(t *testing.T, fake *scripted.Kernel, on ...string) router.Diagnosis {
	t.Helper()
	var hosts []scripted.Host
	for _, ip := range on {
		hosts = append(hosts, scripted.Host{Tags: []uint16{101, 2}, IP: netip.MustParseAddr(ip), MAC: customer})
	}
	fake.Wire = scripted.Hosts(hosts...)
	r := router.FromSource(live.Source{Kernel: kernel.New(fake)})
	snap, err := r.Read(context.Background(), router.Need{Statuses: true})
	if err != nil {
		t.Fatal(err)
	}
	subscribers := slices.Collect(snap.Subscribers())
	if err := r.Probe(context.Background(), snap, subscribers[:1]); err != nil {
		t.Fatal(err)
	}
	return subscribers[0].Diagnose()
}

var customer = parse.MAC{2, 0, 0, 0, 0, 1}

// line is a made-up router with one subscriber.
type line struct {
	*synth.Router
	ifc *synth.Interface
}

func (l line) gateway(prefixes ...string) line {
	l.ifc.Addresses, l.Neighbors = nil, nil
	for _, prefix := range prefixes {
		l.AddAddress(l.ifc, netip.MustParsePrefix(prefix))
	}
	return l
}

func (l line) learn() line {
	l.Learn(l.ifc, netip.MustParseAddr("10.0.0.2"), customer)
	return l
}

func (l line) route(ip string, flags parse.RouteFlags) {
	l.Route(l.ifc, ip+"/32", netip.Addr{})
	l.Routes[len(l.Routes)-1].Flags |= flags
}

func TestEachCause(t *testing.T) {
	const subnet, small, unnumbered = "10.0.0.1/24", "10.0.0.1/30", "10.0.0.1/32"
	for name, c := range map[string]struct {
		build    func(line)
		on, want string
	}{
		"a /30 with no entry":        {func(l line) { l.gateway(small) }, "10.0.0.2", "active: "},
		"and a blackhole":            {func(l line) { l.gateway(small).route("10.0.0.2", parse.RouteBlackhole) }, "10.0.0.2", "no-route: the route to 10.0.0.2, 10.0.0.2/32, is a blackhole"},
		"a rejected host that's off": {func(l line) { l.gateway(subnet).learn().route("10.0.0.2", parse.RouteReject) }, "", "no-route: "},
		"a lost host route":          {func(l line) { l.gateway(unnumbered).learn() }, "10.0.0.2", "no-route: there is no route to 10.0.0.2"},
		"and its entry has gone":     {func(l line) { l.gateway(unnumbered) }, "10.0.0.2", "no-route: no address is routed"},
		"a lease that has ended":     {func(l line) { l.gateway(unnumbered).learn() }, "", "no-answer: "},
		"no lease yet":               {func(l line) { l.gateway(unnumbered).ifc.Counters.InPackets = 0 }, "", "never-heard: "},
		"a new lease":                {func(l line) { l.gateway(unnumbered).learn().route("10.0.0.9", 0) }, "10.0.0.9", "active: "},
		"the old address is kept":    {func(l line) { l.gateway(unnumbered).learn().route("10.0.0.9", 0) }, "10.0.0.2", "wrong-address: 10.0.0.9 is routed here and does not answer"},
		"no address":                 {func(l line) { l.gateway() }, "", "no-route: interface ngeth0 has no address"},
		"ARP switched off":           {func(l line) { l.learn().ifc.Flags |= parse.InterfaceNoARP }, "10.0.0.2", "blocked: interface ngeth0 has ARP switched off"},
		"a trunk in monitor mode":    {func(l line) { l.learn().Named("ix0").Flags |= parse.InterfaceMonitor }, "", "blocked: interface ix0 is in monitor mode"},
		"all but the last have left": {func(l line) {
			for ip := netip.MustParseAddr("10.0.0.2"); ip.As4()[3] <= 100; ip = ip.Next() {
				l.Learn(l.ifc, ip, customer).Expire = l.Uptime + int64(ip.As4()[3])
			}
		}, "10.0.0.100", "active: "},
	} {
		r := synth.QinQ(1, 0)
		r.Named("ngeth0").Counters.InPackets = 5
		c.build(line{r, r.Named("ngeth0")})
		d := diagnose(t, scripted.FromRouter(t, r), strings.Fields(c.on)...)
		if got := d.Status.String() + ": " + d.Cause; !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestASessionThatEndsDuringTheReadingHasNotLostItsRoute(t *testing.T) {
	for ends, want := range map[bool]router.Status{true: router.Active, false: router.NoRoute} {
		r := synth.NewRouter(synth.AMD64)
		server := r.AddNode("", "pppoe")
		synth.Connect(r.AddTrunk("ix0").Node, "orphans", server, "ethernet")
		r.AddAddress(r.Named("ix0"), netip.MustParsePrefix("192.0.2.1/24"))
		r.AddSession(server, "ng0", "u1", netip.MustParseAddr("100.70.0.1"))
		r.Routes = nil
		fake := scripted.FromRouter(t, r)
		fake.Before = func(call string) error {
			if ends && strings.HasPrefix(call, "routes") {
				r.Named("ng0").Addresses = nil
				fake.InterfaceList = r.InterfaceDump()
			}
			return nil
		}
		if d := diagnose(t, fake); d.Status != want {
			t.Errorf("ends %v: %+v", ends, d)
		}
	}
}
