package impact_test

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/query/impact"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

var need = new(impact.Question).Need()

// events returns each change with the first word of its subscriber's description, in order.
func events(t *testing.T, before, after []*router.Snapshot) (lines []string) {
	t.Helper()
	comparison, _, err := new(impact.Question).Compare(before, after)
	if err != nil {
		return []string{err.Error()}
	}
	for _, c := range comparison.Changes() {
		ifc := c.Subscriber().Interface
		user, _, _ := strings.Cut(cmp.Or(ifc.Description(), string(ifc.Name)), " ")
		lines = append(lines, fmt.Sprint(c.Kind, " ", user))
	}
	return slices.Sorted(slices.Values(lines))
}

func side(t *testing.T, name string) []*router.Snapshot {
	return []*router.Snapshot{snapshot.Recorded(t, name, need)}
}

func TestTheRecordedWindows(t *testing.T) {
	recorded.Same(t, events(t, side(t, "isp"), side(t, "isp-after")), []string{"gone acct-1003", "quiet acct-1006", "quiet acct-1007", "route acct-1001"})
	recorded.Same(t, events(t, side(t, "bras"), side(t, "bras-after")), []string{"gone u2"})
	recorded.Same(t, events(t, side(t, "isp"), side(t, "isp")), nil)
	var everybody []string
	for _, line := range recorded.Subscribers(t, "isp-down") {
		everybody = append(everybody, "down "+line["description"])
	}
	recorded.Same(t, events(t, side(t, "isp-after"), side(t, "isp-down")), everybody)
}

// access returns a router with three lines and two sessions, some minutes into its life.
// Everybody receives a packet a minute.
func access(minutes int) *synth.Router {
	r := synth.ISP(3, 1)
	server, trunk := r.AddNode("", "pppoe"), r.AddTrunk("ix1")
	synth.Connect(trunk.Node, "orphans", server, "ethernet")
	r.AddSession(server, "ng0", "u1 02:00:00:00:00:01", netip.MustParseAddr("100.70.0.1"))
	r.AddSession(server, "ng1", "u2 02:00:00:00:00:02", netip.MustParseAddr("100.70.0.2"))
	r.Uptime, r.Unix = r.Uptime+60*int64(minutes), r.Unix+60*int64(minutes)
	for _, ifc := range r.Interfaces {
		ifc.Counters.InPackets = 10 + uint64(minutes)
	}
	return r
}

func learnedOn(r *synth.Router, name string) *parse.Neighbor {
	return &r.Neighbors[slices.IndexFunc(r.Neighbors, func(n parse.Neighbor) bool {
		return n.Index == r.Named(name).Index && n.Flags&parse.RoutePinned == 0
	})]
}

func forget(r *synth.Router, name string) {
	gone := *learnedOn(r, name)
	r.Neighbors = slices.DeleteFunc(r.Neighbors, func(n parse.Neighbor) bool { return n.IP == gone.IP })
}

func retag(r *synth.Router, name string, tag uint16) {
	hook := r.Named(name).Node.Hooks[0]
	hook.Peer.Hooks[slices.IndexFunc(hook.Peer.Hooks, func(h synth.Hook) bool { return h.Name == hook.PeerHook })].Tag = tag
}

// shape puts an ng_car node between ngeth1 and the node below it.
func shape(r *synth.Router, bits uint64) {
	node, car := r.Named("ngeth1").Node, r.AddNode("", "car")
	below, lower := node.Hooks[0].Peer, node.Hooks[0].PeerHook
	at := slices.IndexFunc(below.Hooks, func(h synth.Hook) bool { return h.Name == lower })
	below.Hooks[at].Peer, below.Hooks[at].PeerHook = car, "lower"
	node.Hooks, car.Hooks, car.Setting = nil, []synth.Hook{{Name: "lower", PeerHook: lower, Peer: below}}, r.Layout.CarRates(bits, bits)
	synth.Connect(node, "ether", car, "upper")
}

func unlabel(r *synth.Router) {
	for _, ifc := range r.Interfaces {
		ifc.Description = ""
	}
}

