package watch_test

import (
	"bytes"
	"net/netip"
	"os"
	"path/filepath"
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
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/parse"
)

func TestAVLANHasItsPresentTag(t *testing.T) {
	r := synth.QinQ(1, 0)
	fake := scripted.FromRouter(t, r)
	vlan := r.AddInterface("vlan0", parse.IfVLAN)
	got := play(t, fake, watch.Options{}, func() {
		vlan.Parent, vlan.Tag = "ix0", 7
		fake.Become(r)
		announced := vlan.Interface
		announced.Type = parse.IfEthernet
		fake.Events = [][]byte{synth.NetlinkInterface(parse.NetlinkNewLink, announced), heard(vlan.Index, "192.0.2.1", "first!")}
	}, func() {
		vlan.Tag = 8
		fake.Become(r)
		fake.Events = [][]byte{heard(vlan.Index, "192.0.2.2", "second")}
	})
	recorded.Same(t, got, []string{
		"created vlan0 circuit ix0:7",
		"new 192.0.2.1 66:69:72:73:74:21 on vlan0 circuit ix0:7",
		"new 192.0.2.2 73:65:63:6f:6e:64 on vlan0 circuit ix0:8",
		"changed 192.0.2.1 66:69:72:73:74:21 on vlan0 circuit ix0:8 (found on re-reading)",
	})
}

func TestABridgeIsAskedOnceForManyEvents(t *testing.T) {
	r := synth.QinQ(2, 0)
	bridge := r.AddInterface("bridge0", parse.IfBridge)
	bridge.Hosts, bridge.FIB = map[string]string{"first!": "ngeth0", "second": "ngeth1"}, 1
	fake := scripted.FromRouter(t, r)
	fake.Settings["net.fibs"] = 2
	var out strings.Builder
	report, err := watch.NewPrinter(&out, render.Options{Format: render.CSV, NoHeader: true, Columns: strings.Fields("ip member circuit transport fib")})
	must(t, err)
	play(t, fake, watch.Options{Report: report}, func() {
		fake.Calls, fake.Events = nil, [][]byte{heard(bridge.Index, "192.0.2.1", "first!"), heard(bridge.Index, "192.0.2.2", "second")}
	})
	if want := "192.0.2.1,ngeth0,ix0:101.2,ethernet,1\n192.0.2.2,ngeth1,ix0:101.3,ethernet,1\n"; out.String() != want || fake.Count("bridge") != 1 {
		t.Errorf("after %d requests to the bridge:\n%s", fake.Count("bridge"), &out)
	}
}

func TestAFullQueueIsAnOverflowThoughTheKernelIsSilent(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	got := play(t, fake, watch.Options{}, func() {
		fake.Become(changed())
		refresh := bytes.Repeat(heard(5, "10.0.2.2", "\x02\x5b\x00\x00\x02\x00"), 100)
		fake.Events = slices.Repeat([][]byte{refresh}, fake.MaxSockBuf/len(refresh))
	})
	recorded.Same(t, got, append([]string{"the kernel dropped events (overflow); reading the table again"}, changes...))
}

func TestWatchLivesThroughANetgraphTimeout(t *testing.T) {
	r := synth.QinQ(3, 1)
	fake := scripted.FromRouter(t, r)
	got := play(t, fake, watch.Options{Interval: time.Second}, func() {
		r.Learn(r.Interfaces[2], netip.MustParseAddr("10.0.0.9"), parse.MAC("newmac"))
		fake.Become(r)
		fake.Deliver, fake.Events = func([]byte) [][]byte { return nil }, [][]byte{heard(3, "10.0.0.9", "newmac")}
	}, func() { fake.Deliver = nil })
	if len(got) == 0 || !strings.Contains(got[0], "no reply in time") {
		t.Errorf("the timeout is not reported: %q", got)
	}
	recorded.Same(t, slices.DeleteFunc(got, func(line string) bool { return strings.Contains(line, "no reply in time") }), []string{
		"new 10.0.0.9 6e:65:77:6d:61:63 on ngeth0",
		"changed 10.0.0.9 6e:65:77:6d:61:63 on ngeth0 circuit ix0:101.2 (found on re-reading)",
	})
}

