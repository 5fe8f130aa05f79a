package apply

// This file keeps what a file says nothing about from being lost to a kill.
//
// Some changes take away more than the file gives back: a new gateway takes the routes with it, which a
// file need not list. Before any such change, the whole rows of those subscribers are written to a
// journal. A run that finds one takes from it the columns that its file lacks, and refuses a file that lacks a row.
//
// Two interfaces that share a description are never taken for a customer who moved. A kill can leave it on only one,
// whom the next run would then move to another customer's circuit. So the journal lists such descriptions too.

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/plumbing/atomicfile"
	"github.com/ngarp/ngarp/internal/plumbing/safefile"
	"github.com/ngarp/ngarp/internal/query"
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

// sharedTitle starts the line above the header that lists the shared descriptions. They are in hex, so that none can pass for a header.
const sharedTitle = "Descriptions that several subscribers had:"

// journal is what a run leaves for the next.
type journal struct {
	rows   []subfile.Row
	shared map[string]bool
}

func (j *journal) write(path string) error {
	var text bytes.Buffer
	if len(j.shared) > 0 {
		text.WriteString(sharedTitle)
		for _, description := range slices.Sorted(maps.Keys(j.shared)) {
			fmt.Fprintf(&text, " %x", description)
		}
		text.WriteString("\n")
	}
	if err := subfile.Write(&text, j.rows); err != nil {
		return err
	}
	return journalKind.Write(path, text.Bytes())
}

func parseJournal(name string, text []byte) (*journal, error) {
	file, err := subfile.Read(name, text, nil)
	if err != nil {
		return nil, err
	}
	j := &journal{rows: file.Rows, shared: map[string]bool{}}
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	if list, isTitle := strings.CutPrefix(string(firstLine), sharedTitle); isTitle {
		for word := range strings.FieldsSeq(list) {
			description, err := hex.DecodeString(word)
			if err != nil {
				return nil, fmt.Errorf("%s: row 1: %.20q is not a description in hex", name, word)
			}
			j.shared[string(description)] = true
		}
	}
	return j, nil
}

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
	saved := journal{shared: map[string]bool{}}
	maps.Copy(saved.shared, r.stillShared)
	for _, j := range r.jobs {
		needsRow := j.needsJournal()
		if j.SharesDescription && (r.file.Columns.Has(subfile.Description) || needsRow) {
			saved.shared[j.want.Description] = true
		}
		if needsRow {
			row := *j.want
			if j.Is != nil && !j.destroys {
				row.Interface = cmp.Or(row.Interface, j.Is.Interface)
			}
			saved.rows = append(saved.rows, row)
		}
	}
	if len(saved.rows)+len(saved.shared) == 0 {
		return nil
	}
	if err := saved.write(r.Journal); err != nil {
		return fmt.Errorf("nothing was changed, since the journal cannot be written: %w", err)
	}
	r.hasJournal = true
	return nil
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
func (r *run) readJournal() (saved *journal, err error) {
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
		saved, err = parseJournal(r.Journal, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\n%s is where a run that was cut short leaves its journal; remove it to go on without it", err, r.Journal)
	}
	r.hasJournal = true
	return saved, nil
}

func (r *run) recallJournal() error {
	earlier, err := r.readJournal()
	if earlier == nil {
		return err
	}
	byCircuit := map[string]*subfile.Row{}
	for i := range earlier.rows {
		byCircuit[earlier.rows[i].Circuit.String()] = &earlier.rows[i]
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
		row.Recalled = subfile.AllColumns &^ r.file.Columns
		if row.Interface == "" {
			row.Recalled |= subfile.Interface
		}
		row.Take(row.Recalled, saved)
	}
	r.stillShared = maps.Clone(earlier.shared)
	for i := range r.file.Rows {
		row := &r.file.Rows[i]
		row.DescriptionWasShared = earlier.shared[row.Description]
		delete(r.stillShared, row.Description)
	}
	if len(byCircuit) > 0 {
		return fmt.Errorf("an earlier run began to change %s, and %s has no such row with the same description; "+
			"first apply that run's file or, if it did not prune, its journal %s without --prune; or remove the journal to give up what it holds",
			few(maps.Keys(byCircuit)), r.file.Name, r.Journal)
	}
	return nil
}

// few lists some names for a message.
func few(names iter.Seq[string]) string {
	const shown = 5
	return query.Few(slices.Sorted(names), shown, func(name string) string { return name })
}

// removeJournal leaves what only the earlier run's own file can settle. A file that prunes replaces that one.
func (r *run) removeJournal() error {
	if !r.hasJournal {
		return nil
	}
	if len(r.stillShared) > 0 && !r.Prune {
		return (&journal{shared: r.stillShared}).write(r.Journal)
	}
	if err := os.Remove(r.Journal); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
