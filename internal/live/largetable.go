package live

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// routeTable is the routes of one family in one FIB, as far as their next hops tell.
type routeTable struct {
	fib    uint16
	family kernel.Family
	hops   []kernel.NextHop
	routes int
}

// countTables returns the tables from one FIB on that have any routes, the smallest first.
func (r *reader) countTables(first, fibs int) (tables []routeTable, err error) {
	for fib := first; fib < fibs; fib++ {
		for _, family := range []kernel.Family{kernel.Inet, kernel.Inet6} {
			t := routeTable{fib: uint16(fib), family: family}
			t.hops, err = r.Kernel.NextHops(t.fib, family)
			if err != nil {
				return nil, err
			}
			for _, hop := range t.hops {
				t.routes += hop.Routes
			}
			if t.routes > 0 {
				tables = append(tables, t)
			}
		}
	}
	sorting.Stable(tables, func(a, b routeTable) int { return cmp.Compare(a.routes, b.routes) })
	return tables, nil
}

// largeTable is a table that is not walked. Its dump gets the routes that lookups find.
type largeTable struct {
	routeTable
	dump *source.RouteDump
	// served holds the interfaces that have routes for somebody, and found those routes that are in the dump.
	served map[uint16]bool
	found  map[netip.Prefix]bool
	asked  map[netip.Addr]bool
}

func newLargeTable(table routeTable, dump *source.RouteDump) largeTable {
	t := largeTable{routeTable: table, dump: dump, served: map[uint16]bool{}, found: map[netip.Prefix]bool{}, asked: map[netip.Addr]bool{}}
	dump.Unlisted = cmp.Or(dump.Unlisted, &source.Unlisted{ByInterface: map[uint16]int{}, ByGateway: map[uint16]int{}})
	dump.Unlisted.IPv4 = dump.Unlisted.IPv4 || table.family == kernel.Inet
	dump.Unlisted.IPv6 = dump.Unlisted.IPv6 || table.family == kernel.Inet6
	dump.Unlisted.Routes += table.routes
	for _, hop := range table.hops {
		dump.Unlisted.Count(hop.Index, hop.Flags, hop.Routes)
		t.served[hop.Index] = t.served[hop.Index] || source.MayServe(hop.Flags)
	}
	return t
}

// mostLookups bounds the lookups for the hosts of one reading. The kernel copies each
// answer to every routing daemon, and thousands of them could push real news out of its socket.
const mostLookups = 256

// lookUpInLargeTables looks up each address that has no interface, which is one that the user asked about.
// Of many hosts it looks up only those that the counts give no route to, since they may have lost it.
func (r *reader) lookUpInLargeTables(hosts iter.Seq[join.Key]) error {
	for _, t := range r.routing.large {
		var asked, unrouted, others []netip.Addr
		listed := map[join.Key]bool{}
		for host := range hosts {
			isRepeat := listed[host]
			listed[host] = true
			switch {
			case isRepeat:
			case !host.IP.IsValid(), host.IP.Is4() != (t.family == kernel.Inet), host.IP.Is6() && host.IP.IsLinkLocalUnicast():
			case host.Index == 0:
				asked = append(asked, host.IP)
			case !t.served[host.Index] && !r.out.Interfaces.ByIndex(host.Index).HasSubnetOf(host.IP):
				unrouted = append(unrouted, host.IP)
			default:
				others = append(others, host.IP)
			}
		}
		if len(unrouted)+len(others) > mostLookups {
			unrouted, others = unrouted[:min(len(unrouted), mostLookups)], nil
		}
		for _, ip := range slices.Concat(asked, unrouted, others) {
			if err := t.lookUp(r.Kernel, ip); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *largeTable) lookUp(k *kernel.Kernel, ip netip.Addr) error {
	if t.asked[ip] {
		return nil
	}
	reply, err := k.Route(ip, join.KnownFIB(t.fib))
	if err != nil {
		return err
	}
	unlisted := t.dump.Unlisted
	t.asked[ip], unlisted.LookedUp = true, append(unlisted.LookedUp, ip)
	s := parse.NewScanner(reply, parse.Auto)
	if !s.Next() || t.found[s.Route().Prefix] {
		return s.Err()
	}
	route := s.Route()
	t.found[route.Prefix], t.dump.Data = true, append(t.dump.Data, s.Bytes()...)
	unlisted.Count(route.Index, route.Flags, -1)
	return nil
}

// everyHost yields the address of each other machine that has an entry, is a peer, or is the far end of a small subnet.
func (r *reader) everyHost(yield func(join.Key) bool) {
	table := join.Table{Interfaces: r.out.Interfaces, Clock: r.out.Clock}
	for i := range r.out.Neighbors {
		_ = r.out.Neighbors[i].Each(table.Add) // A fault shows when the capture is read.
	}
	table.AddPeers()
	for i := range table.Rows {
		if row := &table.Rows[i]; row.IsHost() && !yield(join.Key{IP: row.IP, Index: row.Index}) {
			return
		}
	}
	for ifc := range r.out.Interfaces.All() {
		for ip := range ifc.FarEnds() {
			if !yield(join.Key{IP: ip, Index: ifc.Index}) {
				return
			}
		}
	}
}
