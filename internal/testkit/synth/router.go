package synth

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

const (
	// A driver that can tag frames itself reports the longer of these two header lengths.
	etherHeader, taggedHeader = 14, 18
	freeBSD15                 = 1500000
	tenMinutes                = 600
)

// Router is a made-up machine, which can be written out as the dumps that its kernel would give.
type Router struct {
	Layout       Layout
	Uptime, Unix int64
	Interfaces   []*Interface
	Neighbors    []parse.Neighbor
	// Routes are those of FIB 0, and RoutesInFIB1 are written only if there are any.
	Routes, RoutesInFIB1 []parse.Route
	Nodes                []*Node

	byID   map[ngbridge.ID]*Node
	byName map[string]*Node
	// NextID is the ID that the next node gets.
	NextID ngbridge.ID
}

// Interface is an interface and what a reader should find out about it.
type Interface struct {
	parse.Interface
	Addresses   []parse.Address
	Description string
	Parent      string // Parent and Tag are those of a vlan(4) interface.
	Tag         uint16
	FIB         uint16
	// Hosts gives the member of an if_bridge that each MAC is behind.
	Hosts    map[string]string
	Counters parse.Counters
	// LastChange is the struct timeval of when the interface was made or last changed.
	LastChange [16]byte

	Node    *Node
	Circuit ngbridge.Circuit
	Tunnel  netip.Addr
}

// NewRouter returns a router that has only a loopback interface.
func NewRouter(layout Layout) *Router {
	r := &Router{Layout: layout, Uptime: 5000, Unix: 1_800_000_000, byID: map[ngbridge.ID]*Node{}, byName: map[string]*Node{}, NextID: 1}
	r.AddInterface("lo0", parse.IfLoopback)
	return r
}

// AddInterface adds an interface that is up, at the next index.
func (r *Router) AddInterface(name string, kind parse.IfType) *Interface {
	index := uint16(1)
	if len(r.Interfaces) > 0 {
		index = r.Interfaces[len(r.Interfaces)-1].Index + 1
	}
	ifc := &Interface{Interface: parse.Interface{Name: []byte(name), Index: index, Type: kind, Flags: parse.InterfaceUp, MTU: 1500, Epoch: 10}}
	switch kind {
	case parse.IfVirtual:
		ifc.Flags |= parse.InterfacePointToPoint
	case parse.IfLoopback:
	default:
		ifc.MAC, ifc.HeaderLen, ifc.LinkState = parse.MAC{2, 0, 1, 0, byte(index >> 8), byte(index)}, etherHeader, parse.LinkUp
	}
	r.Interfaces = append(r.Interfaces, ifc)
	return ifc
}

// AddTrunk adds a network card and its ether node.
func (r *Router) AddTrunk(name string) *Interface {
	ifc := r.AddInterface(name, parse.IfEthernet)
	ifc.HeaderLen, ifc.Circuit = taggedHeader, ngbridge.Circuit{Trunk: name}
	r.Attach(ifc, ngbridge.TypeEther)
	return ifc
}

// AddEiface adds an ngeth interface and its node, which has no hook yet.
func (r *Router) AddEiface(name string) *Interface {
	ifc := r.AddInterface(name, parse.IfEthernet)
	if r.Layout.OSRelDate >= freeBSD15 {
		ifc.HeaderLen = taggedHeader // Since FreeBSD 15 nothing in the list tells an ngeth from a network card.
	}
	r.Attach(ifc, ngbridge.TypeEiface)
	return ifc
}

// Attach gives an interface a node of the same name.
func (r *Router) Attach(ifc *Interface, kind ngbridge.NodeType) *Node {
	ifc.Node = r.AddNode(ngbridge.LikelyName(&ifc.Interface), kind)
	ifc.Node.Interface = &ifc.Interface
	return ifc.Node
}

// AddAddress gives an interface an address, and the kernel's entry for it.
func (r *Router) AddAddress(ifc *Interface, prefix netip.Prefix) {
	ifc.Addresses = append(ifc.Addresses, parse.Address{Prefix: prefix, Index: ifc.Index})
	n := r.Learn(ifc, prefix.Addr(), ifc.MAC)
	n.Expire, n.Flags = 0, n.Flags|parse.RouteStatic
	if !r.Layout.Old() {
		n.Flags |= parse.RoutePinned
	}
}

// Learn adds an entry that has ten minutes left. The result is valid until the next.
func (r *Router) Learn(ifc *Interface, ip netip.Addr, mac parse.MAC) *parse.Neighbor {
	n := parse.Neighbor{IP: ip, MAC: mac, Index: ifc.Index, IfType: ifc.Type, Flags: parse.RouteUp | parse.RouteHost | parse.RouteLLInfo, Expire: r.Uptime + tenMinutes}
	if ip.Is6() && r.Layout.OSRelDate/100000 != 10 {
		n.Expire = r.Unix + tenMinutes
	}
	if ip.Is6() && !r.Layout.Old() {
		n.State = parse.NDReachable
	}
	r.Neighbors = append(r.Neighbors, n)
	return &r.Neighbors[len(r.Neighbors)-1]
}

