package router

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Meter follows the traffic of a live router's subscribers. It reads netgraph once, and
// again only for the interfaces that came or changed. It is not safe for concurrent use.
type Meter struct {
	router *Router
	need   Need
	// first is the reading of everybody.
	first *Snapshot
	// lines has a place for each interface index.
	lines []meteredLine
	// trunks has the interfaces that circuits name.
	trunks map[string]bool
	// shapers is those of all lines, and nextChecked is the first whose settings are due to be checked.
	shapers     []ngbridge.Shaper
	nextChecked int
	// last is the last dump of the interfaces, whose memory the next one takes.
	last count
}

// meteredLine is what a Meter keeps of one interface.
type meteredLine struct {
	// ifc is the interface as it was read, or nil if it must be read.
	ifc *join.Interface
	// unsettled says that it was so new that it may since have been hooked up, which its record need not show.
	unsettled bool
	// isShown says that it is a selected subscriber's. Only then are the other fields set.
	isShown bool
	shapers []ngbridge.Shaper
	usage   Usage
	sample  join.Sample
}

// Metered is a subscriber at the time of a sample. It has no entries or routes, and its Interface is as it was read.
type Metered struct {
	Subscriber Subscriber
	In, Out    join.Count
	Usage      Usage
}

// MeterNeed returns what a [Meter] reads of each subscriber.
func MeterNeed(selection Selection) Need {
	if len(selection.Keys.All()) == 0 {
		selection.NoIPv4, selection.NoIPv6 = true, true // Only keys need the entries.
	}
	// A Meter watches the trunks too, so they must be listed.
	return Need{Selection: selection, Subscribers: true, Descriptions: true, Drops: true, OptionalEntries: true, listsAll: true}
}

