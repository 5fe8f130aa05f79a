package live

import (
	"errors"
	"fmt"
	"iter"
	"net/netip"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// fibCount returns how many routing tables the kernel has, or zero if it does not say.
func (r *reader) fibCount() int {
	if r.fibs == 0 {
		r.fibs, _ = r.Kernel.FIBCount() // A caller that cannot do without the count asks again.
	}
	return r.fibs
}

// checkFIB refuses the number of a routing table that the kernel does not have.
func (r *reader) checkFIB(fib join.FIB) error {
	if count := r.fibCount(); fib.Known && count != 0 && int(fib.Number) >= count {
		return fmt.Errorf("the kernel has no FIB %d; net.fibs is %d", fib.Number, count)
	}
	return nil
}

// BestRoute implements [source.RouteFinder].
func (r *reader) BestRoute(ip netip.Addr, fib join.FIB) (routes []parse.Route) {
	var reply []byte
	err := r.checkFIB(fib)
	if err == nil {
		reply, err = r.Kernel.Route(ip, fib)
	}
	r.late.Add(part.Routes, part.Absent, part.Unreadable, err)
	for s := parse.NewScanner(reply, parse.Auto); s.Next(); {
		routes = append(routes, s.Route())
	}
	return routes
}

// RouteDumps implements [source.Lookups].
func (r *reader) RouteDumps(fib join.FIB, hosts iter.Seq[join.Key]) []source.RouteDump {
	if r.routing != nil && r.routing.early && !r.allStayed() {
		r.routing = nil
	}
	if r.routing == nil {
		r.routing = r.readRouting()
	}
	r.routing.early = false
	err := errors.Join(r.routing.err, r.checkFIB(fib))
	if err == nil {
		err = r.lookUpInLargeTables(hosts)
	}
	if err != nil {
		if r.late.Has(part.Routes) {
			r.late.Add(part.Routes, part.Absent, part.Unreadable, err)
		}
		return nil
	}
	if fib.Known {
		return r.routing.dumps[fib.Number : fib.Number+1]
	}
	return r.routing.dumps
}

// allStayed reports whether routes that were read before the interfaces still hold.
// An index that has passed to a new interface in between would give it another's routes.
func (r *reader) allStayed() bool {
	for ifc := range r.out.Interfaces.All() {
		if r.Stayed == nil || !r.Stayed(&ifc.Interface) {
			return false
		}
	}
	return true
}

// routing is the routing tables of a reading, which reads them only once.
type routing struct {
	dumps []source.RouteDump // dumps has one for each FIB, in order.
	large []largeTable
	err   error
	// early says that they were read before the interfaces.
	early bool
}

// readRouting walks each table once, into a buffer that fits. A walk holds the lock that forwarding
// needs, so the tables that would take it past [source.MostRoutesWalked] are left to lookups.
func (r *reader) readRouting() *routing {
	fibs, err := r.Kernel.FIBCount()
	t := &routing{dumps: make([]source.RouteDump, fibs), err: err}
	for fib := range t.dumps {
		t.dumps[fib] = source.RouteDump{Name: fmt.Sprintf("the kernel's routing table %d", fib), FIB: uint16(fib)}
	}
	allowed := source.MostRoutesWalked
	if r.need.AllRoutes {
		allowed = kernel.AnyNumberOfRoutes
	}
	if total, known := r.Kernel.RouteCount(); known && total <= allowed {
		t.err = errors.Join(t.err, r.walkAll(t.dumps, total))
		return t
	}
	tables, err := r.countTables(0, fibs)
	if errors.Is(err, kernel.EINVAL) { // Before FreeBSD 13 only a walk tells the size.
		t.err = errors.Join(t.err, r.walkAll(t.dumps, 0))
		return t
	}
	t.err = errors.Join(t.err, err)
	for _, table := range tables {
		dump := &t.dumps[table.fib]
		if table.routes > allowed {
			t.large = append(t.large, newLargeTable(table, dump))
			continue
		}
		allowed -= table.routes
		data, _, err := r.Kernel.Routes(table.fib, table.family, table.routes)
		dump.Data, t.err = append(dump.Data, data...), errors.Join(t.err, err)
	}
	return t
}

// walkAll walks every FIB of a kernel that has so many routes in all.
func (r *reader) walkAll(dumps []source.RouteDump, total int) (err error) {
	for fib := 0; fib < len(dumps) && err == nil; fib++ {
		var found int
		dumps[fib].Data, found, err = r.Kernel.Routes(uint16(fib), kernel.AnyFamily, total)
		total = max(total-found, 0)
	}
	return err
}

// routedOutsideFIB0 returns the indexes of the interfaces that a route in another
// FIB than the first leads to. No other interface can be serving anyone there.
func (r *reader) routedOutsideFIB0() map[uint16]bool {
	routed := map[uint16]bool{}
	fibs, err := r.Kernel.FIBCount()
	tables, countErr := r.countTables(1, fibs)
	for _, table := range tables {
		for _, hop := range table.hops {
			routed[hop.Index] = true
		}
	}
	if errors.Is(countErr, kernel.EINVAL) { // Before FreeBSD 13 there is no list of next hops.
		countErr = nil
		for _, dump := range r.RouteDumps(join.FIB{}, nil) {
			for s := parse.NewScanner(dump.Data, parse.Auto); dump.FIB != 0 && s.Next(); {
				routed[s.Route().Index] = true
			}
		}
	}
	if err := errors.Join(err, countErr); err != nil {
		r.late.Add(part.Links, part.Partial, part.Unreadable, fmt.Errorf("FIBs are missing: %w", err))
	}
	return routed
}
