package live

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// mostInFocus is the number of interfaces up to which it is cheaper to read each by itself than to read all.
const mostInFocus = 8

// eachOrAll returns the indexes to ask the interface list for: each one once, or only 0, which asks for all.
func eachOrAll(indexes []uint16) []uint16 {
	indexes = slices.Compact(slices.Sorted(slices.Values(indexes)))
	if len(indexes) > mostInFocus {
		return []uint16{0}
	}
	return indexes
}

// findFocus returns the indexes of the only interfaces that the reading has to cover,
// or nil if it must cover all. It is a search that comes before the reading proper,
// which proves nothing: all that is shown is read afterwards, in the safe order.
func (r *reader) findFocus() (indexes []uint16, err error) {
	var found map[uint16]bool
	switch {
	case r.need.Interface != "":
		index, err := r.Kernel.Index(r.need.Interface)
		if errors.Is(err, kernel.ENXIO) {
			return []uint16{}, nil
		}
		if err != nil || r.need.Netgraph && r.anyIsBridge(map[uint16]bool{index: true}) {
			return nil, err
		}
		return []uint16{index}, nil
	case len(r.need.Circuits) > 0 && r.conn != nil:
		found = r.aboveCircuits()
	case len(r.need.Sought) > 0 && r.conn != nil:
		found = r.sought()
	case len(r.need.LeadsTo) > 0:
		found = r.ledTo()
	}
	if len(found) == 0 || len(found) > mostInFocus {
		return nil, nil
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// ledTo returns the interfaces that the needed addresses have an entry on or a route to.
// It returns nil if an address has nothing more definite than a subnet, since it may
// then be the peer of a session that is down, which only the whole list would show.
func (r *reader) ledTo() map[uint16]bool {
	addresses := r.need.LeadsTo
	if len(addresses) > mostInFocus {
		return nil
	}
	found, settled := map[uint16]bool{}, map[netip.Addr]bool{}
	for _, t := range []table{arpTable, ndpTable} {
		if !slices.ContainsFunc(addresses, func(ip netip.Addr) bool { return ip.Is4() == (t == arpTable) }) {
			continue
		}
		entries, fault, err := r.packedNeighbors(t, func(n *parse.Neighbor) bool { return slices.Contains(addresses, n.IP) })
		if fault != nil || err != nil {
			return nil
		}
		entries.Each(func(n *parse.Neighbor) { found[n.Index], settled[n.IP] = true, true })
	}
	r.routing = r.readRouting()
	r.routing.early = true
	keys := make([]join.Key, len(addresses))
	for i, ip := range addresses {
		keys[i].IP = ip
	}
	if r.routing.err != nil || r.lookUpInLargeTables(slices.Values(keys)) != nil {
		return nil
	}
	for _, dump := range r.routing.dumps {
		fault := dump.Each(join.RoutesThatMayHold(slices.Values(addresses)), func(route *parse.Route) {
			for _, ip := range addresses {
				if route.Prefix.Bits() > 0 && route.Prefix.Contains(ip) {
					found[route.Index], settled[ip] = true, settled[ip] || route.Gateway.IsValid() || route.Prefix.IsSingleIP()
				}
			}
		})
		if fault != nil {
			return nil
		}
	}
	if len(found) > mostInFocus || slices.ContainsFunc(addresses, func(ip netip.Addr) bool { return !settled[ip] }) || r.anyIsBridge(found) {
		return nil
	}
	return found
}

// anyIsBridge reports whether some interfaces may take in an if_bridge, whose entries belong to its members.
func (r *reader) anyIsBridge(indexes map[uint16]bool) bool {
	for index := range indexes {
		if ifc, err := r.Kernel.Probe(index); err != nil || ifc.Type == parse.IfBridge {
			return true
		}
	}
	return false
}

// listInterfaces reads the interface list, or the part of it that is in focus.
func (r *reader) listInterfaces() (list []byte, err error) {
	if r.focus == nil {
		list, err = r.Kernel.Interfaces(r.addressFamily(), 0)
		if err != nil || r.need.Keep == nil {
			return list, err
		}
		return r.withKeptEntries(list), nil
	}
	return listSome(r.Kernel, r.addressFamily(), r.focus)
}

// listSome reads a list that has at least some interfaces. An error comes with those that could be read.
func listSome(k *kernel.Kernel, family kernel.Family, indexes []uint16) (list []byte, err error) {
	indexes = eachOrAll(indexes)
	if len(indexes) == 1 {
		return k.Interfaces(family, indexes[0])
	}
	for _, index := range indexes {
		one, failure := k.Interfaces(family, index)
		list, err = append(list, one...), cmp.Or(err, failure)
	}
	return list, err
}

// withKeptEntries drops the interfaces that can give no row from a list, if few entries were
// kept. Those that stay have one of the entries, or have a peer that is wanted.
func (r *reader) withKeptEntries(list []byte) []byte {
	var indexes []uint16
	for _, dump := range r.out.Neighbors {
		if dump.Packed.Len() > mostInFocus {
			return list
		}
		dump.Packed.Each(func(n *parse.Neighbor) { indexes = append(indexes, n.Index) })
	}
	few, ok := join.SomeInterfaces(list, indexes, func(peer netip.Addr) bool { return r.need.Keep(&parse.Neighbor{IP: peer}) }, mostInFocus)
	kept, _ := join.NewInterfaces(few, parse.Auto) // SomeInterfaces has checked the records.
	// The entries on an if_bridge belong to its members.
	if !ok || slices.ContainsFunc(slices.Collect(kept.All()), func(ifc *join.Interface) bool { return ifc.Type == parse.IfBridge }) {
		return list
	}
	r.out.Narrowed, r.wholeList = true, list
	return few
}
