package ask

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// Show answers the show command. The makers may be nil.
func Show(ctx context.Context, routers []*router.Router, request show.Request, makers oui.Makers, o Output) (*Report, error) {
	q, keyErr := show.Prepare(request.Keys)
	filter, statusErr := show.NewFilter(request.Statuses)
	columnErr := checkKeys(view.Cards(nil, nil, false).Sheet, o)
	if request.Summary {
		columnErr = checkKeys(view.Summary(false), o)
	}
	if err := errors.Join(keyErr, statusErr, columnErr); err != nil {
		return nil, err
	}
	if request.IsLogGiven && len(routers) > 1 {
		return nil, errors.New("--log is the log of one router, so give --from only that router's capture")
	}
	s := &showing{Output: o, request: request, question: q, filter: filter, summary: request.Summary}
	find := s.findByKeys
	if len(request.Keys) == 0 {
		s.NoProbe, find = !o.ProbeAll, s.findEverybody
	}
	if err := find(ctx, routers); err != nil {
		return nil, err
	}
	s.outcome.Merge(filter.Outcome())
	several := len(routers) > 1
	if request.Summary {
		sheet := view.Summary(several)
		return &Report{s.outcome, render.Rows[show.Count]{Sheet: sheet, Items: s.counts}}, sheet.Sort(s.counts, o.Sort)
	}
	printed := view.Cards(s.rows, makers, several)
	if len(request.Keys) == 0 {
		printed = view.Everybody(s.rows, makers, several, s.wantsRates())
	}
	return &Report{s.outcome, printed}, printed.Sheet.Sort(s.rows, o.Sort)
}

// showing is an answer of show while it is gathered.
type showing struct {
	Output
	request  show.Request
	question *show.Question
	filter   *show.Filter
	summary  bool

	rows    []show.Row
	counts  []show.Count
	outcome query.Outcome
}

// printsAllKeys reports whether the format's own choice of keys includes the drops and the rates.
func (s *showing) printsAllKeys() bool {
	return !s.summary && len(s.Columns) == 0 && s.Format != render.CSV
}

func (s *showing) printsCards() bool {
	return s.printsAllKeys() && s.Format == render.Table
}

func (s *showing) wantsRates() bool {
	return s.printsAllKeys() && !s.NoProbe || s.names(view.RateKeys...)
}

// need leaves out what will not be printed.
func (s *showing) need() router.Need {
	need := s.of(s.question.Need())
	need.Drops = s.printsAllKeys() || s.wantsRates() || s.names("drops_in", "drops_out")
	if s.summary {
		return need
	}
	return s.withDetails(need)
}

// findByKeys holds all routers at once, since the best match on one rules out a lesser one on another.
func (s *showing) findByKeys(ctx context.Context, routers []*router.Router) error {
	var search *logSearch
	if s.request.Log != "" && len(s.question.Texts()) > 0 {
		search = searchLog(ctx, s.request.Log, slices.Compact(slices.Sorted(slices.Values(s.question.Texts()))), time.Now())
		defer search.stop()
	}
	snaps, failed, err := readable(ctx, routers, s.need(), show.Demand())
	if err != nil {
		return err
	}
	rows, outcome, err := s.question.Answer(snaps)
	if err != nil {
		return err
	}
	s.outcome = outcome
	if snaps[0].Live {
		s.outcome.Merge(s.askLines(ctx, routers[0], snaps[0], rows))
	}
	s.consultLog(ctx, search, snaps, rows)
	for i := 0; i < len(rows) && s.summary; i++ {
		rows[i].About = netip.Addr{} // A summary counts whole subscribers.
	}
	s.add(show.Distinct(rows), snaps...)
	noteUnread(&s.outcome, failed)
	return nil
}

func (s *showing) findEverybody(ctx context.Context, routers []*router.Router) error {
	failed, err := eachRouter(ctx, routers, s.need(), func(r *router.Router, snap *router.Snapshot) error {
		rows, outcome, err := show.Everybody(snap)
		if err != nil {
			return err
		}
		// Alone, a damaged capture gives what it can. Among others, its short counts would pass for whole ones.
		if len(routers) > 1 && len(outcome.Faults) > 0 {
			return errors.Join(outcome.Faults...)
		}
		for i := 0; i < len(outcome.Warnings) && len(routers) > 1; i++ {
			outcome.Warnings[i] = snap.Router + ": " + outcome.Warnings[i]
		}
		s.outcome.Merge(outcome)
		if snap.Live && (!s.NoProbe || s.wantsRates()) {
			s.outcome.Merge(s.askLines(ctx, r, snap, rows))
		}
		s.add(rows, snap)
		return nil
	})
	noteUnread(&s.outcome, failed.Outcome)
	return err
}

// add keeps the rows that pass the filter. A summary keeps only their counts, which lets go of the snapshots.
func (s *showing) add(rows []show.Row, from ...*router.Snapshot) {
	rows = s.filter.Keep(rows, from...)
	switch {
	case s.summary:
		s.counts = append(s.counts, show.Summarize(rows)...)
	case len(s.rows) == 0:
		s.rows = rows
	default:
		s.rows = append(s.rows, rows...)
	}
}

// rateWindow is the least time between the two samples of a card. It holds enough packets for a rate, and is short enough not to be noticed.
const rateWindow = 500 * time.Millisecond

// askLines probes those that are shown, and meanwhile measures their traffic if that will be printed.
func (s *showing) askLines(ctx context.Context, at *router.Router, snap *router.Snapshot, rows []show.Row) (outcome query.Outcome) {
	shown := make([]router.Subscriber, len(rows))
	for i := range rows {
		shown[i] = rows[i].Subscriber
	}
	reach := Reach{NoProbe: s.NoProbe} // Those that are shown are all that there is to ask.
	probe := func() { outcome = reach.probe(ctx, at, snap, Each(shown)) }
	if len(shown) == 0 || !s.wantsRates() {
		probe()
	} else if err := at.Measure(ctx, shown, rateWindow, probe); err != nil {
		outcome.Warn("the rates are not known: %v", err)
	}
	return outcome
}
