package fuzz

import (
	"fmt"
	"net/netip"
	"slices"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// generator grows a router from its trunks up. Each part is built knowing its
// circuit, so the expected result owes nothing to a walk down the graph.
type generator struct {
	*synth.Router
	t     *rapid.T
	names map[string]bool
}

// socket is a free place on the graph.
type socket struct {
	circuit ngbridge.Circuit // circuit is unknown where ngarp must not give one.
	plug    func(n *synth.Node, hook string)
}

func (s socket) tagged(tag uint16) ngbridge.Circuit {
	if !s.circuit.Known() {
		return s.circuit
	}
	return ngbridge.Circuit{Trunk: s.circuit.Trunk, Tags: append(slices.Clone(s.circuit.Tags), tag)}
}

func hookOf(n *synth.Node, hook string, circuit ngbridge.Circuit) socket {
	return socket{circuit, func(peer *synth.Node, peerHook string) { synth.Connect(n, hook, peer, peerHook) }}
}

func genRouter(t *rapid.T) *synth.Router {
	g := &generator{Router: synth.NewRouter(rapid.SampledFrom(synth.Layouts).Draw(t, "layout")), t: t, names: map[string]bool{"lo0": true}}
	for range g.upTo(2) + 1 {
		trunk := g.AddTrunk(g.name("ix"))
		g.populate(trunk)
		if g.chance(4) { // NetFlow counts what the trunk's own address sends and gets.
			flows := g.AddNode("", "netflow")
			synth.Connect(trunk.Node, "orphans", flows, "iface1")
			synth.Connect(trunk.Node, "upper", flows, "out1")
		}
		g.grow(hookOf(trunk.Node, "lower", trunk.Circuit), 4)
	}
	if g.chance(3) {
		g.tunnel()
	}
	if g.chance(3) {
		g.bridge()
	}
	if g.chance(4) {
		g.grow(socket{plug: func(*synth.Node, string) {}}, 2) // This part of the graph is connected to no trunk.
	}
	g.Neighbors = rapid.Permutation(g.Neighbors).Draw(t, "order")
	return g.Router
}

func (g *generator) upTo(n int) int     { return rapid.IntRange(0, n).Draw(g.t, "n") }
func (g *generator) chance(in int) bool { return g.upTo(in-1) == in-1 }

// name returns an unused name: a likely one, which may be some other node's, or any bytes.
func (g *generator) name(prefix string) string {
	name := fmt.Sprint(prefix, g.upTo(20))
	if g.chance(5) {
		name = string(rapid.SliceOfN(rapid.ByteMin(1), 1, 12).Draw(g.t, "name"))
	}
	for n := 0; g.names[name]; n++ {
		name = fmt.Sprint(prefix, n)
	}
	g.names[name] = true
	return name
}

func (g *generator) tags(count int) []uint16 {
	return rapid.SliceOfNDistinct(rapid.Uint16Range(1, 4094), count, count, rapid.ID).Draw(g.t, "tags")
}

func (g *generator) grow(s socket, depth int) {
	choice := 0
	if depth > 0 {
		choice = g.upTo(11)
	}
	add := func(kind ngbridge.NodeType, hook string) *synth.Node {
		n := g.AddNode(rapid.SampledFrom([]string{"", "ngeth1", "ix0", fmt.Sprint("node", g.NextID)}).Draw(g.t, "node"), kind)
		s.plug(n, hook)
		return n
	}
	switch choice {
	case 0, 1:
		ifc := g.AddEiface(g.name("ngeth"))
		s.plug(ifc.Node, "ether")
		g.finish(ifc, s.circuit)
	case 2, 3, 4:
		vlan := add(ngbridge.TypeVLAN, "downstream")
		for _, tag := range g.tags(1 + g.upTo(3)) {
			g.grow(socket{s.tagged(tag), func(n *synth.Node, hook string) { vlan.Filter(tag, n, hook) }}, depth-1)
		}
		if g.chance(3) {
			g.grow(hookOf(vlan, "nomatch", s.circuit), depth-1)
		}
		if g.chance(4) {
			g.grow(hookOf(vlan, "unfiltered", ngbridge.Circuit{}), 0)
		}
	case 5:
		sides := rapid.Permutation([]string{"left", "right"}).Draw(g.t, "sides")
		g.grow(hookOf(add(ngbridge.TypeTee, sides[0]), sides[1], s.circuit), depth-1)
	case 6:
		bridge := add(ngbridge.TypeBridge, "link0")
		for link := range 1 + g.upTo(2) {
			g.grow(hookOf(bridge, fmt.Sprint("link", link+1), s.circuit), 0)
		}
	case 7:
		server := add(ngbridge.TypePPPoE, "ethernet")
		for session := range 1 + g.upTo(2) {
			g.finish(g.session(server, fmt.Sprint("session", session)), s.circuit)
		}
	case 9, 10:
		passing := rapid.SampledFrom(passingNodes).Draw(g.t, "passing")
		n := add(ngbridge.NodeType(passing[0]), passing[1])
		if n.Type == "car" {
			n.Setting = g.Layout.CarRates(1e6, 2e6)
		}
		g.grow(hookOf(n, passing[2], s.circuit), 0)
	case 8:
		g.grow(hookOf(add("patch", "in"), "out", ngbridge.Circuit{}), depth-1)
	default: // The last shape is two bridges that form a loop.
		a, b := add(ngbridge.TypeBridge, "link0"), g.AddNode("", ngbridge.TypeBridge)
		synth.Connect(a, "link1", b, "link0")
		synth.Connect(a, "link2", b, "link1")
		g.grow(hookOf(b, "link2", ngbridge.Circuit{}), 0)
	}
}

// passingNodes are the type, lower hook and upper hook of nodes that leave tags alone.
var passingNodes = [][3]string{
	{"tcpmss", "in", "out"}, {"car", "lower", "upper"}, {"netflow", "iface7", "out7"}, {"tee", "right", "left"}, {"pipe", "lower", "upper"},
	{"bpf", "a", "b"}, {"nat", "in", "out"}, {"etf", "downstream", "ip"}, {"split", "out", "mixed"}, {"one2many", "one", "many0"}, {"hub", "a", "b"},
}

// session adds a PPP session on a hook of its carrier, with some filters above it.
func (g *generator) session(carrier *synth.Node, carrierHook string) *synth.Interface {
	ppp, ifc := g.AddNode("", ngbridge.TypePPP), g.AddInterface(g.name("ng"), parse.IfVirtual)
	synth.Connect(carrier, carrierHook, ppp, "link0")
	top, hook := ppp, "inet"
	for range g.upTo(3) {
		filter := rapid.SampledFrom(passingNodes[:7]).Draw(g.t, "filter")
		next := g.AddNode("", ngbridge.NodeType(filter[0]))
		synth.Connect(top, hook, next, filter[1])
		top, hook = next, filter[2]
	}
	synth.Connect(top, hook, g.Attach(ifc, ngbridge.TypeIface), "inet")
	return ifc
}

// tunnel adds an L2TP or PPTP tunnel with its sessions.
func (g *generator) tunnel() {
	carrier, socket := g.AddNode("", rapid.SampledFrom([]ngbridge.NodeType{"l2tp", "pptpgre"}).Draw(g.t, "tunnel")), g.AddNode("", "ksocket")
	far := netip.AddrFrom4([4]byte{192, 0, 2, byte(1 + g.upTo(9))})
	socket.Setting = g.Layout.PeerName(far)
	synth.Connect(carrier, "lower", socket, "inet/dgram/udp")
	for session := range 1 + g.upTo(2) {
		ifc := g.session(carrier, fmt.Sprint("session_", session))
		ifc.Tunnel = far
		g.finish(ifc, ngbridge.Circuit{})
	}
}

// bridge adds an if_bridge that has heard some MACs on some of the Ethernet interfaces.
func (g *generator) bridge() {
	members := slices.DeleteFunc(slices.Clone(g.Interfaces), func(ifc *synth.Interface) bool { return len(ifc.MAC) == 0 })
	bridge := g.AddInterface(g.name("bridge"), parse.IfBridge)
	g.Attach(bridge, ngbridge.TypeEther)
	bridge.Hosts = map[string]string{}
	for host := range byte(1 + g.upTo(3)) {
		mac := parse.MAC{2, 0xb0, 0, 0, 0, host}
		g.Learn(bridge, netip.AddrFrom4([4]byte{100, 96, 0, 1 + host}), mac)
		if !g.chance(4) {
			bridge.Hosts[string(mac)] = string(rapid.SampledFrom(members).Draw(g.t, "member").Name)
		}
	}
}

// finish may rename an interface, or move it into a jail.
func (g *generator) finish(ifc *synth.Interface, circuit ngbridge.Circuit) {
	ifc.Circuit = circuit
	switch g.upTo(7) {
	case 6:
		ifc.Name = []byte(g.name(rapid.SampledFrom([]string{"ngeth", "flat"}).Draw(g.t, "prefix")))
		if ifc.Type == parse.IfEthernet && g.chance(2) { // It gets an ether node too, as on its return from a jail.
			g.AddNode(ngbridge.LikelyName(&ifc.Interface), ngbridge.TypeEther).Interface = &ifc.Interface
		}
	case 7:
		g.Interfaces = g.Interfaces[:len(g.Interfaces)-1] // The next interface takes the index of this one.
		return
	}
	g.populate(ifc)
}

// populate leaves a hole before an interface, and gives it entries and VLANs.
func (g *generator) populate(ifc *synth.Interface) {
	if hole := rapid.SampledFrom([]uint16{0, 0, 1, 300, 32768}).Draw(g.t, "hole"); int(ifc.Index)+int(hole) < 60000 {
		ifc.Index += hole
	}
	if g.chance(4) {
		ifc.Description = string(rapid.SliceOfN(rapid.ByteMin(1), 1, 20).Draw(g.t, "description"))
	}
	if g.chance(5) {
		ifc.FIB, g.RoutesInFIB1 = 1, append(g.RoutesInFIB1, parse.Route{Prefix: netip.PrefixFrom(g.address(false), 32), Index: ifc.Index})
	}
	if ifc.Type == parse.IfVirtual {
		ifc.Addresses = []parse.Address{{Prefix: netip.PrefixFrom(g.address(false), 32), Peer: g.address(false), Index: ifc.Index}}
		return
	}
	used := map[netip.Addr]bool{}
	for range g.upTo(4) {
		if ip := g.address(g.chance(2)); !used[ip] {
			used[ip] = true
			g.entry(ifc, ip)
		}
	}
	if len(ifc.Circuit.Tags) < 8 && g.chance(5) {
		child := g.AddInterface(g.name("vlan"), parse.IfVLAN)
		child.Parent, child.Tag = string(ifc.Name), g.tags(1)[0]
		child.Circuit = socket{circuit: ifc.Circuit}.tagged(child.Tag)
		g.Attach(child, ngbridge.TypeEther)
		g.populate(child)
	}
}

func (g *generator) address(ipv6 bool) netip.Addr {
	last := byte(1 + g.upTo(40))
	switch {
	case !ipv6:
		return netip.AddrFrom4([4]byte{100, 64, byte(g.upTo(2)), last})
	case g.chance(2):
		return netip.AddrFrom16([16]byte{0xfe, 0x80, 15: last})
	}
	return netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 15: last})
}

// entry adds a neighbor in any state.
func (g *generator) entry(ifc *synth.Interface, ip netip.Addr) {
	kind := g.upTo(8)
	if kind == 0 {
		g.AddAddress(ifc, netip.PrefixFrom(ip, g.upTo(ip.BitLen())))
		return
	}
	n := g.Learn(ifc, ip, parse.MAC{2, 0x5b, 0, 0, 0, byte(g.upTo(9))})
	n.Expire += int64(g.upTo(1200) - 700)
	if ip.Is6() && !g.Layout.Old() {
		n.State, n.Probes = parse.NDState(1+g.upTo(3)), uint32(g.upTo(3))
	}
	switch kind {
	case 1:
		n.MAC, n.State = nil, parse.NDIncomplete
	case 2:
		n.Expire, n.Flags = -int64(g.upTo(1))*g.Unix, n.Flags|parse.RouteAnnounce
	case 3:
		n.MAC, n.IfType = rapid.SliceOfN(rapid.Byte(), 20, 20).Draw(g.t, "InfiniBand"), parse.IfInfiniBand
	case 4:
		n.Index = 65535 // No interface has this index, as if the entry's had gone.
	}
}
