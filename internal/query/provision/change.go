// Package provision answers how a router's subscribers are set up, and how that differs from a subscriber file.
package provision

import (
	"fmt"
	"net/netip"
	"slices"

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
	// clash, if set, says what it has that an older subscriber has too.
	clash string
	// hasLearnedRoutes marks what may be an uplink, and no subscriber.
	hasLearnedRoutes bool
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

// String returns the word for the kind, such as "add".
func (k Kind) String() string { return [...]string{"", "add", "set", "move", "extra"}[k] }

// Change is one subscriber who is not as the file has it.
type Change struct {
	Kind Kind
	// Is is nil for Add.
	Is *Existing
	// Should is the file's row, with the values of Is in the columns that the file lacks. It is nil for Extra.
	Should *subfile.Row
	// Differs has the columns in which the two differ.
	Differs subfile.Columns
	// SharesDescription says that the description of Should is, or was, on several rows or on several interfaces.
	SharesDescription bool
}

// Row returns the file's row, or for an extra the router's.
func (c *Change) Row() *subfile.Row {
	if c.Should != nil {
		return c.Should
	}
	return &c.Is.Row
}

// Removes reports whether --prune takes the subscriber away.
func (c *Change) Removes() bool { return c.Kind == Extra && c.Is.Foreign == "" }

// Note says what keeps apply from making a change as usual, or what the cell of a column does not show.
func (c *Change) Note(column subfile.Columns) string {
	switch {
	case c.Is == nil:
		return ""
	case c.Is.Subscriber.Session():
		return fmt.Sprintf("session on %s, never changed", c.Is.Subscriber.Interface.Name)
	case c.Is.inexact.Has(column):
		return c.Is.whyInexact
	}
	return c.Is.Foreign
}

// Name names the subscriber in a message.
func (e *Existing) Name() string {
	if circuit := e.Subscriber.Port.Place(); circuit.Known() {
		return fmt.Sprintf("%s on %v", e.Subscriber.Interface.Name, circuit)
	}
	return string(e.Subscriber.Interface.Name)
}

// Has returns the cell that says what the subscriber has in a column where it differs from a row.
func (e *Existing) Has(column subfile.Columns, should *subfile.Row) string {
	switch {
	case column == subfile.Interface:
		return string(e.Subscriber.Interface.Name)
	case column == subfile.Circuit && e.Circuit.Equal(should.Circuit):
		return "" // It is unplugged.
	case column == subfile.IP && slices.Equal(e.IPs, should.IPs):
		return (&subfile.Row{IPs: e.Hosts}).Cell(column) // A host route is missing.
	}
	return e.Cell(column)
}
