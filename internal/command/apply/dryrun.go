package apply

// This file makes the checks of a run, and none of its changes.

import (
	"context"
	"errors"
	"strings"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/subfile"
)

// setUpColumns say how a circuit is built, which a billing system does not know.
const setUpColumns = subfile.Interface | subfile.FIB | subfile.Kind | subfile.VLANProto | subfile.Gateway

// DryRun compares the running kernel with a file, and adds why [Run] would refuse that file. It only reads, and takes no lock.
// A list from billing is there to be compared, so for that a refusal is only a warning.
func DryRun(ctx context.Context, k *kernel.Kernel, file *subfile.File, o Options) (*ask.Report, error) {
	r := newRun(k, file, o)
	defer r.close()
	c, err := r.compare(ctx)
	if err != nil {
		return nil, err
	}
	if len(c.Faults) > 0 {
		return c.Report(), nil // The further checks rely on rows that have passed these.
	}
	switch refusal := r.rehearse(c); {
	case refusal == nil:
	case errors.Is(refusal, iface.ErrNeedsRoot):
		c.Warn("only root can check whether apply could make these changes")
	case o.Prune || file.Columns.Has(setUpColumns):
		c.Fail(refusal)
	default:
		c.Warn("without --dry-run, apply would refuse this file:")
		for line := range strings.Lines(refusal.Error()) {
			c.Warn("%s", strings.TrimSuffix(line, "\n"))
		}
	}
	return c.Report(), nil
}

// rehearse returns why a run would refuse to make the changes of a comparison.
func (r *run) rehearse(c *ask.Comparison) error {
	r.makePlan(c.Changes)
	if len(r.jobs) == 0 {
		return nil
	}
	if err := r.openGraph(); err != nil {
		return err
	}
	if _, err := r.readJournal(); err != nil {
		return err
	}
	repairs, err := r.findLeftovers()
	if err != nil {
		return err
	}
	if r.hasJournal || len(repairs) > 0 {
		c.Warn("a run was cut short or has not ended; apply finishes its work first, and may then find other differences and faults")
	}
	if len(repairs) > 0 {
		return nil // The checks would take what is half built for somebody's.
	}
	r.checkPlan()
	return r.faults.Err()
}
