package ask

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

// NodesView is a way to show nodes.
type NodesView uint8

// These are the ways to show nodes.
const (
	NodeRows NodesView = iota
	NodeTree
	NodePicture
)

// Nodes answers the nodes command.
func Nodes(ctx context.Context, routers []*router.Router, request nodes.Request, as NodesView, o Output) (*Report, error) {
	q, err := nodes.Prepare(request)
	if err := errors.Join(err, checkKeys(view.Nodes(false), o)); err != nil {
		return nil, err
	}
	several := len(routers) > 1
	if several && as == NodePicture {
		return nil, fmt.Errorf("-o dot draws one router, and was given %d", len(routers))
	}
	need := q.Need()
	need.Hooks = as == NodePicture
	if as == NodeRows {
		need = o.withDetails(need)
	}
	snaps, failed, err := readable(ctx, routers, need, nodes.Demand())
	if err != nil {
		return nil, err
	}
	rows, outcome, err := q.Answer(snaps...)
	if err != nil {
		return nil, err
	}
	noteUnread(&outcome, failed)
	printed := render.Rows[nodes.Row]{Sheet: view.Nodes(several), Items: rows}
	switch as {
	case NodeRows:
	case NodeTree:
		write := view.WriteTree
		if several {
			write = view.WriteTrees
		}
		printed.Text = func(w io.Writer, _ render.Options) error { return write(w, rows) }
	case NodePicture:
		const mostLegible = 500
		picture := view.NewPicture(snaps[0], rows)
		printed.Text = func(w io.Writer, _ render.Options) error { return picture.Write(w) }
		if picture.Len() > mostLegible {
			outcome.Warn("a picture of %d nodes is hard to read; select a part with names or --circuit", picture.Len())
		}
	}
	return &Report{outcome, printed}, printed.Sheet.Sort(rows, o.Sort)
}
