package router

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Meter follows the traffic of a live router's subscribers. It reads netgraph once, and
// again only for the interfaces that came or changed. It is not safe for concurrent use.
type Meter struct {
	router *Router
	need   Need
	// first is the reading of everybody, which each later snapshot starts from.
	first *Snapshot
	// lines has a place for each interface index.
	lines []meteredLine
	// trunks has the index of each interface that a circuit names.
	trunks map[string]uint16
	// shapers is those of all lines, and nextChecked is the first whose settings are due to be checked.
	shapers     []ngbridge.Shaper
	nextChecked int
	sampledAt   time.Duration
}

// meteredLine is what a Meter keeps of one interface.
type meteredLine struct {
	// stamp is that of the interface when it was read, or zero if it must be read.
	stamp join.Stamp
	// unsettled says that the interface was so new that it may since have been hooked up, which its stamp need not show.
	unsettled bool
	// port is nil unless the interface is a selected subscriber's.
	port    *ngbridge.Port
	details join.Details
	service join.Service
	sample  join.Sample
}

// MeterNeed returns what a [Meter] reads of each subscriber.
func MeterNeed(selection Selection) Need {
	if len(selection.Keys.All()) == 0 {
		selection.NoIPv4, selection.NoIPv6 = true, true // Only keys need the entries.
	}
	return Need{Selection: selection, Subscribers: true, Descriptions: true, Drops: true, OptionalEntries: true}
}

// NewMeter reads the selected subscribers, and takes the first sample. It also returns that reading,
// which tells whom each key finds. A capture gives [ErrNotLive].
func (r *Router) NewMeter(ctx context.Context, selection Selection) (*Meter, *Snapshot, error) {
	m := &Meter{router: r, need: MeterNeed(selection), trunks: map[string]uint16{}}
	c, err := r.count(nil, 0)
	if err != nil {
		return nil, nil, err
	}
	m.first, err = m.read(ctx, c.list, m.need)
	if err != nil {
		return nil, nil, err
	}
	m.need.worstRanks = m.first.ranks
	// The reading took its time between the interfaces and the shapers, and a sample must not.
	_, err = m.Refresh(ctx, 0)
	return m, m.first, err
}

// Refresh waits until an interval has passed since the last sample, and takes another. The snapshot has the subscribers'
// places, limits, drops and traffic, and no entries or routes. One that came or changed meanwhile has no traffic yet.
func (m *Meter) Refresh(ctx context.Context, interval time.Duration) (*Snapshot, error) {
	if err := m.router.waitUntil(ctx, m.sampledAt+interval); err != nil {
		return nil, err
	}
	m.gatherShapers()
	c, err := m.router.count(m.shapers, 0)
	if err != nil {
		return nil, err
	}
	m.sampledAt = c.at
	if err := m.forgetChanged(c.list); err != nil {
		return nil, err
	}
	traffic := make([]join.Traffic, len(m.lines))
	need := m.need
	for ifc := range c.list.All() {
		switch line := m.lineOf(ifc); {
		case line.stamp == 0:
			need.only = append(need.only, ifc.Index)
		case line.port != nil:
			sample := ifc.Sample(c.at, line.service.Shapers)
			traffic[ifc.Index], line.sample = sample.Since(line.sample), sample
		}
	}
	gaps := m.first.Gaps
	if len(need.only) > 0 {
		again, err := m.read(ctx, c.list, need)
		if err != nil {
			return nil, err
		}
		gaps = slices.Concat(gaps, again.Gaps)
	}
	return m.snapshot(c, traffic, gaps), nil
}

func (m *Meter) lineOf(ifc *join.Interface) *meteredLine {
	if missing := int(ifc.Index) + 1 - len(m.lines); missing > 0 {
		m.lines = append(m.lines, make([]meteredLine, missing)...)
	}
	return &m.lines[ifc.Index]
}

// gatherShapers puts all shapers into one new list, so that they are asked in batches and earlier snapshots stay as they are.
func (m *Meter) gatherShapers() {
	count := 0
	for i := range m.lines {
		count += len(m.lines[i].service.Shapers)
	}
	m.shapers = make([]ngbridge.Shaper, 0, count)
	for i := range m.lines {
		own, start := &m.lines[i].service.Shapers, len(m.shapers)
		m.shapers = append(m.shapers, *own...)
		*own = m.shapers[start:len(m.shapers):len(m.shapers)]
	}
}

