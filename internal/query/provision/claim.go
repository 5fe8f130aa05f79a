package provision

import (
	"iter"
	"net/netip"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/parse"
)

// claim is something that only one subscriber can have: a circuit, the name of an interface, or a prefix in a FIB.
type claim struct {
	circuit, name string
	prefix        netip.Prefix
	fib           uint16
}

func hostClaim(fib uint16, ip netip.Addr) claim {
	return claim{fib: fib, prefix: netip.PrefixFrom(ip, ip.BitLen())}
}

func (c claim) String() string {
	switch {
	case c.prefix.IsSingleIP():
		return c.prefix.Addr().String()
	case c.prefix.IsValid():
		return c.prefix.String()
	}
	return c.circuit + c.name
}

// claimant is the row that makes a claim, and its column that does.
type claimant struct {
	pair   *Change
	column subfile.Columns
}

type claims map[claim]claimant

// claimsOf yields the claims of a row. Many may share a gateway, but not its subnet, since the route to that leads to only one.
func claimsOf(row *subfile.Row) iter.Seq2[claim, subfile.Columns] {
	return func(yield func(claim, subfile.Columns) bool) {
		goesOn := yield(claim{circuit: row.Circuit.String()}, subfile.Circuit)
		if goesOn && row.Interface != "" {
			goesOn = yield(claim{name: row.Interface}, subfile.Interface)
		}
		for i, gateway := range row.Gateways {
			isFirst := i == 0 || row.Gateways[i-1].Masked() != gateway.Masked()
			if goesOn && isFirst && !gateway.IsSingleIP() && !subfile.IsLinkLocal(gateway.Addr()) {
				goesOn = yield(claim{fib: row.FIB, prefix: gateway.Masked()}, subfile.Gateway)
			}
		}
		for _, ip := range row.IPs {
			if goesOn && !subfile.IsLinkLocal(ip) {
				goesOn = yield(hostClaim(row.FIB, ip), subfile.IP)
			}
		}
		for _, prefix := range row.Routes {
			goesOn = goesOn && yield(claim{fib: row.FIB, prefix: prefix}, subfile.Routes)
		}
	}
}

// goes reports whether a subscriber gives up all that it has, but for what its row claims.
func (c *comparison) goes(e *Existing) bool {
	return e != nil && (c.paired[e] != nil || c.prune && e.Foreign == "" && !e.spare)
}

// checkOthers notes each new claim to what stays with an interface or a route that the file has no row for.
func (c *comparison) checkOthers(claims claims) {
	byIndex := make(map[uint16]*Existing, len(c.existing))
	for i := range c.existing {
		byIndex[c.existing[i].Subscriber.Interface.Index] = &c.existing[i]
	}
	refuse := func(taken claim, index uint16, how string) {
		by := claims[taken]
		if by.pair == nil || !by.pair.writes(by.column|subfile.FIB) {
			return
		}
		delete(claims, taken)
		holder, remedy := "another interface", ""
		if ifc := c.snap.Interfaces.ByIndex(index); ifc != nil && taken.name == "" {
			holder = string(ifc.Name)
		}
		if e := byIndex[index]; e != nil && e.Foreign == "" && !e.spare && !c.goes(e) {
			holder, remedy = e.Name(), ", which is not in the file; --prune removes it"
		}
		c.faults.Add(by.pair.Should.Line, by.column, "%v %s %s%s", taken, how, holder, remedy)
	}
	for sub := range c.snap.EveryInterface() {
		ifc := sub.Interface
		if e := byIndex[ifc.Index]; c.goes(e) {
			if pair := c.paired[e]; pair == nil || pair.Should.Interface != "" {
				continue
			}
		}
		refuse(claim{name: string(ifc.Name)}, ifc.Index, "is the name of")
		if c.goes(byIndex[ifc.Index]) {
			continue
		}
		if !sub.Session() && sub.Port.Place().Known() {
			refuse(claim{circuit: sub.Port.Place().String()}, ifc.Index, "is the circuit of")
		}
		for own := range ifc.Addresses() {
			refuse(hostClaim(ifc.FIB.Number, own.Prefix.Addr()), ifc.Index, "is the router's own address on")
			if !ifc.Up() { // It has no route to its subnets until it is switched on.
				refuse(claim{fib: ifc.FIB.Number, prefix: own.Prefix.Masked()}, ifc.Index, "is the subnet of")
			}
		}
	}
	for fib, routes := range c.snap.Routing {
		for i := range routes {
			if route := &routes[i]; !c.goes(byIndex[route.Index]) {
				refuse(claim{fib: uint16(fib), prefix: route.Prefix}, route.Index, howRouted(route))
			}
		}
	}
	holders := map[claim]*Existing{}
	for i := range c.existing {
		e := &c.existing[i]
		for _, ip := range e.IPs {
			if !c.goes(e) && !subfile.IsLinkLocal(ip) {
				refuse(hostClaim(e.FIB, ip), e.Subscriber.Interface.Index, "is the address of")
				holders[hostClaim(e.FIB, ip)] = e
			}
		}
	}
	for i := range c.pairs {
		c.checkGateways(&c.pairs[i], claims, holders)
	}
}

func howRouted(route *parse.Route) string {
	if route.Discards() {
		return "has a route that discards its traffic, on"
	}
	return "is routed to"
}

// checkGateways refuses a gateway that is a subscriber's address. Holders has the addresses of those who stay without a row.
func (c *comparison) checkGateways(pair *Change, claims claims, holders map[claim]*Existing) {
	if pair.Should == nil {
		return
	}
	for _, gateway := range pair.Should.Gateways {
		own := hostClaim(pair.Should.FIB, gateway.Addr())
		if by := claims[own]; by.pair != nil && (by.pair.Kind != 0 || pair.Kind != 0) {
			c.faults.Add(by.pair.Should.Line, by.column, "%v is the gateway of row %d", own, pair.Should.Line)
			delete(claims, own)
		}
		if e := holders[own]; e != nil && pair.writes(subfile.Gateway|subfile.FIB) {
			c.faults.Add(pair.Should.Line, subfile.Gateway, "%v is the address of %s", own, e.Name())
			delete(holders, own)
		}
	}
}
