package router

import (
	"net/netip"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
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
	Gaps part.Gaps
	// Remarks are things that the user should be told, and that are no gap.
	Remarks []string

	// Entries are the ARP and NDP entries and the peers of point-to-point
	// interfaces, in order of interface name and then of address.
	Entries []join.Row
	// Interfaces is nil if there is no interface list. Only the interfaces that
	// the Need was about have their Port and Details, and a live kernel may list no others.
	Interfaces *join.Interfaces
	// Hostnames are the names that came with the entries, as in saved text of arp -a.
	Hostnames map[netip.Addr]string
	// Lookups has the routes to each of Need.Addresses, in their order, for each FIB in turn.
	Lookups []Lookup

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

	dumps   []source.Dump
	doubted map[join.Key]bool
	// selected holds the interfaces that the reading is about, if it is narrowed to some.
	selected []*join.Interface
	narrowed bool
	// filtered says that a filter may have left out entries of other machines.
	filtered bool
}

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

// EachNeighbor calls visit for each entry of the neighbor tables that were read,
// in the kernel's order and whatever the filter. The entry is valid only during the call.
func (s *Snapshot) EachNeighbor(visit func(*parse.Neighbor)) {
	if s == nil || visit == nil {
		return
	}
	for i := range s.dumps {
		_ = s.dumps[i].Each(visit) // Read has already put the fault into Gaps.
	}
}

// Neighbors returns the entries that [Snapshot.EachNeighbor] visits. They must not be changed.
func (s *Snapshot) Neighbors() []parse.Neighbor {
	if s != nil && len(s.dumps) == 1 && s.dumps[0].Entries != nil {
		return s.dumps[0].Entries
	}
	entries := make([]parse.Neighbor, 0, s.NeighborCount())
	s.EachNeighbor(func(n *parse.Neighbor) { entries = append(entries, *n) })
	return entries
}

// NeighborCount returns about how many entries [Snapshot.EachNeighbor] visits.
func (s *Snapshot) NeighborCount() (count int) {
	if s != nil {
		for i := range s.dumps {
			count += s.dumps[i].Estimate()
		}
	}
	return count
}

// InterfaceOf returns the interface that an entry is on. It returns nil if that
// has gone, or if its index may have passed to another one during the reading.
func (s *Snapshot) InterfaceOf(n *parse.Neighbor) *join.Interface {
	if s == nil || n == nil || len(s.doubted) > 0 && s.doubted[join.Key{IP: n.IP, Index: n.Index}] {
		return nil
	}
	return s.Interfaces.ByIndex(n.Index)
}