// QinQ returns a router with a thousand ngeth interfaces to an outer tag, each
// with its own address and some learned entries.
func QinQ(interfaces, learnedOnEach int) *Router {
	r := NewRouter(AMD64)
	root := r.AddNode("root", ngbridge.TypeVLAN)
	Connect(r.AddTrunk("ix0").Node, "lower", root, "downstream")
	var outer *Node
	for i := range interfaces {
		tags := []uint16{uint16(101 + i/1000), uint16(2 + i%1000)}
		if i%1000 == 0 {
			outer = r.AddNode(fmt.Sprint("outer", tags[0]), ngbridge.TypeVLAN)
			root.Filter(tags[0], outer, "downstream")
		}
		ifc := r.AddEiface(fmt.Sprint("ngeth", i))
		ifc.Circuit = ngbridge.Circuit{Trunk: "ix0", Tags: tags}
		outer.Filter(tags[1], ifc.Node, "ether")
		r.AddAddress(ifc, netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(i >> 8), byte(i), 1}), 24))
		for host := range learnedOnEach {
			r.Learn(ifc, netip.AddrFrom4([4]byte{10, byte(i >> 8), byte(i), byte(2 + host)}), parse.MAC{2, 0x5b, 0, byte(i >> 8), byte(i), byte(host)})
		}
	}
	return r
}

// NeighborDump returns the ARP or the NDP table.
func (r *Router) NeighborDump(ipv6 bool) (dump []byte) {
	for _, n := range r.Neighbors {
		if n.IP.Is6() == ipv6 {
			dump = r.Layout.AppendNeighbor(dump, n)
		}
	}
	return dump
}

// InterfaceDump returns the interface list.
func (r *Router) InterfaceDump() (dump []byte) {
	for _, ifc := range r.Interfaces {
		dump = r.Layout.AppendInterface(dump, ifc.Interface, ifc.Counters, Undecoded{LastChange: ifc.LastChange})
		for _, address := range ifc.Addresses {
			dump = r.Layout.AppendAddress(dump, address, 0, ifc.Index%2 == 0)
		}
	}
	return dump
}

// Files returns the router as a folder of dumps, by file name.
func (r *Router) Files() map[string][]byte {
	type hex struct {
		Hex string `json:"hex"`
	}
	text := func(s string) hex { return hex{fmt.Sprintf("%x", s)} }
	links := []map[string]any{}
	for _, ifc := range r.Interfaces {
		link := map[string]any{"name": text(string(ifc.Name)), "description": text(ifc.Description)}
		if ifc.Type == parse.IfVLAN {
			link["vlan_parent"], link["vlan_tag"] = text(ifc.Parent), ifc.Tag
		}
		if ifc.FIB != 0 {
			link["fib"] = ifc.FIB
		}
		if ifc.Type == parse.IfBridge {
			hosts := []any{}
			for _, mac := range slices.Sorted(maps.Keys(ifc.Hosts)) {
				hosts = append(hosts, map[string]any{"mac": parse.MAC(mac).String(), "member": text(ifc.Hosts[mac])})
			}
			link["bridge_hosts"] = hosts
		}
		if len(link) > 2 || ifc.Description != "" {
			links = append(links, link)
		}
	}
	encodedLinks, _ := json.Marshal(links) // Encoding strings and numbers cannot fail.
	files := map[string][]byte{
		"meta.json": fmt.Appendf(nil, `{"osreldate": %d, "uptime": %d, "unixtime": %d, "arp_max_age": %d, "nd6_gctimer": %d}`,
			r.Layout.OSRelDate, r.Uptime, r.Unix, ARPLifetime, StaleLifetime),
		"arp.bin": r.NeighborDump(false), "ndp.bin": r.NeighborDump(true), "iflist.bin": r.InterfaceDump(),
		"routes.bin": r.routeDump(slices.Concat(r.Routes, r.subnetRoutes(0))), "netgraph.bin": r.NetgraphRecording(), "links.json": encodedLinks,
	}
	if len(r.RoutesInFIB1) > 0 {
		files["routes-fib1.bin"] = r.routeDump(slices.Concat(r.RoutesInFIB1, r.subnetRoutes(1)))
	}
	return files
}

// These are FreeBSD's defaults for the lifetimes of an ARP entry and of a stale NDP entry, in seconds.
const (
	ARPLifetime   = 1200
	StaleLifetime = 86400
)

// subnetRoutes returns the routes that the kernel makes in a FIB for the subnets of its interfaces.
func (r *Router) subnetRoutes(fib uint16) (routes []parse.Route) {
	for _, ifc := range r.Interfaces {
		for _, address := range ifc.Addresses {
			if ifc.FIB == fib && !address.Prefix.IsSingleIP() && !address.Prefix.Addr().IsLinkLocalUnicast() {
				routes = append(routes, parse.Route{Prefix: address.Prefix.Masked(), Index: ifc.Index, Flags: parse.RouteUp | parse.RoutePinned})
			}
		}
	}
	return routes
}

func (r *Router) routeDump(routes []parse.Route) (dump []byte) {
	for _, route := range routes {
		dump = r.Layout.AppendRoute(dump, route)
	}
	return dump
}

// Host returns a list of the router's interfaces together with what the model knows of them.
func (r *Router) Host(list *join.Interfaces) join.Host {
	byIndex := map[uint16]*Interface{}
	for _, ifc := range r.Interfaces {
		byIndex[ifc.Index] = ifc
	}
	return join.Host{
		Interfaces: list,
		Parent: func(ifc *parse.Interface) (string, uint16, error) {
			if model := byIndex[ifc.Index]; model.Tag != 0 {
				return model.Parent, model.Tag, nil
			}
			return "", 0, errors.New("no answer")
		},
		Protocol: func(*parse.Interface) uint16 { return dot1Q },
		Member: func(bridge *parse.Interface, mac parse.MAC) (string, error) {
			return byIndex[bridge.Index].Hosts[string(mac)], nil
		},
	}
}
