package ask

import (
	"context"
	"errors"

	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// Diff answers the diff command.
func Diff(ctx context.Context, before, after *router.Router, request diff.Request, o Output) (*Report, error) {
	q, err := diff.Prepare(request)
	if err := errors.Join(err, checkKeys(view.Changes(nil).Sheet, o)); err != nil {
		return nil, err
	}
	need := q.Need()
	// Only the plain table has no place for the details of the two sides.
	if o.Format != render.Table || len(o.Columns) > 0 {
		need = Output{}.withDetails(need)
	}
	earlier, err := before.Read(ctx, need)
	if err != nil {
		return nil, err
	}
	later, err := after.Read(ctx, need)
	if err != nil {
		return nil, err
	}
	changes, outcome, err := q.Answer(earlier, later)
	return &Report{outcome, view.Changes(changes)}, err
}
