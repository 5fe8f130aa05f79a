package apply_test

// This file builds a router as an operator's script would, and describes one from the scripted kernel's own state.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

var protocols = map[string]uint16{"802.1q": 0x8100, "802.1ad": 0x88a8}

func number(text string) uint16 {
	n, _ := strconv.Atoi(strings.TrimSuffix(text, "M")) // An empty cell is zero.
	return uint16(n)
}

// builder sets subscribers up on a scripted kernel.
type builder struct {
	*scripted.Machine
	t      testing.TB
	kernel *kernel.Kernel
}

func (b builder) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal("building the router:", err)
	}
}

// build returns a router with two trunks and some subscribers, and the interface on each circuit.
func build(t testing.TB, rows []row) (*scripted.Machine, map[string]*synth.Interface) {
	r := synth.NewRouter(synth.AMD64)
	r.AddTrunk("ix0")
	r.AddTrunk("ix1")
	b := builder{Machine: scripted.NewMachine(t, r), t: t}
	b.Settings["net.inet6.ip6.auto_linklocal"] = 1
	b.MaxSockBuf = 64 << 10 // Each of thousands of runs allocates a reply buffer of this size.
	b.kernel = kernel.New(b.Machine)
	defer b.kernel.Close()
	b.must(b.kernel.AddAddress("ix0", netip.MustParsePrefix("192.0.2.1/24"), netip.Addr{}))
	built := map[string]*synth.Interface{}
	for _, r := range rows {
		if r["kind"] == "vlan" {
			built[r["circuit"]] = b.vlan(r)
		} else {
			built[r["circuit"]] = b.ngeth(r)
		}
		b.Edited()
		b.serve(built[r["circuit"]], r)
	}
	return b.Machine, built
}

func (b builder) vlan(r row) *synth.Interface {
	name, tags := r.place()
	protocol := protocols[r["vlanproto"]]
	for _, tag := range tags {
		config := kernel.VLANConfig{Parent: name, Tag: number(tag), Protocol: kernel.VLANProtocol(protocol)}
		name, protocol = name+"."+tag, protocols["802.1q"]
		if b.Named(name) == nil {
			_, err := b.kernel.CreateVLAN(name, config)
			b.must(cmp.Or(err, b.kernel.SetUp(name, true)))
		}
	}
	return b.Named(name)
}

func (b builder) ngeth(r row) *synth.Interface {
	trunk, tags := r.place()
	vlan := b.outerNode(b.Named(trunk).Node, protocols[r["vlanproto"]])
	if len(tags) > 1 {
		if filtered(vlan, number(tags[0])) == nil {
			vlan.Filter(number(tags[0]), b.AddNode("", ngbridge.TypeVLAN), "downstream")
		}
		vlan = filtered(vlan, number(tags[0]))
	}
	ifc := b.MakeEiface()
	ifc.MAC = b.Named(trunk).MAC
	vlan.Filter(number(tags[len(tags)-1]), ifc.Node, "ether")
	if in, out := uint64(number(r["limit_in"]))*1e6, uint64(number(r["limit_out"]))*1e6; in+out > 0 {
		car := b.Shape(ifc, cmp.Or(in, 1e9), cmp.Or(out, 1e9))
		for side, rate := range []uint64{in, out} {
			if rate == 0 {
				car.Setting[side*carSide+redActionAt] = forward
			}
		}
	}
	return ifc
}

// These describe struct ng_car_hookconf.
const carSide, rateAt, redActionAt, forward = 40, 16, 34, 1

func filtered(vlan *synth.Node, tag uint16) *synth.Node {
	for _, hook := range vlan.Hooks {
		if hook.Tag == tag {
			return hook.Peer
		}
	}
	return nil
}

func protocolOf(vlan *synth.Node) uint16 { return cmp.Or(vlan.Protocol, protocols["802.1q"]) }

