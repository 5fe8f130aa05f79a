package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Need returns what to read of each capture.
func (q *Question) Need() router.Need {
	return router.Need{Selection: router.Selection{Keys: q.key.keys, KeepsOthers: true}, Circuits: true, Descriptions: true}
}

// AddSnapshot adds a capture, which proves one instant. It keeps no part of the snapshot.
func (q *Question) AddSnapshot(snap *router.Snapshot) error {
	if snap.Clock.Unix <= 0 {
		return fmt.Errorf("%s does not say when it was taken, and so has no place in a history; use ngarp list --from on it", snap.Name)
	}
	outcome, err := query.Judge(snap)
	if err != nil {
		return err
	}
	q.outcome.Merge(outcome)
	taken := time.Unix(snap.Clock.Unix, 0).UTC()
	needed := part.Neighbors | part.Interfaces
	if !q.key.addresses.IsValid() {
		needed |= part.Circuits
	}
	for _, gap := range snap.Gaps {
		q.isDamaged = q.isDamaged || gap.Parts&part.Neighbors != 0 && gap.Extent == part.Partial
	}
	isThen := taken.Equal(q.at.Truncate(time.Second))
	q.vouch(snap.Router, isThen && snap.Gaps.Whole(needed))
	for i := range snap.Entries {
		row := &snap.Entries[i]
		if row.State == join.StateIncomplete || q.key.addresses.IsValid() && !q.key.addresses.Contains(row.IP) {
			continue
		}
		holder := watchlog.HolderOf(row)
		holder.Description = watchlog.Text(row.Description())
		s := stayOf(holder, row.State.String(), snap.Router, taken)
		if s.IsLocal {
			s.fit = q.key.fit(&s.Holder)
		} else {
			s.fit = q.key.keys.Fit(row) // Unlike a log, a capture also knows nodes and the members of bridges.
		}
		if s.fit == match.NoFit {
			continue
		}
		s.Unconfirmed = s.Trunk != "" && row.Port.Certainty == ngbridge.Unconfirmed
		s.Trunk, s.Tags, s.Proof = watchlog.Text(strings.Clone(string(s.Trunk))), slices.Clone(s.Tags), Captured
		if err := q.keep(s); err != nil {
			return err
		}
	}
	return nil
}
