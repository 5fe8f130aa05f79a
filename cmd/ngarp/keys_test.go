package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

// keyCase is some spellings of a key, and the lines of subscribers.tsv that they should find.
type keyCase struct {
	kind      string
	spellings []string
	finds     func(line map[string]string) bool
	// routed says that only a route leads to the key, so that no entry has it.
	routed bool
	// loose says that history refuses the key.
	loose bool
}

func having(column string, values ...string) func(map[string]string) bool {
	return func(line map[string]string) bool { return slices.Contains(values, line[column]) }
}

func underTag(tag string) func(map[string]string) bool {
	return func(line map[string]string) bool { return strings.HasPrefix(line["tags"]+".", tag+".") }
}

func within(prefix string) func(map[string]string) bool {
	return func(line map[string]string) bool {
		return netip.MustParsePrefix(prefix).Contains(netip.MustParseAddr(line["ip"]))
	}
}

// keyCases has the keys for each recording. Their MACs are those of arp-an.txt and ifconfig-a.txt.
func keyCases() map[string][]keyCase {
	words := strings.Fields
	second, bridged := having("description", "acct-1002"), having("description", "acct-1030")
	return map[string][]keyCase{
		"isp": {
			{kind: "address", spellings: words(`100.64.1.11 ::ffff:100.64.1.11 100.64.1.11/32 100.64.1[.]11 [100.64.1.11] "100.64.1.11", 100.64.1.11.`), finds: second},
			{kind: "IPv6 address", spellings: words("2001:db8:b0::2 [2001:DB8:B0:0::2]"), finds: having("description", "acct-1006")},
			{kind: "address in two FIBs", spellings: words("100.64.1.10"), finds: having("ip", "100.64.1.10")},
			{kind: "routed address", spellings: words("198.51.100.3 198.51.100.0/29"), finds: having("route", "198.51.100.0/29"), routed: true},
			{kind: "prefix", spellings: words("100.64.2.0/24 100.64.2.77/24"), finds: within("100.64.2.0/24")},
			{kind: "MAC", spellings: append(words("02:aa:00:00:00:02 02-AA-00-00-00-02 02aa.0000.0002 02aa-0000-0002 02aa00-000002 02AA00000002 2:aa:0:0:0:2"), "02 aa 00 00 00 02"), finds: second},
			{kind: "part of a MAC", spellings: words("00:00:00:02 0000.0002"), finds: second, loose: true},
			{kind: "circuit", spellings: words("lagg0:100.11 100.11"), finds: having("tags", "100.11")},
			{kind: "outer tag", spellings: words("lagg0:200"), finds: underTag("200")},
			{kind: "lone tag", spellings: words("200"), finds: underTag("200"), loose: true},
			{kind: "interface", spellings: words("ngeth1 NGETH1"), finds: having("interface", "ngeth1")},
			{kind: "vlan and its node", spellings: words("lagg0.300.10 lagg0_300_10"), finds: having("interface", "lagg0.300.10")},
			{kind: "node on the path", spellings: words("car11"), finds: second},
			{kind: "description", spellings: words("acct-1002 ACCT-1002"), finds: second},
			{kind: "bridge member", spellings: words("100.96.0.21 02:aa:00:00:00:0a lagg0:300.21 300.21 lagg0.300.21 acct-1030"), finds: bridged},
		},
		"bras": {
			{kind: "peer", spellings: words("100.70.0.3"), finds: having("ip", "100.70.0.3")},
			{kind: "prefix", spellings: words("100.70.0.4/30"), finds: within("100.70.0.4/30")},
			{kind: "user", spellings: words("u7 U7"), finds: having("description", "u7")},
			{kind: "renamed interface and its node", spellings: words("ppp-u4 ng4"), finds: having("interface", "ppp-u4")},
			{kind: "circuit", spellings: words("epair0a:401.7 401.7 epair0a:401"), finds: underTag("401")},
			{kind: "MAC in a description", spellings: words("92:63:76:e0:05:fc 9263.76E0.05FC 926376e005fc"), finds: having("transport", "pppoe")},
			{kind: "part of such a MAC", spellings: words("e0:05:fc"), finds: having("transport", "pppoe"), loose: true},
		},
	}
}

// asker is one way of giving keys to a command.
type asker struct {
	name string
	// byEntry says that the command selects entries, and not subscribers.
	byEntry bool
	// ask is given one key, or none for all that the command can find.
	ask func(keys ...string) result
}

