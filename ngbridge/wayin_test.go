package ngbridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// withPaths returns a Graph of a router that keeps paths.
func withPaths(r *synth.Router, host ngbridge.Host) *ngbridge.Graph {
	g := ngbridge.New(&synth.Conn{Router: r}, host)
	g.KeepPaths = true
	return g
}

// surveyed returns what a capture of a router would answer.
func surveyed(t *testing.T, r *synth.Router, host ngbridge.Host) ngbridge.Conn {
	recorder := ngrecord.Recorder{Conn: &synth.Conn{Router: r}}
	ngbridge.New(&recorder, host).Survey()
	replay, err := ngrecord.FromRecording(recorder.Recording)
	must(t, err)
	return replay
}

// The expected fates follow ether_input_internal, ether_demux and ng_vlan_rcvdata.
func TestUnplugged(t *testing.T) {
	const (
		trunk  = "vlan0 downstream ix0 lower;"
		stacks = trunk + "vlan0 nomatch ix0 upper;"
		// Node vlan88 has the protocol of 802.1ad.
		inner88 = trunk + "vlan88 downstream vlan0 5; vlan1 downstream vlan88 nomatch; ngeth0 ether vlan1 7;"
	)
	for _, c := range []struct{ of, graph, want string }{
		{"ngeth0", trunk + "ngeth0 ether vlan0 7", ""},
		{"ngeth0", "ngeth0", "node ngeth0 has no hook"},
		{"ngeth0", trunk + "ngeth0 ether vlan0 spare", "hook spare of vlan node vlan0 has no filter"},
		{"ngeth0", "ngeth0 ether hole0 x", "the way ends at hole node hole0"},
		{"ngeth0", "ngeth0 ether ngeth1 ether", ""},
		{"ngeth0", "ngeth0 ether bridge0 link0; ngeth1 ether bridge0 link1", ""},
		{"ngeth0", "ngeth0 ether bridge0 link0", "no link of bridge bridge0 leads to a trunk"},
		{"ngeth0", trunk + "ngeth0 ether bridge0 link0; ngeth1 ether bridge0 link1; bridge0 link2 vlan0 x", "no link of bridge bridge0 leads to a trunk"},
		{"ngeth0", trunk + "ngeth0 ether patch0 in; patch0 out vlan0 7", ""},

		{"a", stacks + "a ix0 5", ""},
		{"b", stacks + "a ix0 5; b a 6", ""},
		{"b", trunk + "a ix0 5; b a 6", "hook nomatch of vlan node vlan0 is not connected"},
		{"a", trunk + "a ix0 5; vlan0 nomatch hole0 x", "its frames end in hole node hole0"},
		{"a", trunk + "a ix0 5; vlan0 nomatch ngeth0 ether", "its frames go to ngeth0"},
		{"a", trunk + "a ix0 5; vlan0 nomatch ix1 lower", "its frames are sent out again by ix1"},
		{"a", trunk + "a ix0 5; vlan0 nomatch pppoe0 ethernet", "its frames go to pppoe node pppoe0"},
		{"a", trunk + "a ix0 5; vlan0 nomatch vlan1 nomatch", "hook downstream of vlan node vlan1 is not connected"},
		{"a", trunk + "a ix0 5; vlan0 nomatch vlan1 nomatch; vlan1 downstream ix0 upper", ""},
		{"a", trunk + "a ix0 5; vlan0 nomatch vlan1 9; vlan1 downstream ix0 upper", ""},
		{"a", trunk + "a ix0 5; vlan0 nomatch bridge0 link0", ""},
		{"a", trunk + "a ix0 5; vlan0 nomatch bpf0 in", ""},
		{"a", trunk + "a ix0 5; vlan0 nomatch tee0 left; tee0 right hole0 x; tee0 left2right ix0 upper", ""},
		{"a", stacks + "a ix0 5; ngeth0 ether vlan0 5", "vlan node vlan0 takes tag 5 away, to hook vlan2"},
		{"a", stacks + "a ix0 5; a lower netflow0 iface1", "hook out1 of netflow node netflow0 is not connected"},
		{"a", "ix0; a ix0 5; a lower netflow0 iface1; a upper netflow0 out1", ""},
		{"b", "ix0; a ix0 5; b a 6; a lower tee0 left", "hook right of tee node tee0 is not connected"},
		{"ix0", trunk + "ngeth0 ether vlan0 7", ""},
		{"a", "ix0; a ix0 5; a lower pppoe0 ethernet", ""},
		{"a", trunk + "ngeth0 ether vlan0 7; a ngeth0 8", ""},

		// The outer tag has lost its protocol before any node sees it, and an inner one has not.
		{"a", "vlan88 downstream ix0 lower; vlan88 nomatch ix0 upper; hole0 x vlan88 5; a ix0 5", "vlan node vlan88 takes tag 5 away, to hook vlan2"},
		{"ngeth0", inner88 + "hole0 x vlan88 7", ""},
		{"ngeth0", strings.ReplaceAll(inner88+"hole0 x vlan88 7", "88", "2"), "vlan node vlan2 takes tag 7 away, to hook vlan2"},
		{"ngeth0", trunk + "vlan88 downstream vlan0 5; vlan88 nomatch hole0 x; ngeth0 ether split0 mixed; split0 out vlan88 7", "split node split0 drops what comes in by hook out"},

		{"ngeth0", "vlan0 downstream ix0 orphans; ngeth0 ether vlan0 7", "vlan node vlan0 is on hook orphans of ix0, which gets no tagged frames"},
		{"ngeth0", "ngeth0 ether ix0 orphans", "eiface node ngeth0 is on hook orphans of ix0, which gets no IP or ARP"},
		{"ngeth0", trunk + "ngeth0 ether split0 in; split0 mixed vlan0 7", "hook out of split node split0 is not connected"},
		{"ngeth0", "ngeth0 ether split0 in; split0 mixed ix0 lower; split0 out ix0 upper", "its frames go no further than ix0"},

		{"ng0", "ix0; a ix0 5; pppoe0 ethernet a orphans; ppp0 link0 pppoe0 s; ng0 inet ppp0 inet", ""},
		{"ng0", trunk + "a ix0 5; pppoe0 ethernet a orphans; ppp0 link0 pppoe0 s; ng0 inet ppp0 inet", "hook nomatch of vlan node vlan0 is not connected"},
		{"ng0", trunk + "pppoe0 ethernet vlan0 x; ppp0 link0 pppoe0 s; ng0 inet ppp0 inet", "hook x of vlan node vlan0 has no filter"},
		{"ng0", "ng0 inet ppp0 inet", ""},
		{"ng0", "ng0", ""},
	} {
		r, nodes := sketch(synth.AMD64, c.graph)
		if n := nodes["vlan88"]; n != nil {
			n.Protocol = 0x88a8
		}
		host := hostOf(t, r)
		narrow, loaded := ngbridge.New(&synth.Conn{Router: r}, host), withPaths(r, host)
		loaded.Load()
		for _, g := range []*ngbridge.Graph{narrow, loaded} {
			if got := g.Port(host.ByName(c.of), nil).Unplugged; got != c.want {
				t.Errorf("%s in %q, with paths %v:\n got %s\nwant %s", c.of, c.graph, g.KeepPaths, got, c.want)
			}
		}
	}
}

