package ask

import (
	"context"
	"errors"
	"net/netip"

	"github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// Resolver looks up host names. Its error is only a warning.
type Resolver func([]netip.Addr) (map[netip.Addr]string, error)

// List answers the list command. The resolver may be nil.
func List(ctx context.Context, r *router.Router, request list.Request, resolve Resolver, o Output) (*Report, error) {
	q, err := list.Prepare(request)
	if err := errors.Join(err, checkKeys(view.List(nil), o)); err != nil {
		return nil, err
	}
	snap, err := r.Read(ctx, o.withDetails(q.Need()))
	if err != nil {
		return nil, err
	}
	rows, outcome, err := q.Answer(snap)
	if err != nil {
		return nil, err
	}
	var hostnames map[netip.Addr]string
	if resolve != nil {
		addresses := make([]netip.Addr, len(rows))
		for i := range rows {
			addresses[i] = rows[i].IP
		}
		if hostnames, err = resolve(addresses); err != nil {
			outcome.Warn("%v", err)
		}
	}
	sheet := view.List(hostnames)
	return &Report{outcome, render.Rows[join.Row]{Sheet: sheet, Items: rows}}, sheet.Sort(rows, o.Sort)
}
