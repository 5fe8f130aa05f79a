package ask

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/query/impact"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// Diff answers the diff command.
func Diff(ctx context.Context, before, after *router.Router, request diff.Request, o Output) (*Report, error) {
	q, err := diff.Prepare(request)
	if err := errors.Join(err, checkKeys(view.Changes(nil, "", "").Sheet, o)); err != nil {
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
	need.Earlier = earlier
	later, err := after.Read(ctx, need)
	if err != nil {
		return nil, err
	}
	changes, outcome, err := q.Answer(earlier, later)
	return &Report{outcome, view.Changes(changes, earlier.Router, later.Router)}, err
}

// Impact answers diff --by subscriber.
func Impact(ctx context.Context, before, after []*router.Router, request diff.Request, o Output) (*Report, error) {
	if request.Unheard {
		return nil, errors.New("--by subscriber always reports who went quiet, and takes no --unheard")
	}
	q, err := impact.Prepare(request.Request)
	if err := errors.Join(err, checkKeys(view.Impact(nil, false, "").Sheet, o)); err != nil {
		return nil, err
	}
	earlier, err := readAll(ctx, before, q.Need())
	if err != nil {
		return nil, err
	}
	need := o.of(q.Need())
	// A live router is usually compared with one capture. If the first is of another router, every node is asked.
	need.Earlier = earlier[0]
	later, err := readAll(ctx, after, need)
	if err != nil {
		return nil, err
	}
	comparison, outcome, err := q.Compare(earlier, later)
	if err != nil {
		return nil, err
	}
	if later[0].Live && !o.NoProbe {
		outcome.Merge(o.probe(ctx, after[0], later[0], Each(comparison.WereActive())))
	}
	changes, calm := comparison.Changes(), "no changes"
	if len(changes) > 0 {
		outcome.Negative()
	} else if unprobed := comparison.Unprobed(); unprobed > 0 {
		calm = fmt.Sprintf("nothing changed on the router; a cut beyond it would not show, as %s not probed", query.Plural(unprobed, "subscriber was", "subscribers were"))
		if o.Format != render.Table || len(o.Columns) > 0 {
			outcome.Warn("%s", calm)
		}
	}
	return &Report{outcome, view.Impact(changes, impact.SeveralRouters(earlier, later), calm)}, nil
}

// DiffBy answers the diff command for each thing that it can compare by: "entry", which is the default, or "subscriber".
func DiffBy(ctx context.Context, by string, before, after []*router.Router, request diff.Request, o Output) (*Report, error) {
	switch strings.ToLower(by) {
	case "subscriber":
		return Impact(ctx, before, after, request, o)
	case "", "entry":
		if len(before) > 1 || len(after) > 1 {
			return nil, errors.New("only --by subscriber compares several routers")
		}
		return Diff(ctx, before[0], after[0], request, o)
	}
	return nil, fmt.Errorf("--by takes entry or subscriber, not %q", by)
}
