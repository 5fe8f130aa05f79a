package subfile

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
)

// mostFaults is how many faults are named. One wrong column would otherwise give a message for every row.
const mostFaults = 20

// Faults collects what is wrong with the rows of a file.
type Faults struct {
	// File is the name of the file.
	File  string
	named []fault
	count int
}

type fault struct {
	line int
	error
}

// Add notes a fault in a row, and in a column of it unless that is zero.
func (f *Faults) Add(line int, column Columns, format string, args ...any) {
	f.count++
	if f.count > mostFaults {
		return
	}
	place := fmt.Sprintf("%s: row %d", f.File, line)
	if column != 0 {
		place += ", column " + column.String()
	}
	f.named = append(f.named, fault{line, fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))})
}

// Err returns the faults as one error, in the order of their rows, or nil.
func (f *Faults) Err() error {
	sorting.Stable(f.named, func(a, b fault) int { return a.line - b.line })
	var all []error
	for _, named := range f.named {
		all = append(all, named.error)
	}
	if f.count > mostFaults {
		all = append(all, fmt.Errorf("%s: and %d more", f.File, f.count-mostFaults))
	}
	return errors.Join(all...)
}
