package ngbridge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func hostOf(t testing.TB, r *synth.Router) join.Host {
	list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
	must(t, err)
	return r.Host(list)
}

// sketch builds a router from lines such as "ngeth0 ether vlan1 10". A name's
// letters give its node's type, and a number for a hook is a VLAN filter. A line
// of three words is a vlan(4) interface, its parent and its tag.
func sketch(layout synth.Layout, text string) (*synth.Router, map[string]*synth.Node) {
	r, nodes := synth.NewRouter(layout), map[string]*synth.Node{}
	node := func(name string) *synth.Node {
		switch kind := strings.TrimRight(name, "0123456789"); {
		case nodes[name] != nil:
		case kind == "ix":
			nodes[name] = r.AddTrunk(name).Node
		case kind == "ngeth":
			nodes[name] = r.AddEiface(name).Node
		case kind == "ng":
			nodes[name] = r.Attach(r.AddInterface(name, parse.IfVirtual), ngbridge.TypeIface)
		default:
			nodes[name] = r.AddNode(name, ngbridge.NodeType(kind))
		}
		return nodes[name]
	}
	for line := range strings.SplitSeq(text, ";") {
		var tag uint16
		words := strings.Fields(line)
		switch _, err := fmt.Sscanln(words[len(words)-1], &tag); {
		case len(words) == 1:
			node(words[0])
		case len(words) == 3:
			ifc := r.AddInterface(words[0], parse.IfVLAN)
			ifc.Parent, ifc.Tag, nodes[words[0]] = strings.Trim(words[1], "-"), tag, r.Attach(ifc, ngbridge.TypeEther)
		case err == nil:
			node(words[2]).Filter(tag, node(words[0]), words[1])
		default:
			synth.Connect(node(words[0]), words[1], node(words[2]), words[3])
		}
	}
	return r, nodes
}

func outcome(port *ngbridge.Port) string { return port.Circuit.String() + port.Note }

