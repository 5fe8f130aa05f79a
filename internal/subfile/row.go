// Package subfile is the subscriber file: a CSV file with a row for each subscriber, which
// export writes and apply reads. It is stored data that every later release must read.
package subfile

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Columns is a set of the file's columns.
type Columns uint16

// These are the columns, in the order in which export writes them.
const (
	Circuit Columns = 1 << iota
	Description
	Interface
	FIB
	Kind
	VLANProto
	Gateway
	IP
	MAC
	Routes
	LimitIn
	LimitOut
	State

	AllColumns Columns = 1<<iota - 1
)

// Has reports whether the set has any of some columns.
func (c Columns) Has(some Columns) bool { return c&some != 0 }

// Row is how one subscriber is set up. Its lists are sorted, but for the first of IPs in each family.
type Row struct {
	// Line is where the row starts in its file, or zero.
	Line int
	// Circuit is not known for a PPP user, whom Description then names.
	Circuit     ngbridge.Circuit
	Description string
	// Interface is a name to give the interface. If it is empty, the kernel's name stays.
	Interface string
	FIB       uint16
	// IsVLAN says that the interface is a vlan(4), and no ngeth.
	IsVLAN bool
	// Is8021ad says that the outer tag has that protocol, and not 802.1Q.
	Is8021ad bool
	// Gateways are the router's own addresses on the interface.
	Gateways []netip.Prefix
	// IPs are the subscriber's addresses. Each has a host route, unless the subnet of a gateway holds it.
	IPs []netip.Addr
	// MAC, if set, makes a static entry for each of IPs.
	MAC parse.MAC
	// Routes lead to the first of IPs in their family.
	Routes []netip.Prefix
	// LimitIn and LimitOut are bits a second, or zero for no limit.
	LimitIn, LimitOut uint64
	// Suspended says that the interface is switched off.
	Suspended bool
	// Recalled has the columns that the file lacks, and whose values come from the journal of a run that was cut short.
	Recalled Columns
	// DescriptionWasShared says that such a run found the description on several rows or interfaces, so the row is no move.
	DescriptionWasShared bool
}

// NeedsHostRoute reports whether only a route of its own leads to one of the subscriber's addresses.
func (r *Row) NeedsHostRoute(ip netip.Addr) bool {
	return !IsLinkLocal(ip) && !slices.ContainsFunc(r.Gateways, func(gateway netip.Prefix) bool { return gateway.Contains(ip) })
}

// NextHop returns the address that a prefix is routed to. It is not valid if the row has none of that family.
func (r *Row) NextHop(prefix netip.Prefix) netip.Addr {
	for _, ip := range r.IPs {
		if ip.Is4() == prefix.Addr().Is4() {
			return ip
		}
	}
	return netip.Addr{}
}

// SortIPs puts addresses in the order of a [Row]: IPv4 first, and each family sorted after its first.
func SortIPs(ips []netip.Addr) {
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	ipv6 := slices.IndexFunc(ips, netip.Addr.Is6)
	if ipv6 < 0 {
		ipv6 = len(ips)
	}
	for _, family := range [][]netip.Addr{ips[:ipv6], ips[ipv6:]} {
		if len(family) > 1 {
			slices.SortFunc(family[1:], netip.Addr.Compare)
		}
	}
}

// IsLinkLocal reports whether an address is one of fe80::/10, which every circuit has for itself.
func IsLinkLocal(ip netip.Addr) bool { return ip.Is6() && ip.IsLinkLocalUnicast() }

// IsAutomatic reports whether an address is a link-local one that the kernel makes from a MAC.
func IsAutomatic(ip netip.Addr) bool {
	bytes := ip.As16()
	return IsLinkLocal(ip) && bytes[11] == 0xff && bytes[12] == 0xfe
}

// IsKernelsName reports whether a name is ngethN, which the kernel gives to whoever comes next.
func IsKernelsName(name string) bool {
	unit, found := strings.CutPrefix(name, "ngeth")
	return found && unit != "" && strings.Trim(unit, "0123456789") == ""
}

// File is a subscriber file that has been read. Each cell is valid, and no two rows are for one subscriber.
type File struct {
	Name string
	// Columns are those that it has. What the others stand for is left alone.
	Columns Columns
	Rows    []Row
	// Ignored are the headers that name no column.
	Ignored []string
}
