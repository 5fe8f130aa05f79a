package check_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

func TestEachFaultOfTheDrillIsReportedOnce(t *testing.T) {
	folder := filepath.Join(recorded.Root(), "testdata", "drill")
	faults, err := os.ReadFile(filepath.Join(folder, "faults.txt"))
	if err != nil {
		t.Fatal(err)
	}
	wholeTags, tried := []string{"outer-filter-removed", "vlans-starved"}, 0
	for line := range strings.Lines(string(faults)) {
		words := strings.Fields(line)
		fault, status, cutOff := words[0], words[1], words[2:]
		r, err := router.OpenCapture(filepath.Join(folder, fault+".tgz"))
		if err != nil {
			continue // A fault beyond the router has no capture.
		}
		need := check.Need(check.Defaults())
		need.Descriptions = true
		snap, err := r.Read(t.Context(), need)
		if err != nil {
			t.Fatal(err)
		}
		var accounts []string
		worst := check.OK
		for _, f := range check.Find(snap, check.Defaults()).Findings {
			switch {
			case f.Check.Name == status:
				worst = max(worst, f.Severity)
				for _, name := range f.Interfaces {
					accounts = append(accounts, snap.Interfaces.ByName(name).Description())
				}
			case f.Severity != check.OK && f.Message != "all 10 circuits under lagg0:101 are silent":
				t.Errorf("%s also gives %s: %s", fault, f.Check.Name, f.Message)
			}
		}
		// Ping cannot judge this one, as its host is off.
		accounts = slices.DeleteFunc(accounts, func(account string) bool { return account == "acct-1003" && fault == "outer-filter-removed" })
		if slices.Sort(accounts); !slices.Equal(accounts, cutOff) || (worst == check.Critical) != slices.Contains(wholeTags, fault) || worst == check.OK {
			t.Errorf("%s: %v for %q, want %q", fault, worst, accounts, cutOff)
		}
		tried++
	}
	if tried != 8 {
		t.Errorf("%d faults have a capture", tried)
	}
}

// lab is a made-up router, and what a capture adds to its dumps.
type lab struct {
	*synth.Router
	links   map[string]map[string]any
	maxAge  int
	options check.Options
}

// newLab puts a subscriber under tag 101 for each letter of a word:
//
//	n  has never sent anything
//	i  has, and is idle, with no entry
//	f  has a fresh entry
//	a  has one, and answered a probe
//
// In upper case, it was probed and gave no answer.
func newLab(word string) *lab {
	l := &lab{Router: synth.QinQ(len(word), 0), links: map[string]map[string]any{}, maxAge: 1200, options: check.Defaults()}
	for i, letter := range word {
		ifc, kind := l.ngeth(i), strings.ToLower(string(letter))
		l.Route(ifc, ifc.Addresses[0].Prefix.Masked().String(), netip.Addr{})
		ip, mac := ifc.Addresses[0].Prefix.Addr().Next(), parse.MAC{2, 9, 0, 0, 0, byte(i)}
		if kind != "n" {
			ifc.Counters.InPackets = 9
		}
		if kind == "f" || kind == "a" {
			l.Learn(ifc, ip, mac)
		}
		if letter == 'a' {
			l.note(i, "probes", map[string]any{"ip": ip, "mac": mac.String()})
		} else if kind != string(letter) {
			l.note(i, "probes", map[string]any{"ip": ip})
		}
	}
	return l
}

func (l *lab) ngeth(i int) *synth.Interface { return l.Named(fmt.Sprint("ngeth", i)) }

func (l *lab) note(i int, key string, value any) {
	name := string(l.ngeth(i).Name)
	l.links[name] = map[string]any{"name": map[string]string{"hex": fmt.Sprintf("%x", name)}, key: []any{value}}
}