func TestWaysDown(t *testing.T) {
	const trunk = "vlan0 downstream ix0 lower;"
	const session = trunk + "pppoe0 ethernet vlan0 7; ppp0 link0 pppoe0 a;"
	for _, c := range []struct{ of, graph, want string }{
		{"ngeth0", "ngeth0 ether ix0 orphans", "ix0"},
		{"ngeth0", trunk + "ngeth0 ether vlan0 nomatch", "ix0"},
		{"ngeth0", trunk + "ngeth0 ether vlan0 spare", "hook spare of vlan node vlan0 has no filter"},
		{"ngeth0", "ngeth0 ether vlan0 7", "hook downstream of vlan node vlan0 is not connected"},
		{"ngeth0", "ngeth0 ether ix0 upper", "the way ends in the host, at the upper hook of node ix0"},
		{"ngeth0", "ngeth0 ether ngeth1 ether", "the way ends at eiface node ngeth1"},
		{"ngeth0", "ngeth0 ether dead0 x", "the node below has gone"},
		{"ngeth0", trunk + "ngeth0 ether patch0 in; patch0 out vlan0 7", "what patch node patch0 does to tags is not known"},
		{"ngeth0", "ngeth0 ether vlan1 downstream; ix0 lower vlan1 7", "vlan node vlan1 is entered from downstream, where it takes tags off"},
		{"ngeth0", "ngeth0 ether vlan1 7; vlan1 downstream vlan2 8; vlan2 downstream vlan1 9", "the way down runs in a loop"},

		{"ngeth0", trunk + "tee0 left vlan0 7; ngeth0 ether tee0 left2right; ngeth1 ether tee0 right", "ix0:7"},
		{"ngeth0", trunk + "tee0 left vlan0 7; ngeth0 ether tee0 right2left; ngeth1 ether tee0 right", "the way ends at eiface node ngeth1"},
		{"ngeth0", trunk + "tee0 left2right vlan0 7; ngeth0 ether tee0 left", "ix0:7"},

		{"ngeth0", trunk + "ngeth0 ether bridge0 link0; bridge0 link1 vlan0 7; bridge0 link2 vlan1 downstream; ngeth1 ether vlan1 8; bridge0 link3 hole0 x", "ix0:7"},
		{"ngeth0", trunk + "ngeth0 ether bridge0 link0; bridge0 link1 bridge1 link0; bridge1 uplink1 vlan0 7", "ix0:7"},
		{"ngeth0", trunk + "ngeth0 ether bridge0 link0; bridge0 link1 vlan0 7; bridge0 link2 ksocket0 x", "bridge bridge0 has several ways down"},
		{"ngeth0", "ngeth0 ether bridge0 link0; bridge0 link1 ngeth1 ether", "no link of bridge bridge0 leads to a trunk"},
		{"ix0", "ix0 upper bridge0 link0; ix0 lower bridge0 link1; ngeth0 ether bridge0 link2", "ix0"},
		{"ix0", "ix0 upper bridge0 link0; ix0 lower bridge0 link1; ix1 lower bridge0 link2", "bridge bridge0 has several ways down"},

		{"ng0", trunk + "ng0 inet ppp0 inet; ng0 inet6 ppp0 ipv6; ppp0 link0 pppoe0 a; ppp0 link1 pppoe0 b; pppoe0 ethernet vlan0 7", "ix0:7"},
		{"ng0", trunk + "ng0 inet ppp0 inet; ppp0 link0 pppoe0 a; ppp0 link1 pppoe1 a; pppoe0 ethernet vlan0 7; pppoe1 ethernet vlan0 8", "the hooks of ppp node ppp0 lead to different circuits"},
		{"ng0", "ng0 inet ppp0 inet; ppp0 link0 ksocket0 x", "what ksocket node ksocket0 does to tags is not known"},
		{"ng0", session + "ng0 inet tcpmss0 out; tcpmss0 in ppp0 inet; ng0 inet6 ppp0 ipv6", "ix0:7"},
		{"ng0", session + "ng0 inet bpf0 iface; bpf0 m car0 lower; car0 upper bpf0 mi; bpf0 n bpf0 ni; bpf0 ppp tee0 left; tee0 left2right ipacct0 in;" +
			"tee0 right nat0 out; nat0 in netflow0 out1; netflow0 iface1 ppp0 inet; netflow0 export ksocket0 x; netflow0 iface2 ksocket1 x", "ix0:7"},
		{"ng0", session + "ng0 inet netflow0 iface1; netflow0 out2 ppp0 inet", "hook out1 of netflow node netflow0 is not connected"},
		{"ng0", session + "ng0 inet netflow0 export; netflow0 out2 ppp0 inet", "netflow node netflow0 drops what comes in by hook export"},
		{"ng0", session + "ng0 inet bpf0 iface; bpf0 ppp ppp0 inet; bpf0 divert ksocket0 x", "what ksocket node ksocket0 does to tags is not known"},
		{"ng0", session + "ng0 inet bpf0 iface; bpf0 ppp ppp0 inet; bpf0 b ppp1 inet; ppp1 link0 pppoe1 a; pppoe1 ethernet vlan0 8", "the hooks of bpf node bpf0 lead to different circuits"},
		{"ngeth0", trunk + "ngeth0 ether bpf0 a; bpf0 b vlan0 7", "ix0:7"},
		{"ngeth0", trunk + "ngeth0 ether car0 upper; car0 lower pipe0 upper; pipe0 lower nat0 out; nat0 in checksum0 in; checksum0 out vlan0 7", "ix0:7"},
		{"ngeth0", trunk + "ngeth0 ether etf0 ip; etf0 downstream macfilter0 default; macfilter0 ether tag0 a; tag0 b vlan0 7", "ix0:7"},
		{"ngeth0", trunk + "ngeth0 ether split0 mixed; split0 out vlan0 7; split0 in vlan0 8", "ix0:7"},
		{"ngeth0", trunk + "ngeth0 ether split0 out; split0 mixed vlan0 7", "split node split0 drops what comes in by hook out"},
		{"ngeth0", trunk + "ngeth0 ether one2many0 many1; one2many0 one vlan0 7", "ix0:7"},
		{"ngeth0", "ngeth0 ether one2many0 one; one2many0 many0 ix0 lower; one2many0 many1 ix1 lower", "the hooks of one2many node one2many0 lead to different circuits"},
		{"ngeth0", trunk + "ngeth0 ether hub0 a; hub0 b ngeth1 ether; hub0 c vlan0 7", "ix0:7"},
		{"ngeth0", "ngeth0 ether hub0 a; hub0 b ix0 lower; hub0 c ix1 lower", "hub hub0 has several ways down"},
		{"ix0", "ix0 lower netflow0 iface1; ix0 upper netflow0 out1", "ix0"},
		{"ix0", "ix0 lower netflow0 iface0; ix0 upper netflow0 iface1; netflow0 out0 netflow0 out1", "ix0"},
		{"ng0", "ng0 inet ppp0 inet", "ppp node ppp0 has no hook that leads down"},

		{"inner", trunk + "ngeth0 ether vlan0 7; outer ngeth0 8; inner outer 9", "ix0:7.8.9"},
		{"ngeth0", "ix0; ix0.5 ix0 5; vlan0 downstream ix0.5 lower; ngeth0 ether vlan0 7", "ix0:5.7"},
		{"a", "a b 1; b a 2", "the way down runs in a loop"},
		{"a", "a - 1", "a has no parent"},
		{"a", "a jailed 1", "the parent of a, jailed, is not in this vnet"},
		{"a", "a ix0 0", "the parent of a is unknown: no answer"},
		{"lo0", "ix0", ""},
	} {
		r, _ := sketch(synth.AMD64, c.graph)
		host := hostOf(t, r)
		if got := outcome(ngbridge.New(&synth.Conn{Router: r}, host).Port(host.ByName(c.of), nil)); got != c.want {
			t.Errorf("%s in %q:\n got %s\nwant %s", c.of, c.graph, got, c.want)
		}
	}
}

