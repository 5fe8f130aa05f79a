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
	snaps, err := readAll(ctx, routers, o.Reach.of(q.Need()))
	if err != nil {
		return nil, err
	}
	rows, outcome, err := q.Answer(snaps)
	if err != nil {
		return nil, err
	}
	cards := view.Cards(rows, makers, len(snaps) > 1)
	return &Report{outcome, cards}, cards.Sheet.Sort(rows, o.Sort)
}
