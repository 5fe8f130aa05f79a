package router

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Snapshot is one reading of a router. It is plain data: it holds no socket and
// never changes by itself, so goroutines can share it as long as none writes to it.
type Snapshot struct {
	// Name says what was read: the paths of a capture, or "the kernel".
	Name string
	// Router is the host name of the router, or else the name of the capture's file.
	Router string
	// Hostname is the host name of the router, and is empty if that is not known.
	Hostname string
	// Loose says that the input was single files, and no capture or folder. A part is
	// then absent only because it was not given.
	Loose bool
	// Live says that the snapshot comes from the running kernel.
	Live bool
	// Clock is the router's time just before the reading.
	Clock join.Clock
	// Gaps says which parts are partial or absent, and why.
	Gaps Gaps
	// Remarks are things that the user should be told, and that are no gap.
	Remarks []string

	// Entries are the ARP and NDP entries and the peers of point-to-point
	// interfaces, in order of interface name and then of address. They are at
	// least those that the Need selects.
	Entries []join.Row
	// Neighbors are the entries as the kernel gave them, in its order, if they were asked for.
	Neighbors *join.Neighbors
	// Plain takes the place of Neighbors and Interfaces, unless it is nil. Only a live kernel gives it.
	Plain *join.Plain
	// Interfaces is nil if there is no interface list. Only the interfaces that
	// the Need was about have their Port and Details, and a live kernel may list no others.
	Interfaces *join.Interfaces
	// Hostnames are the names that came with the entries, as in saved text of arp -a.
	Hostnames map[netip.Addr]string
	// Lookups has the routes to each of Need.Addresses, in their order, for each FIB in turn.
	Lookups []join.Lookup
	// Routing has the routes of each FIB by its number, if Need.Setup asked for them.
	Routing [][]parse.Route
	// Covers has, for each FIB, the longest routes that hold all of Need.Covering.
	Covers []join.Lookup

	// Nodes are the netgraph nodes, in order of ID.
	Nodes []Node
	// UnfilteredHooks are the hooks of ng_vlan nodes that carry nothing because
	// no VLAN is assigned to them. They come with Nodes.
	UnfilteredHooks []Hook
	// PPPoEPorts are the circuits that ng_pppoe nodes take calls on, whether or not
	// anybody has called. They come with Nodes.
	PPPoEPorts []*ngbridge.Port
	// Hooks are both ends of every connection between two nodes, in the order of Nodes.
	Hooks []Hook

	doubted map[join.Key]bool
	// scope holds the interfaces that were read in full, and found those that the keys find. Nil stands for all.
	scope, found *indexSet
	// ranks has the rank by which each key finds somebody.
	ranks          []match.Rank
	hasSubscribers bool
	// hidesAddresses says that an interface may have addresses that are not shown, as in a jail.
	hidesAddresses bool
	// carriers holds the ngeth that only carry other VLANs.
	carriers indexSet
	// hasLargeTable says that the routes of some FIB were only counted.
	hasLargeTable bool
	// misrouted has the route to each host whose address does not lead to its interface. That may be no route.
	misrouted map[join.Key]parse.Route
	// allInterfaces has also those that Interfaces leaves out. It is nil until a check of the routes needs one of them.
	allInterfaces *join.Interfaces
	// routeUnchecked holds the interfaces with a host whose route was not looked up in a table that is too large to walk.
	routeUnchecked indexSet
	// noForwarding has the families that the router should forward, and does not.
	noForwarding join.Families
	// countsRoutes says that every route is either listed or counted.
	countsRoutes bool
	// readTogether says that all parts are of one time.
	readTogether bool
	// filtered says that a filter may have left out entries of other machines.
	filtered bool
}

// Gaps is all that a reading does not know. Ask it about a part, as in Gaps.Whole(router.ARP).
type Gaps = part.Gaps

// These are the parts of a reading. They can be joined with the | operator.
const (
	ARP        = part.ARP        // ARP is the table of IPv4 neighbors.
	NDP        = part.NDP        // NDP is the table of IPv6 neighbors.
	Interfaces = part.Interfaces // Interfaces is the list of interfaces and their addresses.
	Graph      = part.Graph      // Graph is the netgraph nodes and the way that they are connected.
	Links      = part.Links      // Links is what the interface list leaves out, such as descriptions and VLAN tags.
	Routes     = part.Routes     // Routes is the routing tables.
	Clocks     = part.Clocks     // Clocks is the router's time.
)

// Node is a netgraph node, and what it stands for.
type Node struct {
	*ngbridge.Node
	// Port has the node's circuit, or a note on why it has none.
	Port *ngbridge.Port
	// Interface is nil unless the node stands for one in the interface list.
	Interface *join.Interface
	// Absent says that the node names an interface which is not in the list, as
	// happens when the interface was moved into a jail.
	Absent bool
}

// Hook is one end of a connection between two netgraph nodes.
type Hook struct {
	Node *ngbridge.Node
	Name string
	// Peer is the node at the other end. It is nil in [Snapshot.UnfilteredHooks].
	Peer *ngbridge.Node
	// Tag is the VLAN that an ng_vlan node has on the hook, if Tagged is set.
	Tag    uint16
	Tagged bool
}

// Searchable returns the snapshot in the form that keys are looked for in. It is for ngarp's own commands.
func (s *Snapshot) Searchable() match.Router {
	var lines []join.Line
	if s.hasSubscribers {
		lines = slices.AppendSeq(make([]join.Line, 0, s.Interfaces.Len()), s.lines())
	}
	return match.Router{Lines: lines, Lookups: s.Lookups, HasRoutes: s.Gaps.Has(part.Routes)}
}

// InterfaceOf returns the interface that an entry is on. It returns nil if that
// has gone, or if its index may have passed to another one during the reading.
func (s *Snapshot) InterfaceOf(n *parse.Neighbor) *join.Interface {
	if len(s.doubted) > 0 && s.doubted[join.Key{IP: n.IP, Index: n.Index}] {
		return nil
	}
	return s.Interfaces.ByIndex(n.Index)
}