// readCapture returns the interfaces of a capture, with their descriptions, and its graph.
func readCapture(t *testing.T, path string) ([]*join.Interface, *ngbridge.Graph) {
	var recording capture.Recording
	must(t, recording.AddPath(path))
	tables, lookups, err := recording.Read(source.Plan{Netgraph: true, Descriptions: source.Always})
	must(t, err)
	all := slices.Collect(tables.Interfaces.All())
	lookups.AddDescriptions(all)
	lookups.Graph().KeepPaths = true
	return all, lookups.Graph()
}

// faults.txt has the accounts that ping found cut off.
func TestTheDrillCutsOffThoseThatPingMissed(t *testing.T) {
	folder := filepath.Join(recorded.Root(), "testdata", "drill")
	faults, err := os.ReadFile(filepath.Join(folder, "faults.txt"))
	must(t, err)
	wanted := map[string]string{}
	for line := range strings.Lines(string(faults)) {
		if words := strings.Fields(line); words[1] == "unplugged" || words[0] == "shaper-drops-all" {
			wanted[words[0]+".tgz"] = strings.Join(words[2:], " ")
		}
	}
	paths, err := filepath.Glob(filepath.Join(folder, "*.tgz"))
	must(t, err)
	for _, path := range paths {
		var cut []string
		all, g := readCapture(t, path)
		for _, ifc := range all {
			const switchedOff = "acct-1003" // Ping cannot judge it.
			port := g.Port(&ifc.Interface, nil)
			if account := ifc.Description(); port.Unplugged+g.Limits(port).Blocked != "" && account != "" && account != switchedOff {
				cut = append(cut, account)
			}
		}
		if got, want := strings.Join(cut, " "), wanted[filepath.Base(path)]; got != want {
			t.Errorf("%s: got %q, want %q", filepath.Base(path), got, want)
		}
	}
}

