package ask

import (
	"context"
	"errors"
	"maps"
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
func List(ctx context.Context, routers []*router.Router, request list.Request, resolve Resolver, o Output) (*Report, error) {
	q, err := list.Prepare(request)
	if err := errors.Join(err, checkKeys(view.List(nil, ""), o)); err != nil {
		return nil, err
	}
	snaps, err := readAll(ctx, routers, o.withDetails(q.Need()))
	if err != nil {
		return nil, err
	}
	rows, outcome, err := q.Answer(snaps)
	if err != nil {
		return nil, err
	}
	hostnames, names := snaps[0].Hostnames, make([]string, len(snaps))
	for i, snap := range snaps {
		names[i] = snap.Router
		if i > 0 && len(snap.Hostnames) > 0 {
			hostnames = maps.Collect(maps.All(hostnames))
			maps.Copy(hostnames, snap.Hostnames)
		}
	}
	if resolve != nil {
		hostnames = resolveRows(rows, resolve, &outcome)
	}
	sheet := view.List(hostnames, names...)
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
