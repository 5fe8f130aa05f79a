package fuzz

import (
	"bytes"
	"net/netip"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/parse"
)

// FuzzProbeReply answers every probe with the same bytes.
func FuzzProbeReply(f *testing.F) {
	var targets []probe.Target
	var hosts []scripted.Host
	for _, pair := range [][2]string{{"192.0.2.1", "192.0.2.2"}, {"2001:db8::1", "2001:db8::2"}} {
		untagged := probe.Target{Trunk: "ix0", SourceMAC: parse.MAC{2, 0, 0, 0, 0, 1}, SourceIP: netip.MustParseAddr(pair[0]), IP: netip.MustParseAddr(pair[1])}
		tagged, mac := untagged, parse.MAC{2, 0, 0, 0, 0, 2}
		tagged.Tags = []probe.Tag{{Protocol: 0x88a8, ID: 100}, {Protocol: 0x8100, ID: 10}}
		targets = append(targets, untagged, tagged)
		hosts = append(hosts, scripted.Host{IP: tagged.IP, MAC: mac}, scripted.Host{Tags: []uint16{100, 10}, IP: tagged.IP, MAC: mac})
	}
	_, err := probe.Run(f.Context(), kernel.New(&scripted.Kernel{Wire: func(trunk string, frame []byte) [][]byte {
		replies := scripted.Hosts(hosts...)(trunk, frame)
		f.Add(replies[0])
		return replies
	}}), targets)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		k := &scripted.Kernel{Wire: func(string, []byte) [][]byte { return [][]byte{frame} }}
		results, err := probe.Run(t.Context(), kernel.New(k), targets)
		must(t, err)
		answers := 0
		for i, r := range results {
			if !r.Asked {
				t.Fatalf("target %d has no verdict", i)
			}
			if r.MAC == nil {
				continue
			}
			answers++
			for _, part := range [][]byte{r.MAC, targets[i].SourceMAC, targets[i].SourceIP.AsSlice(), targets[i].IP.AsSlice()} {
				if !bytes.Contains(frame, part) {
					t.Fatalf("a frame without %x answered target %d", part, i)
				}
			}
		}
		if answers > 1 {
			t.Fatalf("one frame answered %d different probes", answers)
		}
	})
}
