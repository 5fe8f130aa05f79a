package apply

// This file keeps what a file says nothing about from being lost to a kill.
//
// Some changes take away more than the file gives back: a new gateway takes the routes with it, which a
// file need not list. Before any such change, the whole rows of those subscribers are written to a
// journal. A run that finds one takes from it the columns that its file lacks.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/ngarp/ngarp/internal/plumbing/atomicfile"
	"github.com/ngarp/ngarp/internal/subfile"
)

// JournalPath is in the folder that FreeBSD empties at boot, when the router loses its subscribers too.
const JournalPath = "/var/run/ngarp-apply.csv"

var journalKind = atomicfile.Kind{Mode: atomicfile.Private, Recognize: func(io.Reader) error { return nil }}

// needsJournal reports whether the job passes through a state that a file with fewer columns would leave alone.
func (j *job) needsJournal() bool {
	switch {
	case j.want == nil:
		return false
	case j.want.Recalled != 0:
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
	if err := subfile.Write(&text, rows); err != nil {
		return err
	}
	if err := journalKind.Write(r.Journal, text.Bytes()); err != nil {
		return fmt.Errorf("nothing was changed, since the journal cannot be written: %w", err)
	}
	return nil
}

func (r *run) recallJournal() error {
	text, err := os.ReadFile(r.Journal)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var journal *subfile.File
	if err == nil {
		journal, err = subfile.Read(r.Journal, text, nil)
	}
	if err != nil {
		return fmt.Errorf("%w\n%s is the journal of a run that was cut short; remove it to go on without it", err, r.Journal)
	}
	byCircuit := map[string]*subfile.Row{}
	for i := range journal.Rows {
		byCircuit[journal.Rows[i].Circuit.String()] = &journal.Rows[i]
	}
	r.file = new(*r.file)
	r.file.Rows = slices.Clone(r.file.Rows)
	for i := range r.file.Rows {
		row := &r.file.Rows[i]
		saved := byCircuit[row.Circuit.String()]
		if saved == nil {
			continue
		}
		row.Recalled = subfile.AllColumns &^ r.file.Columns
		if row.Interface == "" {
			row.Recalled |= subfile.Interface
		}
		row.Take(row.Recalled, saved)
	}
	return nil
}

func (r *run) removeJournal() error {
	if err := os.Remove(r.Journal); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
