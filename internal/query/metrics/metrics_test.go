package metrics_test

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// figures holds values by metric, and then by the labels joined with slashes.
type figures map[string]map[string]uint64

var (
	everything = metrics.Options{PerSubscriber: true}
	need       = metrics.Need(everything)
)

func filesOf(t *testing.T, recording string) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range strings.Fields("arp.bin ndp.bin iflist.bin netgraph.bin links.json meta.json") {
		files[name] = recorded.File(t, recording, name)
	}
	return files
}

// figuresOf also holds each answer to the rule that no series comes twice.
func figuresOf(t *testing.T, snap *router.Snapshot) figures {
	t.Helper()
	series, _, err := metrics.Answer(snap, everything)
	if err != nil {
		t.Fatal(err)
	}
	all := figures{}
	for i, s := range series {
		name, labels := strings.TrimPrefix(s.Metric.Name, "ngarp_"), strings.Join(s.Labels, "/")
		if all[name] == nil {
			all[name] = map[string]uint64{}
		} else if series[i-1].Metric != s.Metric {
			t.Errorf("the series of %s are apart", name)
		}
		if _, twice := all[name][labels]; twice || len(s.Labels) != len(s.Metric.Labels) {
			t.Errorf("%s has %q twice, or has other labels", name, labels)
		}
		all[name][labels] = s.Value
	}
	return all
}

func (f figures) expect(t *testing.T, metric string, want map[string]uint64) {
	t.Helper()
	if !maps.Equal(f[metric], want) {
		t.Errorf("%s is\n%v, want\n%v", metric, f[metric], want)
	}
}

// withTunnels adds the zeros that every router has for the tunnels that it lacks.
func withTunnels(counts map[string]uint64) map[string]uint64 {
	all := map[string]uint64{"//l2tp": 0, "//pptp": 0}
	maps.Copy(all, counts)
	return all
}

func TestSubscribersAreThoseThatWereBuilt(t *testing.T) {
	// The last host under tag 102 is on, but has a static entry, so stock arp cannot show that.
	const staticButOn = "acct-1027"
	for _, name := range recorded.WithSubscribers(t) {
		t.Run(name, func(t *testing.T) {
			trunkIsUp := name != "isp-down"
			total, active, trunks := withTunnels(nil), withTunnels(nil), map[string]uint64{}
			arp := recorded.File(t, name, "arp-an.txt")
			for _, sub := range recorded.Subscribers(t, name) {
				outer, _, _ := strings.Cut(sub["tags"], ".")
				labels := sub["trunk"] + "/" + outer + "/" + sub["transport"]
				learned := regexp.MustCompile(`\(` + sub["ip"] + `\) at \S+ on (` + sub["interface"] + `|bridge0) expires`).Match(arp)
				total[labels]++
				active[labels] += count(trunkIsUp && (learned || sub["transport"] != "ethernet" || sub["description"] == staticButOn))
				if sub["trunk"] != "" {
					trunks[sub["trunk"]] = count(trunkIsUp)
				}
			}
			got := figuresOf(t, snapshot.Recorded(t, name, need))
			got.expect(t, "subscribers", total)
			got.expect(t, "subscribers_active", active)
			got.expect(t, "trunk_up", trunks)
			got.expect(t, "subscribers_unplaced", map[string]uint64{"": 0})
		})
	}
}

func count(yes bool) uint64 {
	if yes {
		return 1
	}
	return 0
}

func TestNeighborsAreThoseOfTheStockTools(t *testing.T) {
	for _, name := range slices.Concat(recorded.WithSubscribers(t), recorded.Names(t, "edge"), []string{"qinq-12003"}) {
		got := figuresOf(t, snapshot.Recorded(t, name, need))["neighbors"]
		for family, file := range map[string]string{"ipv4": "arp-an.txt", "ipv6": "ndp-an.txt"} {
			stock := recorded.File(t, name, file)
			var entries uint64
			for state := range join.StatePeer {
				entries += got[family+"/"+state.String()]
			}
			if want := len(recorded.Entries(stock)); entries != uint64(want) {
				t.Errorf("%s has %d entries of %s, want %d", name, entries, family, want)
			}
			// Stock ndp also says "(incomplete)" of the router's own address on a session, which has no MAC.
			own := regexp.MustCompile(`\(incomplete\) +\S+ permanent`).FindAll(stock, -1)
			if want := strings.Count(string(stock), "(incomplete)") - len(own); got[family+"/incomplete"] != uint64(want) {
				t.Errorf("%s has %d incomplete entries of %s, want %d", name, got[family+"/incomplete"], family, want)
			}
		}
	}
}

