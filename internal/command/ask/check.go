package ask

import (
	"context"
	"errors"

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
	snap, err := r.Read(ctx, check.Need())
	if err != nil {
		return nil, err
	}
	result, outcome, err := check.Run(snap, options)
	if err != nil {
		return nil, err
	}
	return &Report{outcome, view.Findings(result)}, nil
}
