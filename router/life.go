package router

import (
	"bytes"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
)

// judged returns the subscriber as its status sees it. To ask about the router's own address is to ask about the whole line.
func (s *Subscriber) judged() Subscriber {
	judged := *s
	if s.About.IsValid() && s.AboutRouter() {
		judged.About = netip.Addr{}
	}
	return judged
}

// isAbout reports whether an address counts for the status. All do, unless one was asked about.
func (s *Subscriber) isAbout(ip netip.Addr) bool { return !s.About.IsValid() || ip == s.About }

// isCustomer reports whether an entry is of a host or a session, and not of this router or of a CARP or VRRP address.
func isCustomer(row *join.Row) bool {
	return (row.IsHost() || row.State == join.StatePeer) && !join.IsVirtual(row.MAC)
}

// ProbeOf returns what came of asking for an address, or nil if it was not asked for.
func (s *Subscriber) ProbeOf(ip netip.Addr) *join.Probe {
	probes := s.Interface.Probes()
	if at := slices.IndexFunc(probes, func(p join.Probe) bool { return p.IP == ip }); at >= 0 {
		return &probes[at]
	}
	return nil
}

func (s *Subscriber) answers(ip netip.Addr) bool {
	p := s.ProbeOf(ip)
	return p != nil && len(p.MAC) > 0
}

func (s *Subscriber) isSilent(ip netip.Addr) bool {
	p := s.ProbeOf(ip)
	return p != nil && len(p.MAC) == 0
}

// uses reports whether a customer is known to use an entry's address. Where another address has
// answered, one that was asked for and is silent is only what the customer used before.
func (s *Subscriber) uses(row *join.Row) bool {
	if !isCustomer(row) {
		return false
	}
	sameFamilyAnswers := func(p join.Probe) bool { return len(p.MAC) > 0 && p.IP.Is4() == row.IP.Is4() && isRoutable(p.IP) }
	if s.ProbeOf(row.IP) != nil && slices.ContainsFunc(s.Interface.Probes(), sameFamilyAnswers) {
		return s.answers(row.IP)
	}
	return s.Snapshot.Clock.Fresh(row) || row.State == join.StateStatic
}

// Answered reports whether the subscriber answered a probe, and whether it was probed at all.
func (s *Subscriber) Answered() (answered, probed bool) {
	judged := s.judged()
	for _, p := range s.Interface.Probes() {
		if judged.isAbout(p.IP) && !join.IsVirtual(p.MAC) {
			answered, probed = answered || len(p.MAC) > 0, true
		}
	}
	return answered, probed
}

// AnswerWasLost reports whether an answer to a probe reached the trunk, and not the subscriber's interface.
func (s *Subscriber) AnswerWasLost() bool {
	return slices.ContainsFunc(s.Interface.Probes(), func(p join.Probe) bool { return p.Lost })
}

// Heard returns how long before the reading the subscriber was last heard, if a probe or an entry's timer tells.
func (s *Subscriber) Heard() (ago time.Duration, known bool) {
	if answered, _ := s.Answered(); answered {
		return 0, true
	}
	judged := s.judged()
	for i := range s.Entries {
		row := &s.Entries[i]
		age, told := s.Snapshot.Clock.Age(row)
		if told && isCustomer(row) && judged.isAbout(row.IP) && (!known || age < ago) {
			ago, known = age, true
		}
	}
	return ago, known
}

// Since returns when the subscriber's interface was made. A session began no earlier, and may have begun
// much later, since mpd5 keeps the interface of a static bundle from call to call.
func (s *Subscriber) Since() (made time.Time, known bool) {
	clock := s.Snapshot.Clock
	return time.Unix(clock.Unix-clock.Uptime+int64(s.Interface.Epoch), 0).UTC(), s.Snapshot.Gaps.Has(part.Clocks) && s.Interface.Knows(join.CountersFact)
}

// Age returns how long before the reading that was.
func (s *Subscriber) Age() time.Duration {
	return time.Duration(max(s.Snapshot.Clock.Uptime-int64(s.Interface.Epoch), 0)) * time.Second
}

// Unchanged returns how long before the reading the interface last changed. A session began no later than that.
// It is not known if the time lies outside the interface's life, as it may once the wall clock has been set.
func (s *Subscriber) Unchanged() (ago time.Duration, known bool) {
	const rounding = 2 * time.Second
	changed, known := s.Interface.LastChange()
	ago = time.Duration(s.Snapshot.Clock.Unix-changed) * time.Second
	return min(max(ago, 0), s.Age()), known && s.Snapshot.Gaps.Has(part.Clocks) && ago >= -rounding && ago <= s.Age()+rounding
}

// signOfLife returns the status of a line on which no fault was found. A probe outweighs an entry, which may be hours old.
func (s *Subscriber) signOfLife() Status {
	answered, probed := s.Answered()
	counted := s.Interface.Knows(join.CountersFact)
	var fresh, static, ageUnknown bool
	for i := range s.Entries {
		if row := &s.Entries[i]; isCustomer(row) && s.isAbout(row.IP) {
			_, told := s.Snapshot.Clock.Age(row)
			fresh = fresh || s.Snapshot.Clock.Fresh(row)
			static = static || row.State == join.StateStatic
			ageUnknown = ageUnknown || row.State == join.StateStale && !told
		}
	}
	switch {
	case answered, fresh && !probed:
		return Active
	case counted && !fresh && s.Interface.Counters().InPackets == 0:
		return NeverHeard
	case probed:
		return NoAnswer
	case counted && static && !s.aboutOneOfSeveralHosts():
		return Active // A static entry is never learned, so the counter is all the evidence there is.
	case s.About.IsValid() && (static || ageUnknown || s.aboutMayBeHidden()):
		return UnknownStatus
	case s.About.IsValid():
		return NoEntry
	case !counted || ageUnknown || !s.entriesAreWhole():
		return UnknownStatus
	}
	return NoEntry
}

func (s *Subscriber) entryOf(ip netip.Addr) *join.Row {
	if at := slices.IndexFunc(s.Entries, func(row join.Row) bool { return row.IP == ip }); at >= 0 && ip.IsValid() {
		return &s.Entries[at]
	}
	return nil
}

// aboutOneOfSeveralHosts reports whether other hosts than the one that was asked about raise the interface's counter too.
func (s *Subscriber) aboutOneOfSeveralHosts() bool {
	asked := s.entryOf(s.About)
	return asked != nil && slices.ContainsFunc(s.Entries, func(row join.Row) bool {
		return row.IsHost() && len(row.MAC) > 0 && !bytes.Equal(row.MAC, asked.MAC)
	})
}

// aboutMayBeHidden reports whether the address that was asked about may have an entry that the reading lacks.
func (s *Subscriber) aboutMayBeHidden() bool {
	return s.entryOf(s.About) == nil && (!s.Snapshot.Gaps.Whole(part.TableOf(s.About)) || s.Snapshot.filtered)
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
