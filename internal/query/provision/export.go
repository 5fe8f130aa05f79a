package provision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Export returns the rows of those whom apply could build again, and warns of the others. The
// order is that of the circuits, so the file does not depend on who was set up first. It refuses
// a reading that does not tell all of the columns.
func Export(snap *router.Snapshot, columns subfile.Columns) (rows []subfile.Row, outcome query.Outcome, err error) {
	existing := Read(snap)
	rows = make([]subfile.Row, 0, len(existing))
	markClashes(existing)
	sessions := 0
	for i := range existing {
		e := &existing[i]
		switch {
		case e.Subscriber.Session():
			sessions++
		case e.spare:
		case e.Foreign == "" && e.unknown.Has(columns):
			others := strings.ReplaceAll((columns &^ e.unknown).String(), " ", "")
			return nil, outcome, fmt.Errorf("%s does not tell the %v of %s; export the rest with --columns %s", snap.Name, e.unknown&columns, e.Name(), others)
		case e.whyLeftOut(columns) != "":
			outcome.Warn("%s is left out: %s", e.Name(), e.whyLeftOut(columns))
		default:
			rows = append(rows, e.Row)
		}
	}
	if sessions > 0 {
		outcome.Warn("%s left out: the PPP server sets those up", query.Plural(sessions, "session is", "sessions are"))
	}
	sorting.Sort(rows, func(a, b subfile.Row) int {
		return cmp.Or(join.CompareNames(a.Circuit.Trunk, b.Circuit.Trunk), slices.Compare(a.Circuit.Tags, b.Circuit.Tags))
	})
	return rows, outcome, nil
}

// whyLeftOut says why no row can stand for a subscriber, if none can. Then --prune must not remove it either.
func (e *Existing) whyLeftOut(columns subfile.Columns) string {
	if why := cmp.Or(e.Foreign, e.whyLost(columns), e.clash); why != "" {
		return why
	}
	if lacksGateway(&e.Row) {
		return "it has an IPv4 route, and no IPv4 address of the router's"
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
