package join

import (
	"net/netip"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Line is an interface with its circuit and the entries behind it.
type Line struct {
	// Interface has the name, description, FIB and counters.
	Interface *Interface
	// Port has the node, the circuit or tunnel, and the path down. It is never nil.
	Port *ngbridge.Port
	// Entries are the interface's own, and those that a bridge has behind it.
	Entries []Row
	// Infrastructure marks an interface that is no subscriber's, such as a trunk.
	Infrastructure bool
}

// Lookup is the result of looking for the route to an address in one FIB.
type Lookup struct {
	Address netip.Addr
	// FIB is unknown only where a live kernel was asked about the caller's own.
	FIB FIB
	// Routes are the next hops of the longest match, and there are none if the
	// address has no route. A live kernel may give only the one that it would pick.
	Routes []parse.Route
}

// IsHost reports whether the row is another machine's, and not one of the router's own addresses or one that it answers for.
func (r *Row) IsHost() bool { return r.IP.IsValid() && r.State != StateLocal && r.Flags&Published == 0 }
