package router

import (
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Status says how a subscriber is doing.
type Status uint8

// These are the statuses.
const (
	// UnknownStatus means that the reading lacks what would decide it.
	UnknownStatus Status = iota
	// Active means a session, a fresh entry, or a static entry on a link that has received packets.
	Active
	// NoEntry means that packets have arrived, but that there is no fresh entry.
	NoEntry
	// NeverHeard means that the interface has received nothing since it was made.
	NeverHeard
	// Down means that the interface, or one between it and the trunk, is switched off or has no carrier.
	Down
	// TrunkDown means that the trunk is.
	TrunkDown
)

// String returns a word such as "no-entry", or nothing if the status is unknown.
func (s Status) String() string {
	names := [...]string{Active: "active", NoEntry: "no-entry", NeverHeard: "never-heard", Down: "down", TrunkDown: "trunk-down"}
	return names[s]
}

// Status returns the lowest thing that is wrong on the way from the trunk to the subscriber.
func (s *Subscriber) Status() Status {
	ifc := s.Interface
	switch {
	case s.Port.Outage == ngbridge.TrunkDown:
		return TrunkDown
	case s.Port.Outage == ngbridge.LinkDown, ifc.Knows(join.LinkFact) && !ifc.Up():
		return Down
	}
	static := false
	for i := range s.Entries {
		row := &s.Entries[i]
		if row.Fresh() {
			return Active
		}
		static = static || row.State == join.StateStatic && row.Flags&join.Published == 0
	}
	switch {
	case !ifc.Knows(join.CountersFact):
		return UnknownStatus
	case ifc.Counters().InPackets == 0:
		return NeverHeard
	case static:
		return Active // A static entry is never learned, so the counter is all the evidence there is.
	case !s.entriesAreWhole():
		return UnknownStatus
	}
	return NoEntry
}

// entriesAreWhole reports whether the subscriber is known to have no more entries than it shows.
func (s *Subscriber) entriesAreWhole() bool {
	tables := part.ARP
	for address := range s.Interface.Addresses() {
		if address.Prefix.Addr().Is6() {
			tables |= part.NDP
		}
	}
	return s.Snapshot.Gaps.Whole(tables) && !s.Snapshot.filtered
}