func TestAnIndexReusedWithinASecondIsNoRename(t *testing.T) {
	young := func(name string, host byte) *synth.Router {
		r := synth.NewRouter(synth.AMD64)
		ifc := r.AddInterface(name, parse.IfVirtual)
		ifc.Epoch = uint32(r.Uptime)
		ifc.Addresses = []parse.Address{{Prefix: netip.MustParsePrefix("192.0.2.254/32"), Peer: netip.AddrFrom4([4]byte{192, 0, 2, host}), Index: ifc.Index}}
		return r
	}
	fake := scripted.FromRouter(t, young("ppp-ann", 1))
	got := play(t, fake, watch.Options{}, func() {
		fake.Become(young("ppp-bob", 2))
		fake.Events = [][]byte{nil}
	})
	recorded.Same(t, got[1:], []string{
		"gone 192.0.2.1 peer on ppp-ann (found on re-reading)", "destroyed ppp-ann (found on re-reading)",
		"created ppp-bob (found on re-reading)", "new 192.0.2.2 peer on ppp-bob (found on re-reading)",
	})
}

func TestAJailWithNoVnetReadsTheTable(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 1))
	fake.Settings["security.jail.jailed"] = 1
	if _, err := kernel.New(fake).Events(); err == nil || !strings.Contains(err.Error(), "jail with no vnet") {
		t.Errorf("without a vnet: %v", err)
	}
	fake.Settings["security.jail.vnet"] = 1
	if _, err := kernel.New(fake).Events(); err != nil {
		t.Errorf("with a vnet: %v", err)
	}
}

func TestASessionWithOnlyIPv6IsFollowed(t *testing.T) {
	r := synth.NewRouter(synth.AMD64)
	session := r.AddInterface("ng0", parse.IfVirtual)
	fake := scripted.FromRouter(t, r)
	got := play(t, fake, watch.Options{Interval: time.Second}, func() {
		session.Description, session.Addresses = "ann", []parse.Address{{Prefix: netip.MustParsePrefix("fe80::1/64"), Index: session.Index}}
		r.Learn(session, netip.MustParseAddr("fe80::1"), parse.MAC("itself"))
		fake.Become(r)
	}, func() {
		session.Description, session.Addresses = "", nil
		fake.Become(r)
	})
	recorded.Same(t, slices.DeleteFunc(got, func(line string) bool { return strings.Contains(line, "fe80::1") }), []string{`new peer on ng0 (found on re-reading) "ann"`, `gone peer on ng0 (found on re-reading) "ann"`})
}

func TestInitialPrintsWhatTheFilterSelects(t *testing.T) {
	r := synth.QinQ(3, 1)
	r.Interfaces[3].Description = "two\nlines"
	got := play(t, scripted.FromRouter(t, r), watch.Options{Initial: true, Selection: match.Selection{Interfaces: match.Patterns{"ngeth1"}}})
	recorded.Same(t, got, []string{
		`present 10.0.1.1 02:00:01:00:00:04 local on ngeth1 circuit ix0:101.3 "two\x0alines"`,
		`present 10.0.1.2 02:5b:00:00:01:00 on ngeth1 circuit ix0:101.3 "two\x0alines"`,
	})
}

func TestALogMarksTheChangesThatItOnlyCounts(t *testing.T) {
	r := synth.QinQ(1, 0)
	fake, path := scripted.FromRouter(t, r), filepath.Join(t.TempDir(), "log")
	log, err := watchlog.Open(path, func(text string) { t.Error(text) })
	must(t, err)
	play(t, fake, watch.Options{Log: log}, func() {
		r.Learn(r.Interfaces[2], netip.MustParseAddr("10.0.0.2"), parse.MAC("bbbbbb"))
		fake.Become(r)
		for range 15 {
			fake.Events = append(fake.Events, heard(3, "10.0.0.2", "aaaaaa"), heard(3, "10.0.0.2", "bbbbbb"))
		}
	})
	must(t, log.Close())
	text, err := os.ReadFile(path)
	must(t, err)
	var kinds []string
	for line := range strings.Lines(string(text)) {
		if kind := strings.Split(line, `"`)[7]; kind != "beat" {
			kinds = append(kinds, kind)
		}
	}
	recorded.Same(t, kinds, strings.Fields("start present routed new mac mac mac gone unsure flapping new stop"))
}
