package router

import (
	"bytes"
	"slices"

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
	// NoEntry means that packets have arrived, but that there is no fresh entry,
	// or that the address which was asked about has none.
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
	case s.About.IsValid() && !s.AboutRouter():
		return s.addressStatus()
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

// addressStatus is the status of the address that was asked about, on a link that is up.
func (s *Subscriber) addressStatus() Status {
	at := slices.IndexFunc(s.Entries, func(row join.Row) bool { return row.IP == s.About })
	counted := s.Interface.Knows(join.CountersFact)
	switch {
	case at >= 0 && s.Entries[at].Fresh():
		return Active
	case counted && s.Interface.Counters().InPackets == 0:
		return NeverHeard
	case at < 0 && (!s.Snapshot.Gaps.Whole(part.TableOf(s.About)) || s.Snapshot.filtered):
		return UnknownStatus
	case at < 0 || s.Entries[at].State != join.StateStatic:
		return NoEntry
	}
	// A static entry has only the counter for evidence, and that also counts what other hosts sent.
	isOtherHost := func(row join.Row) bool {
		return row.State != join.StateLocal && row.Flags&join.Published == 0 && len(row.MAC) > 0 && !bytes.Equal(row.MAC, s.Entries[at].MAC)
	}
	if !counted || slices.ContainsFunc(s.Entries, isOtherHost) {
		return UnknownStatus
	}
	return Active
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
