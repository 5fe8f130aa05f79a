package history

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Stay is a time throughout which one holder is known to have had an entry or a route. The
// holder may have had it for longer, in a time that the input does not cover.
type Stay struct {
	From, Until time.Time
	watchlog.Holder
	// Prefix is valid if the stay is that of a route.
	Prefix netip.Prefix
	FIB    join.FIB
	Router string
	Proof  Proof
	// IsLocal says that the address is the router's own.
	IsLocal bool
	// Unconfirmed says that the circuit rests on a name, and not on the node's own answer.
	Unconfirmed bool
	// Ongoing says that the stay had not ended where the input about its router ends.
	Ongoing bool

	fit match.Rank
	// isDisputed says that an entry and a route name different customers in the time that is asked about.
	isDisputed bool
	// isShared says that another interface had an entry for the address in the same FIB in that time.
	isShared bool
	// hasOldName says that the stay reaches into the last minute of a run of format 1, and that this minute is asked about.
	hasOldName bool
	// isTakenOver says that the stay begins with a table that its run took over from the one before.
	isTakenOver bool
	// openAt is the end of the run, if the entry was still there. It is after Until if the name was not confirmed so long.
	openAt time.Time
}

// stayOf returns a stay of one instant. The router's own address gets no description or
// circuit, since those of its interface would name a customer who does not have that address.
func stayOf(h watchlog.Holder, state, router string, at time.Time) Stay {
	s := Stay{From: at, Until: at, Holder: h, Router: router, IsLocal: state == join.StateLocal.String()}
	if s.IsLocal {
		s.Description, s.Tunnel, s.Trunk, s.Tags = "", netip.Addr{}, "", nil
	}
	return s
}

// Proof says how a stay is known.
type Proof uint8

// These are the proofs.
const (
	// Logged means that a log vouches for the whole stay.
	Logged Proof = iota
	// Captured means that a capture has the entry. Its clock has whole seconds.
	Captured
	// Glimpsed means that the entry was noticed at From, and may have gone by then.
	Glimpsed
)

// Note returns what a reader must know about a stay that is not simply a neighbor's in a log.
func (s *Stay) Note() string {
	var notes []string
	add := func(when bool, note string) {
		if when {
			notes = append(notes, note)
		}
	}
	add(s.IsLocal, "the router's own address")
	add(s.Prefix.IsValid(), "by a route")
	add(s.isDisputed, "the entry and the route name different customers")
	add(s.isShared, "another interface had the address too")
	add(s.Unconfirmed && !s.IsLocal, "the circuit is unconfirmed")
	add(s.hasOldName, "the name and circuit are unconfirmed in the last minute")
	add(s.Proof == Captured, "from a capture")
	add(s.Proof == Glimpsed, "noticed then; the exact time is not known")
	return strings.Join(notes, "; ")
}

// Duration returns for how long the stay is proven.
func (s *Stay) Duration() time.Duration { return s.Until.Sub(s.From) }

// isNamed reports whether the stay has something whose change the kernel does not announce.
func (s *Stay) isNamed() bool { return s.Description != "" || s.Trunk != "" || s.Prefix.IsValid() }

// Circuit returns the stay's circuit, which may be unknown.
func (s *Stay) Circuit() ngbridge.Circuit {
	return ngbridge.Circuit{Trunk: string(s.Trunk), Tags: s.Tags}
}

func (s *Stay) span() span { return span{s.From, s.Until} }

// during returns the stay for a part of its time.
func (s Stay) during(part span) Stay {
	if part.until.Before(s.Until) {
		s.openAt, s.hasOldName = time.Time{}, false
	}
	s.From, s.Until = part.from, part.until
	return s
}

// reach returns the times that the stay answers for. A capture's clock has whole seconds.
func (s *Stay) reach() span {
	if s.Proof == Captured {
		return span{s.From, s.Until.Add(time.Second - tick)}
	}
	return s.span()
}

func (s *Stay) distance(asked span) time.Duration {
	return max(s.From.Sub(asked.until), asked.from.Sub(s.Until), 0)
}

// String describes the stay in one line of a message.
func (s Stay) String() string {
	words := []string{FormatTime(s.From)}
	add := func(when bool, format string, value any) {
		if when {
			words = append(words, fmt.Sprintf(format, value))
		}
	}
	add(s.Until.After(s.From), "to %s", FormatTime(s.Until))
	add(s.IP.IsValid(), "%v", s.IP)
	add(s.Prefix.IsValid(), "route %v", s.Prefix)
	add(s.MAC != "", "%s", s.MAC)
	add(s.Description != "", "%q", s.Description)
	add(s.Interface != "", "on %s", s.Interface)
	add(s.Trunk != "", "circuit %v", s.Circuit())
	add(s.Tunnel.IsValid(), "tunnel %v", s.Tunnel)
	add(true, "of %s", s.Router)
	return strings.Join(words, " ")
}

// markShared marks the entries of one address that overlap in one routing table. The stays are in order of their start.
// The kernel allows that, and a log that has lost the end of a stay looks the same.
func markShared(stays []Stay, asked span) {
	type table struct {
		router string
		fib    join.FIB
	}
	lastToEnd := map[table]*Stay{}
	for i := range stays {
		s := &stays[i]
		if s.IsLocal || s.Prefix.IsValid() || s.Proof != Logged {
			continue
		}
		other := lastToEnd[table{s.Router, s.FIB}]
		if other != nil && other.Interface != s.Interface && other.Until.After(s.From) && s.span().within(other.span()).overlaps(asked) {
			s.isShared, other.isShared = true, true
		}
		if other == nil || s.Until.After(other.Until) {
			lastToEnd[table{s.Router, s.FIB}] = s
		}
	}
}

func compareHolders(a, b *Stay) int {
	return cmp.Or(
		cmp.Compare(a.Router, b.Router), a.IP.Compare(b.IP), cmp.Compare(a.MAC, b.MAC), cmp.Compare(a.Interface, b.Interface),
		cmp.Compare(a.Description, b.Description), cmp.Compare(a.Trunk, b.Trunk), slices.Compare(a.Tags, b.Tags), a.Tunnel.Compare(b.Tunnel),
		a.Prefix.Compare(b.Prefix), cmp.Compare(a.FIB.Number, b.FIB.Number),
	)
}

// merge makes one of the stays of a holder that touch, as they do across the
// rotation of a log or if a file was given twice. It bridges no gap but the one
// between a run's last confirmation and its end, if the next run starts then and confirms the same name.
func merge(stays []Stay) []Stay {
	sorting.Sort(stays, func(a, b Stay) int {
		return cmp.Or(compareHolders(&a, &b), a.From.Compare(b.From), cmp.Compare(a.Proof, b.Proof))
	})
	merged := stays[:0]
	for _, s := range stays {
		if len(merged) > 0 {
			last := &merged[len(merged)-1]
			goesOn := s.From.Equal(last.openAt) && s.Until.After(s.From)
			if compareHolders(last, &s) == 0 && (goesOn || !s.From.After(last.Until)) {
				if s.Until.After(last.Until) {
					last.Until, last.openAt, last.hasOldName, last.Proof = s.Until, s.openAt, s.hasOldName, s.Proof
				}
				continue
			}
		}
		merged = append(merged, s)
	}
	return merged
}

// Join makes one answer of those from several files, in order of time.
func Join(stays []Stay) []Stay {
	stays = merge(stays)
	sortByTime(stays)
	return stays
}

func sortByTime(stays []Stay) {
	sorting.Stable(stays, func(a, b Stay) int { return cmp.Or(a.From.Compare(b.From), a.Until.Compare(b.Until)) })
}
