package iface

// This file runs the commands of a batch, so that a second run changes nothing.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// Batch is the commands of one file, and how far they have got.
type Batch struct {
	// Name stands for the file in messages.
	Name     string
	Commands []Command
	// Failed, if set, gets the error of each command that fails, and the batch goes on.
	Failed func(error)
	// Done counts the commands that succeeded or had nothing to do. It may be read during the run.
	Done atomic.Int64
}

// Run carries out a batch. When ctx ends, the current command is finished, so
// that the error can say just how far the batch got.
func (e *Editor) Run(ctx context.Context, b *Batch) error {
	e.inBatch = true
	r := &batchRun{Editor: e, Batch: b, verdicts: map[*target]verdict{}}
	defer r.noteSkipped()
	p, err := r.plan(ctx)
	if err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}
	r.noteSwaps(p)
	failed := 0
	for _, l := range p.lines {
		err := errors.New("interrupted")
		if ctx.Err() == nil {
			err = r.runLine(l)
		}
		if err == nil {
			b.Done.Add(1)
			continue
		}
		if b.Failed == nil || ctx.Err() != nil || errors.Is(err, ErrNeedsRoot) {
			return errors.Join(r.at(l, err), fmt.Errorf("%s: stopped at line %d; %d of %d commands were done", b.Name, l.Line, b.Done.Load(), len(p.lines)))
		}
		failed++
		b.Failed(r.at(l, err))
	}
	if failed > 0 {
		return fmt.Errorf("%s: %d of %d commands were done, and %d failed", b.Name, b.Done.Load(), len(p.lines), failed)
	}
	return nil
}

// plan finds the interface of every line. It reads the whole router only if a line has a circuit.
func (r *batchRun) plan(ctx context.Context) (*plan, error) {
	p := newPlan()
	for i := range r.Commands {
		p.add(&r.Commands[i])
	}
	p.addDefaults()
	// One reading of a large router costs as much as about so many searches by name.
	const searchesPerReading = 64
	if len(p.lines) > searchesPerReading {
		r.kernel.Memorize(slices.ContainsFunc(p.lines, func(l line) bool { return l.target.goal.description != nil }))
	}
	if err := r.searchAll(ctx, p); err != nil || ctx.Err() != nil || !slices.ContainsFunc(p.lines, line.usesCircuit) {
		return p, err
	}
	snap, err := r.readAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Name, err)
	}
	p = p.withCircuits(newCircuitIndex(snap))
	return p, r.searchAll(ctx, p)
}

func (r *batchRun) searchAll(ctx context.Context, p *plan) error {
	for i := 0; i < len(p.lines) && ctx.Err() == nil; i++ {
		l := p.lines[i]
		if err := p.search(r.Editor, l.target); err != nil {
			return r.at(l, r.explain(l.Name, "reading it", err))
		}
	}
	return nil
}

// batchRun is a batch while it runs.
type batchRun struct {
	*Editor
	*Batch
	// applied counts the commands that were handed to the Editor.
	applied  int
	verdicts map[*target]verdict
	// These count the interfaces whose lines were skipped on an assumption, which the user is told.
	absent, renamed, undone tally
}

// verdict says whether an interface was as the batch would leave it. It holds until another command is applied.
type verdict struct {
	met     bool
	applied int
}

// tally holds the note on the first of some interfaces, and counts them all.
type tally struct {
	first string
	count int
}

func (t *tally) add(l line, format string, args ...any) {
	t.count++
	t.first = cmp.Or(t.first, fmt.Sprintf("line %d: %s", l.Line, fmt.Sprintf(format, args...)))
}

// noteSwaps tells of an exchange of two names, which a second run would undo.
func (r *batchRun) noteSwaps(p *plan) {
	for _, l := range p.lines {
		t := l.target
		other := p.initial[t.lastName()]
		if t.creation == nil && !t.destroyed && other != nil && other != t && !other.destroyed && other.lastName() == t.firstName() {
			r.listener.Note(fmt.Sprintf("%s: line %d: %s and %s swap their names, which every run of this batch does again", r.Name, l.Line, t.firstName(), t.lastName()))
			return
		}
	}
}

