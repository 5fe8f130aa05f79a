// Package source is the seam between package router and the two places that a
// router's bytes come from: package live for a kernel, and package capture for
// files. Everything above this seam is the same live and offline.
package source

import (
	"net/netip"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
)

// Source is a router, or a recording of one.
type Source interface {
	// Read returns the tables, and a way to look up the rest. After a nil error
	// the caller must close the Lookups.
	Read(Need) (Tables, Lookups, error)
}

// Need says what the caller will use. A source may give more.
type Need struct {
	// IPv4 and IPv6 ask for the ARP and the NDP table.
	IPv4, IPv6 bool
	// OptionalTables lets a recording lack both of those tables.
	OptionalTables bool
	// Addresses asks for the interfaces' own addresses: those of one family if
	// only one table is needed, and otherwise those of both.
	Addresses bool
	// Netgraph asks for [Lookups.Graph].
	Netgraph bool
	// Interface, if set, says that no other interface is of interest.
	Interface string
}

// Tables is what a source reads in one go. It is plain data.
type Tables struct {
	// Name says in a message what was read.
	Name string
	// Live says that the tables come from the running kernel.
	Live  bool
	Clock join.Clock

	Neighbors []Dump
	// Interfaces is nil if there is no interface list.
	Interfaces *join.Interfaces
	// Doubted holds the entries whose index may have passed to another interface
	// between the dumps. They get no interface name.
	Doubted map[join.Key]bool

	Gaps part.Gaps
	// Remarks are things to tell the user that are no gap.
	Remarks []string
}

// Lookups answers the questions that are put only for some interfaces or
// addresses, because on a live kernel each has its own cost.
type Lookups interface {
	// Graph returns netgraph as it belongs to the tables, or nil unless it was needed.
	Graph() *ngbridge.Graph
	// Description returns an interface's description, which may be empty.
	Description(ifc *parse.Interface) (string, error)
	// VLAN returns the parent and tag of a vlan(4) interface.
	VLAN(ifc *parse.Interface) (parent string, tag uint16, err error)
	// BestRoutes returns the next hops of the longest route to an address.
	BestRoutes(ip netip.Addr) ([]parse.Route, error)
	// Close lets go of the kernel, and returns the gaps that the lookups met.
	Close() part.Gaps
}
