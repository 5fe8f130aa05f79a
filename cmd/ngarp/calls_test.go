package main

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	r := synth.QinQ(2000, 1)
	for command, most := range map[string]map[string]int{
		"list":                       {"arp": 2, "ndp": 1, "interfaces": 2, "send netgraph": 2000 + 15, "description": 0, "vlan": 0, "size of arp": 0, "size of interfaces": 0},
		"list -4 --no-netgraph":      {"ndp": 0, "open netgraph": 0},
		"list 10.0.7.2":              {"ndp": 0, "send netgraph": 8, "description": 1},
		"list -i ngeth7":             {"arp": 0, "ndp": 0, "interfaces": 0, "one interface": 1},
		"arp -an -i ngeth7":          {"arp": 0, "interfaces": 0, "open netgraph": 0},
		"iface show ngeth7":          {"arp": 0, "send netlink": 0, "interfaces": 0, "one interface": 1, "send netgraph": 8},
		"iface set ngeth7 mtu 1400":  {"interfaces": 0, "one interface": 0, "change": 1},
		"list --columns description": {"description": 0},
		"list --circuit ix0:102.9":   {"send netgraph": 20, "description": 1, "arp": 0},
		// A probe needs the protocols of its tags, which each ng_vlan node is asked for.
		"show 10.0.7.2":           {"write frame": 1, "send netgraph": 11, "description": 1, "interfaces": 0, "ndp": 0},
		"show ix0:102.9":          {"send netgraph": 30, "send netlink": 2, "description": 1, "interfaces": 2, "arp": 0},
		"show 102.9":              {"send netgraph": 30, "description": 0, "interfaces": 2, "arp": 0},
		"show ngeth7":             {"send netgraph": 20, "description": 0, "interfaces": 0, "arp": 0},
		"show ix0:101 --no-probe": {"write frame": 0, "description": 0, "interfaces": 4, "send netgraph": 2000 + 70},
		"show":                    {"write frame": 0, "description": 0, "interfaces": 2, "one interface": 0, "arp": 2, "send netgraph": 2000 + 20},
		"show --summary":          {"write frame": 0, "description": 0, "interfaces": 2, "one interface": 0, "send netgraph": 2000 + 20},
	} {
		fake := answering(t, r)
		if got := runOn(fake, nil, strings.Fields(command)...); got.status != 0 || got.stderr != "" || fake.Open > 1 {
			t.Errorf("%s: status %d, %d sockets left open, %s", command, got.status, fake.Open, got.stderr)
		}
		for call, limit := range most {
			if fake.Count(call) > limit {
				t.Errorf("%s makes the call %q %d times, and may %d", command, call, fake.Count(call), limit)
			}
		}
	}
}

// mixedRouter has so many of each kind of subscriber, and one ngeth in a second FIB.
func mixedRouter(count int) *synth.Router {
	r := synth.ISP(count, 1)
	server, trunk := r.AddNode("", "pppoe"), r.AddTrunk("ix1")
	synth.Connect(trunk.Node, "orphans", server, "ethernet")
	bridge := r.AddInterface("bridge0", parse.IfBridge)
	bridge.Hosts = map[string]string{}
	r.AddAddress(bridge, netip.MustParsePrefix("100.96.255.254/16"))
	for i := range count {
		number := strconv.Itoa(i)
		r.AddSession(server, "ng"+number, "u"+number, netip.AddrFrom4([4]byte{100, 70, byte(i >> 8), byte(i)}))
		vlan, mac := r.AddInterface("vlan"+number, parse.IfVLAN), parse.MAC{2, 0, 0, 0, byte(i >> 8), byte(i)}
		vlan.Parent, vlan.Tag, vlan.Description, bridge.Hosts[string(mac)] = "ix1", uint16(i+1), "site"+number, string(vlan.Name)
		vlan.Flags |= parse.InterfacePromiscuous
		r.Learn(bridge, netip.AddrFrom4([4]byte{100, 96, byte(i >> 8), byte(i)}), mac)
	}
	r.Named("ngeth1").FIB, r.RoutesInFIB1 = 1, r.Routes[1:2]
	return r
}