func askers(t *testing.T, name string) []asker {
	// Against a router that has nobody, every subscriber and entry is a change.
	path, nobody := recorded.Path(name), filepath.Join(t.TempDir(), "nobody.tar")
	empty := synth.Tar(synth.NewRouter(synth.AMD64).Files())
	must(t, os.WriteFile(nobody, empty, 0o600))
	fake := scripted.FromFolder(t, path)
	var p plugin.Plugin
	p.Load(0, tarOf(t, name))
	p.Load(1, empty)

	var all []asker
	for _, c := range []struct {
		name             string
		byEntry, circuit bool
		args             []string
		request          string
	}{
		{"show", false, false, []string{"show", "--from", path}, `"command":"show"`},
		{"live show", false, false, []string{"show"}, ""},
		{"list", true, true, []string{"list", "--from", path}, `"command":"list"`},
		{"live list", true, true, []string{"list"}, ""},
		{"nodes", false, true, []string{"nodes", "--from", path}, `"command":"nodes"`},
		{"live nodes", false, true, []string{"nodes"}, ""},
		{"diff", true, true, []string{"diff", path, nobody}, `"command":"diff","before":0,"after":1`},
		{"diff by subscriber", false, true, []string{"diff", "--by", "subscriber", path, nobody}, `"command":"diff","before":0,"after":1,"by":"subscriber"`},
	} {
		for _, place := range []string{"args", "circuit"} {
			if place == "circuit" && !c.circuit {
				continue
			}
			all = append(all, asker{c.name + " " + place, c.byEntry && place == "args", func(keys ...string) result {
				if place == "circuit" && len(keys) > 0 {
					keys = []string{"--circuit", keys[0]}
				}
				return runOn(fake, nil, slices.Concat(c.args, keys, []string{"-o", "json"})...)
			}})
			if c.request != "" {
				all = append(all, asker{"plugin " + c.name + " " + place, c.byEntry && place == "args", func(keys ...string) result { return askPlugin(t, &p, c.request, place, keys) }})
			}
		}
	}
	return append(all,
		asker{"history", true, func(keys ...string) result { return run("history", keys[0], path, "-o", "json") }},
		asker{"plugin history", true, func(keys ...string) result { return askPlugin(t, &p, `"command":"history"`, "args", keys) }},
		asker{"watch args", true, func(keys ...string) result { return watchPresent(t, name, fake, match.Request{Keys: keys}) }},
		asker{"watch circuit", false, func(keys ...string) result { return watchPresent(t, name, fake, match.Request{Circuits: keys}) }},
	)
}

func tarOf(t *testing.T, name string) []byte {
	entries, err := os.ReadDir(recorded.Path(name))
	must(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()] = recorded.File(t, name, entry.Name())
	}
	return synth.Tar(files)
}

func askPlugin(t *testing.T, p *plugin.Plugin, request, place string, keys []string) result {
	list, err := json.Marshal(keys)
	must(t, err)
	var reply struct {
		Status int
		Rows   json.RawMessage
		Error  string
	}
	must(t, json.Unmarshal(p.Query(fmt.Appendf(nil, "{%s,%q:%s}", request, place, list)), &reply))
	return result{string(reply.Rows), reply.Error, reply.Status}
}

// watchPresent returns what watch --initial prints of a kernel on which nothing happens.
func watchPresent(t *testing.T, recording string, fake *scripted.Kernel, request match.Request) result {
	selection, err := request.Selection()
	must(t, err)
	var stdout strings.Builder
	printer, err := watch.NewPrinter(&stdout, render.Options{Format: render.JSONLines})
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	k := kernel.New(fake)
	defer k.Close()
	must(t, watch.Run(ctx, k, watch.Options{
		Selection: selection, Initial: true, Report: printer, Now: time.Now,
		Warn: func(text string) {
			if strings.HasPrefix(text, "watching") {
				stop()
			}
		},
	}))
	// Of a host on a bridge, watch gives the member and not its description.
	rows := strings.TrimSpace(stdout.String())
	for _, line := range recorded.Subscribers(t, recording) {
		member := `"member":"` + line["interface"] + `"`
		rows = strings.ReplaceAll(rows, member, member+`,"description":"`+line["description"]+`"`)
	}
	return result{stdout: "[" + strings.ReplaceAll(rows, "\n", ",") + "]"}
}

