// Package provision answers how a router's subscribers are set up, and how that differs from a subscriber file.
package provision

import (
	"net/netip"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// Existing is a subscriber that the router has.
type Existing struct {
	subfile.Row
	Subscriber router.Subscriber
	// Foreign, if set, says why apply could not build it again. Its netgraph nodes are then never changed or removed.
	Foreign string

	// Hosts, Entries and Routed are its static host routes, entries and other routes as the kernel has
	// them, in order. They can differ from what Row stands for, as after a run that was cut short.
	Hosts   []netip.Addr
	Entries []Entry
	Routed  []Route

	// inexact has the columns whose cells cannot say what it has, and whyInexact says why.
	inexact    subfile.Columns
	whyInexact string
	// unknown has the columns of which the reading does not tell.
	unknown subfile.Columns
	// spare marks a vlan(4) with no address. It is nobody's, until a row has its circuit.
	spare bool
}

// Entry is a static ARP or NDP entry.
type Entry struct {
	IP  netip.Addr
	MAC parse.MAC
}

// Route is a static route. Via is not valid if the prefix is on the link itself.
type Route struct {
	Prefix netip.Prefix
	Via    netip.Addr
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
