package ask

import (
	"context"
	"errors"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// Check answers the check command. Its status follows the convention of
// monitoring plugins, where an error stands for [check.Unknown].
func Check(ctx context.Context, r *router.Router, options check.Options, o Output) (*Report, error) {
	if err := errors.Join(options.Validate(), checkKeys(view.Findings(new(check.Result)).Sheet, o)); err != nil {
		return nil, err
	}
	snap, err := r.Read(ctx, o.of(check.Need(options)))
	if err != nil {
		return nil, err
	}
	probing := o.probeTags(ctx, r, snap, options)
	result, outcome, err := check.Run(snap, options)
	if err != nil {
		return nil, err
	}
	// A monitoring system shows only the first line, so that must say if the verdict rests on entries alone.
	result.Unchecked = append(result.Unchecked, probing.Warnings...)
	outcome.Merge(probing)
	return &Report{outcome, view.Findings(result)}, nil
}

// probeTags asks a few subscribers under each outer tag of a live router, and those whose status is in doubt.
func (r Reach) probeTags(ctx context.Context, at *router.Router, snap *router.Snapshot, options check.Options) query.Outcome {
	if !snap.Live || r.NoProbe {
		return query.Outcome{}
	}
	outcome := r.probe(ctx, at, snap, check.Samples(snap, options))
	if r.ProbeAll || len(outcome.Warnings) > 0 {
		return outcome
	}
	return r.probe(ctx, at, snap, Each(check.FollowUps(snap, options)))
}