func TestEachKindOfEvent(t *testing.T) {
	for name, c := range map[string]struct {
		change func(before, after *synth.Router)
		want   string
	}{
		"an entry ages out": {func(_, r *synth.Router) { forget(r, "ngeth0") }, ""},
		"an entry appears":  {func(r, _ *synth.Router) { forget(r, "ngeth0") }, ""},
		"a rename":          {func(_, r *synth.Router) { r.Named("ngeth0").Name = []byte("flat0") }, ""},
		"a new label":       {func(_, r *synth.Router) { r.Named("ngeth0").Description = "acct-0 (paid)" }, ""},
		"a new modem":       {func(_, r *synth.Router) { r.Named("ng0").Description = "u1 02:00:00:00:00:09" }, ""},
		"another address":   {func(_, r *synth.Router) { learnedOn(r, "ngeth0").IP = netip.MustParseAddr("10.0.0.9") }, "address acct-0"},
		"sessions swap interfaces": {func(_, r *synth.Router) {
			a, b := r.Named("ng0"), r.Named("ng1")
			a.Description, a.Addresses[0].Peer, b.Description, b.Addresses[0].Peer = b.Description, b.Addresses[0].Peer, a.Description, a.Addresses[0].Peer
		}, ""},
		"users swap addresses": {func(_, r *synth.Router) {
			a, b := r.Named("ng0"), r.Named("ng1")
			a.Description, b.Description = b.Description, a.Description
		}, "address u1,address u2"},
		"an address passes to a new user": {func(_, r *synth.Router) { r.Named("ng0").Description = "u9 02:00:00:00:00:01" }, "gone u1,new u9"},
		"an address passes to a neighbor": {func(_, r *synth.Router) {
			n := learnedOn(r, "ngeth0")
			n.Index, n.MAC = r.Named("ngeth1").Index, learnedOn(r, "ngeth1").MAC
		}, "address acct-0"},
		"a line passes to a new user":    {func(_, r *synth.Router) { r.Named("ngeth0").Description = "acct-9" }, "gone acct-0,new acct-9"},
		"a route is lost in a repair":    {func(was, is *synth.Router) { was.Named("ix0").LinkState, is.Routes = parse.LinkDown, is.Routes[1:] }, "route acct-0"},
		"routes come back with the link": {func(was, _ *synth.Router) { was.Named("ngeth0").LinkState, was.Routes = parse.LinkDown, was.Routes[1:] }, ""},
		"a new limit":                    {func(was, is *synth.Router) { shape(was, 5e6); shape(is, 1e6) }, "limit acct-1"},
		"the same limit":                 {func(was, is *synth.Router) { shape(was, 5e6); shape(is, 5e6) }, ""},
		"a new tag":                      {func(_, r *synth.Router) { retag(r, "ngeth2", 99) }, "moved acct-2"},
		"and no labels":                  {func(was, is *synth.Router) { unlabel(was); unlabel(is); retag(is, "ngeth2", 99) }, "moved ngeth2"},
		"switched off":                   {func(_, r *synth.Router) { r.Named("ngeth0").Flags &^= parse.InterfaceUp; r.Routes = r.Routes[1:] }, "down acct-0"},
		"a lost address":                 {func(_, r *synth.Router) { r.Named("ngeth0").Addresses = nil }, "fault acct-0"},
		"no more packets":                {func(_, r *synth.Router) { r.Named("ngeth0").Counters.InPackets = 10 }, "quiet acct-0"},
		"and a clock set":                {func(_, r *synth.Router) { r.Named("ngeth0").Counters.InPackets, r.Unix = 10, r.Unix+86400 }, "quiet acct-0"},
		"never any": {func(was, is *synth.Router) {
			was.Named("ngeth0").Counters, is.Named("ngeth0").Counters = parse.Counters{}, parse.Counters{}
		}, ""},
		"made again, and as many packets": {func(_, r *synth.Router) { r.Named("ngeth0").Counters.InPackets = 10; r.Named("ngeth0").Epoch += 100 }, ""},
		"a reboot": {func(_, r *synth.Router) {
			r.Uptime, r.Named("ngeth0").Counters.InPackets, r.Named("ngeth1").Counters.InPackets, r.Named("ng0").Counters.InPackets = 30, 10, 0, 0
		}, "quiet acct-1"},
	} {
		before, after := access(0), access(5)
		c.change(before, after)
		got := events(t, []*router.Snapshot{snapshot.Of(t, "before", before, need)}, []*router.Snapshot{snapshot.Of(t, "after", after, need)})
		if strings.Join(got, ",") != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestACustomerIsFollowedToAnotherRouter(t *testing.T) {
	fleet := func(minutes int, moved string) []*router.Snapshot {
		east, west := access(minutes), access(minutes)
		for _, ifc := range west.Interfaces {
			if ifc.Description != "" {
				ifc.Description = "west-" + ifc.Description
			}
		}
		if a, b := east.Named(moved), west.Named(moved); a != nil {
			b.Description, a.Description, a.Node.Hooks[0].Peer.Hooks, a.Node.Hooks, a.Addresses = a.Description, "", nil, nil, nil
		}
		return []*router.Snapshot{snapshot.Of(t, "east", east, need), snapshot.Of(t, "west", west, need)}
	}
	recorded.Same(t, events(t, fleet(0, ""), fleet(5, "ng0")), []string{"gone west-u1", "moved u1"})
}

func TestAPartThatIsLostGivesNoVerdict(t *testing.T) {
	for file, want := range map[string]string{"arp.bin": "the ARP table is missing", "links.json": "descriptions", "netgraph.bin": "graph is missing", "routes.bin": ""} {
		whole, short := []*router.Snapshot{snapshot.Of(t, "a", access(0), need)}, []*router.Snapshot{snapshot.Of(t, "b", access(5), need, file)}
		if got := strings.Join(events(t, whole, short), ","); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("without %s: %s", file, got)
		}
	}
}

func TestHostNamesTellTwoRoutersApart(t *testing.T) {
	named := func(hostname string, r *synth.Router) []*router.Snapshot {
		files := r.Files()
		files["meta.json"] = fmt.Appendf(nil, `{"hostname": %q, %s`, hostname, files["meta.json"][1:])
		return []*router.Snapshot{snapshot.OfFiles(t, "capture", files, need)}
	}
	recorded.Same(t, events(t, named("east", access(0)), named("east", access(5))), nil)
	recorded.Same(t, events(t, named("east", access(0)), named("west", access(0))), []string{"moved acct-0", "moved acct-1", "moved acct-2", "moved u1", "moved u2"})
}

func TestRoutesThatWereNotSavedAreNotLost(t *testing.T) {
	inFIB1 := func(r *synth.Router) *synth.Router {
		r.Named("ngeth0").FIB, r.RoutesInFIB1, r.Routes = 1, r.Routes[:1], r.Routes[1:]
		return r
	}
	whole, emptied := []*router.Snapshot{snapshot.Of(t, "a", inFIB1(access(0)), need)}, inFIB1(access(5)).Files()
	emptied["routes.bin"] = nil
	for _, short := range []*router.Snapshot{snapshot.Of(t, "b", inFIB1(access(5)), need, "routes-fib1.bin"), snapshot.OfFiles(t, "b", emptied, need)} {
		comparison, outcome, err := new(impact.Question).Compare(whole, []*router.Snapshot{short})
		if err != nil {
			t.Fatal(err)
		}
		if changes := comparison.Changes(); len(changes) > 0 || !strings.HasPrefix(strings.Join(outcome.Warnings, ","), "routes are not compared") {
			t.Errorf("%d changes, %q", len(changes), outcome.Warnings)
		}
	}
}

func TestOnlyPlacesCanBeSelected(t *testing.T) {
	if _, err := impact.Prepare(match.Request{IPv4: true}); err == nil {
		t.Error("-4 is accepted")
	}
	q, err := impact.Prepare(match.Request{Circuits: []string{"lagg0:200"}})
	if err != nil {
		t.Fatal(err)
	}
	comparison, _, _ := q.Compare(side(t, "isp"), side(t, "isp-after"))
	changes := comparison.Changes()
	if len(changes) != 2 || impact.GroupOf(changes[0].Before).Place != (ngbridge.Circuit{Trunk: "lagg0", Tags: []uint16{200}}).String() {
		t.Errorf("%d changes are selected", len(changes))
	}
}