func TestNobodyWithACircuitIsUnpluggedInTheRecordings(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		all, g := readCapture(t, recorded.Path(name))
		g.Load()
		for _, ifc := range all {
			port := g.Port(&ifc.Interface, nil)
			// The edge routers were built with hooks that lead nowhere.
			if port.Unplugged+port.Filtered+g.Limits(port).Blocked != "" && (port.Circuit.Known() || !strings.HasPrefix(name, "edge")) {
				t.Errorf("%s in %s: %+v", ifc.Name, name, port)
			}
		}
	}
}

func TestThePlaceOfAnUnpluggedPort(t *testing.T) {
	const above = "vlan0 downstream ix0 lower; ngeth0 ether vlan1 7; vlan1 downstream vlan0 "
	for graph, want := range map[string]string{
		above + "v100":    "ix0:100.7",
		above + "vlan100": "ix0:100.7",
		above + "v5000":   "ix0",
		above + "port100": "ix0",
		// The sketch names the hook of a filter for its position, which is 2.
		above + "vlan100; hole0 x vlan0 2":                                                              "ix0:100.7",
		above + "vlan100; hole0 x vlan0 9":                                                              "ix0",
		"ngeth0 ether vlan1 v7; vlan1 downstream patch0 in":                                             "",
		"ngeth0 ether vlan1 v7":                                                                         "",
		"ngeth0 ether vlan1 v7; vlan1 downstream ix0 lower":                                             "ix0:7",
		"ngeth0 ether vlan1 7; vlan1 downstream ix0 lower":                                              "ix0:7",
		"ngeth0 ether vlan1 v7; vlan1 downstream vlan_rotate0 ordered; vlan_rotate0 original ix0 lower": "ix0",
	} {
		r, nodes := sketch(synth.AMD64, graph)
		if n := nodes["vlan_rotate0"]; n != nil {
			n.Setting = []byte{1, 0, 9}
		}
		host := hostOf(t, r)
		port := withPaths(r, host).Port(host.ByName("ngeth0"), nil)
		if got := port.Place().String(); got != want || port.Circuit.Known() != (port.Unplugged == "") && !port.Unsure() {
			t.Errorf("%q: got %q, want %q: %+v", graph, got, want, port)
		}
	}
}

func TestTagProtocols(t *testing.T) {
	// Node vlan88 has the protocol of 802.1ad. So has vlan80, which leaves its tags to
	// whatever is below, and vlan83, which puts such tags into the frame.
	const trunk = "vlan88 downstream ix0 lower;"
	for graph, want := range map[string]string{
		"ngeth0 ether ix0 lower":                                                                                                   "[]",
		trunk + "vlan1 downstream vlan88 5; ngeth0 ether vlan1 7":                                                                  "[88a8 8100]",
		trunk + "vlan1 downstream vlan88 nomatch; ngeth0 ether vlan1 7":                                                            "[8100]",
		"ix0; a ix0 5; vlan88 downstream a lower; ngeth0 ether vlan88 7":                                                           "[8100 88a8]",
		"vlan80 downstream ix0 lower; ngeth0 ether vlan80 7":                                                                       "[8100]",
		trunk + "vlan80 downstream vlan88 5; ngeth0 ether vlan80 7":                                                                "unknown",
		"vlan83 downstream ix0 lower; vlan80 downstream vlan83 nomatch; ngeth0 ether vlan80 7":                                     "[88a8]",
		"vlan_rotate0 original ix0 lower; vlan88 downstream vlan_rotate0 ordered; vlan1 downstream vlan88 5; ngeth0 ether vlan1 7": "[8100 88a8]",
	} {
		r, nodes := sketch(synth.AMD64, graph)
		for name, encap := range map[string]uint32{"vlan88": 1, "vlan80": 0, "vlan83": 3} {
			if n := nodes[name]; n != nil {
				n.Protocol, n.Encap = 0x88a8, &encap
			}
		}
		if n := nodes["vlan_rotate0"]; n != nil {
			n.Setting = []byte{1, 0, 9}
		}
		host := hostOf(t, r)
		replayed := ngbridge.New(surveyed(t, r, host), host)
		replayed.KeepPaths = true
		for _, g := range []*ngbridge.Graph{withPaths(r, host), replayed} {
			got := "unknown"
			if protocols := g.Port(host.ByName("ngeth0"), nil).TagProtocols(); protocols != nil {
				got = fmt.Sprintf("%x", protocols)
			}
			if got != want {
				t.Errorf("%q: got %s, want %s", graph, got, want)
			}
		}
	}
}

