package live

import (
	"fmt"
	"slices"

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
	isStockListing := !r.need.Addresses // It takes the entries as a list, and makes no rows of them.
	for _, t := range []table{arpTable, ndpTable} {
		if t == arpTable && !r.need.IPv4 || t == ndpTable && !r.need.IPv6 {
			continue
		}
		dump, ok := r.neighborsInFocus(t)
		switch {
		case ok:
		case r.verbatim:
			dump.Data, err = r.Kernel.Neighbors(t.family)
		case r.need.Keep == nil && !isStockListing:
			dump.Decoded, dump.Fault, err = r.packedNeighbors(t)
		default:
			dump.Entries, dump.Fault, err = r.decodedNeighbors(t, r.need.Keep)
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

func (r *reader) packedNeighbors(t table) (entries *source.Decoded, fault, err error) {
	data, err := r.Kernel.Neighbors(t.family)
	if err != nil {
		return nil, nil, err
	}
	entries, free, fault := packInPlace(data)
	r.Kernel.GiveBack(free)
	return entries, fault, nil
}

// decodedNeighbors returns the entries that pass a test, which may be nil. They take
// a third of the dump's room, and the next dump can then have its memory.
func (r *reader) decodedNeighbors(t table, keep func(*parse.Neighbor) bool) (entries []parse.Neighbor, fault, err error) {
	err = r.Kernel.BorrowNeighbors(t.family, func(data []byte) {
		room := 0
		if keep == nil {
			room = source.EstimateEntries(data)
		}
		entries = make([]parse.Neighbor, 0, room)
		macs := make([]byte, 0, room*parse.EthernetMACSize)
		fault = join.EachNeighbor(data, parse.Auto, func(n *parse.Neighbor) {
			if keep == nil || keep(n) {
				macs = append(macs, n.MAC...)
				n.MAC = slices.Clip(macs[len(macs)-len(n.MAC):])
				entries = append(entries, *n)
			}
		})
	})
	return entries, fault, err
}
