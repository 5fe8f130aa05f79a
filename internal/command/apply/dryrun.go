package apply

// This file makes the checks of a run, and none of its changes.

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/subfile"
)

// setUpColumns say how a circuit is built, which a billing system does not know.
const setUpColumns = subfile.Interface | subfile.FIB | subfile.Kind | subfile.VLANProto | subfile.Gateway

func (r *run) isBillingList() bool { return !r.Prune && !r.file.Columns.Has(setUpColumns) }

// DryRun compares the running kernel with a file, and adds why [Run] would refuse that file. It only reads, and takes no lock.
// A list from billing is there to be compared, so for that a refusal is only a warning.
func DryRun(ctx context.Context, k *kernel.Kernel, file *subfile.File, o Options) (*ask.Report, error) {
	r := newRun(k, file, o)
	defer r.close()
	graphErr, journalErr := r.openGraph(), r.recallJournal()
	if r.isBillingList() {
		r.file = file // What the journal adds would pass for billing's values.
	}
	c, err := r.compare(ctx)
	if err != nil {
		return nil, err
	}
	var repairs []repair
	if graphErr == nil {
		repairs, err = r.findLeftovers()
		if err != nil {
			return nil, err
		}
	}
	if r.hasJournal || len(repairs) > 0 {
		c.Warn("a run was cut short or has not ended; apply finishes its work first, and may then find other differences and faults")
	}
	switch {
	case len(repairs) > 0:
		// The checks take what is half built for somebody's, so their faults may go with it.
		for _, fault := range c.Faults {
			for line := range strings.Lines(fault.Error()) {
				c.Warn("%s", strings.TrimSuffix(line, "\n"))
			}
		}
		c.Faults, c.Status = nil, query.StatusNegative
	case len(c.Faults) == 0 && journalErr == nil: // The further checks rely on rows that have passed these.
		r.reportRefusal(c, r.rehearse(c, graphErr))
	}
	if journalErr != nil {
		r.reportRefusal(c, cmp.Or(graphErr, journalErr)) // Only root can read the journal, and graphErr says so.
	}
	return c.Report(), nil
}

// rehearse returns why a run would refuse to make the changes of a comparison.
func (r *run) rehearse(c *ask.Comparison, graphErr error) error {
	r.makePlan(c.Changes)
	if len(r.jobs) == 0 {
		return nil
	}
	if graphErr != nil {
		return graphErr
	}
	r.checkPlan()
	return r.faults.Err()
}

func (r *run) reportRefusal(c *ask.Comparison, refusal error) {
	switch {
	case refusal == nil:
	case errors.Is(refusal, iface.ErrNeedsRoot):
		c.Warn("only root can check whether apply could make these changes")
	case !r.isBillingList():
		c.Fail(refusal)
	default:
		firstReason, _, _ := strings.Cut(refusal.Error(), "\n")
		c.Warn("without --dry-run, apply would refuse this file: %s", firstReason)
	}
}
