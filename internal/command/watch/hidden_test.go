package watch_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// unplug takes an interface off its VLAN, and returns the node that it was on.
func (s *scene) unplug(ifc *synth.Interface) *synth.Node {
	vlan := ifc.Node.Hook("ether").Peer
	vlan.Hooks = slices.DeleteFunc(vlan.Hooks, func(h synth.Hook) bool { return h.Peer == ifc.Node })
	ifc.Node.Hooks = nil
	s.fake.Become(s.router)
	return vlan
}

// obscure puts an unplugged interface on a node through which no circuit can be told.
func (s *scene) obscure(ifc *synth.Interface, vlan *synth.Node) {
	patch := s.router.AddNode("patch", "patch")
	synth.Connect(ifc.Node, "ether", patch, "in")
	synth.Connect(vlan, "patched", patch, "out")
	vlan.Hook("patched").Tag = ifc.Circuit.Tags[1]
	s.fake.Become(s.router)
}

func TestOneCircuitThatIsNotKnownMayBeAny(t *testing.T) {
	t.Parallel()
	for _, entries := range []int{0, 1} { // With no entry, the route of the subnet must say it.
		s := newScene(t)
		s.router.Neighbors = slices.DeleteFunc(s.router.Neighbors, func(n parse.Neighbor) bool { return entries == 0 && n.Index == s.ann.Index })
		var vlan *synth.Node
		must(t, s.watch(t, func() { vlan = s.unplug(s.ann) }, func() { s.obscure(s.ann, vlan) }, func() { s.unplug(s.ann) }))
		for seconds, want := range map[float64]string{14: "nobody", 20.1: "unknown", 27: "unknown", 38: "nobody"} {
			s.want(t, "ix0:101.2", seconds, want)
			s.want(t, "cy", seconds, "nobody")
		}
	}
}

func TestACircuitThatStaysUnreadIsNotCalledFree(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	must(t, s.watch(t, append([]func(){func() { s.obscure(s.ann, s.unplug(s.ann)) }}, slices.Repeat([]func(){func() {}}, 14)...)...))
	for key, want := range map[string]string{"ix0:101.2": "unknown", "10.0.0.2": "ann", "cy": "nobody"} {
		s.want(t, key, 145, want)
	}
}

func TestAHostBehindABridgeLosesWhatItsMemberNoLongerShows(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.ann.Addresses, s.router.Neighbors = nil, nil
	bridge := s.router.AddInterface("bridge0", parse.IfBridge)
	bridge.Hosts = map[string]string{"first!": "ngeth0"}
	s.router.Learn(bridge, netip.MustParseAddr("192.0.2.1"), parse.MAC("first!"))
	must(t, s.watch(t, func() { s.unplug(s.ann) }, func() {
		s.router.Learn(bridge, netip.MustParseAddr("192.0.2.2"), parse.MAC("second"))
		s.fake.Become(s.router)
	}))
	s.want(t, "ix0:101.2", 5, "ann")
	s.want(t, "ix0:101.2", 14, "nobody")
	s.want(t, "cy", 14, "nobody")
	s.want(t, "cy", 27, "unknown")
}

func TestADescriptionThatCannotBeReadIsNotLoggedAsNone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.fails = func(call string, _ bool) bool {
		return call == "description" && (time.Since(s.began)-15*time.Second).Abs() < 5*time.Second
	}
	must(t, s.watch(t, func() {}, func() {}))
	s.want(t, "10.0.0.2", 15, "ann")
}

func TestASessionThatEndsUnnamedMayHaveBeenAnybodys(t *testing.T) {
	t.Parallel()
	steps := []step{
		{Pause: 2 * time.Second, Action: "call", Script: 3 * time.Second}, {Pause: 2 * time.Second, Action: "call"},
		{Pause: 10 * time.Second, Action: "call", Line: 1},
	}
	synctest.Test(t, func(t *testing.T) {
		s, logs := serve(t, steps, true)
		for after, want := range map[time.Duration]string{time.Second: "unknown", 5 * time.Second: "nobody"} {
			if _, said := ask(t, logs, s.calls[0].user, s.calls[0].from.Add(after)); !strings.HasPrefix(said, want) {
				t.Errorf("after %v: %s\n%s", after, said, logs)
			}
		}
	})
}
