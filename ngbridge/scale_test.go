package ngbridge_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// defaultLimit is the largest reply with FreeBSD's default sysctls.
const defaultLimit = 1864135 - 16

// wrongCircuits counts the interfaces whose node or circuit is not the model's.
func wrongCircuits(r *synth.Router, g *ngbridge.Graph, host join.Host) (wrong int) {
	g.Load()
	for _, ifc := range r.Interfaces[1:] {
		if port := g.Port(host.ByIndex(ifc.Index), nil); port.Node == nil || port.Node.ID != ifc.Node.ID || !port.Circuit.Equal(ifc.Circuit) {
			wrong++
		}
	}
	return wrong
}

func TestQuestionsAreFew(t *testing.T) {
	r := synth.QinQ(3000, 0)
	host := hostOf(t, r)
	conn := &synth.Conn{Router: r}
	if wrong := wrongCircuits(r, ngbridge.New(conn, host), host); wrong != 0 || conn.Asked > 3000+15 {
		t.Errorf("the whole graph: %d wrong, in %d questions", wrong, conn.Asked)
	}
	conn.Asked = 0
	if got := outcome(ngbridge.New(conn, host).Port(host.ByName("ngeth1500"), nil)); got != "ix0:102.502" || conn.Asked > 8 {
		t.Errorf("one interface: %s, in %d questions", got, conn.Asked)
	}

	r.Rename(r.Interfaces[1502].Node, "renamed")
	conn.Asked = 0
	g := ngbridge.New(conn, host)
	g.Locate = func(ifc *parse.Interface) (ngbridge.Address, bool) {
		return ngbridge.Address{ID: r.Interfaces[ifc.Index-1].Node.ID}, true
	}
	if got := outcome(g.Port(host.ByName("ngeth1500"), nil)); got != "ix0:102.502" || conn.Asked > 8 {
		t.Errorf("a located node: %s, in %d questions", got, conn.Asked)
	}
}

// foretold counts the questions that were announced in advance, in their order.
type foretold struct {
	synth.Conn
	queue []ngbridge.ID
	kept  int
}

func (f *foretold) Prefetch(nodes []ngbridge.ID, _ ngmsg.Question) { f.queue = slices.Clone(nodes) }

func (f *foretold) Ask(to ngbridge.Address, q ngmsg.Question) ([]byte, error) {
	if len(f.queue) > 0 && f.queue[0] == to.ID {
		f.queue, f.kept = f.queue[1:], f.kept+1
	}
	return f.Conn.Ask(to, q)
}

func TestEifacesAreAskedAsAnnounced(t *testing.T) {
	r := synth.QinQ(450, 0)
	host, conn := hostOf(t, r), &foretold{Conn: synth.Conn{Router: r}}
	if wrong := wrongCircuits(r, ngbridge.New(conn, host), host); wrong != 0 || conn.kept != 450 {
		t.Errorf("%d wrong, and %d of 450 questions came as announced", wrong, conn.kept)
	}
}

func TestPastTheNodeList(t *testing.T) {
	r := synth.QinQ(30000, 0)
	r.AddEiface("ngeth30000")
	r.AddEiface("ngeth30001").Name = []byte("renamed")
	r.NextID += 3_000_000
	r.AddEiface("ngeth30002")
	r.Rename(r.AddEiface("ngeth30003").Node, "")
	r.AddEiface("ngeth30004")
	host := hostOf(t, r)
	conn := &synth.Conn{Router: r, Own: r.NextID, Limit: defaultLimit}
	recorder := &ngrecord.Recorder{Conn: conn}
	g := ngbridge.New(recorder, host)
	g.Survey()
	if wrongCircuits(r, g, host) != 0 || g.Shortfall() != nil || conn.Asked > 31200 {
		t.Errorf("%d wrong in %d questions: %v", wrongCircuits(r, g, host), conn.Asked, g.Shortfall())
	}
	replay, err := ngrecord.FromRecording(recorder.Recording)
	must(t, err)
	if wrong := wrongCircuits(r, ngbridge.New(replay, host), host); wrong != 0 {
		t.Errorf("%d wrong in the replay", wrong)
	}

	r.NextID += 3_000_000
	r.Rename(r.AddEiface("lost").Node, "")
	conn.Own = r.NextID
	g = ngbridge.New(conn, hostOf(t, r))
	g.Load()
	if g.Shortfall() == nil || !strings.Contains(g.Shortfall().Error(), "up to 1 of 30039") || !strings.Contains(g.Shortfall().Error(), "kern.ipc.maxsockbuf to 4325616") {
		t.Errorf("with a node that cannot be found: %v", g.Shortfall())
	}
}