// The kernel answers a call by name with a search of all interfaces, and a dump with a walk
// of a table, so a command that made one for each subscriber would take quadratic time.
func TestNoCommandSearchesOrDumpsForEachSubscriber(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	commands := []string{
		"list", "list -o json", "list -o csv", "list --columns description", "list --sort description", "list --route 20.0.0.1", "list -i ngeth*", "list -i ngeth7",
		"nodes", "nodes --all -o json", "nodes --tree", "nodes -o dot", "show -o json", "show --summary", "show --status no-entry", "show ix1: -o json",
		"show ix0: 10.0.7.2", "show 101.9", "show u7", "show 100.96.0.7", "check", "metrics", "metrics --per-subscriber", "capture -", "capture --routes -",
		"diff -o json " + folder, "arp -an", "ndp -an", "iface show ngeth7", "iface show ix0:101.9", "top --since " + folder, "show", "top --count 1",
		"diff " + folder, "diff --by subscriber " + folder,
	}
	// The keys find one subscriber, many, and all on a trunk.
	for _, key := range []string{"acct-7", "10.0.7.2", "ix0:101.9", "ix0:101", "10.0.0.0/8", "ix0:"} {
		for _, command := range []string{"show", "list", "top --count 1", "check --ignore", "list --circuit", "diff " + folder + " --circuit", "diff --by subscriber " + folder + " --circuit"} {
			commands = append(commands, command+" "+key)
		}
	}
	type cost struct{ searches, dumps int }
	costs := map[string][]cost{}
	for _, size := range []int{600, 1200} {
		r := mixedRouter(size)
		must(t, synth.WriteFolder(folder, r.Files()))
		fake := scripted.FromRouter(t, r)
		fake.Sleep(t.Context(), time.Minute)
		for _, command := range commands {
			fake.Calls = nil
			// No dump has the parent of a vlan(4).
			if got := runOn(fake, nil, strings.Fields(command)...); got.status > 1 || fake.Count("vlan") > size {
				t.Errorf("%s: status %d after asking for %d parents: %s%.200s", command, got.status, fake.Count("vlan"), got.stderr, got.stdout)
			}
			c := cost{searches: fake.SearchesByName() - fake.Count("vlan")}
			for _, dump := range []string{"arp", "ndp", "interfaces", "routes", "next hops", "send netlink"} {
				c.dumps += fake.Count(dump)
			}
			costs[command] = append(costs[command], c)
		}
	}
	for command, c := range costs {
		if c[1].searches > c[0].searches || c[1].dumps > c[0].dumps {
			t.Errorf("%s costs %+v, and %+v on a router of twice the size", command, c[0], c[1])
		}
	}
}

func TestABatchSearchesOnceForEachChange(t *testing.T) {
	t.Parallel()
	const lines = 200
	for words, searches := range map[string]int{"description new": lines, "mtu 1400": lines, "down": lines, "up": 0, "description acct-%[1]d": 0} {
		var batch []byte
		for n := range lines {
			batch = fmt.Appendf(batch, "set ngeth%[1]d "+words+"\n", n)
		}
		fake := scripted.FromRouter(t, synth.ISP(lines, 1))
		if got := runOn(fake, batch, "iface", "batch", "-"); got.status != 0 || fake.SearchesByName() != searches {
			t.Errorf("%s: status %d after %d searches, want %d: %s", words, got.status, fake.SearchesByName(), searches, got.stderr)
		}
	}
}

