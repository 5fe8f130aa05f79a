package main

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestCheckAndMetricsProbeAFewUnderEachTag(t *testing.T) {
	const subscribers, sample, tries = 40, 8, 3
	r := synth.ISP(subscribers, 0)
	var hosts []scripted.Host
	for _, n := range r.Neighbors {
		if ifc := r.Interfaces[n.Index-1]; n.Flags&parse.RoutePinned == 0 {
			r.Route(ifc, ifc.Addresses[0].Prefix.Masked().String(), netip.Addr{})
			hosts = append(hosts, scripted.Host{Tags: ifc.Circuit.Tags, IP: n.IP, MAC: n.MAC})
		}
	}
	on, cut := scripted.Hosts(hosts...), scripted.Hosts()
	for _, c := range []struct {
		command      string
		wire         func(string, []byte) [][]byte
		fewest, most int
		want         string
	}{
		{"check", on, 1, sample, "NGARP OK - no findings |"},
		{"check --probe", on, subscribers, subscribers, "NGARP OK - no findings |"},
		{"check", cut, sample, sample * tries, "critical silent-tag: nobody answers under ix0:101, where 8 of 40 circuits were probed"},
		{"check --ignore ix0:101", cut, 0, 0, "NGARP OK - no findings |"},
		{"check --no-probe", cut, 0, 0, "NGARP OK - no findings |"},
		{"check", nil, 0, 0, "NGARP OK - no findings, nobody was probed: "},
		{"metrics", on, 1, sample, `ngarp_tag_answers{trunk="ix0",tag="101"} 1`},
		{"metrics", cut, sample, sample * tries, `ngarp_tag_answers{trunk="ix0",tag="101"} 0`},
		{"metrics", cut, sample, sample * tries, `ngarp_subscribers_active{trunk="ix0",tag="101",transport="ethernet"} 0`},
		{"metrics", cut, sample, sample * tries, `tag="101",transport="ethernet",status="no-answer"} 8`},
		{"metrics --no-probe", cut, 0, 0, `ngarp_subscribers_active{trunk="ix0",tag="101",transport="ethernet"} 40`},
	} {
		fake := scripted.FromRouter(t, r)
		fake.Wire = c.wire
		got := runOn(fake, nil, strings.Fields(c.command)...)
		if frames := fake.Count("write frame"); !strings.Contains(got.stdout, c.want) || frames < c.fewest || frames > c.most {
			t.Errorf("%s writes %d frames, and should print %s: %v", c.command, frames, c.want, got)
		}
	}
}