// outerNode returns the ng_vlan for a protocol. A new one goes last, before the hook that gives the trunk its other frames.
func (b builder) outerNode(ether *synth.Node, protocol uint16) *synth.Node {
	last, hook := ether, "lower"
	for last.Hook(hook) != nil && last.Hook(hook).Peer != ether {
		last, hook = last.Hook(hook).Peer, "nomatch"
		if protocolOf(last) == protocol {
			return last
		}
	}
	ether.Hooks = slices.DeleteFunc(ether.Hooks, func(h synth.Hook) bool { return h.Name == "upper" })
	last.Hooks = slices.DeleteFunc(last.Hooks, func(h synth.Hook) bool { return h.Name == hook })
	vlan := b.AddNode("", ngbridge.TypeVLAN)
	vlan.Protocol = protocol
	synth.Connect(last, hook, vlan, "downstream")
	synth.Connect(vlan, "nomatch", ether, "upper")
	return vlan
}

// serve gives an interface all that a row says.
func (b builder) serve(ifc *synth.Interface, r row) {
	name := string(ifc.Name)
	ifc.Description, ifc.FIB = r["description"], number(r["fib"])
	b.must(b.kernel.SetUp(name, true))
	if strings.Contains(r["gateway"]+r["ip"], ":") {
		b.must(b.kernel.SetIPv6Disabled(name, false))
	}
	for _, gateway := range r.prefixes("gateway") {
		b.must(b.kernel.AddAddress(name, gateway, netip.Addr{}))
	}
	table, err := b.kernel.Table(ifc.FIB)
	b.must(err)
	defer table.Close()
	for _, ip := range r.prefixes("ip") {
		if !r.inSubnet(ip.Addr()) {
			b.must(table.AddRoute(ip, netip.Addr{}, ifc.Index))
		}
		if mac, err := net.ParseMAC(r["mac"]); err == nil {
			b.must(table.SetStatic(ip.Addr(), parse.MAC(mac), ifc.Index))
		}
	}
	for _, to := range r.prefixes("routes") {
		b.must(table.AddRoute(to, r.first("ip", to), ifc.Index))
	}
	b.must(b.kernel.SetUp(name, r["state"] == "up"))
	if r["interface"] != "" {
		b.must(b.kernel.Rename(name, r["interface"]))
	}
}

// survey follows the frames from each trunk, and notes where they end.
type survey struct {
	*scripted.Machine
	// ways has the way to each interface that frames reach.
	ways map[*synth.Interface]string
	used map[*synth.Node]bool
}

// describe returns a line for each subscriber and each trunk, and for each node that serves nobody.
func describe(m *scripted.Machine) (lines []string) {
	s := survey{m, map[*synth.Interface]string{}, map[*synth.Node]bool{}}
	for _, trunk := range []string{"ix0", "ix1"} {
		s.fromTrunk(m.Named(trunk))
	}
	for _, ifc := range m.Interfaces[1:] {
		// A vlan(4) with one tag and nothing else is left for the next subscriber on that outer tag.
		if has := s.settings(ifc); ifc.Type != parse.IfVLAN || m.Named(ifc.Parent).Type == parse.IfVLAN || !strings.HasSuffix(has, ` 0 "" []`) {
			lines = append(lines, cmp.Or(s.ways[ifc], "nowhere:")+has)
		}
	}
	for _, n := range m.Nodes {
		if !s.used[n] && n.Type != ngbridge.TypeEther || n.Interface != nil && n.Type != ngbridge.TypeEther && n.Name != m.Extra(m.AtIndex(n.Interface.Index)).Unit {
			lines = append(lines, fmt.Sprintf("stray: %s node %q", n.Type, n.Name))
		}
	}
	slices.Sort(lines)
	return lines
}