// A live reading lists only the interfaces that a key may fit, and a capture has them all.
func TestANarrowedReadingGivesTheCardOfTheWholeOne(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(recorded.Path("../drill/*.tgz"))
	must(t, err)
	narrowed := 0
	for _, path := range append(paths, recorded.Path("isp"), recorded.Path("bras")) {
		fake := scripted.FromFolder(t, path)
		whole := runOn(fake, nil, "capture", "--no-probe", "-")
		card := []string{"show", "--no-probe", "-o", "json", "--columns", "interface,status,cause,trunk,tags,description,fib,addresses,routes"}
		for _, row := range runOn(fake, nil, card...).rows(t) {
			if strings.HasSuffix(path, ".tgz") && row["cause"] == nil {
				continue // The drill has the subscribers of isp, and only its faults are new.
			}
			tags := strings.ReplaceAll(row.words("tags"), " ", ".")
			user, _, _ := strings.Cut(row.words("description"), " ")
			for _, key := range []string{row.words("interface"), user, strings.ToUpper(user), tags, row.words("trunk") + ":" + tags} {
				if key == "" || key == ":" {
					continue
				}
				fake.Calls = nil
				got, want := runOn(fake, nil, append(card, key)...), runOn(nil, []byte(whole.stdout), append(card, key, "--from", "-")...)
				if got.stdout != want.stdout || got.status != want.status {
					t.Errorf("%s, %s: live gives\n%s%s and a capture\n%s", filepath.Base(path), key, got.stdout, got.stderr, want.stdout)
				}
				narrowed += min(fake.Count("one interface"), 1)
			}
		}
	}
	if narrowed == 0 {
		t.Error("no reading was narrowed")
	}
}

func TestAMentionOfACircuitYieldsToWhoeverIsOnIt(t *testing.T) {
	t.Parallel()
	r := synth.QinQ(5, 1)
	r.Named("ngeth0").Description = "was on " + r.Named("ngeth1").Circuit.String() + " and ix0:7.7 and ix0:101"
	r.Named("ngeth2").Description, r.Named("ngeth3").Description = "cust:1234", "CUST:1234"
	for key, want := range map[string]string{
		r.Named("ngeth1").Circuit.String(): "ngeth1", "ix0:7.7": "ngeth0", "ix0:101": "ngeth0 ngeth1 ngeth2 ngeth3 ngeth4",
		"cust:1234": "ngeth2", "CUST:1234": "ngeth3", "Cust:1234": "ngeth2 ngeth3",
	} {
		args := []string{"show", key, "--no-probe", "-o", "json"}
		for _, got := range []result{on(r, args...), runOn(scripted.FromRouter(t, r), nil, args...)} {
			var found []string
			for _, row := range got.rows(t) {
				found = append(found, row.words("interface"))
			}
			if strings.Join(found, " ") != want {
				t.Errorf("%s finds %v, want %s", key, found, want)
			}
		}
	}
}

func TestANarrowedCardNamesTheInterfaceThatTookTheRoute(t *testing.T) {
	t.Parallel()
	r := synth.QinQ(5, 1)
	r.Route(r.Named("ngeth3"), "10.0.1.2/32", netip.Addr{})
	for _, key := range []string{"ngeth1", r.Named("ngeth1").Circuit.String()} {
		if got := runOn(scripted.FromRouter(t, r), nil, "show", "--no-probe", key); !strings.Contains(got.stdout, "leads to ngeth3") {
			t.Errorf("%s: %s%s", key, got.stdout, got.stderr)
		}
	}
}

func TestANarrowedReadingGivesAnEntryToTheMemberOfItsBridge(t *testing.T) {
	t.Parallel()
	r, mac := synth.QinQ(5, 1), parse.MAC{2, 9, 9, 9, 9, 9}
	bridge, above := r.AddInterface("bridge0", parse.IfBridge), r.AddEiface("ngeth9")
	r.AddTrunk("ix1").Description, above.Description, bridge.Hosts = "port", "site", map[string]string{string(mac): "ix1"}
	synth.Connect(r.Attach(bridge, "ether"), "lower", above.Node, "ether")
	r.AddAddress(above, netip.MustParsePrefix("192.0.2.1/24"))
	r.Learn(above, netip.MustParseAddr("192.0.2.2"), mac)
	for _, command := range []string{"list site", "list -i ngeth9", "show --no-probe site", "show --no-probe 192.0.2.2"} {
		args := strings.Fields(command + " --columns interface,description")
		if got, want := runOn(scripted.FromRouter(t, r), nil, args...), on(r, args...); got.stdout != want.stdout || got.stdout == "" {
			t.Errorf("%s: live gives\n%s%s and a capture\n%s", command, got.stdout, got.stderr, want.stdout)
		}
	}
}

