package router

import (
	"net/netip"
	"strings"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Need says what a reading is for, so that a lookup of one address costs far
// less than a listing of all. The zero Need gives every entry with the name of
// its interface, and does not ask netgraph.
type Need struct {
	// Entries says in which form the ARP and NDP entries are wanted.
	Entries EntryForm
	// OptionalEntries lets a capture lack both neighbor tables, which is otherwise an error.
	OptionalEntries bool
	// AnyOrder spares sorting the entries, and leaves them in the kernel's order.
	AnyOrder bool
	// Filter keeps only some entries. Its nodes and circuits need Circuits.
	Filter join.Filter
	// Addresses narrows the reading to the interfaces that these addresses lead
	// to, by an entry or by a route. [Snapshot.Lookups] has the routes. In a capture
	// without routes, the interfaces' own subnets stand in for them.
	Addresses []netip.Addr
	// KeepOthers makes Addresses only be looked up, and narrow nothing.
	KeepOthers bool
	// FIB is the one routing table to look in. If it is unknown, Addresses are looked up
	// in the caller's own table, or in FIB 0 of a capture; with Routes, in every table.
	FIB join.FIB
	// Interface narrows the reading to the one interface with this name.
	Interface string
	// SkipIdle leaves interfaces that have no entry in the snapshot without a
	// circuit and a description.
	SkipIdle bool

	// Circuits asks for the node and circuit of each interface and entry.
	Circuits bool
	// Nodes asks for [Snapshot.Nodes], and implies Circuits.
	Nodes bool
	// Hooks asks for [Snapshot.Hooks], and implies Nodes.
	Hooks bool
	// Descriptions asks for the description of each interface.
	Descriptions Effort
	// FIBs asks for the FIB of each interface.
	FIBs Effort
	// Routes asks for the prefixes and single addresses that are routed to each
	// interface. It takes a dump of every routing table.
	Routes bool
	// Limits asks for the path down from each interface and the rate limits on
	// it, and implies Circuits.
	Limits bool
	// Subscribers makes [Snapshot.Subscribers] complete, and implies Circuits.
	// Without it, a member of a bridge is found only by an entry behind it.
	Subscribers bool
	// Choose, if set, picks the interfaces that are worth their FIBs and Limits,
	// since each of those costs a live kernel a call. It is called once, with a
	// snapshot that has all else, and must not change it.
	Choose func(*Snapshot) []*join.Interface
}

// EntryForm is a form in which a snapshot can hold the ARP and NDP entries.
type EntryForm uint8

// These are the forms.
const (
	// Joined entries are in [Snapshot.Entries].
	Joined EntryForm = iota
	// Raw entries are left as the kernel gave them, for [Snapshot.EachNeighbor].
	// Of the filter only the families count, and interfaces have no addresses.
	Raw
	// NoEntries leaves both tables unread.
	NoEntries
)

// Effort says how much time a detail is worth. It matters only on a live
// kernel, where some details cost a search of all interfaces for each one.
type Effort uint8

// These are the efforts.
const (
	// Never leaves the detail unknown.
	Never = Effort(source.Never)
	// IfCheap leaves it unknown where it would take many searches.
	IfCheap = Effort(source.IfCheap)
	// IfItMatters gets every description at any cost. On a large router it gets the
	// FIB only of the interfaces that have a route outside FIB 0.
	IfItMatters = Effort(source.IfItMatters)
	// Always gets the detail at any cost.
	Always = Effort(source.Always)
)

// withImplied sets the fields that others imply.
func (n Need) withImplied() Need {
	n.Nodes = n.Nodes || n.Hooks
	n.Circuits = n.Circuits || n.Nodes || n.Limits || n.Subscribers || n.Filter.NeedsPorts()
	return n
}

// onlyInterface returns the name of the only interface that the need is about, if there is one.
func (n *Need) onlyInterface() string {
	const globCharacters = `*?[\`
	if names := n.Filter.Interfaces; n.Interface == "" && len(names) == 1 && !strings.ContainsAny(names[0], globCharacters) {
		return names[0]
	}
	return n.Interface
}

// isNarrow reports whether the reading is likely to be about few interfaces.
func (n *Need) isNarrow() bool {
	return n.onlyInterface() != "" || len(n.Addresses) > 0 && !n.KeepOthers || !n.Filter.Targets.Empty() || n.Filter.NeedsPorts()
}

// filtersOthers reports whether the need can leave out the entry of a machine on an interface that it is about.
func (n *Need) filtersOthers() bool {
	return n.Entries != Joined || !n.Filter.Targets.Empty() || len(n.Filter.States)+len(n.Filter.Interfaces) > 0 || n.Filter.NeedsPorts()
}

// ofSource asks a source for no more than the filter could match.
func (n *Need) ofSource() source.Need {
	ipv4, ipv6 := n.Filter.Targets.Families()
	need := source.Need{
		IPv4:             n.Entries != NoEntries && ipv4 && !n.Filter.NoIPv4,
		IPv6:             n.Entries != NoEntries && ipv6 && !n.Filter.NoIPv6,
		OptionalTables:   n.OptionalEntries,
		Addresses:        n.Entries != Raw,
		Netgraph:         n.Circuits,
		Details:          n.Descriptions != Never || n.FIBs != Never,
		ManyDescriptions: n.Descriptions != Never && !n.isNarrow(),
		Interface:        n.onlyInterface(),
	}
	switch {
	case n.Entries != Joined || n.Nodes:
	case len(n.Addresses) > 0:
		if n.Routes && !n.KeepOthers && !n.FIB.Known {
			need.LeadsTo = n.Addresses
		}
	case !n.SkipIdle:
	case !n.Filter.Targets.Empty():
		need.Keep = func(entry *parse.Neighbor) bool { return n.Filter.MatchAddress(entry.IP, entry.MAC) }
	default:
		for _, pattern := range n.Filter.Circuits {
			need.Circuits = append(need.Circuits, ngbridge.Circuit(pattern))
		}
	}
	return need
}
