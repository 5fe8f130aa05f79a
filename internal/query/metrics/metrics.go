// Package metrics answers how a router is doing, in figures for a monitoring
// system such as Prometheus.
//
// A zero there raises an alarm, and so does not stand for "not known". Each metric
// rests on some parts of the reading, and has no series unless those are whole.
package metrics

import (
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/router"
)

var (
	readOK = &Metric{
		Name: "ngarp_read_ok", Type: Gauge, Labels: []string{"part"},
		Help: "Whether a part of the router was read whole. If not, the series that rest on it are left out.",
	}
	readTime = &Metric{
		Name: "ngarp_read_timestamp_seconds", Type: Gauge,
		Help: "When the router was read, by its own clock.",
	}
)

// partsRead leaves out the routes, since a table that is too large to walk is no failure.
const partsRead = part.Neighbors | part.Circuits | part.Clocks

// Options choose the series that are not there by default.
type Options struct {
	// PerSubscriber adds the traffic counters of each subscriber.
	PerSubscriber bool
}

// Need says what must be read for the metrics.
func Need(o Options) router.Need {
	need := check.Need(check.Defaults())
	need.OptionalEntries, need.Drops, need.Descriptions = true, true, o.PerSubscriber
	return need
}

// Answer returns the series of a snapshot. Those of one metric are together, and
// no two of them have the same labels.
func Answer(snap *router.Snapshot, o Options) ([]Series, query.Outcome, error) {
	outcome, err := query.Judge(snap)
	if err != nil {
		return nil, outcome, err
	}
	series := readSeries(snap.Gaps.Whole)
	if snap.Gaps.Whole(part.Clocks) {
		series = append(series, readTime.series(uint64(snap.Clock.Unix)))
	}
	series = append(series, neighborSeries(snap)...)
	checked := check.Find(snap, check.Defaults())
	series = append(series, findingSeries(checked)...)
	// Without the circuits, it is not even known which interfaces are subscribers'.
	if snap.Gaps.Whole(part.Circuits) {
		series = append(series, countSubscribers(snap).series(checked.Answers)...)
		series = append(series, answerSeries(checked.Answers)...)
		if o.PerSubscriber {
			series = appendTraffic(series, snap)
		}
	}
	return series, outcome, nil
}

// Failed returns the series of a router that could not be read at all. They must
// take the place of the last good ones, which would go on looking like health.
func Failed(cause error) ([]Series, query.Outcome) {
	return readSeries(func(part.Set) bool { return false }), query.Outcome{Faults: []error{cause}, Status: query.StatusError}
}

func readSeries(isWhole func(part.Set) bool) (series []Series) {
	for _, one := range partsRead.Each() {
		series = append(series, readOK.series(oneIf(isWhole(one)), one.String()))
	}
	return series
}
