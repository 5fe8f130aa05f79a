package ngbridge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func TestNoRenameMisleadsThePairing(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		r := synth.QinQ(80, 0)
		// Most damage goes to a few neighbors at either end, where one change can hide another.
		pick := func() int {
			return 2 + (rapid.IntRange(-4, 4).Draw(t, "position")+len(r.Interfaces)-2)%(len(r.Interfaces)-2)
		}
		rename := func(ifc *synth.Interface, name string) {
			if !slices.ContainsFunc(r.Interfaces, func(other *synth.Interface) bool { return string(other.Name) == name }) {
				ifc.Name = []byte(name)
			}
		}
		for range rapid.IntRange(0, 6).Draw(t, "changes") {
			at, other := pick(), r.Interfaces[pick()]
			switch ifc := r.Interfaces[at]; rapid.IntRange(0, 6).Draw(t, "change") {
			case 0:
				ifc.Name, other.Name = other.Name, ifc.Name
			case 1:
				rename(ifc, fmt.Sprint("flat", at))
			case 2: // It moves into a jail, and another takes its name.
				r.Interfaces = slices.Delete(r.Interfaces, at, at+1)
				other.Name = ifc.Name
			case 3: // It comes back from a jail.
				r.Interfaces = append(slices.Delete(r.Interfaces, at, at+1), ifc)
			case 4:
				r.Rename(ifc.Node, "")
			case 5:
				name := other.Node.Name
				r.Rename(other.Node, "")
				r.Rename(ifc.Node, name)
			case 6: // It moves into a jail, and a network card takes its name and place.
				if ifc.Node.Type == ngbridge.TypeEther {
					continue
				}
				jailed := ifc.Interface
				ifc.Node.Interface, ifc.Circuit, ifc.MAC = &jailed, ngbridge.Circuit{}, []byte("a card")
				r.Attach(ifc, ngbridge.TypeEther)
			}
		}
		host := hostOf(outer, r)
		g := ngbridge.New(&synth.Conn{Router: r}, host)
		g.Load()
		for _, ifc := range r.Interfaces[1:] {
			if port := g.Port(host.ByIndex(ifc.Index), nil); port.Node == nil || port.Node.ID != ifc.Node.ID || !slices.Equal(port.Circuit.Tags, ifc.Circuit.Tags) {
				t.Fatalf("%s has %+v, and should have node %v and circuit %v", ifc.Name, port, ifc.Node.ID, ifc.Circuit)
			}
		}
	})
}

func TestASurveyAsksEachNodeOnce(t *testing.T) {
	r := synth.QinQ(1000, 0)
	r.Interfaces[10].Name = []byte("renamed")
	r.Interfaces[20].Name, r.Interfaces[21].Name = r.Interfaces[21].Name, r.Interfaces[20].Name
	host, conn := hostOf(t, r), &synth.Conn{Router: r}
	const vlanSettings = 2 * 2 // Each of the two ng_vlan nodes has two.
	replay := checkSurvey(t, conn, host, 1000+12+vlanSettings)
	if got := outcome(ngbridge.New(replay, host).Port(host.ByName("ngeth500"), nil)); got != "ix0:101.502" {
		t.Errorf("one interface in the replay: %s", got)
	}
}

func TestARecalledNodeIsNotAsked(t *testing.T) {
	r := synth.QinQ(3, 0)
	list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
	if err != nil {
		t.Fatal(err)
	}
	model, ifc := r.Named("ngeth1"), &list.ByName("ngeth1").Interface
	model.Node.Interface = &r.Named("ngeth2").Interface // If it were asked, its answer would show.
	g := ngbridge.New(&synth.Conn{Router: r, Own: r.NextID}, join.Host{Interfaces: list})
	g.Recall = func(n *ngbridge.Node) *parse.Interface {
		return map[ngbridge.ID]*parse.Interface{model.Node.ID: ifc}[n.ID]
	}
	g.Load()
	if got := g.Port(ifc, nil).Circuit; !got.Equal(model.Circuit) {
		t.Errorf("got %v, want %v", got, model.Circuit)
	}
}

func TestNoRenameGivesAVLANAnothersNode(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		r := synth.VLANs(80)
		vlans := r.Interfaces[2:]
		pick := func() *synth.Interface {
			return vlans[(rapid.IntRange(-3, 3).Draw(t, "position")+len(vlans))%len(vlans)]
		}
		changes := rapid.IntRange(0, 5).Draw(t, "changes")
		for range changes {
			ifc, other := pick(), pick()
			switch name := other.Node.Name; rapid.IntRange(0, 2).Draw(t, "change") {
			case 0:
				ifc.Name, other.Name = other.Name, ifc.Name
			case 1:
				r.Rename(other.Node, "")
				r.Rename(ifc.Node, name)
			case 2:
				r.Rename(ifc.Node, "")
			}
		}
		host, conn := hostOf(outer, r), &synth.Conn{Router: r}
		g := ngbridge.New(conn, host)
		g.Load()
		for _, ifc := range vlans {
			if port := g.Port(host.ByIndex(ifc.Index), nil); port.Node == nil || port.Node.ID != ifc.Node.ID {
				t.Fatalf("%s has node %v, and should have %v", ifc.Name, port.Node, ifc.Node.ID)
			}
		}
		if changes == 0 && conn.Asked > len(vlans)+5 {
			t.Fatalf("%d questions were asked", conn.Asked)
		}
	})
}

