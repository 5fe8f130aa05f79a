package provision

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/join"
)

// Export returns the rows of those whom apply could build again, and warns of the others. The
// order is that of the circuits, so the file does not depend on who was set up first.
func Export(existing []Existing) (rows []subfile.Row, outcome query.Outcome) {
	rows = make([]subfile.Row, 0, len(existing))
	markClashes(existing)
	sessions := 0
	for i := range existing {
		switch e := &existing[i]; {
		case e.Subscriber.Session():
			sessions++
		case e.spare:
		case e.whyLeftOut() != "":
			outcome.Warn("%s is left out: %s", e.Name(), e.whyLeftOut())
		default:
			rows = append(rows, e.Row)
		}
	}
	if sessions > 0 {
		outcome.Warn("%s left out: the PPP server sets those up", query.Plural(sessions, "session is", "sessions are"))
	}
	slices.SortFunc(rows, func(a, b subfile.Row) int {
		return cmp.Or(join.CompareNames(a.Circuit.Trunk, b.Circuit.Trunk), slices.Compare(a.Circuit.Tags, b.Circuit.Tags))
	})
	return rows, outcome
}

// whyLeftOut says why no row can stand for a subscriber, if none can. Then --prune must not remove it either.
func (e *Existing) whyLeftOut() string {
	if why := cmp.Or(e.Foreign, e.whyLost(0), e.clash); why != "" {
		return why
	}
	if err := e.Check(); err != nil {
		return err.Error()
	}
	return ""
}

// markClashes notes the subscribers who have what an older one has too, since apply refuses a file with both.
func markClashes(existing []Existing) {
	holders := make(map[claim]*Existing, len(existing))
	for i := range existing {
		e := &existing[i]
		if e.Foreign != "" || e.spare {
			continue
		}
		for claim := range claimsOf(&e.Row) {
			if holder := holders[claim]; holder != nil {
				e.clash = fmt.Sprintf("%s has %v too", holder.Name(), claim)
			} else {
				holders[claim] = e
			}
		}
	}
}
