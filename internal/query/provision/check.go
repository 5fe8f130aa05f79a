package provision

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/parse"
)

// check notes each row that cannot be applied.
func (c *comparison) check() {
	if !slices.ContainsFunc(c.pairs, func(pair Change) bool { return pair.Kind != 0 }) {
		return
	}
	claims := make(claims, len(c.pairs))
	for i := range c.pairs {
		pair := &c.pairs[i]
		if pair.Should == nil {
			continue
		}
		if pair.Kind != 0 {
			c.checkRow(pair)
			c.checkPlace(pair)
			c.checkLoss(pair)
		}
		for claim, column := range claimsOf(pair.Should) {
			if other := claims[claim]; other.pair == nil {
				claims[claim] = claimant{pair, column}
			} else if pair.Kind != 0 || other.pair.Kind != 0 {
				c.faults.Add(pair.Should.Line, column, "row %d has %v too", other.pair.Should.Line, claim)
			}
		}
	}
	c.checkOthers(claims)
}

// checkRow checks the cells of a row against each other.
func (c *comparison) checkRow(pair *Change) {
	row := pair.Should
	if len(row.MAC) > 0 && len(row.IPs) == 0 {
		c.faults.Add(row.Line, subfile.MAC, "a static entry for %v needs an ip", row.MAC)
	}
	if pair.Kind == Add || pair.Differs.Has(routed|subfile.Gateway) {
		if at := slices.IndexFunc(row.Routes, func(prefix netip.Prefix) bool { return !row.NextHop(prefix).IsValid() }); at >= 0 {
			c.faults.Add(row.Line, subfile.Routes, "%v needs an ip of its family to be routed to", row.Routes[at])
		}
	}
	if row.IsVLAN && (row.LimitIn != 0 || row.LimitOut != 0) && (pair.Is == nil || pair.Is.Foreign == "") {
		c.faults.Add(row.Line, subfile.Kind, "a vlan(4) cannot have a limit; make it an ngeth")
	}
	if pair.writes(subfile.Interface) && isKernelsName([]byte(row.Interface)) {
		c.faults.Add(row.Line, subfile.Interface, "the kernel hands out names like %s; choose another, or leave the cell empty", row.Interface)
	}
}

// writes reports whether a change gives some columns new values.
func (c *Change) writes(columns subfile.Columns) bool { return c.Kind == Add || c.Differs.Has(columns) }

// checkPlace checks that the router has the trunk and the FIB of a row.
func (c *comparison) checkPlace(pair *Change) {
	row := pair.Should
	if fibs := len(c.snap.Routing); pair.writes(subfile.FIB) && fibs > 0 && int(row.FIB) >= fibs {
		c.faults.Add(row.Line, subfile.FIB, "the router has no FIB %d; net.fibs is %d", row.FIB, fibs)
	}
	if pair.Kind == Set {
		return
	}
	const ethernetBytes = 6
	switch trunk := c.snap.Interfaces.ByName(row.Circuit.Trunk); {
	case trunk == nil:
		c.faults.Add(row.Line, subfile.Circuit, "the router has no interface %s", row.Circuit.Trunk)
	case len(trunk.MAC) != ethernetBytes:
		c.faults.Add(row.Line, subfile.Circuit, "%s is no Ethernet interface", trunk.Name)
	case trunk.Port != nil && trunk.Port.Circuit.Known() && trunk.Port.Circuit.Trunk != row.Circuit.Trunk:
		c.faults.Add(row.Line, subfile.Circuit, "%s is no trunk, but is itself on %v", trunk.Name, trunk.Port.Circuit)
	case len(row.Circuit.Tags) == 0 || len(row.Circuit.Tags) > mostTags:
		c.faults.Add(row.Line, subfile.Circuit, "a new circuit needs one tag or two")
	}
}

// checkLoss refuses a change that would lose what the file says nothing about. Nothing is applied to a capture.
func (c *comparison) checkLoss(pair *Change) {
	const rebuilding = subfile.Circuit | subfile.FIB | subfile.Kind | subfile.VLANProto | subfile.Gateway | routed
	if pair.Is == nil || !c.snap.Live || !pair.Differs.Has(rebuilding) {
		return
	}
	if why := pair.Is.whyLost(subfile.AllColumns &^ c.file.Columns &^ pair.Should.Recalled); why != "" {
		lacking := (pair.Is.unknown | pair.Is.inexact) &^ c.file.Columns
		c.faults.Add(pair.Should.Line, 0, "%s cannot be changed by a file without %v, since %s", pair.Is.Name(), lacking, why)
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
		}
	}
	for fib, routes := range c.snap.Routing {
		for i := range routes {
			if route := &routes[i]; !c.goes(byIndex[route.Index]) {
				refuse(claim{fib: uint16(fib), prefix: route.Prefix}, route.Index, howRouted(route))
			}
		}
	}
	for i := range c.pairs {
		c.checkGateways(&c.pairs[i], claims)
	}
}

func howRouted(route *parse.Route) string {
	if route.Discards() {
		return "has a route that discards its traffic, on"
	}
	return "is routed to"
}

// checkGateways refuses a subscriber's address that is the gateway of a row.
func (c *comparison) checkGateways(pair *Change, claims claims) {
	if pair.Should == nil {
		return
	}
	for _, gateway := range pair.Should.Gateways {
		own := hostClaim(pair.Should.FIB, gateway.Addr())
		if by := claims[own]; by.pair != nil && (by.pair.Kind != 0 || pair.Kind != 0) {
			c.faults.Add(by.pair.Should.Line, by.column, "%v is the gateway of row %d", own, pair.Should.Line)
			delete(claims, own)
		}
	}
}
