package router_test

import (
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

func TestOnlyASureAnswerOfAnEarlierReadingSparesAQuestion(t *testing.T) {
	const count = 50
	model, need := synth.QinQ(count, 1), router.Need{Subscribers: true}
	for _, ifc := range model.Interfaces {
		ifc.LastChange[0] = 1
	}
	read := func(earlier *router.Snapshot) (snap *router.Snapshot, questions int) {
		fake, need := scripted.FromRouter(t, model), need
		need.Earlier = earlier
		snap, err := router.FromSource(live.Source{Kernel: kernel.New(fake)}).Read(t.Context(), need)
		if err != nil {
			t.Fatal(err)
		}
		return snap, fake.Count("send netgraph")
	}
	_, all := read(nil)
	with := func(change func(*ngbridge.Port)) *router.Snapshot {
		snap, _ := read(nil)
		change(snap.Interfaces.ByName("ngeth3").Port)
		return snap
	}
	for name, c := range map[string]struct {
		earlier *router.Snapshot
		spared  int
	}{
		"the same router":            {with(func(*ngbridge.Port) {}), count},
		"a node paired by name":      {with(func(p *ngbridge.Port) { p.Certainty = ngbridge.Unconfirmed }), count - 1},
		"a node of another name":     {with(func(p *ngbridge.Port) { p.Node.Name = "ngeth4" }), count - 1},
		"files put together by hand": {snapshot.Of(t, "r", model, need), 0},
	} {
		snap, questions := read(c.earlier)
		if all-questions != c.spared {
			t.Errorf("%s spares %d questions, want %d", name, all-questions, c.spared)
		}
		for sub := range snap.Subscribers() {
			if want := model.Named(string(sub.Interface.Name)).Circuit; !sub.Port.Circuit.Equal(want) {
				t.Errorf("%s: %s is on %v, want %v", name, sub.Interface.Name, sub.Port.Circuit, want)
			}
		}
	}
}
