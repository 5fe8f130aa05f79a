package provision

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/subfile"
)

// highestLimit is the highest rate that ng_car takes.
const highestLimit = 1_000_000_000

const (
	// placing has the columns that say where and how a circuit is built.
	placing = subfile.Circuit | subfile.Kind | subfile.VLANProto
	// rebuilding has the columns whose change can take away a subscriber's routes and entries, which are then made again.
	rebuilding = placing | subfile.FIB | subfile.Gateway | routed
)

// check notes each row that cannot be applied.
func (c *comparison) check() {
	if !slices.ContainsFunc(c.pairs, func(pair Change) bool { return pair.Kind != 0 }) {
		return
	}
	claims, outers := make(claims, len(c.pairs)), outers{}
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
		c.checkOuterTag(pair, outers)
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
	if row.Description == RemovalMark && pair.writes(subfile.Description) {
		c.faults.Add(row.Line, subfile.Description, "%s is how apply marks what it removes", RemovalMark)
	}
	if len(row.MAC) > 0 && len(row.IPs) == 0 {
		c.faults.Add(row.Line, subfile.MAC, "a static entry for %v needs an ip", row.MAC)
	}
	unrouted := slices.IndexFunc(row.Routes, func(prefix netip.Prefix) bool { return !row.NextHop(prefix).IsValid() })
	switch {
	case unrouted >= 0 && pair.writes(routed|subfile.Gateway):
		c.faults.Add(row.Line, subfile.Routes, "%v needs an ip of its family to be routed to", row.Routes[unrouted])
	case lacksGateway(row) && pair.writes(rebuilding) && (c.snap.Live || c.file.Columns.Has(subfile.Gateway)):
		// A list from billing has no gateways, and nothing is applied to a capture.
		c.faults.Add(row.Line, subfile.Routes, "an IPv4 route needs an IPv4 gateway")
	}
	if pair.isForeign() {
		return
	}
	if row.IsVLAN && (row.LimitIn != 0 || row.LimitOut != 0) {
		c.faults.Add(row.Line, subfile.Kind, "a vlan(4) cannot have a limit; make it an ngeth")
	}
	if row.LimitIn > highestLimit {
		c.faults.Add(row.Line, subfile.LimitIn, "ng_car takes no limit above 1G")
	}
	if row.LimitOut > highestLimit {
		c.faults.Add(row.Line, subfile.LimitOut, "ng_car takes no limit above 1G")
	}
}

// lacksGateway reports whether a row has an IPv4 route, which the kernel adds only to an interface with an IPv4 address, and no such address.
func lacksGateway(row *subfile.Row) bool {
	isIPv4 := func(prefix netip.Prefix) bool { return prefix.Addr().Is4() }
	return slices.ContainsFunc(row.Routes, isIPv4) && !slices.ContainsFunc(row.Gateways, isIPv4)
}

// isForeign reports whether a change is about a subscriber whom apply could not build again.
func (c *Change) isForeign() bool { return c.Is != nil && c.Is.Foreign != "" }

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
	if pair.Is == nil || !c.snap.Live || !pair.Differs.Has(rebuilding) {
		return
	}
	if why := pair.Is.whyLost(subfile.AllColumns &^ c.file.Columns &^ pair.Should.Recalled); why != "" {
		lacking := (pair.Is.unknown | pair.Is.inexact) &^ c.file.Columns
		c.faults.Add(pair.Should.Line, 0, "%s cannot be changed by a file without %v, since %s", pair.Is.Name(), lacking, why)
	}
}
