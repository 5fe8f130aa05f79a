package synth

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Route adds a route to FIB 0. With a gateway that is not valid, it leads straight to the interface.
func (r *Router) Route(ifc *Interface, prefix string, gateway netip.Addr) {
	route := parse.Route{Prefix: netip.MustParsePrefix(prefix), Gateway: gateway, Index: ifc.Index, Flags: parse.RouteUp | parse.RouteStatic}
	if gateway.IsValid() {
		route.Flags |= parse.RouteGateway
	}
	if route.Prefix.IsSingleIP() {
		route.Flags |= parse.RouteHost
	}
	r.Routes = append(r.Routes, route)
}

// Named returns the interface that has a name, or nil.
func (r *Router) Named(name string) *Interface {
	for _, ifc := range r.Interfaces {
		if string(ifc.Name) == name {
			return ifc
		}
	}
	return nil
}

// AddSession adds a PPPoE session on an ng_pppoe node, with the user as its description.
func (r *Router) AddSession(server *Node, name, user string, peer netip.Addr) *Interface {
	ifc := r.AddInterface(name, parse.IfVirtual)
	ifc.Flags, ifc.MAC, ifc.Description = ifc.Flags|parse.InterfacePointToPoint, nil, user
	ifc.Addresses = []parse.Address{{Index: ifc.Index, Prefix: netip.MustParsePrefix("100.70.255.254/32"), Peer: peer}}
	ppp := r.AddNode("", "ppp")
	Connect(r.Attach(ifc, ngbridge.TypeIface), "inet", ppp, "inet")
	Connect(ppp, "link0", server, "session-"+name)
	return ifc
}

// ISP returns a [QinQ] router whose subscribers each have a description such as
// acct-7, one learned entry, some received packets and so many routed prefixes.
func ISP(subscribers, routesEach int) *Router {
	r := QinQ(subscribers, 1)
	routed := 0
	for _, n := range r.Neighbors {
		if n.Flags&parse.RoutePinned != 0 {
			continue
		}
		ifc := r.Interfaces[n.Index-1]
		ifc.Description, ifc.Counters.InPackets = fmt.Sprint("acct-", string(ifc.Name[len("ngeth"):])), 10
		for range routesEach {
			const firstOctet = 20
			address := netip.AddrFrom4([4]byte{firstOctet + byte(routed>>21), byte(routed >> 13), byte(routed >> 5), byte(routed << 3)})
			r.Route(ifc, address.String()+"/29", n.IP)
			routed++
		}
	}
	return r
}

// VLANs returns a router with so many vlan(4) interfaces on one trunk, each with an address and an ether node.
func VLANs(count int) *Router {
	r := NewRouter(AMD64)
	trunk := string(r.AddTrunk("ix0").Name)
	for i := range count {
		ifc := r.AddInterface(fmt.Sprint(trunk, ".", i+1), parse.IfVLAN)
		ifc.Parent, ifc.Tag = trunk, uint16(i+1)
		ifc.Circuit = ngbridge.Circuit{Trunk: trunk, Tags: []uint16{ifc.Tag}}
		r.Attach(ifc, ngbridge.TypeEther)
		r.AddAddress(ifc, netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(i >> 8), byte(i), 1}), 24))
	}
	return r
}

// Shape puts an ng_car node between an ngeth and what it is hooked to.
func (r *Router) Shape(ifc *Interface, in, out uint64) *Node {
	below, car := ifc.Node.Hooks[0], r.AddNode("", "car")
	at := slices.IndexFunc(below.Peer.Hooks, func(h Hook) bool { return h.Name == below.PeerHook })
	below.Peer.Hooks[at].Peer, below.Peer.Hooks[at].PeerHook = car, "lower"
	car.Hooks, car.Setting, ifc.Node.Hooks = []Hook{{Name: "lower", PeerHook: below.PeerHook, Peer: below.Peer}}, r.Layout.CarRates(in, out), nil
	Connect(car, "upper", ifc.Node, "ether")
	return car
}