func TestTopOfOneSubscriberFollowsARenamedTrunk(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"ngeth1", "10.0.1.2"} {
		r := synth.QinQ(5, 1)
		fake, trunk := scripted.FromRouter(t, r), r.Named("ix0")
		fake.Meanwhile = func(time.Duration) {
			trunk.Name = []byte("wan0")
			fake.Become(r)
		}
		if got := runOn(fake, nil, "top", key, "--count", "2", "-o", "csv"); !strings.Contains(got.stdout, "wan0") {
			t.Errorf("%s: %s%s", key, got.stdout, got.stderr)
		}
	}
}

func TestAVLANThatIsMadeAgainGetsNoneOfItsTwinsFacts(t *testing.T) {
	for _, count := range []int{3, 100} {
		r := synth.VLANs(count)
		twin := r.Named("ix0.2")
		twin.Epoch = uint32(r.Uptime)
		fake := scripted.FromRouter(t, r)
		fake.Before = func(call string) error {
			if call == "vlan" && len(fake.Departed) == 0 {
				fake.Departed = append(fake.Departed, twin.Index)
			}
			return nil
		}
		for _, row := range runOn(fake, nil, "list", "-o", "json").rows(t) {
			if isTwin := row["interface"] == "ix0.2"; (row["trunk"] == nil) != isTwin || (row["note"] != nil) != isTwin {
				t.Errorf("among %d: %v", count, row)
			}
		}
	}
}

func TestDiffAsksOnlyTheNodesWhoseInterfacesMayHaveChanged(t *testing.T) {
	t.Parallel()
	const count = 200
	booted := func(microsecond byte) *synth.Router {
		r := synth.QinQ(count, 1)
		for _, ifc := range r.Interfaces {
			ifc.LastChange = [16]byte{0: 1, 8: microsecond}
		}
		return r
	}
	before := filepath.Join(t.TempDir(), "before.tgz")
	runOn(scripted.FromRouter(t, booted(1)), nil, "capture", "--no-probe", before)
	// After a boot all names and numbers can be the same, while two nodes stand for each other's interfaces.
	exchanged := booted(2)
	a, b := exchanged.Named("ngeth3").Node, exchanged.Named("ngeth4").Node
	a.Interface, b.Interface = b.Interface, a.Interface
	rewired := booted(1)
	filters := rewired.Named("ngeth3").Node.Hooks[0].Peer.Hooks
	filters[3].Tag, filters[4].Tag = filters[4].Tag, filters[3].Tag
	for name, c := range map[string]struct {
		after    *synth.Router
		asksAll  bool
		wantRows int
	}{"unchanged": {booted(1), false, 0}, "rewired": {rewired, false, 2}, "exchanged": {exchanged, true, 2}} {
		for _, by := range []string{"entry", "subscriber"} {
			fake := scripted.FromRouter(t, c.after)
			rows := runOn(fake, nil, "diff", "--no-probe", "--by", by, "-o", "json", before).rows(t)
			moved := slices.DeleteFunc(rows, func(r row) bool { return r["change"] != "moved" })
			if questions := fake.Count("send netgraph"); len(moved) != c.wantRows || questions >= count != c.asksAll {
				t.Errorf("%s, by %s: %d have moved, after %d questions", name, by, len(moved), questions)
			}
		}
	}
}

func TestDiffAsksEveryNodeIfTheCaptureWasPackedFromLooseFiles(t *testing.T) {
	t.Parallel()
	const count = 50
	r := synth.QinQ(count, 1)
	for _, ifc := range r.Interfaces {
		ifc.LastChange[0] = 1
	}
	folder, captures := t.TempDir(), t.TempDir()
	must(t, synth.WriteFolder(folder, r.Files()))
	at := func(name string) string { return filepath.Join(captures, name) }
	runOn(scripted.FromRouter(t, r), nil, "capture", "--no-probe", at("live"))
	run("capture", "--from", at("live"), at("live again"))
	run("capture", "--from", folder, at("loose"))
	run("capture", "--from", at("loose"), at("loose again"))
	for name, asksAll := range map[string]bool{"live again": false, "loose": true, "loose again": true} {
		fake := scripted.FromRouter(t, r)
		if got := runOn(fake, nil, "diff", at(name)); got.status != 0 || fake.Count("send netgraph") >= count != asksAll {
			t.Errorf("%s: %+v, after %d questions", name, got, fake.Count("send netgraph"))
		}
	}
}