// pppoeServer takes calls on tags 400 and 401, and has no session.
func pppoeServer() (r *synth.Router, tag400 *synth.Node) {
	r = synth.NewRouter(synth.AMD64)
	vlan := r.AddNode("root", ngbridge.TypeVLAN)
	synth.Connect(r.AddTrunk("ix0").Node, "lower", vlan, "downstream")
	tag400 = r.AddNode("", ngbridge.TypePPPoE)
	vlan.Filter(400, tag400, "ethernet")
	vlan.Filter(401, r.AddNode("", ngbridge.TypePPPoE), "ethernet")
	return r, tag400
}

func dial(r *synth.Router, name string, server *synth.Node) *synth.Interface {
	peer := netip.AddrFrom4([4]byte{10, 1, 0, byte(len(r.Interfaces))})
	ifc := r.AddSession(server, name, "u1", peer)
	r.Route(ifc, peer.String()+"/32", netip.Addr{})
	return ifc
}

func TestATagWithNoSessionReadsZero(t *testing.T) {
	r, tag400 := pppoeServer()
	for sessions := range uint64(2) {
		got := figuresOf(t, snapshot.Of(t, "router", r, need))
		want := withTunnels(map[string]uint64{"ix0/400/pppoe": sessions, "ix0/401/pppoe": 0})
		got.expect(t, "subscribers", want)
		got.expect(t, "subscribers_active", want)
		got.expect(t, "trunk_up", map[string]uint64{"ix0": 1})
		dial(r, fmt.Sprint("ng", sessions), tag400)
	}
}

func TestATrunkWithNobodyOnItCanBeDown(t *testing.T) {
	r, _ := pppoeServer()
	bare := r.AddTrunk("ix1")
	synth.Connect(bare.Node, "lower", r.AddNode("", ngbridge.TypeVLAN), "downstream")
	for _, card := range []*synth.Interface{r.Named("ix0"), bare, r.AddTrunk("spare0")} {
		card.LinkState = parse.LinkDown
	}
	figuresOf(t, snapshot.Of(t, "router", r, need)).expect(t, "trunk_up", map[string]uint64{"ix0": 0, "ix1": 0})
}

func TestAnUnknownCircuitIsOnNoTag(t *testing.T) {
	r, tag400 := pppoeServer()
	dial(r, "ng0", tag400)
	strange := r.AddNode("", "homemade")
	synth.Connect(strange, "down", tag400, "strange")
	dial(r, "ng1", strange)
	got := figuresOf(t, snapshot.Of(t, "router", r, need))
	want := withTunnels(map[string]uint64{"ix0/400/pppoe": 1, "ix0/401/pppoe": 0})
	got.expect(t, "subscribers", want)
	got.expect(t, "subscribers_active", want)
	got.expect(t, "subscribers_unplaced", map[string]uint64{"": 1})
}

func TestAnUnknownStatusLeavesOutItsTag(t *testing.T) {
	snap := snapshot.Recorded(t, "isp", need)
	snap.Interfaces.ByName("ngeth7").Lacks = join.CountersFact // It is under tag 101, and has no entry.
	got := figuresOf(t, snap)
	if _, has := got["subscribers_active"]["lagg0/101/ethernet"]; has || got["subscribers"]["lagg0/101/ethernet"] != 10 {
		t.Errorf("tag 101 is in %v, of %v", got["subscribers_active"], got["subscribers"])
	}
	if len(got["subscribers_active"]) != len(got["subscribers"])-1 || len(got["subscriber_receive_bytes_total"]) != len(recorded.Subscribers(t, "isp"))-1 {
		t.Errorf("the other tags, or the other counters, are not all there: %v", got)
	}
}