func (r *batchRun) noteSkipped() {
	for _, t := range []tally{r.absent, r.renamed, r.undone} {
		if t.count > 1 {
			t.first += fmt.Sprintf("; so with %d more", t.count-1)
		}
		if t.count > 0 {
			r.listener.Note(r.Name + ": " + t.first)
		}
	}
}

func (r *batchRun) at(l line, err error) error {
	return fmt.Errorf("%s: line %d: %w", r.Name, l.Line, err)
}

func (r *batchRun) runLine(l line) error {
	t := l.target
	switch {
	case (l.refusal == nil || errors.Is(l.refusal, errNoSuchCircuit)) && r.wasDestroyedBefore(l):
		return nil
	case l.refusal != nil:
		return l.refusal
	case t.found == notFound && t.superseded:
		return fmt.Errorf("an earlier run gave a name of %s to another interface, and it is not found as %s", t.firstName(), t.lastName())
	case t.found == notFound:
		return r.applyLine(l, l.Command)
	case r.needsNoChange(l):
		return nil
	case t.unproved:
		return fmt.Errorf("%s may or may not be what an earlier run made of %s, and is not as the batch would leave it; to change it, use that name alone",
			t.foundName(), t.firstName())
	}
	c, err := r.remainderOf(l)
	if err != nil {
		return err
	}
	return r.applyLine(l, c)
}

// applyLine carries out a line's command, or what is left of it.
func (r *batchRun) applyLine(l line, c *Command) error {
	r.applied++
	if l.byCircuit != nil {
		return r.applyTo(l.byCircuit, c)
	}
	return r.applyByName(c)
}

// wasDestroyedBefore reports whether a line is about an interface that the batch
// destroys in the end, and that is not there.
func (r *batchRun) wasDestroyedBefore(l line) bool {
	t := l.target
	if !t.destroyed || t.found != notFound || t.creation != nil && !t.superseded {
		return false
	}
	if _, judged := r.verdicts[t]; !judged {
		// A line can create an interface that it does not name, as "create epair0" does epair0b.
		r.verdicts[t] = verdict{met: t.superseded || !r.exists(l.Name)}
		if r.verdicts[t].met && !t.superseded {
			r.absent.add(l, "interface %s does not exist, and is taken to be destroyed already", l.Name)
		}
	}
	return r.verdicts[t].met
}

// needsNoChange reports whether a line's interface is as the whole batch would
// leave it. It looks again after any change, since a VLAN follows its parent.
func (r *batchRun) needsNoChange(l line) bool {
	t := l.target
	before, judged := r.verdicts[t]
	if judged && (!before.met || before.applied == r.applied) {
		return before.met
	}
	// If the interface cannot be read, its lines run and report the error.
	met, _ := t.meetsGoalAs(r.Editor, t.foundName())
	r.verdicts[t] = verdict{met, r.applied}
	switch {
	case judged || !met:
	case t.unproved:
		r.renamed.add(l, "%s is taken to be what an earlier run made of %s", t.foundName(), t.firstName())
	case t.goal.undoes:
		r.undone.add(l, "%s is already as the batch would leave it, so the lines that would change it and change it back were not run", t.foundName())
	}
	return met
}

// remainderOf returns a line's command without the creating and renaming that an earlier run did.
func (r *batchRun) remainderOf(l line) (*Command, error) {
	t, c := l.target, *l.Command
	c.steps = nil
	if l.nameIndex <= t.found {
		c.Name = t.foundName()
	}
	if c.Verb == Create {
		c.Verb = Set
		if wanted := vlanStep(l.wantedVLAN()); wanted.Parent != "" {
			switch have, err := r.readVLAN(c.Name); {
			case err != nil:
				return nil, fmt.Errorf("interface %s already exists, and %w", c.Name, err)
			case have.Parent == "":
				c.steps = append(c.steps, &wanted)
			case !t.plansVLAN(have), have.Protocol != wanted.Protocol && have.Protocol != t.goal.vlan.Protocol:
				return nil, fmt.Errorf("interface %s already exists, with %v", c.Name, (*vlanStep)(&have))
			}
		}
	}
	nameIndex := l.nameIndex
	for _, s := range l.steps {
		if _, renames := s.(renameStep); renames {
			nameIndex++
			if nameIndex <= t.found {
				continue
			}
		}
		c.steps = append(c.steps, s)
	}
	return &c, nil
}
