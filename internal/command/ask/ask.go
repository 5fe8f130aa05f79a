// Package ask puts a question to a router from start to end: it checks the
// request, reads what the question needs, and pairs the rows with their view.
// The command line and the plugin both call it, so they cannot differ.
package ask

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

// Report is an answer that is ready to print.
type Report struct {
	query.Outcome
	// Rows is nil if there is nothing to print.
	Rows render.Printer
}

// Output says which keys will be printed, and in which order the rows.
type Output struct {
	render.Options
	Sort []string
	Reach
}

// Reach says how far a command may go on a live router.
type Reach struct {
	// AllRoutes walks even a large routing table.
	AllRoutes bool
	// NoProbe sends no frame. ProbeAll asks everybody, where a command would ask only some.
	NoProbe, ProbeAll bool
}

// probe asks some groups of subscribers, unless it may not. If it cannot, it warns that they were not probed.
func (r Reach) probe(ctx context.Context, at *router.Router, snap *router.Snapshot, groups [][]router.Subscriber) (outcome query.Outcome) {
	if r.NoProbe {
		return outcome
	}
	if r.ProbeAll {
		groups = Each(slices.Collect(snap.Subscribers()))
	}
	if err := at.Probe(ctx, snap, groups...); err != nil {
		outcome.Warn("%v", err)
	}
	return outcome
}

// Each makes a group of each subscriber, so that a probe asks them all.
func Each(subscribers []router.Subscriber) [][]router.Subscriber {
	return slices.Collect(slices.Chunk(subscribers, 1))
}

func (r Reach) of(need router.Need) router.Need {
	need.AllRoutes = r.AllRoutes
	return need
}

// checkKeys refuses an unknown column before any work is done.
func checkKeys[R any](sheet *render.Sheet[R], o Output) error {
	if _, err := sheet.Pick(o.Columns); err != nil {
		return err
	}
	return sheet.Sort(nil, o.Sort)
}

// named returns the keys that the user has named, to print or to sort by.
func (o Output) named() []string {
	named := slices.Clone(o.Columns)
	for _, key := range o.Sort {
		named = append(named, strings.TrimPrefix(key, "-"))
	}
	return named
}

// names reports whether the user has named any of some keys.
func (o Output) names(keys ...string) bool {
	return slices.ContainsFunc(o.named(), func(name string) bool { return slices.Contains(keys, strings.ToLower(name)) })
}

// withDetails adds to a need what the columns that will be printed take.
func (o Output) withDetails(need router.Need) router.Need {
	return need.ForColumns(o.named(), len(o.Columns) == 0)
}

// readAll reads some routers, and fails if any does: a comparison would take its subscribers for gone.
func readAll(ctx context.Context, routers []*router.Router, need router.Need) ([]*router.Snapshot, error) {
	if len(routers) > math.MaxUint16 {
		return nil, fmt.Errorf("at most %d routers can be read together", math.MaxUint16)
	}
	snaps := make([]*router.Snapshot, len(routers))
	for i, r := range routers {
		var err error
		snaps[i], err = r.Read(ctx, need)
		if err != nil {
			return nil, err
		}
	}
	return snaps, nil
}

// One returns the only router, for a command that cannot take several.
func One(command string, routers []*router.Router) (*router.Router, error) {
	if len(routers) != 1 {
		return nil, fmt.Errorf("%s reads one router, and was given %d", command, len(routers))
	}
	return routers[0], nil
}
