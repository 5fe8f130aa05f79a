package router

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// Need says what is wanted of a reading, which works out by itself how little it can
// fetch. The zero Need gives every entry with the name of its interface, and does not ask netgraph.
type Need struct {
	// Selection says whom the reading is about. [Keys] makes one.
	Selection Selection
	// Addresses makes the reading about the interfaces that these addresses lead
	// to, by an entry or by a route. [Snapshot.Lookups] has the routes. In a capture
	// without routes, the interfaces' own subnets stand in for them.
	Addresses []netip.Addr
	// Covering asks for [Snapshot.Covers], and needs Routes.
	Covering netip.Prefix
	// FIB is the one routing table to look in. If it is unknown, Addresses are looked up
	// in the caller's own table, or in FIB 0 of a capture; with Routes, in every table.
	FIB join.FIB

	// Earlier is a reading that may be of the same router. A live reading then does not ask
	// again which node has made an interface, if that is sure to be the same one.
	Earlier *Snapshot

	// Neighbors asks for [Snapshot.Neighbors] in place of [Snapshot.Entries].
	Neighbors bool
	// PlainARP asks for the Neighbors of the whole ARP table, or [Snapshot.Plain] in their place. No other field then counts.
	PlainARP bool
	// OptionalEntries lets a capture lack both neighbor tables, which is otherwise an error.
	OptionalEntries bool
	// Circuits asks for the node and circuit of each entry.
	Circuits bool
	// Subscribers asks for [Snapshot.Subscribers], and implies Circuits.
	Subscribers bool
	// Statuses asks for all that [Subscriber.Diagnose] goes by, and implies Subscribers, FIBs, Routes and Limits.
	Statuses bool
	// Nodes asks for [Snapshot.Nodes], and implies Subscribers.
	Nodes bool
	// Hooks asks for [Snapshot.Hooks], and implies Nodes.
	Hooks bool
	// Descriptions asks for the description of each interface.
	Descriptions bool
	// FIBs asks for the FIB of each interface. In a reading of everybody on a large router,
	// it stays unknown for those that no route outside FIB 0 leads to.
	FIBs bool
	// Routes asks for the prefixes and single addresses that are routed to each interface.
	Routes bool
	// Setup asks for [Snapshot.Routing] and the FIB of every interface, and implies Subscribers, Descriptions, Routes and Limits.
	Setup bool
	// AllRoutes lets a live reading walk a routing table of over 100,000 routes, which holds up
	// forwarding. Without it, the routes of such a table are looked up and counted.
	AllRoutes bool
	// Limits asks for the path down from each interface and the rate limits on it, and implies Circuits.
	Limits bool
	// Drops asks each subscriber's shapers what they have dropped, and implies Limits.
	Drops bool

	// descriptionColumn and fibColumn are what [Need.ForColumns] adds.
	descriptionColumn, fibColumn source.Effort
	// listsAll keeps the source from leaving out any interface.
	listsAll bool
	// only, if set, has the indexes of the interfaces that a [Meter] reads again. A key then
	// finds nobody by a worse rank than its place in worstRanks, which it had among all.
	only       []uint16
	worstRanks []match.Rank
}

// Selection is some subscribers or entries. The zero Selection is all of them.
type Selection = match.Selection

// Keys selects what the keys of ngarp show find: addresses, MACs, circuits, and
// the names and descriptions of interfaces.
func Keys(keys ...string) (Selection, error) { return (&match.Request{Keys: keys}).Selection() }

// ForColumns returns the need with what it takes to print the columns of ngarp list that
// are named, and with defaults the others too. On a large router a column that is not
// named may stay unknown, where the kernel would have to search for each interface.
func (n Need) ForColumns(named []string, defaults bool) Need {
	effort := func(column string) source.Effort {
		switch {
		case slices.ContainsFunc(named, func(name string) bool { return strings.EqualFold(name, column) }):
			return source.Always
		case defaults:
			return source.IfCheap
		}
		return source.Never
	}
	n.descriptionColumn, n.fibColumn = effort("description"), effort("fib")
	return n
}
