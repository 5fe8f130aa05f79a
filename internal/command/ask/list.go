package ask

import (
	"context"
	"errors"
	"net/netip"

	"github.com/ngarp/ngarp/internal/query"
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
	hostnames := snap.Hostnames
	if resolve != nil {
		hostnames = resolveRows(rows, resolve, &outcome)
	}
	sheet := view.List(hostnames)
	return &Report{outcome, render.Rows[join.Row]{Sheet: sheet, Items: rows}}, sheet.Sort(rows, o.Sort)
}

func resolveRows(rows []join.Row, resolve Resolver, outcome *query.Outcome) map[netip.Addr]string {
	addresses := make([]netip.Addr, 0, len(rows))
	for i := range rows {
		if rows[i].IP.IsValid() {
			addresses = append(addresses, rows[i].IP)
		}
	}
	hostnames, err := resolve(addresses)
	if err != nil {
		outcome.Warn("%v", err)
	}
	return hostnames
}