func TestPastTheHookList(t *testing.T) {
	r, nodes := sketch(synth.AMD64, "vlan0 downstream ix0 lower; pppoe0 ethernet vlan0 400; bridge0 link0 vlan0 500")
	for i := range 14000 {
		ppp, session := r.AddNode("", ngbridge.TypePPP), r.AddInterface(fmt.Sprint("ng", i), parse.IfVirtual)
		synth.Connect(nodes["pppoe0"], fmt.Sprint("session", i), ppp, "link0")
		synth.Connect(ppp, "inet", r.Attach(session, ngbridge.TypeIface), "inet")
		bridged := r.AddEiface(fmt.Sprint("ngeth", i))
		synth.Connect(nodes["bridge0"], fmt.Sprint("link", i+1), bridged.Node, "ether")
		session.Circuit, bridged.Circuit = ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{400}}, ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{500}}
	}
	host := hostOf(t, r)
	host.OtherDriver = func(ifc *parse.Interface) bool { return string(ifc.Name) == "ix0" }
	conn := &synth.Conn{Router: r, Own: r.NextID, Limit: defaultLimit}
	if got := outcome(ngbridge.New(conn, host).Port(host.ByName("ng7000"), nil)); got != "ix0:400" || conn.Asked > 9 {
		t.Errorf("one session: %s, in %d questions", got, conn.Asked)
	}
	if got := outcome(ngbridge.New(conn, host).Port(host.ByName("ngeth7000"), nil)); got != "ix0:500" {
		t.Errorf("one bridged interface: %s", got)
	}
	located := ngbridge.New(conn, host)
	located.Locate = func(ifc *parse.Interface) (ngbridge.Address, bool) {
		return ngbridge.Address{Name: string(ifc.Name)}, true
	}
	if got := outcome(located.Port(host.ByName("ngeth7000"), nil)); !strings.Contains(got, "set kern.ipc.maxsockbuf") {
		t.Errorf("with no search allowed: %s", got)
	}

	recorder := &ngrecord.Recorder{Conn: conn}
	ngbridge.New(recorder, host).Survey()
	replay, err := ngrecord.FromRecording(recorder.Recording)
	must(t, err)
	if wrong := wrongCircuits(r, ngbridge.New(replay, host), host); wrong != 0 {
		t.Errorf("%d wrong in the replay", wrong)
	}
}

// failing breaks after some questions.
type failing struct {
	ngbridge.Conn
	left  int
	reply []byte
	err   error
}

func (f *failing) Ask(to ngbridge.Address, q ngmsg.Question) ([]byte, error) {
	f.left--
	if f.left < 0 {
		return f.reply, f.err
	}
	return f.Conn.Ask(to, q)
}

func TestAFailureEndsTheQuestions(t *testing.T) {
	r := synth.QinQ(2, 0)
	host := hostOf(t, r)
	for after := range 8 {
		for _, conn := range []*failing{{err: errors.New("timeout")}, {reply: []byte{8}}, {reply: synth.Reply(ngmsg.Question{}, []byte{1})}} {
			conn.Conn, conn.left = &synth.Conn{Router: r}, after
			g := ngbridge.New(conn, host)
			if port := g.Port(host.ByName("ngeth0"), nil); port.Circuit.Known() || port.Note == "" || g.Err() == nil || conn.left != -1 {
				t.Errorf("after %d questions: %+v, %v, %d more were asked", after, port, g.Err(), -1-conn.left)
			}
		}
	}
}