// whom returns the subscribers of some rows, by the first words of their descriptions. A
// row that has none is given by its interface, so that a stranger shows as well.
func whom(t *testing.T, r result) (names []string) {
	t.Helper()
	if r.stdout == "" {
		return nil
	}
	for _, one := range r.rows(t) {
		if before, ok := one["before"].(map[string]any); ok {
			one = before
		}
		// A history leaves the description out of the router's own addresses.
		if _, isStay := one["until"]; isStay && one["description"] == nil {
			continue
		}
		name, _, _ := strings.Cut(one.text("description"), " ")
		if name == "" {
			name = "interface " + one.text("interface")
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// leftOutBy returns a test for the subscribers that a command has no row for, even with no key.
// A comparison of entries says nothing of one who has no entry, for example.
func leftOutBy(t *testing.T, a asker, path string) func(string) bool {
	var everybody []string
	switch {
	case strings.Contains(a.name, "show"), strings.Contains(a.name, "nodes"):
		return func(string) bool { return false }
	case strings.Contains(a.name, "history"):
		everybody = whom(t, run("list", "--from", path, "-o", "json"))
	default:
		everybody = whom(t, a.ask())
	}
	return func(name string) bool { return !slices.Contains(everybody, name) }
}

func TestEveryCommandFindsTheSameSubscribers(t *testing.T) {
	for name, cases := range keyCases() {
		lines := recorded.Subscribers(t, name)
		for _, a := range askers(t, name) {
			t.Run(name+"/"+a.name, func(t *testing.T) {
				leftOut := leftOutBy(t, a, recorded.Path(name))
				for _, c := range cases {
					var want []string
					for _, line := range lines {
						if c.finds(line) && !leftOut(line["description"]) {
							want = append(want, line["description"])
						}
					}
					if len(want) == 0 {
						t.Fatalf("the %s should find nobody, and so tests nothing", c.kind)
					}
					slices.Sort(want)
					for _, key := range c.spellings {
						checkFound(t, a, c, key, want)
					}
				}
			})
		}
	}
}

func checkFound(t *testing.T, a asker, c keyCase, key string, want []string) {
	t.Helper()
	got := a.ask(key)
	switch {
	case c.loose && strings.Contains(a.name, "history"):
		if got.status != 2 || !strings.Contains(got.stderr, key) || whom(t, got) != nil {
			t.Errorf("the %s %s is not refused by name: %+v", c.kind, key, got)
		}
		return
	case c.routed && a.byEntry && !strings.Contains(a.name, "history"):
		want = nil
	case got.status == 2:
		t.Errorf("the %s %s is refused: %s", c.kind, key, got.stderr)
		return
	}
	found := whom(t, got)
	// A circuit also holds the nodes of the vlan(4) interfaces that lead to its subscribers.
	if c.kind == "circuit" && strings.HasSuffix(a.name, "nodes circuit") {
		found = slices.DeleteFunc(found, func(name string) bool { return strings.HasPrefix(name, "interface epair0a.401") })
	}
	if !slices.Equal(found, want) {
		t.Errorf("the %s %s finds %q, want %q. %s", c.kind, key, found, want, got.stderr)
	}
}

func TestEveryCommandRefusesAKeyThatIsAlmostAnAddress(t *testing.T) {
	for _, a := range askers(t, "isp") {
		if strings.Contains(a.name, "watch") {
			continue // Its options hold a selection that has been checked.
		}
		for _, key := range []string{"100.64.1.311", "100.64.1.011", "100.64.1.11:443", "100.64.1", "2001:db8:::2"} {
			if got := a.ask(key); got.status != 2 || !strings.Contains(got.stderr, key) {
				t.Errorf("%s, %s: %+v", a.name, key, got)
			}
		}
	}
}

// "No changes" would be taken for an answer about the subscriber who was meant.
func TestDiffRefusesAKeyThatFindsNobody(t *testing.T) {
	for _, a := range askers(t, "isp") {
		if !strings.Contains(a.name, "diff") {
			continue
		}
		for _, key := range []string{"acct-9999", "100.99", "lagg9:100.11", "02:aa:00:00:00:99"} {
			if key == "02:aa:00:00:00:99" && strings.HasSuffix(a.name, "diff args") {
				continue // By entry, a MAC that has no entry on either side has truly not changed.
			}
			if got := a.ask(key); got.status != 2 || !strings.Contains(got.stderr, key) {
				t.Errorf("%s, %s: %+v", a.name, key, got)
			}
		}
	}
}

func TestACircuitWithNoTrunkFindsItsSubscriberDown(t *testing.T) {
	got := run("diff", "--by", "subscriber", "--circuit", "100.11", recorded.Path("isp"), recorded.Path("isp-down"), "-o", "json")
	recorded.Same(t, whom(t, got), []string{"acct-1002"})
	if change := got.rows(t)[0].text("change"); change != "down" || got.status != 1 {
		t.Errorf("the change is %q, and the status %d", change, got.status)
	}
}

func TestListGivesTheEntriesThatAKeyStandsFor(t *testing.T) {
	all := slices.DeleteFunc(recorded.Entries(recorded.File(t, "isp", "arp-an.txt")), func(entry string) bool { return !strings.HasSuffix(entry, " ngeth1") })
	own := slices.DeleteFunc(slices.Clone(all), func(entry string) bool { return !strings.Contains(entry, "02:aa:00:00:00:02") })
	for args, want := range map[string][]string{"acct-1002": all, "--circuit 100.11": all, "02aa00-000002": own, "100.64.1.11": own} {
		var got []string
		for _, one := range run(append(strings.Fields("list -o json "+args), "--from", recorded.Path("isp"))...).rows(t) {
			got = append(got, one.text("ip")+" "+one.text("mac")+" "+one.text("interface"))
		}
		recorded.Same(t, got, want)
	}
}

func TestAnEntryOnABridgeHasTheDescriptionOfItsMember(t *testing.T) {
	recorded.Same(t, whom(t, run("list", "100.96.0.21", "--from", recorded.Path("isp"), "-o", "json")), []string{"acct-1030"})
}

func TestHistoryReadsAnAddressAsAnAbuseReportWritesIt(t *testing.T) {
	got := run("history", "203.0.113[.]40", "testdata/pool.log", "--at", "2026-05-12T09:00:30Z", "-o", "json")
	recorded.Same(t, whom(t, got), []string{"acct-11"})
}