func TestASearchAsksEachNodeOnce(t *testing.T) {
	r := synth.QinQ(3000, 0)
	r.Interfaces[20].Name, r.Interfaces[21].Name = r.Interfaces[21].Name, r.Interfaces[20].Name
	// The list of all nodes does not fit a reply, and that of one node's hooks does.
	host, conn := hostOf(t, r), &synth.Conn{Router: r, Own: r.NextID, Limit: 200_000}
	checkSurvey(t, conn, host, 3000+30)
}

// checkSurvey requires every circuit to be right within so many questions, and again
// in a replay of their answers, which it returns.
func checkSurvey(t *testing.T, conn *synth.Conn, host join.Host, mostQuestions int) *ngrecord.Replay {
	t.Helper()
	recorder := &ngrecord.Recorder{Conn: conn}
	g := ngbridge.New(recorder, host)
	g.Survey()
	if wrong := wrongCircuits(conn.Router, g, host); wrong != 0 || conn.Asked > mostQuestions {
		t.Errorf("%d wrong, in %d questions", wrong, conn.Asked)
	}
	replay, err := ngrecord.FromRecording(recorder.Recording)
	must(t, err)
	replayed := ngbridge.New(replay, host)
	if wrong := wrongCircuits(conn.Router, replayed, host); wrong != 0 || replayed.Vanished() {
		t.Errorf("%d wrong in the replay", wrong)
	}
	return replay
}

// withoutAnswers returns a router's recording as older releases made it, with no answer from some nodes.
func withoutAnswers(t *testing.T, r *synth.Router, unasked func(*synth.Node) bool) (recording []byte) {
	for record, err := range ngrecord.Records(r.NetgraphRecording()) {
		must(t, err)
		if record.Node == 0 || record.Question == ngmsg.ListHooks || !unasked(r.Nodes[record.Node-1]) {
			recording = append(recording, record.Bytes...)
		}
	}
	counts, err := (&synth.Conn{Router: r}).Ask(ngmsg.Address{}, ngmsg.ListTypes)
	must(t, err)
	return synth.Record(recording, 0, counts)
}

func TestAPairThatWasNeverAskedIsUnconfirmed(t *testing.T) {
	ngeths := synth.QinQ(80, 0)
	stacked := ngeths.AddInterface("stacked", parse.IfVLAN)
	stacked.Parent, stacked.Tag, stacked.Circuit = "ngeth0", 9, ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{101, 2, 9}}
	ngeths.Attach(stacked, ngbridge.TypeEther)
	for _, r := range []*synth.Router{ngeths, synth.VLANs(80)} {
		trunk, asked := r.Interfaces[1], r.Interfaces[9]
		recording := withoutAnswers(t, r, func(n *synth.Node) bool {
			return n.Type.IsInterface() && n != trunk.Node && n != asked.Node && n.Name != "stacked"
		})
		host := hostOf(t, r)
		for _, ifc := range r.Interfaces[1:] {
			g, err := ngbridge.FromRecording(recording, host)
			must(t, err)
			if !g.Above(ifc.Circuit, 200)[ifc.Index] && r == ngeths {
				t.Errorf("%s is not above its own circuit", ifc.Name)
			}
			want := ngbridge.Unconfirmed
			if ifc == trunk || ifc == asked {
				want = ngbridge.Confirmed
			}
			port := g.Port(host.ByIndex(ifc.Index), nil)
			isNoted := strings.HasPrefix(port.Note, "unconfirmed")
			if port.Node.ID != ifc.Node.ID || !port.Circuit.Equal(ifc.Circuit) || port.Certainty != want || isNoted != (want == ngbridge.Unconfirmed) {
				t.Errorf("%s has %+v", ifc.Name, port)
			}
		}
	}
}

func TestANodeThatWentDuringACaptureIsNotPairedByName(t *testing.T) {
	r := synth.QinQ(80, 0)
	r.Named("ngeth7").Node.Gone = true
	host := hostOf(t, r)
	recorder := &ngrecord.Recorder{Conn: &synth.Conn{Router: r}}
	ngbridge.New(recorder, host).Survey()
	g, err := ngbridge.FromRecording(recorder.Recording, host)
	must(t, err)
	if port := g.Port(host.ByName("ngeth7"), nil); port.Node != nil || port.Certainty != ngbridge.Unknown {
		t.Errorf("%+v", port)
	}
}
