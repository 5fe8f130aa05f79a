package ask

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/router"
)

// failures is the routers that gave no answer, and why.
type failures struct {
	query.Outcome
	names []string
}

// eachRouter reads one router at a time, and hands it to use. One that cannot be read, or that
// use refuses, does not keep the others from being answered. It is an error if none is left.
func eachRouter(ctx context.Context, routers []*router.Router, need router.Need, use func(*router.Router, *router.Snapshot) error) (failed failures, err error) {
	for i, r := range routers {
		name := fmt.Sprint("router ", i+1)
		snap, err := r.Read(ctx, need)
		if err == nil {
			name, err = snap.Name, use(r, snap)
		} else if unread, ok := errors.AsType[*capture.ReadError](err); ok {
			name = unread.Path
		}
		if err == nil {
			continue
		}
		if len(routers) == 1 || errors.Is(err, capture.ErrSameRouter) || ctx.Err() != nil {
			return failed, err
		}
		if !strings.Contains(err.Error(), name) {
			err = fmt.Errorf("%s: %w", name, err)
		}
		failed.Fail(err)
		failed.names = append(failed.names, name)
	}
	if len(failed.names) == len(routers) {
		return failed, errors.Join(failed.Faults...)
	}
	return failed, nil
}

// readable returns the snapshots of the routers that can be read and meet a demand, and a fault for each of the others.
func readable(ctx context.Context, routers []*router.Router, need router.Need, demand query.Demand) (snaps []*router.Snapshot, outcome query.Outcome, err error) {
	failed, err := eachRouter(ctx, routers, need, func(_ *router.Router, snap *router.Snapshot) error {
		_, err := query.Judge(snap, demand)
		if err == nil {
			snaps = append(snaps, snap)
		}
		return err
	})
	return snaps, failed.Outcome, err
}

// noteUnread keeps "nothing matches" from being taken for a fact about the routers that gave no answer.
func noteUnread(outcome *query.Outcome, failed query.Outcome) {
	if len(failed.Faults) > 0 {
		outcome.Warn("the answer leaves out %s that could not be read", query.Plural(len(failed.Faults), "router", "routers"))
	}
	outcome.Merge(failed)
}
