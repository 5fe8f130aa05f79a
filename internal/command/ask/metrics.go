package ask

import (
	"context"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// Metrics answers the metrics command. A reading that fails is no error here, but
// the report of [FailedMetrics].
func Metrics(ctx context.Context, r *router.Router, options metrics.Options, o Output) (*Report, error) {
	if err := checkKeys(view.Metrics(nil).Sheet, o); err != nil {
		return nil, err
	}
	snap, err := r.Read(ctx, o.of(metrics.Need(options)))
	if err != nil {
		return FailedMetrics(err), nil
	}
	probing := o.probeTags(ctx, r, snap, check.Defaults())
	series, outcome, err := metrics.Answer(snap, options)
	if err != nil {
		return FailedMetrics(err), nil
	}
	outcome.Merge(probing)
	return &Report{outcome, view.Metrics(series)}, nil
}

// FailedMetrics is the answer for a router that could not be read. It has rows,
// because a monitoring system sees nothing else.
func FailedMetrics(cause error) *Report {
	series, outcome := metrics.Failed(cause)
	return &Report{outcome, view.Metrics(series)}
}