func (s survey) fromTrunk(trunk *synth.Interface) {
	way, taken := string(trunk.Name), map[uint16]bool{}
	hook := trunk.Node.Hook("lower")
	for ; hook != nil && hook.PeerHook == "downstream"; hook = hook.Peer.Hook("nomatch") {
		s.fromVLAN(hook.Peer, way, taken)
	}
	if hook != nil && hook.Peer == trunk.Node && hook.PeerHook == "upper" || len(trunk.Node.Hooks) == 0 {
		s.fromParent(trunk, way, taken)
	}
}

func tagText(tag, protocol uint16) string { return fmt.Sprintf(" %d/%x", tag, protocol) }

// fromVLAN notes the interfaces behind an ng_vlan node, and the tags that it takes from those who come after it, whatever their protocol.
func (s survey) fromVLAN(vlan *synth.Node, way string, taken map[uint16]bool) {
	s.used[vlan] = true
	for _, hook := range vlan.Hooks {
		tag, limits := tagText(hook.Tag, protocolOf(vlan)), ""
		if hook.Tag == 0 || taken[hook.Tag] {
			continue
		}
		taken[hook.Tag] = true
		if car := hook.Peer; car.Type == "car" && hook.PeerHook == "lower" && car.Hook("upper") != nil {
			s.used[car], hook, limits = true, *car.Hook("upper"), limitsOf(car)
		}
		switch hook.PeerHook {
		case "downstream":
			s.fromVLAN(hook.Peer, way+tag+limits, map[uint16]bool{})
		case "ether":
			ifc := s.AtIndex(hook.Peer.Interface.Index)
			s.used[hook.Peer], s.ways[ifc] = true, fmt.Sprint(way, tag, " ngeth ", ifc.MAC, limits, ":")
		}
	}
}

func limitsOf(car *synth.Node) (text string) {
	for side, name := range []string{"in", "out"} {
		if conf := car.Setting[side*carSide:]; conf[redActionAt] != forward {
			text += fmt.Sprint(" ", name, "=", binary.LittleEndian.Uint64(conf[rateAt:]))
		}
	}
	return text
}

// fromParent notes an interface and the vlan(4) on it.
func (s survey) fromParent(ifc *synth.Interface, way string, taken map[uint16]bool) {
	s.ways[ifc] = way + ":"
	for _, child := range s.Interfaces {
		if tag := tagText(child.Tag, s.Extra(child).Protocol); child.Parent == string(ifc.Name) && ifc.Up() && !taken[child.Tag] {
			s.fromParent(child, way+tag, nil)
		}
	}
}

// settings describes an interface, with its addresses, routes and static entries.
func (s survey) settings(ifc *synth.Interface) string {
	var has []string
	if strings.HasPrefix(string(ifc.Name), "cust") || strings.HasPrefix(string(ifc.Name), "ngarp") {
		has = append(has, "name "+string(ifc.Name))
	}
	for _, a := range ifc.Addresses {
		if !strings.Contains(a.Prefix.String(), "ff:fe") {
			has = append(has, "address "+a.Prefix.String())
		}
	}
	for _, r := range s.Table {
		// A host route does no harm where a subnet makes it needless.
		isNeedless := r.Prefix.IsSingleIP() && !r.Gateway.IsValid() && r.FIB == ifc.FIB &&
			slices.ContainsFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix.Contains(r.Prefix.Addr()) })
		if r.Index == ifc.Index && !isNeedless {
			has = append(has, fmt.Sprint("route ", r.FIB, " ", r.Prefix, " ", r.Gateway))
		}
	}
	for _, n := range s.Neighbors {
		if n.Index == ifc.Index && n.Flags&(parse.RouteStatic|parse.RoutePinned) == parse.RouteStatic {
			has = append(has, fmt.Sprint("entry ", n.IP, " ", n.MAC))
		}
	}
	slices.Sort(has)
	return fmt.Sprintf(" up=%v %d %q [%s]", ifc.Up(), ifc.FIB, ifc.Description, strings.Join(has, ", "))
}