func (l *lab) read(t *testing.T) *router.Snapshot {
	files, links := l.Files(), []any{}
	for _, link := range l.links {
		links = append(links, link)
	}
	files["links.json"], _ = json.Marshal(links)
	files["meta.json"] = fmt.Appendf(nil, `{"osreldate": %d, "uptime": %d, "unixtime": %d, "arp_max_age": %d, "nd6_gctimer": 86400}`, l.Layout.OSRelDate, l.Uptime, l.Unix, l.maxAge)
	return snapshot.OfFiles(t, "lab", files, check.Need(l.options))
}

func (l *lab) verdict(t *testing.T) string {
	result, _, err := check.Run(l.read(t), l.options)
	if err != nil {
		t.Fatal(err)
	}
	var kinds []string
	for _, f := range result.Findings {
		if f.Severity != check.OK {
			kinds = append(kinds, f.Severity.Severity()+" "+f.Check.Name)
		}
	}
	return strings.Join(kinds, ", ")
}

// heardElsewhere adds an active subscriber under another tag, whose interface was made at some uptime.
func (l *lab) heardElsewhere(made uint32) {
	ifc := l.AddEiface("ngeth99")
	ifc.Epoch = made
	l.Nodes[0].Filter(999, ifc.Node, "ether")
	l.AddAddress(ifc, netip.MustParsePrefix("10.99.0.1/24"))
	l.Route(ifc, "10.99.0.0/24", netip.Addr{})
	l.Learn(ifc, netip.MustParseAddr("10.99.0.2"), parse.MAC("heard!"))
}

func (l *lab) each(change func(i int, ifc *synth.Interface)) {
	for i := 0; l.ngeth(i) != nil; i++ {
		change(i, l.ngeth(i))
	}
}

func (l *lab) listenForPPPoE() *synth.Node {
	server := l.AddNode("", ngbridge.TypePPPoE)
	l.Nodes[0].Filter(400, server, "ethernet")
	return server
}

// unhook disconnects a hook at both ends.
func unhook(n *synth.Node, name string) {
	at := slices.IndexFunc(n.Hooks, func(h synth.Hook) bool { return h.Name == name })
	peer := n.Hooks[at].Peer
	peer.Hooks = slices.DeleteFunc(peer.Hooks, func(h synth.Hook) bool { return h.Peer == n })
	n.Hooks = slices.Delete(n.Hooks, at, at+1)
}

