package ask

import (
	"context"
	"errors"

	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// Show answers the show command. The makers may be nil.
func Show(ctx context.Context, routers []*router.Router, keys []string, makers oui.Makers, o Output) (*Report, error) {
	q, err := show.Prepare(keys)
	if err := errors.Join(err, checkKeys(view.Cards(nil, nil, false).Sheet, o)); err != nil {
		return nil, err
	}
	snaps, err := readAll(ctx, routers, o.of(q.Need()))
	if err != nil {
		return nil, err
	}
	rows, outcome, err := q.Answer(snaps)
	if err != nil {
		return nil, err
	}
	if snaps[0].Live {
		groups := make([][]router.Subscriber, len(rows))
		for i := range rows {
			groups[i] = []router.Subscriber{rows[i].Subscriber}
		}
		o.ProbeAll = false // Those that are shown are all that there is to ask.
		outcome.Merge(o.probe(ctx, routers[0], snaps[0], groups))
	}
	rows = show.Distinct(rows)
	cards := view.Cards(rows, makers, len(snaps) > 1)
	return &Report{outcome, cards}, cards.Sheet.Sort(rows, o.Sort)
}
