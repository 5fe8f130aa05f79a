package ask

import (
	"context"
	"errors"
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
func Nodes(ctx context.Context, r *router.Router, request nodes.Request, as NodesView, o Output) (*Report, error) {
	q, err := nodes.Prepare(request)
	if err := errors.Join(err, checkKeys(view.Nodes(""), o)); err != nil {
		return nil, err
	}
	need := q.Need()
	need.Hooks = as == NodePicture
	if as == NodeRows {
		need = o.withDetails(need)
	}
	snap, err := r.Read(ctx, need)
	if err != nil {
		return nil, err
	}
	rows, outcome, err := q.Answer(snap)
	if err != nil {
		return nil, err
	}
	printed := render.Rows[nodes.Row]{Sheet: view.Nodes(snap.Router), Items: rows}
	switch as {
	case NodeRows:
	case NodeTree:
		printed.Text = func(w io.Writer, _ render.Options) error { return view.WriteTree(w, rows) }
	case NodePicture:
		const mostLegible = 500
		picture := view.NewPicture(snap, rows)
		printed.Text = func(w io.Writer, _ render.Options) error { return picture.Write(w) }
		if picture.Len() > mostLegible {
			outcome.Warn("a picture of %d nodes is hard to read; select a part with names or --circuit", picture.Len())
		}
	}
	return &Report{outcome, printed}, printed.Sheet.Sort(rows, o.Sort)
}
