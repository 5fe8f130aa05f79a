// Package show answers who a caller is and what is wrong with their line: it
// finds subscribers by whatever key the caller has, on one router or several.
package show

import (
	"errors"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Question is the keys to look for.
type Question struct{ selection match.Selection }

// Prepare reads the keys.
func Prepare(keys []string) (*Question, error) {
	if len(keys) == 0 {
		return nil, errors.New("show needs a key: an address, a MAC, a circuit, an interface or a word of a description")
	}
	selection, err := router.Keys(keys...)
	return &Question{selection}, err
}

// Need says what must be read.
func (q *Question) Need() router.Need {
	return router.Need{Selection: q.selection, Subscribers: true, Limits: true, Routes: true, Descriptions: true, FIBs: true, OptionalEntries: true}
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
}

// Answer returns each subscriber that a key finds, once, in the order of the keys.
func (q *Question) Answer(snaps []*router.Snapshot) (rows []Row, outcome query.Outcome, err error) {
	for _, snap := range snaps {
		one, err := query.Judge(snap, query.Demand{Present: part.Interfaces, Purpose: "cannot look for subscribers"})
		if err != nil {
			return nil, outcome, err
		}
		outcome.Merge(one)
	}
	routers, shown := query.Searchable(snaps...), map[*join.Interface]bool{}
	for at, matches := range q.selection.Keys.Find(routers...) {
		k := &q.selection.Keys.All()[at]
		if len(matches) == 0 && k.Mistyped() != nil {
			outcome.Fail(k.Mistyped())
		} else if len(matches) == 0 {
			outcome.NoMatchFor(k.Text, partsFor(k, snaps), nobody(k, routers), snaps...)
		} else if matches[0].Rank == match.Within && k.Circuit.Holds(matches[0].Port.Circuit) {
			if unsure := unplaced(routers); unsure != "" {
				outcome.Warn("%s may also hold some of the %s", k.Text, unsure)
			}
		}
		for _, m := range matches {
			snap := snaps[m.Router]
			if m.Rank == match.Subnet {
				outcome.Warn("%s is in the subnet of %s, but may be routed elsewhere: %v", k.Text, m.Interface.Name, snap.Gaps.Reason(part.Routes))
			}
			if !shown[m.Interface] {
				shown[m.Interface] = true
				rows = append(rows, Row{router.Subscriber{Snapshot: snap, Line: *m.Line}, m.How})
			}
		}
	}
	return rows, outcome, nil
}