func TestVerdicts(t *testing.T) {
	const dead = "critical silent-tag"
	young := func(l *lab) { l.Uptime = 50 }
	forgetful := func(l *lab) { l.maxAge = 60 }
	minSilent := func(n int) func(*lab) { return func(l *lab) { l.options.MinSilent = n } }
	ignore := func(keys ...string) func(*lab) { return func(l *lab) { l.options.Ignore = keys } }
	standby := func(l *lab) {
		l.each(func(i int, ifc *synth.Interface) {
			l.note(i, "carp", map[string]any{"ip": ifc.Addresses[0].Prefix.Addr(), "vhid": 1, "state": "backup"})
		})
	}
	switchOff := func(l *lab) { l.ngeth(0).Flags &^= parse.InterfaceUp }
	monitor := func(l *lab) { l.each(func(_ int, ifc *synth.Interface) { ifc.Flags |= parse.InterfaceMonitor }) }
	monitorTwo := func(l *lab) {
		l.ngeth(0).Flags |= parse.InterfaceMonitor
		l.ngeth(1).Flags |= parse.InterfaceMonitor
	}
	stale := func(age int64) func(*lab) {
		return func(l *lab) {
			n := l.Learn(l.ngeth(0), netip.MustParseAddr("fe80::2"), parse.MAC("staler"))
			n.State, n.Expire = parse.NDStale, l.Unix+86400-age
		}
	}
	pppoe := func(l *lab) { l.listenForPPPoE() }
	type changes = []func(*lab)
	for name, c := range map[string]struct {
		subscribers string
		changes     changes
		want        string
	}{
		"a cut switch of two":                {"FF", nil, dead},
		"the same when the entries are gone": {"II", nil, dead},
		"two idle customers":                 {"ii", nil, ""},
		"the same with --min-silent 2":       {"ii", changes{minSilent(2)}, dead},
		"two who were never on":              {"NN", nil, ""},
		"one modem of two":                   {"Fa", changes{minSilent(2)}, ""},
		"the only modem that was ever on":    {"FNNNNNNNNN", nil, ""},
		"the only one, with a fault":         {"fnnnnnnnnn", changes{switchOff}, "warning down"},
		"the only one, ignored":              {"fnnnnnnnnn", changes{ignore("ngeth0")}, ""},
		"a full sample":                      {"FFFFFFFFffff", nil, dead},
		"too few for a sample":               {"FFffffffffff", nil, ""},
		"idle for long":                      {"iiiiiiii", nil, dead},
		"NDP that just went stale":           {"iiiiiiii", changes{stale(5)}, ""},
		"NDP that is stale for hours":        {"iiiiiiii", changes{stale(7200)}, dead},
		"idle with a short max_age":          {"iiiiiiii", changes{forgetful}, ""},
		"probed with a short max_age":        {"IIIIIIII", changes{forgetful}, dead},
		"never on with a short max_age":      {"nnnnnnnn", changes{forgetful}, dead},
		"the first minute":                   {"nnnnnnnn", changes{young}, ""},
		"the first minute, probed":           {"NNNNNNNN", changes{young}, dead},
		"the first minute, with others on":   {"nnnnnnnn", changes{young, func(l *lab) { l.heardElsewhere(12) }}, dead},
		"a new tag on an old router": {"nnnnnnnn", changes{func(l *lab) {
			l.each(func(_ int, ifc *synth.Interface) { ifc.Epoch = uint32(l.Uptime) - 30 })
			l.heardElsewhere(10)
		}}, ""},
		"a CARP backup":             {"nnnnnnnn", changes{standby}, ""},
		"an ignored tag":            {"nnnnnnnn", changes{ignore("ix0:101")}, ""},
		"one interface down":        {"ff", changes{switchOff}, "warning down"},
		"the same, ignored":         {"ff", changes{switchOff, ignore("10.0.0.2")}, ""},
		"the other one ignored":     {"ff", changes{switchOff, ignore("ngeth1")}, "warning down"},
		"a tag of one":              {"f", changes{monitor}, "warning blocked"},
		"all who were ever heard":   {"ffnnn", changes{monitorTwo}, "critical blocked"},
		"all who are on":            {"ffF", changes{monitorTwo}, "critical blocked"},
		"two, beside one who works": {"ffnf", changes{monitorTwo}, "warning blocked, warning blocked"},
		"two, under a cut switch":   {"ffFFF", changes{monitorTwo}, dead + ", warning blocked, warning blocked"},
		"a whole tag":               {"fff", changes{monitor}, "critical blocked"},
		"all but one that was down": {"fff", changes{monitor, switchOff}, "critical blocked, warning down"},
		"an ngeth without its hook": {"ff", changes{func(l *lab) { unhook(l.ngeth(0).Node, "ether") }}, "warning unplugged"},
		"a switch without its hook": {"fff", changes{func(l *lab) { unhook(l.ngeth(0).Node.Hooks[0].Peer, "downstream") }}, "critical unplugged"},
		"a spare ngeth":             {"f", changes{func(l *lab) { l.AddEiface("ngeth9") }}, "warning unhooked-node"},
		"another MAC": {"nf", changes{func(l *lab) {
			static := l.Learn(l.ngeth(0), netip.MustParseAddr("10.0.0.2"), parse.MAC("oldmac"))
			static.Expire, static.Flags = 0, static.Flags|parse.RouteStatic
			l.note(0, "probes", map[string]any{"ip": "10.0.0.2", "mac": "02:00:00:00:00:99"})
		}}, "warning wrong-mac"},
		"a neighbor's address": {"nf", changes{func(l *lab) {
			l.Route(l.ngeth(0), "10.7.0.1/32", netip.Addr{})
			l.Learn(l.ngeth(0), netip.MustParseAddr("10.7.0.2"), parse.MAC("strays"))
		}}, "warning wrong-address"},
		"no session":                               {"", changes{pppoe}, "critical no-sessions"},
		"no session yet":                           {"", changes{pppoe, young}, ""},
		"no session, ignored":                      {"", changes{pppoe, ignore("ix0:400")}, ""},
		"no session, but Ethernet":                 {"f", changes{pppoe}, "warning no-sessions"},
		"no session on a backup that hears a host": {"n", changes{pppoe, standby, func(l *lab) { l.heardElsewhere(10) }}, ""},
		"no session, and only an uplink": {"f", changes{pppoe, func(l *lab) {
			l.Route(l.ngeth(0), "0.0.0.0/0", netip.MustParseAddr("10.0.0.2"))
		}}, "critical no-sessions"},
		"no session on a backup": {"n", changes{pppoe, standby}, ""},
		"no session, and an interface that had one": {"", changes{pppoe, young, func(l *lab) {
			kept := l.AddInterface("ng0", parse.IfVirtual)
			kept.Counters.InPackets = 9
			l.Attach(kept, ngbridge.TypeIface)
		}}, "critical no-sessions"},
		"only a session that has no peer yet": {"", changes{func(l *lab) {
			l.AddSession(l.listenForPPPoE(), "ng0", "u0", netip.Addr{}).Addresses = nil
		}}, "critical no-sessions"},
		"one session, and one that is ending": {"", changes{func(l *lab) {
			server := l.listenForPPPoE()
			l.Route(l.AddSession(server, "ng0", "u0", netip.MustParseAddr("10.8.0.1")), "10.8.0.1/32", netip.Addr{})
			l.AddSession(server, "ng1", "u1", netip.MustParseAddr("10.8.0.2")).Flags &^= parse.InterfaceUp
		}}, ""},
	} {
		l := newLab(c.subscribers)
		for _, change := range c.changes {
			change(l)
		}
		if got := l.verdict(t); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAnUnknownStatusIsNoSilence(t *testing.T) {
	snap := newLab("iiiiiiiii").read(t)
	snap.Interfaces.ByName("ngeth0").Lacks = join.CountersFact
	recorded.Same(t, alarms(snap), nil)
}

func TestAnIgnoredSubscriberIsInNoConflict(t *testing.T) {
	l := newLab("ff")
	l.Learn(l.ngeth(1), netip.MustParseAddr("10.0.1.3"), parse.MAC{2, 9, 0, 0, 0, 0})
	before := l.verdict(t)
	l.options.Ignore = []string{"101.3", "nobody"}
	result, _, _ := check.Run(l.read(t), l.options)
	unused := (&check.Verdict{Results: []*check.Result{result}}).UnusedKeys()
	if after := l.verdict(t); before != "warning duplicate-mac" || after != "" || len(unused) != 1 || unused[0] != "nobody" {
		t.Errorf("%q, then %q with %q", before, after, unused)
	}
}

func TestTheLikeliestAreProbed(t *testing.T) {
	for word, want := range map[string]string{"ff": "ngeth1 ngeth0", "fn": "", "f": "", "nnnnnnnf": "ngeth7", "ffffffffff": "ngeth9 ngeth0 ngeth1 ngeth2 ngeth3 ngeth4 ngeth5 ngeth6"} {
		l := newLab(word)
		l.Neighbors[len(l.Neighbors)-1].Expire += 100 // The last one was heard last.
		var names []string
		for _, sub := range slices.Concat(check.Samples(l.read(t), l.options)...) {
			names = append(names, string(sub.Interface.Name))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: %q, want %q", word, got, want)
		}
	}
}

func TestAtMost64SuspectsAreProbed(t *testing.T) {
	l := newLab(strings.Repeat("f", 70))
	l.each(func(_ int, ifc *synth.Interface) {
		l.Route(ifc, ifc.Addresses[0].Prefix.Addr().Next().String()+"/32", netip.Addr{})
		l.Routes[len(l.Routes)-1].Flags |= parse.RouteBlackhole
	})
	groups := check.Samples(l.read(t), l.options)
	if len(groups) != 64 || len(slices.Concat(groups...)) != 64 {
		t.Errorf("%d groups", len(groups))
	}
}
