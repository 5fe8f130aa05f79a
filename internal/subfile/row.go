// Package subfile is the subscriber file: a CSV file with a row for each subscriber, which
// export writes and apply reads. It is stored data that every later release must read.
package subfile

import (
	"net/netip"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Columns is a set of the file's columns.
type Columns uint16

// These are the columns, in the order in which export writes them.
const (
	Circuit Columns = 1 << iota
	Description
	Interface
	FIB
	Kind
	VLANProto
	Gateway
	IP
	MAC
	Routes
	LimitIn
	LimitOut
	State

	AllColumns Columns = 1<<iota - 1
)

// Has reports whether the set has any of some columns.
func (c Columns) Has(some Columns) bool { return c&some != 0 }

// Row is how one subscriber is set up. Its lists are sorted, but for the first of IPs in each family.
type Row struct {
	// Line is where the row starts in its file, or zero.
	Line int
	// Circuit is not known for a PPP user, whom Description then names.
	Circuit     ngbridge.Circuit
	Description string
	// Interface is a name to give the interface. If it is empty, the kernel's name stays.
	Interface string
	FIB       uint16
	// IsVLAN says that the interface is a vlan(4), and no ngeth.
	IsVLAN bool
	// Is8021ad says that the outer tag has that protocol, and not 802.1Q.
	Is8021ad bool
	// Gateways are the router's own addresses on the interface.
	Gateways []netip.Prefix
	// IPs are the subscriber's addresses. Each has a host route, unless the subnet of a gateway holds it.
	IPs []netip.Addr
	// MAC, if set, makes a static entry for each of IPs.
	MAC parse.MAC
	// Routes lead to the first of IPs in their family.
	Routes []netip.Prefix
	// LimitIn and LimitOut are bits a second, or zero for no limit.
	LimitIn, LimitOut uint64
	// Suspended says that the interface is switched off.
	Suspended bool
}

// File is a subscriber file that has been read, and checked against itself.
type File struct {
	Name string
	// Columns are those that it has. What the others stand for is left alone.
	Columns Columns
	Rows    []Row
	// Ignored are the headers that name no column.
	Ignored []string
}
