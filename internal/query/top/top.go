// Package top answers who uses the most: the traffic of each subscriber, or its sums by outer tag or by trunk.
package top

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Grouping says what a row stands for.
type Grouping uint8

// These are the groupings, from the finest on.
const (
	BySubscriber Grouping = iota
	ByTag
	ByTrunk
)

var groupingNames = []string{BySubscriber: "subscriber", ByTag: "tag", ByTrunk: "trunk"}

// ParseGrouping returns the grouping that has a name. No name stands for [BySubscriber].
func ParseGrouping(name string) (Grouping, error) {
	at := slices.Index(groupingNames, strings.ToLower(name))
	if at < 0 && name != "" {
		return 0, fmt.Errorf("--by takes subscriber, tag or trunk, not %q", name)
	}
	return Grouping(max(at, 0)), nil
}

func (g Grouping) String() string { return groupingNames[g] }

// Next returns the next coarser grouping, and after the last the first.
func (g Grouping) Next() Grouping { return (g + 1) % Grouping(len(groupingNames)) }

// Row is a subscriber, or a group of them.
type Row struct {
	// Subscriber is the first of a group.
	Subscriber router.Subscriber
	// Usage is a group's sum, which in each direction leaves out those that have no rate in it.
	Usage router.Usage
	// Group is nil in a subscriber's row.
	Group *Group
}

// Group is the subscribers in one place.
type Group struct {
	Place
	// Unmeasured is how many of the Subscribers lack a rate in either direction.
	Subscribers, Unmeasured uint64
	// In and Out are the counters of those that have any rate.
	In, Out join.Count

	in, out sum
}

// Place is a trunk, an outer tag on one, or a tunnel. The zero Place holds those whose circuit is not known.
type Place struct {
	ngbridge.OuterTag
	Tunnel netip.Addr
}

func (g Grouping) placeOf(port *ngbridge.Port) Place {
	outer := port.OuterTag()
	if g == ByTrunk {
		outer = ngbridge.OuterTag{Trunk: outer.Trunk}
	}
	return Place{OuterTag: outer, Tunnel: port.Tunnel}
}

// AppendRows appends a row for each subscriber of a snapshot. It leaves out the interfaces that serve nobody just now.
func AppendRows(rows []Row, snap *router.Snapshot) []Row {
	for sub := range snap.Subscribers() {
		if sub.IsBetweenUses() {
			continue
		}
		rows = append(rows, Row{Subscriber: sub})
		row := &rows[len(rows)-1]
		row.Usage = row.Subscriber.Usage()
	}
	return rows
}

// Group turns the rows of subscribers into those of the grouping.
func (g Grouping) Group(subscribers []Row) (rows []Row) {
	if g == BySubscriber {
		return subscribers
	}
	groups := map[Place]*Group{}
	for i := range subscribers {
		member := &subscribers[i]
		place := g.placeOf(member.Subscriber.Port)
		group := groups[place]
		if group == nil {
			group = &Group{Place: place}
			groups[place] = group
			rows = append(rows, Row{Subscriber: member.Subscriber, Group: group})
		}
		group.add(member)
	}
	for i := range rows {
		rows[i].Usage = router.Usage{In: rows[i].Group.in.total(), Out: rows[i].Group.out.total()}
	}
	return rows
}

func (g *Group) add(member *Row) {
	g.Subscribers++
	if !member.Usage.Measured() {
		g.Unmeasured++
	}
	if !member.Usage.In.Measured {
		return
	}
	n := member.Subscriber.Interface.Counters()
	g.In = join.Count{Packets: g.In.Packets + n.InPackets, Bytes: g.In.Bytes + n.InBytes}
	g.Out = join.Count{Packets: g.Out.Packets + n.OutPackets, Bytes: g.Out.Bytes + n.OutBytes}
	uncounted := slices.ContainsFunc(member.Subscriber.Service().Shapers, func(s ngbridge.Shaper) bool { return !s.Counted })
	g.in.add(&member.Usage.In, uncounted)
	g.out.add(&member.Usage.Out, uncounted)
}

// sum adds up one direction. It notes what a member lacks, since the sum of the others would pass for that of all.
type sum struct {
	router.Direction
	lacksLimit, lacksDrops, lacksLoss bool
}

func (s *sum) add(d *router.Direction, uncounted bool) {
	s.Presumed += d.Presumed
	if !d.Measured {
		return
	}
	s.Measured = true
	s.Limit += d.Limit
	s.Now.Rate += d.Now.Rate
	s.Now.Offered += d.Now.Offered
	s.Drops, s.Now.Dropped = addDrops(s.Drops, d.Drops), addDrops(s.Now.Dropped, d.Now.Dropped)
	s.lacksLimit = s.lacksLimit || d.Limit == 0
	s.lacksDrops = s.lacksDrops || uncounted
	s.lacksLoss = s.lacksLoss || uncounted || d.Drops.Known && !d.Now.Dropped.Known
}

func addDrops(a, b ngbridge.Drops) ngbridge.Drops {
	return ngbridge.Drops{Packets: a.Packets + b.Packets, Known: a.Known || b.Known}
}

func (s *sum) total() router.Direction {
	d := s.Direction
	if s.lacksLimit {
		d.Limit = 0
	}
	if s.lacksDrops {
		d.Drops = ngbridge.Drops{}
	}
	if s.lacksLoss {
		d.Now.Dropped = ngbridge.Drops{}
	}
	return d
}

// Total returns the bits a second of some subscribers together, and how many of them have no rate.
func Total(subscribers []Row) (in, out uint64, unmeasured int) {
	for i := range subscribers {
		u := &subscribers[i].Usage
		in, out = in+u.In.Now.Rate, out+u.Out.Now.Rate
		if !u.Measured() {
			unmeasured++
		}
	}
	return in, out, unmeasured
}
