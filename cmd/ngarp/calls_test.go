package main

import (
	"net/netip"
	"strconv"
	"strings"
	"testing"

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
		"show ix0:101 --no-probe": {"write frame": 0, "description": 0, "interfaces": 2, "send netgraph": 2000 + 20},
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
		r.Learn(bridge, netip.AddrFrom4([4]byte{100, 96, byte(i >> 8), byte(i)}), mac)
	}
	r.Named("ngeth1").FIB, r.RoutesInFIB1 = 1, r.Routes[1:2]
	return r
}

// The kernel answers a call by name with a search of all interfaces, so a command
// that made one for each would take quadratic time.
func TestNoCommandSearchesByNameForEachInterface(t *testing.T) {
	folder := t.TempDir()
	commands := []string{
		"list", "list -o json", "list -o csv", "list --columns description", "list --sort description", "list 10.0.0.0/8", "list 10.0.7.2",
		"list --circuit ix0:101", "list --circuit ix0:101.9", "list --route 20.0.0.1", "list -i ngeth*", "list -i ngeth7",
		"show acct-7", "show 10.0.7.2", "show u7", "show 101.9", "show 100.96.0.7", "nodes", "nodes --all -o json", "nodes --tree", "nodes -o dot",
		"show", "show -o json", "show --summary", "show --status no-entry", "show ix0:", "show ix1: -o json", "show 10.0.0.0/8", "show ix0: 10.0.7.2",
		"check", "metrics", "metrics --per-subscriber", "capture -", "capture --routes -", "diff " + folder, "diff -o json " + folder,
		"diff --by subscriber " + folder, "arp -an", "ndp -an", "iface show ngeth7",
	}
	searches := map[string][]int{}
	for _, size := range []int{600, 1200} {
		r := mixedRouter(size)
		must(t, synth.WriteFolder(folder, r.Files()))
		fake := scripted.FromRouter(t, r)
		for _, command := range commands {
			fake.Calls = nil
			if got := runOn(fake, nil, strings.Fields(command)...); got.status > 1 || fake.Count("vlan") > size {
				t.Errorf("%s: status %d after asking for %d parents: %s%.200s", command, got.status, fake.Count("vlan"), got.stderr, got.stdout)
			}
			searches[command] = append(searches[command], fake.SearchesByName()-fake.Count("vlan"))
		}
	}
	for command, counts := range searches {
		if counts[1] > counts[0] {
			t.Errorf("%s searches by name %d times, and %d times on a router of twice the size", command, counts[0], counts[1])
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