func TestAHostTableDecidesForAMAC(t *testing.T) {
	for _, layout := range []synth.Layout{synth.AMD64, synth.Layouts[len(synth.Layouts)-1]} {
		r, nodes := sketch(layout, "ngeth0 ether vlan1 9; vlan1 downstream bridge0 link0; bridge0 link1 vlan0 7; vlan0 downstream ix0 lower;"+
			"bridge0 link2 bridge1 link0; bridge1 link1 ix1 lower; bridge1 link2 ix2 lower")
		nodes["bridge0"].Hosts = map[string]string{"on-ix0": "link1", "on-ix2": "link2", "above.": "link0"}
		nodes["bridge1"].Hosts = map[string]string{"on-ix2": "link2"}
		host := hostOf(t, r)
		g := ngbridge.New(&synth.Conn{Router: r}, host)
		const unheard = "bridge bridge0 has several ways down, and has heard this MAC on none"
		for mac, want := range map[string]string{"on-ix0": "ix0:7.9", "on-ix2": "ix2:9", "above.": unheard, "absent": unheard} {
			if got := outcome(g.Port(host.ByName("ngeth0"), parse.MAC(mac))); got != want {
				t.Errorf("%s, %s: got %s, want %s", layout.Name, mac, got, want)
			}
		}
	}
}

