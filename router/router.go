// Package router reads a FreeBSD router, live or from a capture, into a
// [Snapshot]: its neighbors, each with its interface, netgraph node and circuit.
//
// It is the whole that packages parse, ngbridge and join are the parts of, and
// every command of ngarp gets its data here. Open a [Router], say what you
// [Need], and read:
//
//	r, err := router.Open() // or router.OpenCapture(paths...)
//	defer r.Close()
//	snap, err := r.Read(ctx, router.Need{Circuits: true})
//
// A snapshot says which of its parts are whole, so check [Snapshot.Gaps] before
// you take the lack of something for a fact.
package router

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/source"
)

// Router is an open kernel or capture. It is safe for concurrent use, and its
// readings take turns.
type Router struct {
	mu      sync.Mutex
	source  source.Source // source is nil once the Router is closed.
	release func()
}

// OpenCapture opens the files of one router. A path is a capture, a folder of
// dumps, or any single file that ngarp's --from option takes.
func OpenCapture(paths ...string) (*Router, error) {
	if len(paths) == 0 {
		return nil, errors.New("a capture needs at least one path")
	}
	recording := new(capture.Recording)
	for _, path := range paths {
		if err := recording.AddPath(path); err != nil {
			return nil, err
		}
	}
	return FromSource(recording), nil
}

// FromSource returns the Router behind one of ngarp's internal sources. It is
// for ngarp's own commands, which have more kinds of input than paths. Other
// programs use [Open] or [OpenCapture].
func FromSource(src source.Source) *Router { return &Router{source: src} }

// Close lets go of the kernel or of the capture's memory. Snapshots stay valid.
func (r *Router) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.release != nil {
		r.release()
	}
	r.source, r.release = nil, nil
	return nil
}

// Read reads the router once. It returns an error only if there is nothing to
// show; whatever is missing from a snapshot is in [Snapshot.Gaps]. The context
// is looked at between the steps of a reading, none of which waits for ever.
func (r *Router) Read(ctx context.Context, need Need) (*Snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.source == nil {
		return nil, fs.ErrClosed
	}
	return read(ctx, r.source, planFor(need))
}
