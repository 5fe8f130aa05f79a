package watch_test

import (
	"context"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// play watches a scripted kernel. Each step runs when the watcher has been idle
// for two seconds of a clock that moves only when it is read.
func play(t *testing.T, fake *scripted.Kernel, o watch.Options, steps ...func()) (lines []string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out strings.Builder
	now, next, started := time.Unix(0, 0), time.Unix(1, 0), false
	o.Now = func() time.Time {
		now = now.Add(10 * time.Millisecond)
		if len(fake.Events) > 0 {
			next = now.Add(2 * time.Second)
		} else if started && now.After(next) {
			next = now.Add(2 * time.Second)
			if len(steps) == 0 {
				cancel()
			} else {
				steps[0]()
				steps = steps[1:]
			}
		}
		return now
	}
	o.Warn = func(text string) {
		if started {
			out.WriteString("date time " + text + "\n")
		}
		started = started || strings.HasPrefix(text, "watching")
	}
	if o.Report == nil {
		o.Report, _ = watch.NewPrinter(&out, render.Options{})
	}
	if err := watch.Run(ctx, kernel.New(fake), o); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		lines = append(lines, strings.Join(strings.Fields(line)[2:], " "))
	}
	return lines
}

func TestTheRecordedWindow(t *testing.T) {
	fake, after := scripted.FromFolder(t, recorded.Path("edge")), scripted.FromFolder(t, recorded.Path("edge-after"))
	got := play(t, fake, watch.Options{}, func() {
		fake.Netgraph, fake.Events = after.Netgraph, [][]byte{recorded.File(t, "edge-after", "netlink-events.bin")}
	})
	got = slices.DeleteFunc(got, func(line string) bool { return strings.HasPrefix(line, "up ") || strings.HasPrefix(line, "down ") })
	recorded.Same(t, got, []string{
		"gone 100.64.4.2 02:5b:00:00:00:04 on ngeth4 circuit epair0a:200.14",
		"gone 100.64.7.1 02:00:01:00:00:07 local on ngeth7 circuit epair0a:100.17",
		"gone 100.64.7.2 02:5b:00:00:00:07 on ngeth7 circuit epair0a:100.17",
		"destroyed ngeth7 circuit epair0a:100.17",
		"created ngeth7 circuit epair0a:100.30",
		`gone 100.64.201.10 peer on ng0 circuit epair0a:400 "pppoe 02:5b:00:00:03:84 user07"`,
		`destroyed ng0 circuit epair0a:400 "pppoe 02:5b:00:00:03:84 user07"`,
		"new 100.64.7.1 42:13:d4:e4:df:f1 local on ngeth7 circuit epair0a:100.30",
		"renamed ngeth9 -> uplink circuit epair0a:200.18",
		`mac 100.64.0.2 02:5b:00:00:00:00 -> 02:5b:00:00:02:bc on ngeth0 circuit epair0a:100.10 "Block 4, flat "12""`,
		"new 100.64.5.2 02:5b:00:00:00:05 on ngeth5 circuit epair0a:200.15",
		"new 100.64.7.2 02:5b:00:00:00:07 on ngeth7 circuit epair0a:100.30",
	})
	if fake.Count("interfaces") != 1 || fake.Count("arp") != 1 || fake.Open > 1 {
		t.Errorf("events cost %d interface lists, and left %d sockets", fake.Count("interfaces")-1, fake.Open)
	}
}

func heard(index uint16, ip, mac string) []byte {
	return synth.NetlinkNeighbor(parse.NetlinkNewNeigh, 0, parse.Neighbor{IP: netip.MustParseAddr(ip), MAC: parse.MAC(mac), Index: index, Expire: 2e9})
}

// changed is QinQ(3, 1) after ngeth0's host got a new MAC and ngeth1 left its index to another.
func changed() *synth.Router {
	r := synth.QinQ(3, 1)
	r.Neighbors[1].MAC, r.Interfaces[3].Name, r.Interfaces[3].Epoch = parse.MAC("newmac"), []byte("usurper"), 99
	r.Neighbors = slices.Delete(r.Neighbors, 2, 4)
	return r
}

var changes = []string{
	"gone 10.0.1.1 02:00:01:00:00:04 local on ngeth1 circuit ix0:101.3 (found on re-reading)",
	"gone 10.0.1.2 02:5b:00:00:01:00 on ngeth1 circuit ix0:101.3 (found on re-reading)",
	"destroyed ngeth1 circuit ix0:101.3 (found on re-reading)",
	"mac 10.0.0.2 02:5b:00:00:00:00 -> 6e:65:77:6d:61:63 on ngeth0 circuit ix0:101.2 (found on re-reading)",
	"created usurper circuit ix0:101.3 (found on re-reading)",
}

