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
	// Metered has the first subscriber of a group. Its counters are then those of all who have any
	// rate, and its usage is a sum that in each direction leaves out those who have no rate in it.
	*router.Metered
	// Group is nil in a subscriber's row.
	Group *Group
}

// Group is the subscribers in one place.
type Group struct {
	Place
	// Unmeasured is how many of the Subscribers lack a rate in either direction.
	Subscribers, Unmeasured uint64

	counters router.Metered
	in, out  sum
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

// SubscribersOf returns the subscribers of a snapshot. It leaves out the interfaces that serve nobody just now.
func SubscribersOf(snap *router.Snapshot) (subscribers []router.Metered) {
	for sub := range snap.Subscribers() {
		if !sub.IsBetweenUses() {
			subscribers = append(subscribers, sub.Metered())
		}
	}
	return subscribers
}

// Rows returns the rows of the grouping. Those of subscribers point into the list.
func (g Grouping) Rows(subscribers []router.Metered) (rows []Row) {
	if g == BySubscriber {
		rows = make([]Row, len(subscribers))
		for i := range subscribers {
			rows[i].Metered = &subscribers[i]
		}
		return rows
	}
	groups := map[Place]*Group{}
	var group *Group
	for i := range subscribers {
		member := &subscribers[i]
		// Neighbors in the list are mostly in one place, which spares the map.
		if place := g.placeOf(member.Subscriber.Port); group == nil || group.Place != place {
			group = groups[place]
			if group == nil {
				group = &Group{Place: place, counters: router.Metered{Subscriber: member.Subscriber}}
				groups[place], rows = group, append(rows, Row{&group.counters, group})
			}
		}
		group.add(member)
	}
	for _, row := range rows {
		row.Usage = router.Usage{In: row.Group.in.total(), Out: row.Group.out.total()}
	}
	return rows
}

func (g *Group) add(member *router.Metered) {
	g.Subscribers++
	if !member.Usage.Measured() {
		g.Unmeasured++
	}
	if !member.Usage.In.Measured {
		return
	}
	g.counters.In, g.counters.Out = addCounts(g.counters.In, member.In), addCounts(g.counters.Out, member.Out)
	g.in.add(&member.Usage.In, member.Usage.Uncounted)
	g.out.add(&member.Usage.Out, member.Usage.Uncounted)
}

func addCounts(a, b join.Count) join.Count {
	return join.Count{Packets: a.Packets + b.Packets, Bytes: a.Bytes + b.Bytes}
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
func Total(subscribers []router.Metered) (in, out uint64, unmeasured int) {
	for i := range subscribers {
		u := &subscribers[i].Usage
		in, out = in+u.In.Now.Rate, out+u.Out.Now.Rate
		if !u.Measured() {
			unmeasured++
		}
	}
	return in, out, unmeasured
}
