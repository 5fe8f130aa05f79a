package router

import (
	"context"
	"errors"
	"iter"
	"maps"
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
	*plan
	lookups source.Lookups
	graph   *ngbridge.Graph // graph is nil unless circuits are needed.
	table   join.Table
	// narrowed says that the source has listed only the interfaces that the plan is about.
	narrowed bool

	routes        []source.RouteDump
	routesFetched bool
	damagedFIBs   []uint16
	// spareServices is room for those of further interfaces.
	spareServices []join.Service
}

var errNotAsked = errors.New("it was not asked for")

// read takes the steps of a reading in their one right order.
func read(ctx context.Context, src source.Source, p *plan) (*Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tables, lookups, err := src.Read(p.fetch)
	if err != nil {
		return nil, err
	}
	r := &reading{plan: p, narrowed: tables.Narrowed, lookups: lookups, graph: lookups.Graph(), Snapshot: &Snapshot{
		Name: tables.Name, Router: tables.Router, Hostname: tables.Hostname, Live: tables.Live, Loose: tables.Loose,
		Hostnames: tables.Hostnames, Clock: tables.Clock, Gaps: tables.Gaps, Remarks: tables.Remarks,
		Interfaces: tables.Interfaces, Plain: tables.Plain, doubted: tables.Doubted, hasSubscribers: p.Subscribers, noForwarding: tables.NoForwarding,
		hidesAddresses: !tables.Gaps.Without(part.Damaged).Without(part.NotSaved).Whole(part.Interfaces),
		readTogether:   tables.ReadTogether,
		filtered:       p.filter && len(p.Selection.States) > 0,
	}}
	if r.graph != nil {
		r.graph.KeepPaths = p.Limits || p.Selection.Searches()
		r.recallAnswers()
	}
	steps := []func(){
		func() { r.addEntries(tables.Neighbors) },
		r.lookUpAddresses, r.lookUpCovers, r.addSearchedDetails, r.narrow, r.findCircuits, r.listNodes,
	}
	if len(p.prefixes) > 0 {
		steps = append(steps, r.addRoutes, r.markFound)
	} else {
		steps = append(steps, r.markFound, r.addRoutes) // Only those who are found then need their routes.
	}
	steps = append(steps, r.addDetails, r.addStatusFacts, r.settleFound)
	for i := 0; i < len(steps) && err == nil; i++ {
		steps[i]()
		err = ctx.Err()
		if r.isTooNarrow() {
			lookups.Close()
			whole := p.asked
			whole.listsAll = true
			return read(ctx, src, planFor(whole))
		}
	}
	r.noteWhatWasNotRead()
	r.Gaps = append(r.Gaps, lookups.Close()...)
	r.countsRoutes = r.Gaps.Without(part.TooLarge).Whole(part.Routes)
	if !r.countsRoutes {
		r.misrouted = nil // The route to a host may be among those that are missing.
	}
	if err != nil {
		return nil, err
	}
	return r.Snapshot, nil
}

// addEntries decodes the neighbor tables, and gives each entry that is wanted its interface and state.
func (r *reading) addEntries(dumps []source.Dump) {
	r.table = join.Table{Interfaces: r.Interfaces, Clock: r.Clock, Doubted: r.doubted}
	count := 0
	for i := range dumps {
		count += dumps[i].Estimate()
	}
	add := r.table.Add
	switch keys := &r.Selection.Keys; {
	case r.Need.Neighbors && len(dumps) == 1 && dumps[0].Packed != nil:
		r.Neighbors = dumps[0].Packed
		r.Gaps.Damage(dumps[0].Parts, dumps[0].Fault)
		return
	case r.Need.Neighbors:
		r.Neighbors = new(join.Neighbors)
		add = r.Neighbors.Add
	case r.filtersByIP():
		r.table.Keep = func(row *join.Row) bool { return r.Selection.AdmitsEntry(row) && keys.Names(row) }
		add = func(n *parse.Neighbor) {
			if keys.MayName(n.IP, n.MAC) {
				r.table.Add(n)
			}
		}
	default:
		r.table.Rows = make([]join.Row, 0, count+r.Interfaces.Len())
		wanted := r.Selection
		if r.Need.Subscribers {
			wanted.Interfaces = nil // A subscriber's entries can be on a bridge.
		}
		if r.filter && wanted.Narrows() {
			r.table.Keep = wanted.AdmitsEntry
		}
	}
	for i := range dumps {
		r.Gaps.Damage(dumps[i].Parts, dumps[i].Each(add))
	}
	if !r.Need.Neighbors {
		r.table.AddPeers()
	}
}

