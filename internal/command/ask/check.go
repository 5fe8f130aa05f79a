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
func Check(ctx context.Context, routers []*router.Router, options check.Options, o Output) (*Report, error) {
	if err := errors.Join(options.Validate(), checkKeys(view.Findings(new(check.Verdict)).Sheet, o)); err != nil {
		return nil, err
	}
	var (
		verdict check.Verdict
		outcome query.Outcome
	)
	failed, err := eachRouter(ctx, routers, o.of(check.Need(options)), func(r *router.Router, snap *router.Snapshot) error {
		probing := o.probeTags(ctx, r, snap, options)
		result, one, err := check.Run(snap, options)
		if err != nil {
			return err
		}
		// A monitoring system shows only the first line, so that must say if the verdict rests on entries alone.
		result.Unchecked = append(result.Unchecked, probing.Warnings...)
		verdict.Results = append(verdict.Results, result)
		for _, warning := range append(one.Warnings, probing.Warnings...) {
			if len(routers) > 1 {
				warning = snap.Router + ": " + warning
			}
			outcome.Warn("%s", warning)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, key := range verdict.UnusedKeys() {
		outcome.Warn("nobody is ignored for %q, as it finds no subscriber", key)
	}
	verdict.Failed = failed.names
	outcome.Faults, outcome.Status = failed.Faults, int(verdict.Status())
	return &Report{outcome, view.Findings(&verdict)}, nil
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
