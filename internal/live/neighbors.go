package live

import (
	"fmt"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// table is one of the kernel's two tables of neighbors.
type table struct {
	family kernel.Family
	name   string
	part   part.Set
}

var (
	arpTable = table{kernel.Inet, "the kernel's ARP table", part.ARP}
	ndpTable = table{kernel.Inet6, "the kernel's NDP table", part.NDP}
)

// neighbors reads the tables that are needed.
func (r *reader) neighbors() (dumps []source.Dump, err error) {
	for _, t := range []table{arpTable, ndpTable} {
		if t == arpTable && !r.need.IPv4 || t == ndpTable && !r.need.IPv6 {
			continue
		}
		dump, ok := r.neighborsInFocus(t)
		switch {
		case ok:
		case r.verbatim || r.need.Plain:
			dump.Data, err = r.Kernel.Neighbors(t.family)
		default:
			dump.Packed, dump.Fault, err = r.packedNeighbors(t, r.need.Keep)
		}
		if err != nil {
			return nil, err
		}
		if dump.Fault != nil {
			dump.Fault = fmt.Errorf("%s: %w", t.name, dump.Fault)
		}
		dump.Name, dump.Parts = t.name, t.part
		dumps = append(dumps, dump)
	}
	return dumps, nil
}

// neighborsInFocus asks netlink for the entries of only the interfaces in focus.
// It gives no reason if it cannot, since the whole table has the same entries.
func (r *reader) neighborsInFocus(t table) (dump source.Dump, ok bool) {
	const firstWithExpiry = 1400097 // Before this release, netlink does not say when an entry expires.
	if r.focus == nil || len(r.focus) > 0 && r.out.Clock.OSRelDate < firstWithExpiry {
		return dump, false
	}
	for _, index := range r.focus {
		data, err := r.Kernel.NeighborsOf(index, t.family)
		if err != nil {
			return source.Dump{}, false
		}
		dump.Data = append(dump.Data, data...)
	}
	dump.Netlink = true
	return dump, true
}

// packedNeighbors returns the entries that pass a test, which may be nil. The next dump can have most of this one's memory.
func (r *reader) packedNeighbors(t table, keep func(*parse.Neighbor) bool) (entries *join.Neighbors, fault, err error) {
	data, err := r.Kernel.Neighbors(t.family)
	if err != nil {
		return nil, nil, err
	}
	entries, free, fault := join.PackNeighbors(data, parse.Auto, keep)
	r.Kernel.GiveBack(free)
	return entries, fault, nil
}
