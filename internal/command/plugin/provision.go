package plugin

import (
	"context"
	"errors"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/router"
)

// dryRun compares a capture with the subscriber file whose text is in the request.
func (r *request) dryRun(ctx context.Context, at *router.Router, o ask.Output) (*ask.Report, error) {
	if !r.DryRun {
		return nil, errors.New(`the request: apply needs "dry_run": true, since the plugin changes no router`)
	}
	maxRemove := provision.NoMaxRemove
	if r.MaxRemove != nil {
		if !r.Prune {
			return nil, errors.New(`the request: "max_remove" needs "prune"`)
		}
		maxRemove = int(*r.MaxRemove)
	}
	file, err := subfile.Read(`the request's "file"`, []byte(r.File), r.Column)
	if err != nil {
		return nil, err
	}
	return ask.DryRun(ctx, at, ask.ApplyRequest{File: file, Prune: r.Prune, MaxRemove: maxRemove}, o)
}
