// Package show answers who a caller is and what is wrong with their line: it
// finds subscribers by whatever key the caller has, on one router or several. With no key it lists everybody.
package show

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// Request is the question as a user writes it.
type Request struct {
	// Keys may be empty, which asks for everybody.
	Keys []string
	// Statuses keeps only those with one of these. Each may be a list with commas.
	Statuses []string
	// Summary asks for counts in place of subscribers.
	Summary bool
	// Log, if set, is a log of the watch command, which knows of those who are offline.
	Log string
	// IsLogGiven says that the user named the log, and so must be told if it cannot be read.
	IsLogGiven bool
}

// Question is the keys to look for.
type Question struct {
	selection match.Selection
	missed    []string
}

// Prepare reads the keys.
func Prepare(keys []string) (*Question, error) {
	selection, err := router.Keys(keys...)
	return &Question{selection: selection}, err
}

// Texts returns the keys.
func (q *Question) Texts() (texts []string) {
	for _, k := range q.selection.Keys.All() {
		texts = append(texts, k.Text)
	}
	return texts
}

// Missed returns the keys for which [Question.Answer] found nobody.
func (q *Question) Missed() []string { return q.missed }

// Need says what must be read.
func (q *Question) Need() router.Need {
	return router.Need{Selection: q.selection, Statuses: true, Drops: true, Descriptions: len(q.selection.Keys.All()) > 0, OptionalEntries: true}
}

// Demand is what a snapshot must have.
func Demand() query.Demand {
	return query.Demand{Present: part.Interfaces, Purpose: "cannot look for subscribers"}
}

// partsFor leaves out the routes if the kernel itself was asked for the route to an address.
func partsFor(k *match.Key, snaps []*router.Snapshot) part.Set {
	if k.Address.IsValid() && snaps[0].Live && snaps[0].Gaps.Without(part.TooLarge).Whole(part.Routes) {
		return k.Parts() &^ part.Routes
	}
	return k.Parts()
}

// Row is a subscriber that a key has found.
type Row struct {
	router.Subscriber
	// FoundBy says how, if the key is not simply written somewhere on the card.
	FoundBy string
	// Diagnosis is set by [Filter.Keep], since it costs too much to repeat for each cell of a table.
	Diagnosis router.Diagnosis
	// Sessions is zero unless a log was read.
	Sessions Sessions
}

// Answer returns each subscriber that a key finds, in the order of the keys. One comes
// again for each address that was asked about, until [Distinct] has been through the rows.
func (q *Question) Answer(snaps []*router.Snapshot) (rows []Row, outcome query.Outcome, err error) {
	for _, snap := range snaps {
		one, err := query.Judge(snap, Demand())
		if err != nil {
			return nil, outcome, err
		}
		outcome.Merge(one)
	}
	routers, shown := query.Searchable(snaps...), map[card]bool{}
	for at, matches := range q.selection.Keys.Find(routers...) {
		k := &q.selection.Keys.All()[at]
		switch {
		case len(matches) == 0 && k.Mistyped() != nil:
			outcome.Fail(k.Mistyped())
		case len(matches) == 0:
			q.missed = append(q.missed, k.Text)
			outcome.NoMatchFor(k.Text, partsFor(k, snaps), nobody(k, routers), snaps...)
		case matches[0].Rank == match.Within && k.Circuit.Holds(matches[0].Port.Circuit):
			if unsure := unplaced(routers); unsure != "" {
				outcome.Warn("%s may also hold some of the %s", k.Text, unsure)
			}
		}
		for _, m := range matches {
			snap := snaps[m.Router]
			if m.Rank == match.Subnet {
				outcome.Warn("%s is in the subnet of %s, but may be routed elsewhere: %v", k.Text, m.Interface.Name, snap.Gaps.Reason(part.Routes))
			}
			sub := router.Subscriber{Snapshot: snap, Line: *m.Line}
			if k.Address.IsValid() && belongsOn(&sub, k.Address, m.Rank) {
				sub.About = k.Address
			}
			if c := (card{sub.Interface, sub.About}); !shown[c] {
				shown[c] = true
				rows = append(rows, Row{Subscriber: sub, FoundBy: m.How})
			}
		}
	}
	q.warnOfUnlistedRoutes(snaps, rows, &outcome)
	return rows, outcome, nil
}

func (q *Question) warnOfUnlistedRoutes(snaps []*router.Snapshot, rows []Row, outcome *query.Outcome) {
	hasPrefix := slices.ContainsFunc(q.selection.Keys.All(), func(k match.Key) bool { return k.Prefix.IsValid() })
	for _, snap := range snaps {
		switch at := slices.IndexFunc(snap.Gaps, func(gap part.Gap) bool { return gap.Cause == part.TooLarge }); {
		case at < 0:
		case hasPrefix:
			outcome.Warn("more subscribers may have routes in a prefix: %v", snap.Gaps[at].Reason)
		case slices.ContainsFunc(rows, func(row Row) bool { return row.Snapshot == snap && row.HasUnlistedRoutes() }):
			outcome.Warn("some routes are not listed: %v", snap.Gaps[at].Reason)
		}
	}
}

// card is what tells one row from another.
type card struct {
	ifc   *join.Interface
	about netip.Addr
}

// Distinct leaves an address a row of its own only if it fares otherwise than its circuit. Probe the rows first.
func Distinct(rows []Row) []Row {
	shown := map[card]bool{}
	return slices.DeleteFunc(rows, func(row Row) bool {
		c, circuit := card{ifc: row.Interface}, router.Subscriber{Snapshot: row.Snapshot, Line: row.Line}
		if row.About.IsValid() && row.Status() != circuit.Status() {
			c.about = row.About
		}
		isRepeat := shown[c]
		shown[c] = true
		return isRepeat
	})
}

// belongsOn reports whether an address is on a subscriber's link itself, and not behind a host there.
func belongsOn(sub *router.Subscriber, ip netip.Addr, rank match.Rank) bool {
	if at := slices.IndexFunc(sub.Entries, func(row join.Row) bool { return row.IP == ip }); at >= 0 {
		return sub.Entries[at].Flags&join.Published == 0
	}
	if rank == match.OwnAddress {
		return true
	}
	for own := range sub.Interface.Addresses() {
		const longestWithBroadcast = 30
		if ip.Is4() && own.Prefix.Bits() <= longestWithBroadcast && own.Prefix.Contains(ip) && (!own.Prefix.Contains(ip.Prev()) || !own.Prefix.Contains(ip.Next())) {
			return false // No host has the first or the last address of a subnet.
		}
	}
	if sub.Interface.Flags&parse.InterfacePointToPoint != 0 || sub.Interface.Type == parse.IfLoopback {
		return false // Such a link has no entries.
	}
	isDirect := func(route parse.Route) bool { return route.Index == sub.Interface.Index && !route.Gateway.IsValid() }
	return rank == match.Subnet || slices.ContainsFunc(sub.Snapshot.Lookups, func(lookup join.Lookup) bool {
		return lookup.Address == ip && slices.ContainsFunc(lookup.Routes, isDirect)
	})
}