func TestLongWaysEnd(t *testing.T) {
	chain := func(link string, n int) string {
		lines := []string{"ngeth0 ether tee0 right"}
		for i := range n {
			lines = append(lines, fmt.Sprintf(link, i, i+1))
		}
		return strings.Join(append(lines, fmt.Sprintf("tee%d left ix0 lower", n)), ";")
	}
	for graph, want := range map[string]string{
		chain("tee%d left tee%d right", 500):                                        "ix0",
		chain("tee%d left tee%d right", 5000):                                       "the way down has more than 1000 steps",
		chain("tee%[1]d left vlan%[1]d 7; vlan%[1]d downstream tee%[2]d right", 17): "the way down adds more than 16 tags",
	} {
		r, _ := sketch(synth.AMD64, graph)
		host := hostOf(t, r)
		if got := outcome(ngbridge.New(&synth.Conn{Router: r}, host).Port(host.ByName("ngeth0"), nil)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAWayThatIsTooLongStillHasItsOutage(t *testing.T) {
	// The eiface's interface and the tees use up all steps, so the trunk is the first past the bound.
	const tees = 998
	lines := []string{"ngeth0 ether tee1 right", fmt.Sprintf("tee%d left ix0 lower", tees)}
	for i := 1; i < tees; i++ {
		lines = append(lines, fmt.Sprintf("tee%d left tee%d right", i, i+1))
	}
	r, _ := sketch(synth.AMD64, strings.Join(lines, ";"))
	r.Named("ix0").Flags = 0
	host := hostOf(t, r)
	if port := ngbridge.New(&synth.Conn{Router: r}, host).Port(host.ByName("ngeth0"), nil); !port.Unsure() || port.Outage == ngbridge.NoOutage {
		t.Errorf("%+v", port)
	}
}

func TestANodeThatVanishesGivesNoCircuit(t *testing.T) {
	for _, name := range []string{"ng0", "ppp0", "tee0", "pppoe0", "bridge0", "vlan0", "ix0"} {
		r, nodes := sketch(synth.AMD64, "ng0 inet ppp0 inet; ppp0 link0 tee0 right; tee0 left pppoe0 a; pppoe0 ethernet bridge0 link0; bridge0 link1 vlan0 7; vlan0 downstream ix0 lower")
		nodes[name].Gone = true
		host := hostOf(t, r)
		g := ngbridge.New(&synth.Conn{Router: r}, host)
		// Its peers' lists may still tell what it would have.
		if port := g.Port(host.ByName("ng0"), nil); g.Err() != nil || port.Circuit.String() != "ix0:7" && (port.Circuit.Known() || port.Note == "") {
			t.Errorf("without %s: %+v, %v", name, port, g.Err())
		}
		if port := g.NodePort(g.Nodes()[nodes["ng0"].ID-1]); name == "ng0" && !strings.Contains(port.Note, "may have gone") {
			t.Errorf("the vanished node's note is %q", port.Note)
		}
	}
}

func TestNamesAndIndexesProveNothing(t *testing.T) {
	const graph = "vlan0 downstream ix0 lower; ngeth0 ether vlan0 7; ngeth1 ether vlan0 8"
	look := func(r *synth.Router, conn *synth.Conn) (string, *ngbridge.Graph) {
		host := hostOf(t, r)
		conn.Router = r
		g := ngbridge.New(conn, host)
		g.Load()
		return outcome(g.Port(host.ByName("ngeth0"), nil)), g
	}

	r, nodes := sketch(synth.AMD64, graph)
	twin := *nodes["ngeth0"].Interface
	twin.MAC, nodes["ngeth1"].Interface = parse.MAC{2, 2, 2, 2, 2, 2}, &twin
	if got, g := look(r, &synth.Conn{}); got != "ix0:7" || !g.Absent(g.Nodes()[3]) || !strings.HasPrefix(outcome(g.NodePort(g.Nodes()[3])), "ix0:8its interface") {
		t.Errorf("with a jailed twin: %s", got)
	}
	twin.MAC = nodes["ngeth0"].Interface.MAC
	if got, g := look(r, &synth.Conn{}); got != "several nodes claim interface ngeth0" || !strings.Contains(g.NodePort(g.Nodes()[3]).Note, "another node") {
		t.Errorf("with a perfect twin: %s", got)
	}

	r, nodes = sketch(synth.AMD64, graph)
	if got, g := look(r, &synth.Conn{Own: nodes["ngeth0"].ID - 1}); got != "no netgraph node was found for ngeth0" || len(g.Nodes()) != 2 {
		t.Errorf("with a node that is newer than the interface list: %s", got)
	}

	// ng_ether, if it is loaded after a rename, gives an ngeth a second node.
	r, nodes = sketch(synth.AMD64, graph)
	renamed := r.Interfaces[2]
	renamed.Name = []byte("uplink")
	r.Attach(renamed, ngbridge.TypeEther)
	host := hostOf(t, r)
	g := ngbridge.New(&synth.Conn{Router: r}, host)
	if port := g.Port(host.ByName("uplink"), nil); outcome(port) != "ix0:7" || port.Node.ID != nodes["ngeth0"].ID || outcome(g.NodePort(g.Nodes()[4])) != "ix0:7" {
		t.Errorf("with two nodes: %+v", port)
	}
}

func TestWithoutNetgraph(t *testing.T) {
	r, _ := sketch(synth.AMD64, "ix0; ngeth0; ng0; a ix0 1; b ngeth0 2; c tap0 3")
	r.AddInterface("tap0", parse.IfEthernet)
	host := hostOf(t, r)
	host.OtherDriver = func(ifc *parse.Interface) bool { return string(ifc.Name) == "ix0" }
	unread := ngbridge.New(nil, host)
	for name, want := range map[string]string{
		"ix0": "", "ng0": "", "a": "ix0:1", "b": "netgraph could not be asked about ngeth0",
		"c": "tap0:3unconfirmed: netgraph was not read, and may add tags below tap0",
	} {
		if got := outcome(unread.Port(host.ByName(name), nil)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAnEmptyRecordingDoesNotProveThatThereAreNoNodes(t *testing.T) {
	r, _ := sketch(synth.AMD64, "ix0; a ix0 1")
	host := hostOf(t, r)
	g := ngbridge.New(ngmsg.NoNodes{}, host)
	if got := outcome(g.Port(host.ByName("a"), nil)); got != "ix0:1" || g.Shortfall() != nil {
		t.Errorf("a kernel with no netgraph: %q, %v", got, g.Shortfall())
	}
	g, err := ngbridge.FromRecording(nil, host)
	must(t, err)
	if got := outcome(g.Port(host.ByName("a"), nil)); got != "no netgraph node was found for ix0" || g.Shortfall() == nil {
		t.Errorf("an empty recording: %q, %v", got, g.Shortfall())
	}
}
