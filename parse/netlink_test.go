package parse_test

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestNetlinkEqualsTheRoutingSocket(t *testing.T) {
	for _, name := range []string{"edge", "edge-after", "edge-14-i386"} {
		var got, want []string
		neighbor := func(n parse.Neighbor) string {
			return fmt.Sprint(n.IP, n.MAC, n.Index, n.State, n.Flags.Names(), n.Expire <= 0)
		}
		link := func(i parse.Interface) string {
			return fmt.Sprint(string(i.Name), i.MAC, i.Index, i.Type, i.MTU, i.Up())
		}
		dump := slices.Concat(recorded.File(t, name, "netlink-neigh.bin"), recorded.File(t, name, "netlink-link.bin"))
		s := parse.NewNetlinkScanner(dump)
		for s.Next() {
			if s.Kind() == parse.KindNeighbor {
				got = append(got, neighbor(s.Neighbor()))
			} else if s.Kind() == parse.KindInterface {
				got = append(got, link(s.Interface()))
			}
			if s.Errno() != 0 || s.Sequence() == 0 {
				t.Errorf("%s: errno %d, sequence %d", name, s.Errno(), s.Sequence())
			}
		}
		for _, file := range []string{"arp.bin", "ndp.bin", "iflist.bin"} {
			for s := parse.NewScanner(recorded.File(t, name, file), parse.Auto); s.Next(); {
				if s.Kind() == parse.KindNeighbor {
					want = append(want, neighbor(s.Neighbor()))
				} else if s.Kind() == parse.KindInterface {
					want = append(want, link(s.Interface()))
				}
			}
		}
		recorded.Same(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))

		scan := func() {
			for s := parse.NewNetlinkScanner(dump); s.Next(); {
				_, _, _ = s.Neighbor(), s.Interface(), s.Address()
			}
		}
		if allocations := testing.AllocsPerRun(5, scan); allocations != 0 || s.Err() != nil || s.Type() != 0 || s.Sequence() != 0 {
			t.Errorf("%s: %v allocations, %v", name, allocations, s.Err())
		}
	}
}

func TestNetlinkDescriptionsEqualIfconfig(t *testing.T) {
	for _, name := range []string{"edge", "edge-after", "edge-14-i386"} {
		var got, want []string
		var current string
		for line := range strings.Lines(string(recorded.File(t, name, "ifconfig-a.txt"))) {
			if line[0] != '\t' {
				current, _, _ = strings.Cut(line, ": flags=")
			} else if text, ok := strings.CutPrefix(line, "\tdescription: "); ok {
				want = append(want, current+" "+strings.TrimSuffix(text, "\n"))
			}
		}
		// Only interfaces may have a description, so the neighbors must add nothing.
		dump := slices.Concat(recorded.File(t, name, "netlink-neigh.bin"), recorded.File(t, name, "netlink-link.bin"))
		for s := parse.NewNetlinkScanner(dump); s.Next(); {
			if text := s.Description(); text != nil {
				got = append(got, fmt.Sprintf("%s %s", s.Interface().Name, text))
			}
		}
		if len(want) == 0 {
			t.Errorf("%s: ifconfig shows no description", name)
		}
		recorded.Same(t, got, want)
	}
}

func TestNetlinkEvents(t *testing.T) {
	got := map[int]string{}
	for s := parse.NewNetlinkScanner(recorded.File(t, "edge-after", "netlink-events.bin")); s.Next(); {
		got[s.Offset()] = fmt.Sprint(s.Type(), " ", s.Address(), " ", fieldText(s.AppendFields(nil)))
	}
	for offset, want := range map[int]string{
		0:    "RTM_DELNEIGH {invalid Prefix invalid IP 0 0} index@20=9 state@24=1 flags@26= dst@28=100.64.4.2 lladdr@36=02:5b:00:00:00:04 probes@48=0",
		784:  "RTM_DELADDR {100.64.7.1/24 100.64.7.255 12 0} prefixlen@17=24 index@20=12 address@24=100.64.7.1 local@32=100.64.7.1 broadcast@40=100.64.7.255",
		2736: "RTM_DELADDR {100.64.200.1/32 100.64.201.10 18 0}",
		3200: "name@32=ng0 mtu@56=1500 description@64=pppoe 02:5b:00:00:03:84 user07",
		4400: "RENAMING,LOWER_UP name@32=uplink",
	} {
		if !strings.Contains(got[offset], want) {
			t.Errorf("offset %d:\n got %s\nwant %s", offset, got[offset], want)
		}
	}
}

func TestNetlinkFaults(t *testing.T) {
	good := synth.NetlinkNeighbor(parse.NetlinkNewNeigh, 1, parse.Neighbor{IP: netip.MustParseAddr("fe80::1"), State: parse.NDNoState, Expire: parse.ExpireUnknown})
	for want, damaged := range map[string][]byte{
		"it needs 16 bytes":       good[:15],
		"it needs 48 bytes":       good[:47],
		"cannot have 3 bytes":     patched(good, 0, 3),
		"shorter than its header": patched(good, 0, 20),
		"past 65535":              patched(good, 22, 1),
		"runs past its end":       patched(good, 28, 21),
		"of 30 bytes: an attrib":  patched(good, 0, 30),
		"no IP address":           patched(good, 30, 9),
	} {
		s := parse.NewNetlinkScanner(slices.Concat(good, damaged))
		if !s.Next() || s.Neighbor().Expire != parse.ExpireUnknown || s.Neighbor().State != parse.NDNoState || s.Next() {
			t.Fatalf("%s: %v", want, s.Err())
		}
		if fault, _ := errors.AsType[*parse.Error](s.Err()); fault == nil || fault.Offset != len(good) || !strings.Contains(fault.Error(), want) {
			t.Errorf("want %q, got %v", want, s.Err())
		}
	}
	for _, errno := range []int{2, -2} {
		s := parse.NewNetlinkScanner(slices.Concat(patched(good, 4, 24), synth.NetlinkStatus(parse.NetlinkError, 1, errno)))
		if !s.Next() || s.AppendFields(nil) != nil || !s.Next() || fieldText(s.AppendFields(nil)) != "errno@16=2" {
			t.Errorf("errno %d reads as %d: %v", errno, s.Errno(), s.Err())
		}
	}
}
