package ask

import (
	"context"
	"strconv"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// readSetup reads how a router's subscribers are set up, and refuses a reading that lacks what some columns stand for.
func readSetup(ctx context.Context, r *router.Router, columns subfile.Columns, o Output) (*router.Snapshot, query.Outcome, error) {
	snap, err := r.Read(ctx, provision.Need(o.AllRoutes))
	if err != nil {
		return nil, query.Outcome{}, err
	}
	outcome, err := query.Judge(snap, provision.Demand(columns))
	return snap, outcome, err
}

// Export answers the export command.
func Export(ctx context.Context, r *router.Router, o Output) (*Report, error) {
	sheet := subfile.Sheet()
	if err := checkKeys(sheet, o); err != nil {
		return nil, err
	}
	var columns subfile.Columns
	for column := range subfile.AllColumns.All() {
		if len(o.Columns) == 0 || o.names(column.String()) {
			columns |= column
		}
	}
	snap, outcome, err := readSetup(ctx, r, columns, o)
	if err != nil {
		return nil, err
	}
	rows, leftOut, err := provision.Export(snap, columns)
	outcome.Merge(leftOut)
	return &Report{outcome, render.Rows[subfile.Row]{Sheet: sheet, Items: rows}}, err
}

// ApplyRequest is a subscriber file, and what may be removed for it.
type ApplyRequest struct {
	File  *subfile.File
	Prune bool
	// MaxRemove is [provision.NoMaxRemove] unless the user gave a number.
	MaxRemove int
}

// Comparison is how a router differs from a subscriber file. If it has faults, the file must not be applied.
type Comparison struct {
	query.Outcome
	Snapshot *router.Snapshot
	Existing []provision.Existing
	Changes  []provision.Change
}

// Compare reads a router, and checks a subscriber file against it.
func Compare(ctx context.Context, r *router.Router, request ApplyRequest, o Output) (*Comparison, error) {
	if err := checkKeys(view.Differences(nil).Sheet, o); err != nil {
		return nil, err
	}
	file := request.File
	snap, outcome, err := readSetup(ctx, r, file.Columns, o)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Outcome: outcome, Snapshot: snap, Existing: provision.Read(snap)}
	if len(file.Ignored) > 0 {
		const shown = 20
		c.Warn("%s: %s ignored: %s", file.Name, query.Plural(len(file.Ignored), "column is", "columns are"), query.Few(file.Ignored, shown, strconv.Quote))
	}
	if offline := provision.CountOffline(file, c.Existing); offline > 0 {
		c.Warn("%s: %s not dialled in, and not compared", file.Name, query.Plural(offline, "PPP user is", "PPP users are"))
	}
	c.Changes, err = provision.Compare(snap, file, c.Existing, request.Prune)
	c.Fail(err)
	if request.Prune {
		c.Fail(provision.CheckPrune(file, c.Changes, c.Existing, request.MaxRemove))
	}
	return c, nil
}

// DryRun answers apply --dry-run with the checks that any reading allows.
func DryRun(ctx context.Context, r *router.Router, request ApplyRequest, o Output) (*Report, error) {
	c, err := Compare(ctx, r, request, o)
	if err != nil {
		return nil, err
	}
	return c.Report(), nil
}

// Report returns the differences as a dry run prints them.
func (c *Comparison) Report() *Report {
	rows := view.Differences(c.Changes)
	switch {
	case len(c.Changes) > 0:
		c.Negative()
	case len(c.Faults) > 0:
		rows.Text = nil // It would say that there are no differences, which is not known.
	}
	return &Report{c.Outcome, rows}
}
