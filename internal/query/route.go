package query

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func parseRouted(texts []string) ([]netip.Addr, error) {
	var addresses []netip.Addr
	for _, text := range texts {
		ip, err := netip.ParseAddr(text)
		if err != nil || ip.Is6() && ip.IsLinkLocalUnicast() {
			return nil, fmt.Errorf("--route takes an IP address that can be routed, and %q is none", text)
		}
		addresses = append(addresses, ip.WithZone("").Unmap())
	}
	return addresses, nil
}

// keepNextHops leaves the rows that traffic to some addresses is handed to.
func keepNextHops(reading *source.Reading, table *join.Table, routed []netip.Addr) error {
	keep := make([]bool, len(table.Rows))
	for _, ip := range routed {
		routes, err := reading.Routes(ip)
		if err != nil {
			return err
		}
		if len(routes) == 0 {
			reading.Warn("there is no route to %v", ip)
		}
		for _, route := range routes {
			if route.Flags&(parse.RouteReject|parse.RouteBlackhole) != 0 {
				reading.Warn("the route to %v, %v, discards its traffic", ip, route.Prefix)
				continue
			}
			hop := route.Gateway
			if !hop.IsValid() {
				hop = ip
			}
			if !markNextHop(table.Rows, keep, hop, route) {
				reading.Warn("the route to %v, %v, leads to %v on %s, which has no entry", ip, route.Prefix, hop, whereIs(reading, route.Index))
			}
		}
	}
	at := -1
	table.Rows = slices.DeleteFunc(table.Rows, func(join.Row) bool { at++; return !keep[at] })
	return nil
}

// markNextHop marks the hop's own entry, or failing that what stands for it.
func markNextHop(rows []join.Row, keep []bool, hop netip.Addr, route parse.Route) (found bool) {
	for _, matches := range []func(*join.Row) bool{
		func(r *join.Row) bool { return r.Index == route.Index && r.IP == hop },
		// A point-to-point link has one far end, whatever address the route calls it by.
		func(r *join.Row) bool { return r.Index == route.Index && r.State == join.StatePeer },
		// The router's own addresses are routed to the loopback.
		func(r *join.Row) bool { return !route.Gateway.IsValid() && r.State == join.StateLocal && r.IP == hop },
	} {
		for i := range rows {
			if matches(&rows[i]) {
				keep[i], found = true, true
			}
		}
		if found {
			break
		}
	}
	return found
}

func whereIs(reading *source.Reading, index uint16) string {
	ifc := reading.Interfaces.ByIndex(index)
	if ifc == nil {
		return fmt.Sprintf("interface index %d", index)
	}
	if reading.Graph != nil {
		if circuit := reading.Graph.Port(&ifc.Interface, nil).Circuit; circuit.Known() {
			return fmt.Sprintf("%s (circuit %v)", ifc.Name, circuit)
		}
	}
	return string(ifc.Name)
}
