// Package source defines one reading of a router, which the live kernel and a
// recording both give. Everything after it is the same live and offline.
package source

import (
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Source is a router, or a recording of one.
type Source interface {
	Read(Need) (*Reading, error)
}

// Need says what a command will use. A source may give more.
type Need struct {
	IPv4, IPv6 bool // the neighbor tables
	// OptionalTables lets a recording lack both neighbor tables.
	OptionalTables bool
	// Addresses are those of the interfaces: of the one family if only one
	// table is needed, else of both.
	Addresses bool
	Netgraph  bool
	Interface string // if set, no other interface is of interest
}

// Reading is a router's state.
type Reading struct {
	Name  string // for messages
	Live  bool
	Clock join.Clock

	Neighbors  []Dump
	IPv4, IPv6 bool             // which tables Neighbors covers
	Interfaces *join.Interfaces // nil if there is no list
	Doubted    map[join.Key]bool

	Graph *ngbridge.Graph // nil unless it was needed
	// NoNetgraph says why Graph knows no nodes; it is empty if it does.
	NoNetgraph string
	// NgctlText says that Graph comes from text, which has no VLAN IDs.
	NgctlText bool

	Links  Links
	Routes func(netip.Addr) ([]parse.Route, error) // the best routes to an address

	Warnings []string
	Faults   []error // the reading is partial: show it, and then fail
	Close    func()
}

// Links tells what no routing dump does. Live, each answer costs the kernel a
// scan of its interfaces.
type Links interface {
	Description(ifc *parse.Interface) (string, error)
	VLAN(ifc *parse.Interface) (parent string, tag uint16, err error)
}

// Dump is an ARP or NDP table as the kernel gave it.
type Dump struct {
	Name    string
	Data    []byte
	ABI     parse.ABI
	Netlink bool
}

// Estimate returns the number of entries if all are as long as the first, which
// in both encodings starts with its length.
func (d *Dump) Estimate() int {
	const shortest = 64
	if len(d.Data) < shortest {
		return 0
	}
	return len(d.Data) / max(shortest, int(d.Data[0])|int(d.Data[1])<<8)
}

// Each calls visit for each entry up to the first fault, whose error names the dump.
func (d *Dump) Each(visit func(*parse.Neighbor)) error {
	var err error
	if d.Netlink {
		err = eachFromNetlink(d.Data, visit)
	} else {
		err = join.EachNeighbor(d.Data, d.ABI, visit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	return nil
}

func eachFromNetlink(dump []byte, visit func(*parse.Neighbor)) error {
	var n parse.Neighbor
	s := parse.NewNetlinkScanner(dump)
	for s.Next() {
		switch {
		case s.Type() == parse.NetlinkNewNeigh:
			n = s.Neighbor()
			visit(&n)
		case s.Errno() != 0:
			return &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("the kernel ended the dump with error %d", s.Errno())}
		case s.Kind() != parse.KindStatus && s.Kind() != parse.KindUnknown:
			return &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("%w: a neighbor dump cannot hold %v", parse.ErrMalformed, s.Type())}
		}
	}
	return s.Err()
}

// KnowsCircuits reports whether a row's lack of a circuit is a fact about the
// router, and not about the reading.
func (r *Reading) KnowsCircuits() bool {
	return r.Graph != nil && r.NoNetgraph == "" && !r.NgctlText && r.Interfaces != nil
}

// Warn adds a warning.
func (r *Reading) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Fault adds a fault, unless err is nil.
func (r *Reading) Fault(err error) {
	if err != nil {
		r.Faults = append(r.Faults, err)
	}
}

// Table returns the neighbors and peers that pass a filter, unsorted and without
// their ports. It notes the faults that it meets.
func (r *Reading) Table(filter join.Filter) *join.Table {
	table := &join.Table{Interfaces: r.Interfaces, Clock: r.Clock, Doubted: r.Doubted, Filter: filter}
	entries := 0
	for _, dump := range r.Neighbors {
		entries += dump.Estimate()
	}
	table.Reserve(entries)
	for _, dump := range r.Neighbors {
		r.Fault(dump.Each(table.Add))
	}
	table.AddPeers()
	return table
}

// Finish notes what went wrong with netgraph, and lets go of the kernel.
func (r *Reading) Finish() {
	if r.Graph != nil {
		r.Fault(r.Graph.Err())
		if err := r.Graph.Shortfall(); err != nil {
			r.Warn("%v", err)
		}
	}
	if r.Close != nil {
		r.Close()
	}
}
