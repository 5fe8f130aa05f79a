// Package provision answers how a router's subscribers are set up, and how that differs from a subscriber file.
package provision

import (
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/router"
)

// Existing is a subscriber that the router has.
type Existing struct {
	subfile.Row
	Subscriber router.Subscriber
	// Foreign, if set, says why apply could not build it again. Its netgraph nodes are then never changed or removed.
	Foreign string
}

// Kind says how a subscriber differs.
type Kind uint8

// These are the kinds of change.
const (
	Add   Kind = iota + 1 // Add is in the file, and not on the router.
	Set                   // Set is on both, and differs in some columns.
	Move                  // Move has a description that the router has on another circuit.
	Extra                 // Extra is on the router, and not in the file.
)

// Change is one subscriber who is not as the file has it.
type Change struct {
	Kind Kind
	// Is is nil for Add.
	Is *Existing
	// Should is the file's row, with the values of Is in the columns that the file lacks. It is nil for Extra.
	Should *subfile.Row
	// Differs has the columns in which the two differ.
	Differs subfile.Columns
}