func TestAPartThatIsNotWholeHasNoSeries(t *testing.T) {
	const (
		ipv4, ipv6 = "neighbors ipv4/reachable", "neighbors ipv6/reachable"
		total      = "subscribers epair0a/100/ethernet"
		active     = "subscribers_active epair0a/100/ethernet"
		sessions   = "subscribers_active epair0a/400/pppoe"
		trunk      = "trunk_up epair0a"
		time       = "read_timestamp_seconds "
		silence    = "findings silent-tag/critical"
		hooks      = "findings unhooked-node/warning"
	)
	for _, c := range []struct {
		file, part string
		lost       []string
	}{
		{"arp.bin", "arp", []string{ipv4, active, silence}},
		{"ndp.bin", "ndp", []string{ipv6, active, silence}},
		{"iflist.bin", "interfaces", []string{ipv4, ipv6, total, active, sessions, trunk, silence}},
		{"netgraph.bin", "graph", []string{total, active, sessions, trunk, silence, hooks}},
		{"links.json", "links", []string{total, active, sessions, trunk, silence}},
		{"meta.json", "clocks", []string{ipv4, ipv6, active, time}},
	} {
		for _, cut := range []bool{false, true} {
			files := filesOf(t, "edge")
			switch data := files[c.file]; {
			case !cut:
				delete(files, c.file)
			case strings.HasSuffix(c.file, ".bin"):
				files[c.file] = data[:len(data)-3]
			default:
				continue
			}
			snap := snapshot.OfFiles(t, "edge", files, need)
			got := figuresOf(t, snap)
			wantOK := map[string]uint64{"arp": 1, "ndp": 1, "interfaces": 1, "graph": 1, "links": 1, "clocks": 1}
			wantOK[c.part] = 0
			got.expect(t, "read_ok", wantOK)
			for _, series := range []string{ipv4, ipv6, total, active, sessions, trunk, time, silence, hooks} {
				metric, labels, _ := strings.Cut(series, " ")
				if _, has := got[metric][labels]; has == slices.Contains(c.lost, series) {
					t.Errorf("with %s cut (%v) or else missing, the presence of %s is %v", c.file, cut, series, has)
				}
			}
			if _, outcome, _ := metrics.Answer(snap, metrics.Options{}); cut && outcome.Status != query.StatusError {
				t.Errorf("with %s cut, the status is %d", c.file, outcome.Status)
			}
		}
	}
}

func TestFindingsAreThoseOfTheScript(t *testing.T) {
	// The script gives one address to two FIBs and the gateway's to every circuit, and
	// neither is a conflict. Nobody is on at ten circuits under tag 101, nine under
	// 102, and one under 100.
	for name, found := range map[string]map[string]uint64{
		"bras":     {},
		"isp":      {"silent-tag": 1, "silent-circuit": 20},
		"isp-down": {"trunk-down": 1},
	} {
		want := map[string]uint64{}
		for _, c := range check.Checks {
			for _, severity := range c.Severities {
				want[c.Name+"/"+severity.Severity()] = found[c.Name]
			}
		}
		figuresOf(t, snapshot.Recorded(t, name, need)).expect(t, "findings", want)
	}
}

func TestAnUnpluggedTagKeepsItsSeries(t *testing.T) {
	read := func(name string) figures {
		return figuresOf(t, snapshot.Recorded(t, "../drill/"+name+".tgz", need))
	}
	healthy, unplugged := read("healthy"), read("outer-filter-removed")
	unplugged.expect(t, "subscribers", healthy["subscribers"])
	const tag = "lagg0/100/ethernet"
	want := maps.Clone(healthy["subscribers_by_status"])
	if want[tag+"/active"] != 4 || want[tag+"/never-heard"] != 1 || len(want) != len(healthy["subscribers"])*int(router.StatusCount-1) {
		t.Errorf("the healthy router has %v", want)
	}
	want[tag+"/active"], want[tag+"/never-heard"], want[tag+"/unplugged"] = 0, 0, 5
	unplugged.expect(t, "subscribers_by_status", want)
	if unplugged["subscribers_active"][tag] != 0 || unplugged["findings"]["unplugged/critical"] != 1 {
		t.Errorf("got %v and %v", unplugged["subscribers_active"], unplugged["findings"])
	}
}

func TestTrafficIsCountedFromTheSubscribersSide(t *testing.T) {
	r, tag400 := pppoeServer()
	ifc := dial(r, "ng0", tag400)
	ifc.Counters = parse.Counters{InBytes: 1 << 63, OutBytes: 2, InPackets: 3, OutPackets: 4}
	labels := "ng0/" + strconv.Itoa(int(ifc.Index)) + "/u1/ix0:400/ix0/400/pppoe"
	got := figuresOf(t, snapshot.Of(t, "router", r, need))
	for metric, value := range map[string]uint64{"receive_bytes": 1 << 63, "transmit_bytes": 2, "receive_packets": 3, "transmit_packets": 4} {
		got.expect(t, "subscriber_"+metric+"_total", map[string]uint64{labels: value})
	}
}

func TestInterfacesWithOneNameHaveDifferentSeries(t *testing.T) {
	r := synth.QinQ(2, 1)
	r.Named("ngeth1").Name = []byte("ngeth0")
	if got := figuresOf(t, snapshot.Of(t, "router", r, need))["subscriber_receive_bytes_total"]; len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestOnlyWhatIsUsedIsRead(t *testing.T) {
	if need := metrics.Need(metrics.Options{}); need.AllRoutes || need.Hooks || need.Descriptions {
		t.Errorf("%+v", need)
	}
}