func TestAnOverflowLosesNothingAndNamesNothingWrongly(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	got := play(t, fake, watch.Options{}, func() {
		fake.Become(changed())
		fake.Events = [][]byte{heard(4, "192.0.2.1", "theirs"), nil}
	})
	recorded.Same(t, slices.DeleteFunc(got, func(line string) bool { return strings.HasPrefix(line, "gone 192") }), slices.Concat([]string{
		"new 192.0.2.1 74:68:65:69:72:73 on index 4", "the kernel dropped events (overflow); reading the table again",
	}, changes))
}

func TestWithoutNetlinkTablesAreCompared(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	fake.Before = func(call string) error {
		if call == "clock" && fake.Count("clock") == 2 {
			fake.Become(changed())
		}
		return map[string]error{"open netlink": kernel.EAFNOSUPPORT}[call]
	}
	recorded.Same(t, play(t, fake, watch.Options{Interval: time.Millisecond}), changes)
}

func TestAnEventDuringAReadingOverridesIt(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	fake.Before = func(call string) error {
		if call == "interfaces" && fake.Count(call) == 2 { // too late for the ARP dump
			r := synth.QinQ(3, 1)
			r.Learn(r.Interfaces[2], netip.MustParseAddr("10.0.0.9"), parse.MAC("newmac"))
			fake.Become(r)
			fake.Events = [][]byte{heard(3, "10.0.0.9", "newmac")}
		}
		return nil
	}
	recorded.Same(t, play(t, fake, watch.Options{Interval: 100 * time.Millisecond}), []string{"new 10.0.0.9 6e:65:77:6d:61:63 on ngeth0 circuit ix0:101.2"})
}

func TestACutCircuitIsNamed(t *testing.T) {
	r := synth.QinQ(3, 1)
	fake := scripted.FromRouter(t, r)
	got := play(t, fake, watch.Options{Selection: match.Selection{Circuits: []match.Circuit{{Trunk: "ix0"}}}}, func() {
		cut := r.Interfaces[2]
		cut.Node.Hooks, cut.LinkState = nil, parse.LinkDown
		fake.Events = [][]byte{synth.NetlinkInterface(parse.NetlinkNewLink, cut.Interface)}
	})
	recorded.Same(t, got, []string{"down ngeth0 circuit ix0:101.2"})
}

func TestRefreshesFlapsAndFilters(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	got := play(t, fake, watch.Options{Selection: match.Selection{Interfaces: match.Patterns{"ngeth0"}}}, func() {
		fake.Events = [][]byte{heard(3, "10.0.0.2", "\x02\x5b\x00\x00\x00\x00"), heard(4, "10.0.1.9", "hidden")}
		for range 15 {
			fake.Events = append(fake.Events, heard(3, "10.0.0.2", "aaaaaa"), heard(3, "10.0.0.2", "bbbbbb"))
		}
	})
	if len(got) != 5 || got[4] != "flapping 10.0.0.2 62:62:62:62:62:62 on ngeth0 circuit ix0:101.2 (26 more changes, last: mac)" {
		t.Errorf("got %q", got)
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	var heaps []uint64
	events := 0
	step := func() {
		fake.Calls = nil
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, stats.HeapAlloc)
		for i := range 1000 {
			ifc := parse.Interface{Name: []byte("ng0"), Index: uint16(100 + i), Type: parse.IfVirtual, Flags: parse.InterfacePointToPoint}
			peer := parse.Address{Prefix: netip.MustParsePrefix("192.0.2.1/32"), Peer: netip.AddrFrom4([4]byte{10, byte(len(heaps)), byte(i >> 8), byte(i)}), Index: ifc.Index}
			fake.Events = append(fake.Events, slices.Concat(synth.NetlinkInterface(parse.NetlinkNewLink, ifc), synth.NetlinkPeer(parse.NetlinkNewAddr, peer), synth.NetlinkInterface(parse.NetlinkDelLink, ifc)))
		}
	}
	play(t, fake, watch.Options{Report: func(batch []watch.Event) error { events += len(batch); return nil }}, slices.Repeat([]func(){step}, 40)...)
	if events != 160000 || heaps[39] > heaps[10]+1<<20 {
		t.Errorf("over %d events the heap went from %d to %d bytes", events, heaps[10], heaps[39])
	}
}
