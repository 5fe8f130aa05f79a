package ask

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// TopRequest is the question of the top command as a user writes it.
type TopRequest struct {
	Keys []string
	By   string
}

// Top is a request that has been checked.
type Top struct {
	Output
	By top.Grouping

	keys      []string
	selection router.Selection
	sheet     *render.Sheet[top.Row]
}

// PrepareTop checks a request.
func PrepareTop(request TopRequest, o Output) (*Top, error) {
	by, err := top.ParseGrouping(request.By)
	if err != nil {
		return nil, err
	}
	t := &Top{Output: o, By: by, keys: request.Keys, sheet: view.Top(by)}
	t.selection, err = router.Keys(request.Keys...)
	return t, errors.Join(err, checkKeys(t.sheet, o))
}

// judge returns what there is to say about a reading, and of each key that finds nobody what show would.
func (t *Top) judge(snap *router.Snapshot) (query.Outcome, error) {
	if len(t.keys) == 0 {
		return query.Judge(snap, query.Demand{Present: part.Interfaces, Purpose: "cannot look for subscribers"})
	}
	q, err := show.Prepare(t.keys)
	if err != nil {
		return query.Outcome{}, err
	}
	snaps := []*router.Snapshot{snap}
	found, outcome, err := q.Answer(snaps)
	if q.MayHaveMissedCaller(snaps) {
		outcome.Warn(mayBeOffline)
	}
	for _, row := range found {
		if row.Infrastructure {
			outcome.Negative()
			outcome.Warn("%s is no subscriber's interface; for those on a trunk, put a colon after its name", row.Interface.Name)
		}
	}
	if len(found) > 0 && !slices.ContainsFunc(found, func(row show.Row) bool { return row.Infrastructure || !row.IsBetweenUses() }) {
		outcome.Negative()
		outcome.Warn("%s serves nobody just now", found[0].Interface.Name)
	}
	return outcome, err
}

// arrange groups and sorts the rows of subscribers.
func (t *Top) arrange(subscribers []router.Metered) ([]top.Row, error) {
	rows := t.By.Rows(subscribers)
	return rows, t.sheet.Sort(rows, view.TopOrder(t.Sort))
}

// TopSince answers top --since.
func TopSince(ctx context.Context, before, after *router.Router, request TopRequest, o Output) (*Report, error) {
	t, err := PrepareTop(request, o)
	if err != nil {
		return nil, err
	}
	// The keys are about the present, so the earlier reading is of everybody.
	earlier, err := before.Read(ctx, router.MeterNeed(router.Selection{}))
	if err != nil {
		return nil, err
	}
	later, err := after.Read(ctx, router.MeterNeed(t.selection))
	if err != nil {
		return nil, err
	}
	rows, ofBoth, err := top.Since(earlier, later)
	if err != nil {
		return nil, err
	}
	outcome, err := t.judge(later)
	if err != nil {
		return nil, err
	}
	outcome.Merge(ofBoth)
	arranged, err := t.arrange(rows)
	return &Report{outcome, render.Rows[top.Row]{Sheet: t.sheet, Items: arranged}}, err
}

// TopMeter takes the samples of a live router.
type TopMeter struct {
	// First is the reading that it began with, which has no rates.
	First *router.Snapshot
	// Outcome has what there is to say about the readings so far, each thing once.
	Outcome query.Outcome

	meter *router.Meter
	// samples takes turns, so that one can be shown while the next is taken.
	samples [2][]router.Metered
}

// Start reads a live router.
func (t *Top) Start(ctx context.Context, r *router.Router) (*TopMeter, error) {
	meter, first, err := r.NewMeter(ctx, t.selection)
	if err != nil {
		return nil, err
	}
	outcome, err := t.judge(first)
	return &TopMeter{First: first, Outcome: outcome, meter: meter}, err
}

// FoundNobody reports whether there is nobody to measure, for a cause that the outcome names.
func (m *TopMeter) FoundNobody() bool {
	return m.Outcome.Status != query.StatusOK && len(top.SubscribersOf(m.First)) == 0
}

// Next takes a sample, an interval after the last one. It stays valid until the next but one.
func (m *TopMeter) Next(ctx context.Context, interval time.Duration) ([]router.Metered, error) {
	subscribers, snap, err := m.meter.Refresh(ctx, interval, m.samples[0][:0])
	if err != nil {
		return nil, err
	}
	m.samples = [...][]router.Metered{m.samples[1], subscribers}
	now, err := query.Judge(snap)
	for _, warning := range now.Warnings {
		if !slices.Contains(m.Outcome.Warnings, warning) {
			m.Outcome.Warn("%s", warning)
		}
	}
	for _, fault := range now.Faults {
		if !slices.ContainsFunc(m.Outcome.Faults, func(known error) bool { return known.Error() == fault.Error() }) {
			m.Outcome.Fail(fault)
		}
	}
	return subscribers, err
}

var errNoSample = errors.New("interrupted before the first sample")

// Print writes some samples as they come: a table for each, or all rows under one
// header or in one array. If the context ends after a sample, the output is well formed and there is no error.
func (t *Top) Print(ctx context.Context, w io.Writer, m *TopMeter, interval time.Duration, count int) (err error) {
	separator := ""
	write := func(rows []top.Row) error {
		_, err := io.WriteString(w, separator)
		separator = "\n"
		return errors.Join(err, t.sheet.Write(w, t.Options, rows))
	}
	if t.Format != render.Table {
		stream, streamErr := t.sheet.Stream(w, t.Options)
		if streamErr != nil {
			return streamErr
		}
		defer func() {
			if !errors.Is(err, errNoSample) { // An empty array would say that there is nobody.
				err = errors.Join(err, stream.Close())
			}
		}()
		write = func(rows []top.Row) error {
			for i := range rows {
				stream.Row(&rows[i])
			}
			return stream.Flush()
		}
	}
	if m.FoundNobody() {
		return nil
	}
	for taken := range count {
		subscribers, err := m.Next(ctx, interval)
		switch interrupted := errors.Is(err, context.Canceled); {
		case interrupted && taken == 0:
			return errNoSample
		case interrupted:
			return nil
		case err != nil:
			return err
		}
		rows, err := t.arrange(subscribers)
		if err != nil {
			return err
		}
		if err := write(rows); err != nil {
			return err
		}
	}
	return nil
}
