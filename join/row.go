package join

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Row is a neighbor, or the peer of a point-to-point interface.
type Row struct {
	// IP is not valid for the peer of a session that has only IPv6.
	IP        netip.Addr
	MAC       parse.MAC
	Interface *Interface     // Interface is nil if the one with Index has gone, or may have been replaced.
	Port      *ngbridge.Port // Port is nil if netgraph was not asked.
	Expires   Lifetime
	Index     uint16
	State     State
	Flags     Flags
	// Origin numbers the router that the row is from, where several are listed together.
	Origin uint16

	// learnable marks a static entry that the kernel would replace, as 14.0's arp -s leaves them.
	learnable bool
}

// Flags are the marks on an entry.
type Flags uint8

// These are the flags.
const (
	Published Flags = 1 << iota // Published means that the router answers for the address, as in proxy ARP.
	Router                      // Router means that the neighbor says that it is a router.
)

func flagsOf(n *parse.Neighbor) (flags Flags) {
	if n.Flags&parse.RouteAnnounce != 0 {
		flags |= Published
	}
	if n.Flags&parse.RouteGateway != 0 {
		flags |= Router
	}
	return flags
}

// Learned reports whether the kernel heard the entry from the wire.
func (r *Row) Learned() bool {
	return r.State != StateLocal && r.State != StateStatic && r.State != StateIncomplete && r.State != StatePeer
}

// IsFixed reports whether the entry is static, and stays as it is whoever else answers for its address.
func (r *Row) IsFixed() bool { return r.State == StateStatic && !r.learnable }

// Circuit returns the row's circuit, which may be unknown.
func (r *Row) Circuit() ngbridge.Circuit {
	if r.Port == nil {
		return ngbridge.Circuit{}
	}
	return r.Port.Circuit
}

// Up reports whether the row's interface is switched on and not known to lack
// carrier, and likewise each interface below it, down to the trunk.
func (r *Row) Up() bool {
	return r.Interface != nil && r.Interface.Up() && (r.Port == nil || r.Port.Outage == ngbridge.NoOutage)
}

// Owner returns the interface that the row belongs to. That is its own, unless that is an
// if_bridge and the member that the host is behind is known. It is nil if the row has none.
func (r *Row) Owner() *Interface {
	if r.Interface == nil || r.Interface.Details == nil || r.Port == nil || r.Port.Member == nil {
		return r.Interface
	}
	return cmp.Or(r.Interface.Details.members.ByIndex(r.Port.Member.Index), r.Interface)
}

// Description returns the description of the row's [Row.Owner], or failing that of its own interface.
func (r *Row) Description() string { return cmp.Or(r.Owner().Description(), r.Interface.Description()) }

// InterfaceName returns the name of the row's interface, or nil.
func (r *Row) InterfaceName() []byte {
	if r.Interface == nil {
		return nil
	}
	return r.Interface.Name
}

// State says what kind of entry a row is, and how fresh.
type State uint8

// These are the states. Of local, static and incomplete, a row has the first that applies.
const (
	StateUnknown    State = iota // StateUnknown is a learned entry whose dump has no state or no clock.
	StateLocal                   // StateLocal is an address of the router itself.
	StateStatic                  // StateStatic is an entry that was set by hand, and never expires.
	StateIncomplete              // StateIncomplete is an address that was asked for, with no answer so far.
	StateReachable               // StateReachable is a host that was heard lately.
	StateStale                   // StateStale is an IPv6 host that has not been confirmed lately.
	StateDelay                   // StateDelay is a stale IPv6 host that the kernel is about to probe.
	StateProbe                   // StateProbe is an IPv6 host that the kernel is asking again.
	StateExpired                 // StateExpired is an entry whose time has run out, and that is not yet removed.
	StatePeer                    // StatePeer is the far end of a point-to-point interface, which needs no entry.
)

var stateNames = [...]string{"unknown", "local", "static", "incomplete", "reachable", "stale", "delay", "probe", "expired", "peer"}

// String returns the word that [ParseState] takes, such as "reachable".
func (s State) String() string {
	return stateNames[s]
}

// ParseState returns the state with a name.
func ParseState(name string) (State, error) {
	if i := slices.Index(stateNames[:], strings.ToLower(name)); i >= 0 {
		return State(i), nil
	}
	return 0, fmt.Errorf("%q is no state; the states are %s", name, strings.Join(stateNames[:], ", "))
}