func TestACardMayFilter(t *testing.T) {
	const (
		graph  = "vlan0 downstream ix0 lower; vlan0 nomatch ix0 upper; ngeth0 ether vlan0 7"
		forTag = "ix0 has vlanhwfilter on, and no vlan(4) with tag 7"
		forMAC = "ix0 is not promiscuous, and the interface has a MAC of its own"
	)
	plain, filtering := ngbridge.Card{Real: true}, ngbridge.Card{Real: true, FiltersTags: true}
	for _, c := range []struct {
		card           ngbridge.Card
		flags          parse.InterfaceFlags
		more, of, want string
	}{
		{ngbridge.Card{}, 0, "", "ngeth0", ""},
		{plain, 0, "", "ngeth0", forMAC},
		{plain, 0x100, "; a ix0 5", "ngeth0", ""},
		{filtering, 0x100, "", "ngeth0", ""},
		{filtering, 0x100, "; a ix0 5", "ngeth0", forTag},
		{filtering, 0x100, "; a ix0 5; b ix0 7", "ngeth0", ""},
		{filtering, 0x100, "; a ix0 5; b ix0 0", "ngeth0", ""},
		{filtering, 0, "; a ix0 5", "a", ""},
	} {
		r, _ := sketch(synth.AMD64, graph+c.more)
		r.Named("ix0").Flags |= c.flags
		host := hostOf(t, r)
		host.Hardware = func(*parse.Interface) ngbridge.Card { return c.card }
		if got := withPaths(r, host).Port(host.ByName(c.of), nil).Filtered; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCarries(t *testing.T) {
	r, _ := sketch(synth.AMD64, "ngeth0; ngeth1; ngeth2; a ngeth0 5; b ngeth0 6; b orphans pppoe0 ethernet")
	synth.Connect(r.Attach(r.Named("ngeth1"), ngbridge.TypeEther), "lower", r.AddNode("", ngbridge.TypeVLAN), "downstream")
	host := hostOf(t, r)
	for name, want := range map[string]bool{"ngeth0": true, "ngeth1": true, "ngeth2": false, "a": false, "b": true} {
		if got := withPaths(r, host).Carries(host.ByName(name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestASessionThatEndsIsNotAbsent(t *testing.T) {
	for what, end := range map[string]func(*synth.Router, map[string]*synth.Node){
		"jailed":   func(*synth.Router, map[string]*synth.Node) {},
		"unhooked": func(r *synth.Router, nodes map[string]*synth.Node) { r.Shutdown(nodes["ppp0"]) },
		"gone":     func(r *synth.Router, nodes map[string]*synth.Node) { r.Shutdown(nodes["ng0"]) },
		"renamed":  func(*synth.Router, map[string]*synth.Node) {},
	} {
		r, nodes := sketch(synth.AMD64, "ng0 inet ppp0 inet")
		if what != "renamed" {
			r.Interfaces = r.Interfaces[:1]
		}
		g := withPaths(r, hostOf(t, r))
		nodes["ng0"].Interface.Name = []byte("other")
		n := g.Nodes()[0]
		end(r, nodes)
		if got := g.Absent(n); got != (what == "jailed") {
			t.Errorf("%s: got %v", what, got)
		}
	}
}

func TestAVLANOnABridge(t *testing.T) {
	r, _ := sketch(synth.AMD64, "ix0; a bridge0 50; b a 6")
	r.AddInterface("bridge0", parse.IfBridge)
	host := hostOf(t, r)
	for port, want := range map[ngbridge.BridgePort]string{
		{Member: "ix0"}:                   "ix0:50.6 [8100 8100]",
		{Member: "ix0", Protocol: 0x88a8}: "ix0:50.6 [88a8 8100]",
		{Member: "ix0", Untagged: true}:   "ix0:6 [8100]",
		{}:                                "bridge bridge0 has not heard this MAC on one of its members []",
	} {
		host.MemberInVLAN = func(_ *parse.Interface, _ parse.MAC, tag uint16) (ngbridge.BridgePort, error) {
			return map[uint16]ngbridge.BridgePort{50: port}[tag], nil
		}
		p := withPaths(r, host).Port(host.ByName("b"), parse.MAC("abcdef"))
		if got := fmt.Sprintf("%s %x", outcome(p), p.TagProtocols()); got != want || p.Unplugged != "" || (p.Member == nil) != (port.Member == "") {
			t.Errorf("%+v: got %s, want %s: %+v", port, got, want, p)
		}
	}
}
