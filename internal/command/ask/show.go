package ask

import (
	"context"
	"errors"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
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
		outcome.Merge(o.askLines(ctx, routers[0], snaps[0], rows))
	}
	rows = show.Distinct(rows)
	cards := view.Cards(rows, makers, len(snaps) > 1)
	return &Report{outcome, cards}, cards.Sheet.Sort(rows, o.Sort)
}

// rateWindow is the least time between the two samples of a card. It holds enough packets for a rate, and is too short to wait for.
const rateWindow = 500 * time.Millisecond

// askLines probes those that are shown, and meanwhile measures their traffic if that will be printed.
func (o Output) askLines(ctx context.Context, at *router.Router, snap *router.Snapshot, rows []show.Row) (outcome query.Outcome) {
	shown := make([]router.Subscriber, len(rows))
	for i := range rows {
		shown[i] = rows[i].Subscriber
	}
	o.ProbeAll = false // Those that are shown are all that there is to ask.
	probe := func() { outcome = o.probe(ctx, at, snap, Each(shown)) }
	hasRatesByDefault := len(o.Columns) == 0 && o.Format != render.CSV && !o.NoProbe
	if len(shown) == 0 || !hasRatesByDefault && !o.names(view.RateKeys...) {
		probe()
	} else if err := at.Measure(ctx, shown, rateWindow, probe); err != nil {
		outcome.Warn("the rates are not known: %v", err)
	}
	return outcome
}
