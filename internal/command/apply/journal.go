package apply

// This file keeps what a file says nothing about from being lost to a kill.
//
// Some changes take away more than the file gives back: a new gateway takes the routes with it, which a
// file need not list. Before any such change, the whole rows of those subscribers are written to a
// journal. A run that finds one takes from it the columns that its file lacks, and refuses a file that lacks a row.
//
// A description that two interfaces share makes no move. A kill can leave it on only one of them, whom the
// next run would then move to another customer's circuit. So the journal also says which descriptions were shared.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/plumbing/atomicfile"
	"github.com/ngarp/ngarp/internal/plumbing/safefile"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/subfile"
)

// runFolder is emptied at boot, when the router loses its subscribers too. A rescue system may lack it.
const runFolder = "/var/run"

// JournalPath returns where the journal of the caller's network stack is kept.
func JournalPath(k *kernel.Kernel) (string, error) { return journalIn(runFolder, k) }

func journalIn(folder string, k *kernel.Kernel) (string, error) {
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		folder = os.TempDir()
	}
	jailed, err := k.Setting("security.jail.jailed")
	if err != nil || jailed == 0 {
		return filepath.Join(folder, "ngarp-apply.csv"), err
	}
	// Jails may share their files, and none is told its own name or number. But each
	// vnet has an lo0, and since FreeBSD 14 no two interfaces of a machine have one index.
	index, err := k.Index("lo0")
	if err != nil {
		return "", fmt.Errorf("asking lo0, whose index names a jail's journal: %w", err)
	}
	return filepath.Join(folder, fmt.Sprintf("ngarp-apply-vnet%d.csv", index)), nil
}

var journalKind = atomicfile.Kind{Mode: atomicfile.Private, Recognize: func(io.Reader) error { return nil }}

// sharedHeader heads a column that repeats each description that was shared. A journal with none lacks the column.
const sharedHeader = "shared_description"

// needsJournal reports whether the job passes through a state from which the file alone would lead to another end.
func (j *job) needsJournal() bool {
	switch {
	case j.want == nil:
		return false
	case j.want.Recalled != 0, j.SharesDescription:
		return true
	case j.Is == nil:
		return j.want.IsVLAN // It is down at first, like one that is suspended.
	}
	return j.places || j.reroutes() || j.car == 0 && j.Differs.Has(limitColumns)
}

func (r *run) writeJournal() error {
	var rows []subfile.Row
	for _, j := range r.jobs {
		if j.needsJournal() {
			row := *j.want
			row.DescriptionWasShared = j.SharesDescription
			if j.Is != nil && !j.destroys {
				row.Interface = cmp.Or(row.Interface, j.Is.Interface)
			}
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	var text bytes.Buffer
	if err := formatJournal(&text, rows); err != nil {
		return err
	}
	if err := journalKind.Write(r.Journal, text.Bytes()); err != nil {
		return fmt.Errorf("nothing was changed, since the journal cannot be written: %w", err)
	}
	r.hasJournal = true
	return nil
}

func formatJournal(w io.Writer, rows []subfile.Row) error {
	if !slices.ContainsFunc(rows, func(row subfile.Row) bool { return row.DescriptionWasShared }) {
		return subfile.Write(w, rows)
	}
	return subfile.Write(w, rows, render.Column[subfile.Row]{Key: sharedHeader, Write: func(c *render.Cell, row *subfile.Row) {
		if row.DescriptionWasShared {
			render.Text(c, row.Description)
		}
	}})
}

func parseJournal(name string, text []byte) (*subfile.File, error) {
	journal, err := subfile.Read(name, text, nil)
	if err != nil || !slices.Contains(journal.Ignored, sharedHeader) {
		return journal, err
	}
	shared, err := subfile.Read(name, text, []string{"description=" + sharedHeader})
	if err != nil {
		return nil, err
	}
	for i := range journal.Rows {
		journal.Rows[i].DescriptionWasShared = shared.Rows[i].Description != ""
	}
	return journal, nil
}

// readTrusted reads a file that no other user can have written or chosen.
func readTrusted(path string) ([]byte, error) {
	place, err := safefile.Find(path)
	if err != nil {
		return nil, err
	}
	defer place.Close()
	// Nothing is written, but only with this flag is a file refused that everyone can write to.
	file, err := place.Open(os.O_RDWR)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// readJournal returns nil if there is none.
func (r *run) readJournal() (journal *subfile.File, err error) {
	if r.Journal == "" {
		r.Journal, err = JournalPath(r.kernel)
		if err != nil {
			return nil, err
		}
	}
	text, err := readTrusted(r.Journal)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = safefile.Explain(r.Journal, err)
	if err == nil {
		journal, err = parseJournal(r.Journal, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\n%s is where a run that was cut short leaves its journal; remove it to go on without it", err, r.Journal)
	}
	r.hasJournal = true
	return journal, nil
}

func (r *run) recallJournal() error {
	journal, err := r.readJournal()
	if journal == nil {
		return err
	}
	byCircuit := map[string]*subfile.Row{}
	for i := range journal.Rows {
		byCircuit[journal.Rows[i].Circuit.String()] = &journal.Rows[i]
	}
	r.file = new(*r.file)
	r.file.Rows = slices.Clone(r.file.Rows)
	for i := range r.file.Rows {
		row := &r.file.Rows[i]
		circuit := row.Circuit.String()
		saved := byCircuit[circuit]
		// A row with another description may be another customer, who must not get this one's addresses.
		if saved == nil || r.file.Columns.Has(subfile.Description) && row.Description != saved.Description {
			continue
		}
		delete(byCircuit, circuit)
		row.Recalled, row.DescriptionWasShared = subfile.AllColumns&^r.file.Columns, saved.DescriptionWasShared
		if row.Interface == "" {
			row.Recalled |= subfile.Interface
		}
		row.Take(row.Recalled, saved)
	}
	if len(byCircuit) > 0 {
		const shown = 5
		lacking := query.Few(slices.Sorted(maps.Keys(byCircuit)), shown, func(circuit string) string { return circuit })
		return fmt.Errorf("an earlier run began to change %s, and %s has no such row with the same description; "+
			"first apply that run's file or, without --prune, its journal %s; or remove the journal to give up what it holds",
			lacking, r.file.Name, r.Journal)
	}
	return nil
}

func (r *run) removeJournal() error {
	if !r.hasJournal {
		return nil
	}
	if err := os.Remove(r.Journal); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