// addSearchedDetails reads what keys are compared with, which must be known of every interface.
func (r *reading) addSearchedDetails() {
	if r.Need.Subscribers {
		r.lookups.MarkBridged()
	}
	if r.Selection.Searches() {
		r.lookups.AddDescriptions(slices.Collect(r.Interfaces.All()))
	}
}

// findCircuits puts the entries in order, and gives them and the interfaces in scope their nodes and circuits.
func (r *reading) findCircuits() {
	r.table.Sort()
	if r.graph != nil {
		if prefetcher, ok := r.lookups.(source.Prefetcher); ok {
			prefetcher.ExpectCircuits(r.expected())
		}
		if r.scope == nil && r.Need.Subscribers {
			r.graph.Load()
		}
		r.table.AddPorts(r.graph)
	}
	r.Entries = r.table.Rows
	if r.filter && !r.Need.Subscribers && r.Selection.NeedsPorts() {
		r.Entries = slices.DeleteFunc(r.Entries, func(row join.Row) bool { return !r.Selection.AdmitsPort(row.Port) })
	}
	r.scopeToEntries()
	if r.graph != nil {
		for ifc := range r.inScope() {
			ifc.Port = r.graph.Port(&ifc.Interface, nil)
			r.noteCarrier(ifc)
		}
	}
}

// noteCarrier notes an ngeth that has no address and only carries other VLANs, and so is no subscriber.
func (r *reading) noteCarrier(ifc *join.Interface) {
	isNgeth := ifc.Port.Node != nil && ifc.Port.Node.Type == ngbridge.TypeEiface
	if r.Need.Subscribers && isNgeth && !ifc.HasAddress() && r.graph.Carries(&ifc.Interface) {
		r.carriers.add(ifc.Index)
	}
}

// expected yields the interfaces whose circuits the reading is sure to need.
func (r *reading) expected() iter.Seq[*join.Interface] {
	if r.scope != nil || r.Need.Subscribers {
		return r.inScope()
	}
	return func(yield func(*join.Interface) bool) {
		for i := range r.table.Rows {
			if ifc := r.table.Rows[i].Interface; ifc != nil && !yield(ifc) {
				return
			}
		}
	}
}

// addDetails looks up what the interface list does not say.
func (r *reading) addDetails() {
	if r.Need.Neighbors {
		return
	}
	interfaces := r.wanted()
	if r.fetch.Descriptions != source.Never && !r.Selection.Searches() {
		r.lookups.AddDescriptions(interfaces)
	}
	if r.Need.Hooks || r.Need.Subscribers && r.fetch.Interface != "" {
		r.lookups.AddParents(interfaces)
	}
	if r.fetch.FIBs != source.Never {
		r.lookups.AddFIBs(interfaces)
		r.addFIBsOfAddresses()
	}
	if r.Limits {
		r.addLimits(interfaces)
	}
	if r.Drops {
		r.addDrops(interfaces)
	}
}

// addFIBsOfAddresses asks for the FIBs that decide whom an address finds, where another key found too many to ask them all.
func (r *reading) addFIBsOfAddresses() {
	if !r.search || r.fetch.FIBs == source.Always {
		return
	}
	for i := 0; i < len(r.Entries) && len(r.lookUp) > 0; i++ {
		if row := &r.Entries[i]; row.Interface != nil && !row.Interface.FIB.Known && slices.Contains(r.lookUp, row.IP) {
			r.lookups.AddFIBs([]*join.Interface{row.Interface})
		}
	}
}

// noteWhatWasNotRead makes sure that no part which was left out looks empty.
func (r *reading) noteWhatWasNotRead() {
	read := map[part.Set]bool{part.ARP: r.fetch.IPv4, part.NDP: r.fetch.IPv6, part.Graph: r.fetch.Netgraph, part.Routes: len(r.lookUp) > 0 || r.Routes}
	for _, one := range slices.Sorted(maps.Keys(read)) {
		if !read[one] {
			r.Gaps.Add(one, part.Absent, part.NotAsked, errNotAsked)
		}
	}
	if r.graph != nil {
		r.Gaps.Damage(part.Graph, r.graph.Err())
		r.Gaps.Add(part.Graph, part.Partial, part.Unreadable, r.graph.Shortfall())
	}
}
