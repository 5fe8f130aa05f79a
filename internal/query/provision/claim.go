package provision

import (
	"iter"
	"net/netip"

	"github.com/ngarp/ngarp/internal/subfile"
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
