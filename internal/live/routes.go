package live

import (
	"fmt"
	"net/netip"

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
	var err error
	if fib.Known {
		err = r.checkFIB(fib)
		if err == nil {
			routes, err = r.Kernel.RouteIn(fib.Number, ip)
		}
	} else {
		routes, err = r.Kernel.Route(ip)
	}
	r.late.Add(part.Routes, part.Absent, part.Unreadable, err)
	return routes
}

// RouteDumps implements [source.Lookups].
func (r *reader) RouteDumps(fib join.FIB) []source.RouteDump {
	if r.earlyRoutes != nil && !fib.Known && r.allStayed() {
		return r.earlyRoutes
	}
	dumps, err := r.routeDumps(fib)
	r.late.Add(part.Routes, part.Absent, part.Unreadable, err)
	return dumps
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

func (r *reader) routeDumps(fib join.FIB) ([]source.RouteDump, error) {
	if fib.Known {
		if err := r.checkFIB(fib); err != nil {
			return nil, err
		}
		return r.dumpFIBs(int(fib.Number), int(fib.Number)+1)
	}
	count, err := r.Kernel.FIBCount()
	if err != nil {
		return nil, err
	}
	return r.dumpFIBs(0, count)
}

func (r *reader) dumpFIBs(first, end int) (dumps []source.RouteDump, err error) {
	for fib := first; fib < end; fib++ {
		data, err := r.Kernel.Routes(uint16(fib))
		if err != nil {
			return nil, err
		}
		dumps = append(dumps, source.RouteDump{Name: fmt.Sprintf("the kernel's routing table %d", fib), FIB: uint16(fib), Data: data})
	}
	return dumps, nil
}

// routedOutsideFIB0 returns the indexes of the interfaces that a route in another
// FIB than the first leads to. No other interface can be serving anyone there.
func (r *reader) routedOutsideFIB0() map[uint16]bool {
	routed := map[uint16]bool{}
	count, err := r.Kernel.FIBCount()
	var dumps []source.RouteDump
	if err == nil {
		dumps, err = r.dumpFIBs(1, count)
	}
	for _, dump := range dumps {
		s := parse.NewScanner(dump.Data, parse.Auto)
		for s.Next() {
			routed[s.Route().Index] = true
		}
		if s.Err() != nil {
			err = s.Err()
		}
	}
	if err != nil {
		r.late.Add(part.Links, part.Partial, part.Unreadable, fmt.Errorf("FIBs are missing: %w", err))
	}
	return routed
}
