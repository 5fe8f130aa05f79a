// Package apply makes a router's subscribers match a subscriber file.
//
// A run reads the router, checks every row, and then does one job for each subscriber who differs. It may
// be killed between any two calls. leftovers.go and journal.go say how the next run then finishes the work.
package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Options say how a file is applied.
type Options struct {
	// Prune removes the subscribers that the file lacks, up to MaxRemove, which may be [provision.NoMaxRemove].
	Prune     bool
	MaxRemove int
	// Output says whether a very large routing table is walked. Its columns are checked before any change.
	Output ask.Output
	// Journal, if set, replaces [JournalPath].
	Journal string
	// Progress, if set, hears how many of the changes are done.
	Progress func(done, all int)
}

// Result is what a run did.
type Result struct {
	// Done has the changes that were made, and Left the differences that are only reported: extras and sessions.
	Done, Left []provision.Change
	// Notes are things that the user should know, and that are no failure.
	Notes []string
}

// ErrRunning is the cause when another run has not ended.
var ErrRunning = errors.New("another ngarp apply is running")

// lockName is the name of a run's netgraph socket. No two nodes can have one name, and this node ends with its process.
const lockName = "ngarp_apply"

// run is the state of one [Run] or [DryRun].
type run struct {
	Options
	Result
	file   *subfile.File
	kernel *kernel.Kernel
	graph  *kernel.Netgraph
	editor *iface.Editor
	tables map[uint16]*kernel.Table
	// hasJournal says that the run has read or written one.
	hasJournal bool
	// stillShared has the journal's shared descriptions that no row of the file has.
	stillShared map[string]bool
	// waitedInVain says that a static entry was refused for longer than its route can take, so later ones do not wait.
	waitedInVain bool

	snap     *router.Snapshot
	existing []provision.Existing
	faults   subfile.Faults
	plan
}

// Run makes the router match a file. If the file is refused, only what a killed run left has been cleared up. If a subscriber's
// change fails, the others are still made. When ctx ends, the subscribers that were begun are finished, and all moves if one was.
func Run(ctx context.Context, k *kernel.Kernel, file *subfile.File, o Options) (Result, error) {
	r := newRun(k, file, o)
	err := r.lock()
	if err == nil {
		err = r.prepare(ctx)
	}
	if err == nil {
		err = r.carryOut(ctx)
	}
	r.close()
	return r.Result, err
}

func newRun(k *kernel.Kernel, file *subfile.File, o Options) *run {
	r := &run{Options: o, file: file, kernel: k, tables: map[uint16]*kernel.Table{}, faults: subfile.Faults{File: file.Name}}
	r.editor = iface.NewEditor(k, iface.Listener{Note: func(text string) { r.Notes = append(r.Notes, text) }})
	return r
}

func (r *run) openGraph() (err error) {
	r.graph, err = r.kernel.Netgraph()
	switch {
	case errors.Is(err, kernel.EPERM):
		return iface.ErrNeedsRoot
	case errors.Is(err, kernel.EAFNOSUPPORT):
		return errors.New("apply needs netgraph; load it with: kldload ng_socket ng_ether")
	}
	return err
}

func (r *run) lock() error {
	if err := r.openGraph(); err != nil {
		return err
	}
	err := r.graph.SetName(ngbridge.Address{}, lockName)
	if errors.Is(err, kernel.EADDRINUSE) {
		return ErrRunning
	}
	return err
}

func (r *run) close() {
	r.editor.Close()
	for _, table := range r.tables {
		table.Close()
	}
	if r.graph != nil {
		r.graph.Close()
	}
}

// compare reads the router. The faults of the file are in the comparison.
func (r *run) compare(ctx context.Context) (*ask.Comparison, error) {
	request := ask.ApplyRequest{File: r.file, Prune: r.Prune, MaxRemove: r.MaxRemove}
	c, err := ask.Compare(ctx, router.FromSource(live.Source{Kernel: r.kernel}), request, r.Output)
	if err == nil {
		r.snap, r.existing = c.Snapshot, c.Existing
	}
	return c, err
}

// prepare makes the plan, or says why the file cannot be applied.
func (r *run) prepare(ctx context.Context) error {
	if err := r.recallJournal(); err != nil {
		return err
	}
	c, err := r.compare(ctx)
	if err != nil {
		return err
	}
	cleared, err := r.clearLeftovers()
	if err != nil {
		return fmt.Errorf("clearing up after a run that was cut short: %w", err)
	}
	if cleared {
		c, err = r.compare(ctx)
		if err != nil {
			return err
		}
	}
	r.Notes = append(r.Notes, c.Warnings...)
	if len(c.Faults) > 0 {
		return errors.Join(c.Faults...)
	}
	r.makePlan(c.Changes)
	r.checkPlan()
	return r.faults.Err()
}