// NewMeter reads the selected subscribers, and takes the first sample. It also returns that reading,
// which tells whom each key finds. A capture gives [ErrNotLive].
func (r *Router) NewMeter(ctx context.Context, selection Selection) (m *Meter, first *Snapshot, err error) {
	m = &Meter{router: r, need: MeterNeed(selection), trunks: map[string]bool{}}
	m.last, err = r.count(nil, nil, 0)
	if err != nil {
		return nil, nil, err
	}
	m.first, _, err = m.read(ctx, m.need, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	m.need.worstRanks = m.first.ranks
	// The reading took its time between the interfaces and the shapers, and a sample must not.
	_, _, err = m.Refresh(ctx, 0, nil)
	return m, m.first, err
}

// Refresh waits until an interval has passed since the last sample, takes another, and appends it to rows. One who came or
// changed meanwhile has no rate yet. Interfaces that serve nobody are left out. The snapshot has only the time and the gaps.
func (m *Meter) Refresh(ctx context.Context, interval time.Duration, rows []Metered) ([]Metered, *Snapshot, error) {
	err := m.router.waitUntil(ctx, m.last.at+interval)
	if err == nil {
		m.last, err = m.router.count(m.last.dump, m.shapers, 0)
	}
	if err != nil {
		return nil, nil, err
	}
	changed, err := m.changedShapers()
	if err != nil {
		return nil, nil, err
	}
	hasChanged := func(s ngbridge.Shaper) bool { return !s.Counted || changed[s.ID] }
	now, need, start := m.now(), m.need, len(rows)
	rows = slices.Grow(rows, len(m.lines))
	for index, records := range parse.InterfaceRecords(m.last.dump) {
		line := m.lineAt(index)
		counters, isSame := line.ifc.Recount(records)
		switch {
		case !isSame || line.unsettled || slices.ContainsFunc(line.shapers, hasChanged):
			*line, need.only = meteredLine{}, append(need.only, index)
		case line.isShown:
			sample := join.NewSample(m.last.at, &counters, line.shapers)
			line.usage.setDrops(line.shapers)
			line.usage.SetTraffic(sample.Since(line.sample))
			line.sample, rows = sample, line.appendTo(rows, now, &sample)
		}
	}
	if len(need.only) == 0 {
		return rows, now, nil
	}
	again, rows, err := m.read(ctx, need, now, rows)
	if err != nil {
		return nil, nil, err
	}
	if m.forgetAllIfTrunkWent(again.Interfaces) {
		return m.Refresh(ctx, 0, rows[:start])
	}
	now.Gaps = slices.Concat(now.Gaps, again.Gaps)
	return rows, now, nil
}

func (l *meteredLine) appendTo(rows []Metered, now *Snapshot, sample *join.Sample) []Metered {
	rows = slices.Grow(rows, 1)[:len(rows)+1]
	row := &rows[len(rows)-1] // It is filled in place, as a row is too large to copy for each subscriber.
	row.Subscriber = Subscriber{Snapshot: now, Line: join.Line{Interface: l.ifc, Port: l.ifc.Port}}
	row.In, row.Out, row.Usage = sample.In, sample.Out, l.usage
	return rows
}

func (m *Meter) now() *Snapshot {
	first := m.first
	now := &Snapshot{Name: first.Name, Router: first.Router, Hostname: first.Hostname, Live: true, Clock: first.Clock, Gaps: first.Gaps}
	passed := int64(m.last.at/time.Second) - first.Clock.Uptime
	now.Clock.Uptime, now.Clock.Unix, now.Clock.CountedAt = first.Clock.Uptime+passed, first.Clock.Unix+passed, m.last.at
	return now
}

func (m *Meter) lineAt(index uint16) *meteredLine {
	if missing := int(index) + 1 - len(m.lines); missing > 0 {
		m.lines = append(m.lines, make([]meteredLine, missing)...)
	}
	return &m.lines[index]
}

// forgetAllIfTrunkWent has everybody read again if a trunk was renamed or destroyed, which changes no subscriber's interface.
func (m *Meter) forgetAllIfTrunkWent(list *join.Interfaces) (went bool) {
	for name := range m.trunks {
		went = went || list.ByName(name) == nil
	}
	if went {
		clear(m.lines)
		clear(m.trunks)
	}
	return went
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

// read reads the interfaces of the last dump that are not known, and with a time appends their rows. What it learns of one
// counts only if it is still as in that dump, since a description and a circuit are read at other moments than the interface.
func (m *Meter) read(ctx context.Context, need Need, now *Snapshot, rows []Metered) (*Snapshot, []Metered, error) {
	snap, err := m.router.Read(ctx, need)
	if err != nil {
		return nil, nil, err
	}
	var shown indexSet
	for sub := range snap.Subscribers() {
		if !sub.IsBetweenUses() {
			shown.add(sub.Interface.Index)
		}
	}
	for index, records := range parse.InterfaceRecords(m.last.dump) {
		line := m.lineAt(index)
		if line.ifc != nil {
			continue
		}
		// A reading about an address may leave the others out, and so may one that an interface did not last for.
		ifc := snap.Interfaces.ByIndex(index)
		if ifc == nil {
			ifc = join.OneInterface(slices.Clone(records))
		}
		if _, isSame := ifc.Recount(records); !isSame {
			continue
		}
		// Nothing may point into a later reading, or each would stay in memory for as long as one interface of it.
		if m.first != nil {
			ifc = ifc.Detached()
		}
		const secondsToSetUp = 2
		*line = meteredLine{ifc: ifc, unsettled: int64(ifc.Epoch)+secondsToSetUp > snap.Clock.Uptime, isShown: shown.has(index)}
		if !line.isShown {
			continue
		}
		ifc.Port = cmp.Or(ifc.Port, &unreadPort)
		sub := Subscriber{Snapshot: snap, Line: join.Line{Interface: ifc, Port: ifc.Port}}
		line.shapers, line.usage, line.sample = sub.Service().Shapers, sub.Usage(), sub.Sample()
		if trunk := ifc.Port.Circuit.Trunk; !m.trunks[trunk] && snap.Interfaces.ByName(trunk) != nil {
			m.trunks[trunk] = true
		}
		if now != nil {
			rows = line.appendTo(rows, now, &line.sample)
		}
	}
	m.gatherShapers()
	return snap, rows, nil
}

// gatherShapers puts all shapers into one list, so that they are asked in batches.
func (m *Meter) gatherShapers() {
	count := 0
	for i := range m.lines {
		count += len(m.lines[i].shapers)
	}
	m.shapers = make([]ngbridge.Shaper, 0, count)
	for i := range m.lines {
		own, start := &m.lines[i].shapers, len(m.shapers)
		m.shapers = append(m.shapers, *own...)
		*own = m.shapers[start:len(m.shapers):len(m.shapers)]
	}
}
