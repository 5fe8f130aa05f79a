package scripted

// This file has a Machine's routes and static entries.

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// routeHeaderSize is that of struct rt_msghdr on a 64-bit host.
const routeHeaderSize = 152

// Route is a route of a [Machine]. That of an interface's subnet is pinned.
type Route struct {
	parse.Route
	FIB uint16
	// source is the interface's address that the route sends from.
	source netip.Addr
}

func (r Route) pinned() bool { return r.Flags&parse.RoutePinned != 0 }

// sourceOn is ifaof_ifpforaddr: the address whose subnet has ip, or else the first of its family.
func sourceOn(ifc *synth.Interface, ip netip.Addr) (first netip.Addr) {
	for _, a := range ifc.Addresses {
		if a.Prefix.Contains(ip) {
			return a.Prefix.Addr()
		}
		if !first.IsValid() && a.Prefix.Addr().Is4() == ip.Is4() {
			first = a.Prefix.Addr()
		}
	}
	return first
}

// Lookup returns the route that a FIB takes to an address. Its prefix is not valid if there is none.
func (m *Machine) Lookup(fib uint16, ip netip.Addr) (best Route) {
	for _, r := range m.Table {
		if r.FIB == fib && r.Prefix.Contains(ip) && r.Prefix.Bits() > best.Prefix.Bits() {
			best = r
		}
	}
	return best
}

// addSubnet gives an address the route to its subnet, unless another address has that. It replaces a static route.
func (m *Machine) addSubnet(ifc *synth.Interface, address netip.Prefix) {
	same := func(r Route) bool { return r.FIB == ifc.FIB && r.Prefix == address.Masked() }
	if address.IsSingleIP() || address.Addr().IsLinkLocalUnicast() || slices.ContainsFunc(m.Table, func(r Route) bool { return same(r) && r.pinned() }) {
		return
	}
	route := parse.Route{Prefix: address.Masked(), Index: ifc.Index, Flags: parse.RouteUp | parse.RoutePinned}
	m.Table = append(slices.DeleteFunc(m.Table, same), Route{route, ifc.FIB, address.Addr()})
}

// dropSubnet takes the route to its subnet from an address, and reports whether it had that.
// The route passes to another address in the subnet, on an interface that is up.
func (m *Machine) dropSubnet(ifc *synth.Interface, address netip.Prefix) bool {
	at := slices.IndexFunc(m.Table, func(r Route) bool {
		return r.pinned() && r.Index == ifc.Index && r.source == address.Addr() && r.FIB == ifc.FIB
	})
	if at < 0 {
		return false
	}
	m.Table = slices.Delete(m.Table, at, at+1)
	for _, other := range m.Interfaces {
		for _, a := range other.Addresses {
			if other.Up() && a.Prefix.Masked() == address.Masked() {
				m.addSubnet(other, a.Prefix)
			}
		}
	}
	return true
}

// setFlags follows in_ifnet_event: an interface has the routes to its IPv4 subnets only while it is up.
func (m *Machine) setFlags(ifc *synth.Interface, flags parse.InterfaceFlags) {
	wasUp := ifc.Up()
	ifc.Flags = flags
	for _, a := range ifc.Addresses {
		switch {
		case a.Prefix.Addr().Is6() || wasUp == ifc.Up():
		case wasUp:
			m.dropSubnet(ifc, a.Prefix)
		default:
			m.addSubnet(ifc, a.Prefix)
		}
	}
	if !wasUp {
		m.attachIPv6(ifc)
	}
}

// changeTable takes an RTM_ADD or RTM_DELETE.
func (s *machineSocket) changeTable(msg []byte) (err error) {
	const rtmAdd, rtmDelete, rtfLLData, dst, gateway, netmask, ifp = 1, 2, 0x400, 0, 1, 2, 4
	if err := s.call("change"); err != nil {
		return err
	}
	var slots [8][]byte
	rest := msg[routeHeaderSize:]
	for slot := range slots {
		if msg[12]&(1<<slot) != 0 {
			slots[slot], rest = rest[:rest[0]], rest[(rest[0]+7)&^7:]
		}
	}
	if int(le.Uint16(msg)) != len(msg) || msg[2] != 5 || len(rest) > 0 || msg[3] != rtmAdd && msg[3] != rtmDelete {
		s.tb.Fatalf("bad routing message %x", msg)
	}
	ip, adds := addressAt(slots[dst]), msg[3] == rtmAdd
	r := Route{Route: parse.Route{Prefix: netip.PrefixFrom(ip, ip.BitLen()), Flags: parse.RouteFlags(le.Uint32(msg[8:]))}, FIB: uint16(s.plain.fib)}
	if slots[netmask] != nil {
		length := 0
		for _, b := range addressAt(slots[netmask]).AsSlice() {
			length += bits.OnesCount8(b)
		}
		r.Prefix = netip.PrefixFrom(ip, length).Masked()
	}
	for _, address := range [][]byte{slots[gateway], slots[ifp]} {
		if address != nil && address[1] == afLink {
			r.Index = le.Uint16(address[2:])
		} else if address != nil {
			r.Gateway = addressAt(address)
		}
	}
	switch {
	case r.Flags&rtfLLData != 0:
		link := slots[gateway]
		err = s.changeEntry(adds, ip, bytes.Clone(link[8+link[5]:][:link[6]]), r.Index)
	case adds:
		err = s.addRoute(&r)
	default:
		err = s.deleteRoute(&r)
	}
	if err == nil {
		s.wrote(Write{What: fmt.Sprintf("routing message %d %v %x", msg[3], r.Prefix, slots[gateway]), Interface: s.AtIndex(r.Index)})
	}
	return err
}

