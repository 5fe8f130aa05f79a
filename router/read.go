package router

import (
	"context"
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// reading is a snapshot while it is being filled in.
type reading struct {
	*Snapshot
	need    Need
	lookups source.Lookups
	graph   *ngbridge.Graph // graph is nil unless circuits are needed.
	table   join.Table
	// led holds the indexes of the interfaces that Need.Addresses lead to.
	led map[uint16]bool

	routes        []source.RouteDump
	routesFetched bool
	damagedFIBs   []uint16
}

var errNotAsked = errors.New("it was not asked for")

// read takes the steps of a reading in their one right order.
func read(ctx context.Context, src source.Source, need Need) (*Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	need = need.withImplied()
	asked := need.ofSource()
	tables, lookups, err := src.Read(asked)
	if err != nil {
		return nil, err
	}
	r := &reading{need: need, lookups: lookups, graph: lookups.Graph(), Snapshot: &Snapshot{
		Name: tables.Name, Router: tables.Router, Hostname: tables.Hostname, Live: tables.Live, Loose: tables.Loose,
		Hostnames: tables.Hostnames, Clock: tables.Clock, Gaps: tables.Gaps, Remarks: tables.Remarks,
		Interfaces: tables.Interfaces, dumps: tables.Neighbors, doubted: tables.Doubted, filtered: need.filtersOthers(),
	}}
	for _, step := range []func(){r.joinEntries, r.followAddresses, r.findCircuits, r.listNodes, r.addRoutes, r.addDetails} {
		if err = ctx.Err(); err != nil {
			break
		}
		step()
	}
	r.noteWhatWasNotRead(asked)
	r.Gaps = append(r.Gaps, lookups.Close()...)
	if err != nil {
		return nil, err
	}
	return r.Snapshot, nil
}

// joinEntries gives each entry that passes the filter its interface and state.
func (r *reading) joinEntries() {
	r.table = join.Table{Interfaces: r.Interfaces, Clock: r.Clock, Doubted: r.doubted, Filter: r.need.Filter}
	if r.need.Entries != Joined {
		// The tables are still decoded once, so that a fault in them is in Gaps.
		for i := range r.dumps {
			r.Gaps.Damage(r.dumps[i].Parts, r.dumps[i].Verify())
		}
		return
	}
	if r.need.Interface != "" {
		r.table.Rows = r.rowsOn(r.Interfaces.ByName(r.need.Interface))
		return
	}
	r.table.Reserve(r.NeighborCount())
	r.eachInDumps(r.table.Add)
	r.table.AddPeers()
}

// rowsOn returns the rows of one interface, which may be nil.
func (r *reading) rowsOn(ifc *join.Interface) []join.Row {
	r.eachInDumps(func(n *parse.Neighbor) {
		if ifc != nil && n.Index == ifc.Index {
			r.table.Add(n)
		}
	})
	r.table.AddPeers()
	return slices.DeleteFunc(r.table.Rows, func(row join.Row) bool { return ifc == nil || row.Index != ifc.Index })
}

func (r *reading) eachInDumps(visit func(*parse.Neighbor)) {
	for i := range r.dumps {
		r.Gaps.Damage(r.dumps[i].Parts, r.dumps[i].Each(visit))
	}
}

// followAddresses looks up the routes to Need.Addresses, and drops the entries
// of all interfaces that neither those routes nor the addresses' own entries lead to.
func (r *reading) followAddresses() {
	if len(r.need.Addresses) == 0 {
		return
	}
	if r.lookUpAddresses(); r.need.KeepOthers {
		return
	}
	r.led = map[uint16]bool{}
	wanted := make(map[join.Key]bool, len(r.need.Addresses))
	for _, ip := range r.need.Addresses {
		wanted[join.Key{IP: ip}] = true
	}
	for _, lookup := range r.Lookups {
		for _, route := range lookup.Routes {
			r.led[route.Index] = true
		}
	}
	if len(r.Lookups) == 0 {
		r.followSubnets()
	}
	for i := range r.table.Rows {
		if row := &r.table.Rows[i]; wanted[join.Key{IP: row.IP}] {
			r.led[row.Index] = true
		}
	}
	r.table.Rows = slices.DeleteFunc(r.table.Rows, func(row join.Row) bool { return !r.led[row.Index] })
}

// noteWhatWasNotRead makes sure that no part which was left out looks empty.
func (r *reading) noteWhatWasNotRead(asked source.Need) {
	for _, one := range []struct {
		part part.Set
		read bool
	}{
		{part.ARP, asked.IPv4}, {part.NDP, asked.IPv6}, {part.Graph, asked.Netgraph}, {part.Routes, len(r.need.Addresses) > 0 || r.need.Routes},
	} {
		if !one.read {
			r.Gaps.Add(one.part, part.Absent, part.NotAsked, errNotAsked)
		}
	}
	if r.graph != nil {
		r.Gaps.Damage(part.Graph, r.graph.Err())
		r.Gaps.Add(part.Graph, part.Partial, part.Unreadable, r.graph.Shortfall())
	}
}
