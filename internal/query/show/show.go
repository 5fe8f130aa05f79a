// Package show answers who a caller is and what is wrong with their line: it
// finds subscribers by whatever key the caller has, on one router or several.
package show

import (
	"errors"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/key"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Question is the keys to look for.
type Question struct{ keys []key.Key }

// Prepare reads the keys.
func Prepare(texts []string) (*Question, error) {
	if len(texts) == 0 {
		return nil, errors.New("show needs a key: an address, a MAC, a circuit, an interface or a word of a description")
	}
	q := new(Question)
	for _, text := range texts {
		k, err := key.Parse(text)
		if err != nil {
			return nil, err
		}
		q.keys = append(q.keys, k)
	}
	return q, nil
}

// Need says what must be read. Addresses alone need only the interfaces that they lead to.
func (q *Question) Need() router.Need {
	need := router.Need{
		Subscribers: true, Limits: true, Routes: true, Descriptions: router.Always, FIBs: router.Always,
		OptionalEntries: true, Choose: q.candidates,
	}
	for _, k := range q.keys {
		if k.Address.IsValid() {
			need.Addresses = append(need.Addresses, k.Address)
		} else {
			need.KeepOthers = true
		}
	}
	return need
}

// candidates returns the interfaces that the answer may hold.
func (q *Question) candidates(snap *router.Snapshot) (interfaces []*join.Interface) {
	chosen := map[*join.Interface]bool{}
	for _, matches := range search(q.keys, snap) {
		for _, m := range matches {
			if !chosen[m.Interface] {
				chosen[m.Interface], interfaces = true, append(interfaces, m.Interface)
			}
		}
	}
	return interfaces
}

// Row is a subscriber that a key has found.
type Row struct {
	router.Subscriber
	// FoundBy says how, if the key is not simply written somewhere on the card.
	FoundBy string
}

// Answer returns each subscriber that a key finds, once, in the order of the keys.
func (q *Question) Answer(snaps []*router.Snapshot) (rows []Row, outcome query.Outcome, err error) {
	found := make([][]match, len(q.keys))
	for _, snap := range snaps {
		one, err := query.Judge(snap, query.Demand{Present: part.Interfaces, Purpose: "cannot look for subscribers"})
		if err != nil {
			return nil, outcome, err
		}
		outcome.Merge(one)
		for i, matches := range search(q.keys, snap) {
			found[i] = keepBest(found[i], withoutShadowedRoutes(matches)...)
		}
	}
	shown := map[*join.Interface]bool{}
	for i, matches := range found {
		if len(matches) == 0 {
			reportNobody(&q.keys[i], snaps, &outcome)
		} else if q.keys[i].Circuit.Holds(matches[0].Port.Circuit) && matches[0].rank == within {
			if unsure := unplaced(snaps); unsure != "" {
				outcome.Warn("%s may also hold some of the %s", q.keys[i].Text, unsure)
			}
		}
		for _, m := range matches {
			if m.rank == bySubnet {
				outcome.Warn("%s is in the subnet of %s, but may be routed elsewhere: %v", q.keys[i].Text, m.Interface.Name, m.Snapshot.Gaps.Reason(part.Routes))
			}
			if !shown[m.Interface] {
				shown[m.Interface], rows = true, append(rows, Row{*m.Subscriber, m.how})
			}
		}
	}
	return rows, outcome, nil
}
