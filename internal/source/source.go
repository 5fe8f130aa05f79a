// Package source is the boundary between package router and the two places that a
// router's bytes come from: package live for a kernel, and package capture for
// files. Everything above it is the same live and offline.
package source

import (
	"iter"
	"net/netip"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Source is a router, or a recording of one.
type Source interface {
	// Read returns the tables, and a way to look up the rest. After a nil error
	// the caller must close the Lookups.
	Read(Plan) (Tables, Lookups, error)
}

// Plan says what a reading will use, and package router works it out. A source may give more.
type Plan struct {
	// IPv4 and IPv6 ask for the ARP and the NDP table.
	IPv4, IPv6 bool
	// OptionalTables lets a recording lack both of those tables.
	OptionalTables bool
	// Addresses asks for the interfaces' own addresses. If only the ARP table is
	// needed, those of IPv6 may be left out.
	Addresses bool
	// Plain says that [Tables.Plain] will do. It counts only where one whole table of neighbors is asked for.
	Plain bool
	// Netgraph asks for [Lookups.Graph].
	Netgraph bool
	// Descriptions and FIBs say how much time [Lookups] may spend on each.
	Descriptions, FIBs Effort
	// Settings asks for the timers in [Tables.Clock], and for [Tables.NoForwarding].
	Settings bool
	// AllRoutes has even a routing table walked that is larger than [MostRoutesWalked].
	AllRoutes bool
	// AllDescriptions says that the descriptions of most interfaces will be asked for.
	AllDescriptions bool

	// The fields from here on let a source leave out interfaces. At most one is set.

	// Interface, if set, says that no other interface is of interest.
	Interface string
	// Circuits, if set, says that no interface is of interest that is on none of them.
	Circuits []ngbridge.Circuit
	// LeadsTo, if set, says that only the interfaces are of interest which these
	// addresses have an entry on or a route to, and that their routes will be asked for.
	LeadsTo []netip.Addr
	// Sought, if set, says that the interfaces will do which these keys fit exactly. None is an address or a MAC.
	Sought []match.Key
	// Keep, if set, says that no entry or peer is of interest that fails it, and
	// no interface that is then left without one. A peer is shown to it with no MAC.
	Keep func(*parse.Neighbor) bool
}

// Tables is what a source reads in one go. It is plain data.
type Tables struct {
	// Name says in a message what was read.
	Name string
	// Router is the router's host name, or failing that the name of its file.
	Router string
	// Hostname is the router's host name, and is empty if that is not known.
	Hostname string
	// Live says that the tables come from the running kernel.
	Live bool
	// Loose says that the input is single files, so that a part is absent only
	// because the user left it out.
	Loose bool
	// ReadTogether says that all parts are of one reading of a kernel, and were not put together by hand.
	ReadTogether bool
	Clock        join.Clock
	// NoForwarding has the families that the router is known not to forward.
	NoForwarding join.Families

	Neighbors []Dump
	// Interfaces is nil if there is no interface list.
	Interfaces *join.Interfaces
	// Plain, unless it is nil, takes the place of Neighbors and Interfaces.
	Plain *join.Plain
	// Narrowed says that Interfaces has only those that the plan is about.
	Narrowed bool
	// Doubted holds the entries whose index may have passed to another interface
	// between the dumps. They get no interface name.
	Doubted map[join.Key]bool
	// Hostnames are those that came with the entries, as in saved text. It may be nil.
	Hostnames map[netip.Addr]string

	Gaps part.Gaps
	// Remarks are things to tell the user that are no gap.
	Remarks []string
}

// Lookups answers the questions that are put only for some interfaces or
// addresses, because on a live kernel each has its own cost.
type Lookups interface {
	// Graph returns netgraph as it belongs to the tables, or nil unless it was needed.
	Graph() *ngbridge.Graph
	// AddDescriptions, AddFIBs and AddParents fill in what the interface list does not
	// say about some interfaces. A parent, with its tag, is a vlan(4) interface's.
	AddDescriptions(interfaces []*join.Interface)
	AddFIBs(interfaces []*join.Interface)
	AddParents(interfaces []*join.Interface)
	// AddLineStates fills in the CARP addresses of some interfaces, and the probes that a capture has.
	AddLineStates(interfaces []*join.Interface)
	// MarkBridged marks the members of every if_bridge.
	MarkBridged()
	// RouteDumps returns the routing table of one FIB, or of each if fib is unknown.
	// If it cannot, it returns none and Close reports why. Of a table that is too large to
	// walk it has the routes to some of the hosts, and to every one that has no interface.
	RouteDumps(fib join.FIB, hosts iter.Seq[join.Key]) []RouteDump
	// Close lets go of the kernel, and returns the gaps that the lookups met.
	Close() part.Gaps
}

// RouteFinder is a [Lookups] that finds one route at less cost than a dump of all.
type RouteFinder interface {
	// BestRoute returns the next hop to an address, if there is one. An unknown
	// fib stands for the caller's own. If it fails, Close reports why.
	BestRoute(ip netip.Addr, fib join.FIB) []parse.Route
}

// Lister is the [Lookups] of a source that can narrow its interface list.
type Lister interface {
	// WholeList reads all interfaces with their addresses. If it fails, Close reports why.
	WholeList() *join.Interfaces
}

// Prefetcher is a [Lookups] that gains from hearing whose circuits will be asked for.
type Prefetcher interface {
	// ExpectCircuits takes the interfaces. It may be given one several times in a row.
	ExpectCircuits(interfaces iter.Seq[*join.Interface])
}

// Effort says how much time a detail is worth. It matters only on a live
// kernel, where some details cost a search of all interfaces for each one.
type Effort uint8

// These are the efforts, the least first.
const (
	Never    Effort = iota
	IfCheap         // IfCheap leaves the detail unknown where it would take many searches.
	IfRouted        // IfRouted then still gets the FIB of each interface that has a route outside FIB 0.
	Always
)