// addRoute follows rt_getifa_fib. Without an interface, the gateway must be reachable.
func (m *Machine) addRoute(r *Route) error {
	if via := m.Lookup(r.FIB, r.Gateway); r.Index == 0 && via.Prefix.Bits() > 0 {
		r.Index = via.Index
	}
	ifc := m.AtIndex(r.Index)
	if ifc == nil {
		return kernel.ENETUNREACH
	}
	r.source = sourceOn(ifc, cmp.Or(r.Gateway, r.Prefix.Addr()))
	// A route straight to an interface can send from its link address, but one through a gateway cannot.
	if r.Gateway.IsValid() && !r.source.IsValid() {
		return kernel.ENETUNREACH
	}
	if r.Prefix.IsSingleIP() && m.owns(r.FIB, r.Prefix.Addr()) {
		return kernel.EEXIST
	}
	for _, old := range m.Table {
		// Two routes through different gateways share the traffic.
		sharing := old.Gateway.IsValid() && r.Gateway.IsValid() && (old.Gateway != r.Gateway || old.Index != r.Index)
		if old.FIB == r.FIB && old.Prefix == r.Prefix && !sharing {
			return kernel.EEXIST
		}
	}
	m.Table = append(m.Table, *r)
	return nil
}

// owns reports whether an address is the router's. Each has a pinned route to lo0, which Table leaves out.
func (m *Machine) owns(fib uint16, ip netip.Addr) bool {
	return slices.ContainsFunc(m.Interfaces, func(ifc *synth.Interface) bool {
		return ifc.FIB == fib && slices.ContainsFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix.Addr() == ip })
	})
}

func (m *Machine) deleteRoute(r *Route) error {
	at := slices.IndexFunc(m.Table, func(old Route) bool {
		return old.FIB == r.FIB && old.Prefix == r.Prefix && (!r.Gateway.IsValid() || old.Gateway == r.Gateway)
	})
	switch {
	case at < 0:
		return kernel.ESRCH
	case m.Table[at].pinned():
		return kernel.EADDRINUSE
	}
	r.Index = m.Table[at].Index
	m.Table = slices.Delete(m.Table, at, at+1)
	return nil
}

// changeEntry follows lla_rt_output.
func (m *Machine) changeEntry(adds bool, ip netip.Addr, mac parse.MAC, index uint16) error {
	ifc := m.AtIndex(index)
	at := slices.IndexFunc(m.Neighbors, func(n parse.Neighbor) bool { return n.Index == index && n.IP == ip })
	switch {
	case ifc == nil:
		return kernel.EINVAL
	case adds && !m.onLink(ifc, ip):
		return kernel.ENOMEM
	case at >= 0 && m.Neighbors[at].Flags&parse.RoutePinned != 0:
		return kernel.EPERM
	case at >= 0:
		m.Neighbors = slices.Delete(m.Neighbors, at, at+1)
	case !adds:
		return kernel.ENOENT
	}
	if adds {
		n := m.Learn(ifc, ip, mac)
		n.Expire, n.Flags = 0, n.Flags|parse.RouteStatic
	}
	return nil
}

// onLink follows in_lltable_rtcheck and in6_lltable_rtcheck.
func (m *Machine) onLink(ifc *synth.Interface, ip netip.Addr) bool {
	r := m.Lookup(ifc.FIB, ip)
	if ip.Is6() {
		return !r.Prefix.IsValid() || !r.Gateway.IsValid() && r.Index == ifc.Index || sourceOn(ifc, ip).IsValid()
	}
	inSubnet := slices.ContainsFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix.Contains(ip) })
	return r.Prefix.IsValid() && !r.Gateway.IsValid() && (r.Index == ifc.Index || r.Prefix.IsSingleIP() || inSubnet)
}