// forgetChanged forgets each interface that has gone or changed, and each whose trunk or shaper has.
func (m *Meter) forgetChanged(list *join.Interfaces) error {
	for name, index := range m.trunks {
		if ifc := list.ByIndex(index); ifc == nil || string(ifc.Name) != name {
			clear(m.lines)
			clear(m.trunks)
		}
	}
	changed, err := m.changedShapers()
	hasChanged := func(s ngbridge.Shaper) bool { return !s.Counted || changed[s.ID] }
	for index := range m.lines {
		if line := &m.lines[index]; line.unsettled || line.stamp != list.ByIndex(uint16(index)).Stamp() || slices.ContainsFunc(line.service.Shapers, hasChanged) {
			*line = meteredLine{}
		}
	}
	return err
}

// changedShapers checks the settings of some shapers in turn, since nothing announces a new limit.
func (m *Meter) changedShapers() (changed map[ngbridge.ID]bool, err error) {
	if len(m.shapers) == 0 {
		return nil, nil
	}
	const fewestChecked, refreshesForAll = 64, 16
	changed = map[ngbridge.ID]bool{}
	check := func(g *ngbridge.Graph) {
		for range min(max(len(m.shapers)/refreshesForAll+1, fewestChecked), len(m.shapers)) {
			m.nextChecked = (m.nextChecked + 1) % len(m.shapers)
			if s := m.shapers[m.nextChecked]; g.HasChanged(s) {
				changed[s.ID] = true
			}
		}
	}
	return changed, m.router.withCounter(func(counter source.Counter) error { return counter.AskNodes(check) })
}

// read reads the interfaces of a list that are not known. What it learns of one counts only if the interface is
// still as in the list, since a description and a circuit are read at other moments than the interface itself.
func (m *Meter) read(ctx context.Context, list *join.Interfaces, need Need) (*Snapshot, error) {
	snap, err := m.router.Read(ctx, need)
	if err != nil {
		return nil, err
	}
	for sub := range snap.Subscribers() {
		line, stamp := m.lineOf(sub.Interface), list.ByIndex(sub.Interface.Index).Stamp()
		if line.stamp != 0 || stamp != sub.Interface.Stamp() {
			continue
		}
		*line = meteredLine{stamp: stamp, unsettled: isNew(sub.Interface, snap.Clock), port: sub.Port, service: sub.Service(), sample: sub.Sample()}
		line.details = join.Details{Description: sub.Interface.Description(), Bridged: sub.Bridged()}
		if m.first != nil {
			// Nothing may point into a later reading, or each would stay in memory for as long as one subscriber of it.
			line.port, line.details.Description = sub.Port.Detached(), strings.Clone(line.details.Description)
			line.service = join.Service{Limits: line.service.Limits, Shapers: line.service.Shapers}
		}
		if trunk := sub.Port.Circuit.Trunk; trunk != "" && m.trunks[trunk] == 0 && list.ByName(trunk) != nil {
			m.trunks[strings.Clone(trunk)] = list.ByName(trunk).Index
		}
	}
	for ifc := range list.All() {
		line, read := m.lineOf(ifc), snap.Interfaces.ByIndex(ifc.Index)
		if line.stamp == 0 && (read == nil || read.Stamp() == ifc.Stamp()) {
			line.stamp, line.unsettled = ifc.Stamp(), isNew(ifc, snap.Clock)
		}
	}
	return snap, nil
}

func isNew(ifc *join.Interface, now join.Clock) bool {
	const secondsToSetUp = 2
	return int64(ifc.Epoch)+secondsToSetUp > now.Uptime
}

var errNotMetered = errors.New("a meter reads no entries and no routes after its first reading")

func (m *Meter) snapshot(c count, traffic []join.Traffic, gaps Gaps) *Snapshot {
	first := m.first
	snap := &Snapshot{
		Name: first.Name, Router: first.Router, Hostname: first.Hostname, Live: true, Clock: first.Clock, Gaps: slices.Clone(gaps),
		Interfaces: c.list, hasSubscribers: true, hidesAddresses: first.hidesAddresses, scope: new(indexSet),
	}
	passed := int64(c.at/time.Second) - first.Clock.Uptime
	snap.Clock.Uptime, snap.Clock.Unix, snap.Clock.CountedAt = first.Clock.Uptime+passed, first.Clock.Unix+passed, c.at
	snap.Gaps.Add(part.ARP|part.NDP|part.Routes, part.Absent, part.NotAsked, errNotMetered)
	details, services := make([]join.Details, len(m.lines)), make([]join.Service, len(m.lines))
	for ifc := range c.list.All() {
		at, line := int(ifc.Index), m.lineOf(ifc)
		if line.port == nil {
			continue
		}
		snap.scope.add(ifc.Index)
		details[at], services[at] = line.details, line.service
		ifc.Port, ifc.Details, details[at].Service = line.port, &details[at], &services[at]
		if at < len(traffic) {
			details[at].Traffic = &traffic[at]
		}
	}
	return snap
}
