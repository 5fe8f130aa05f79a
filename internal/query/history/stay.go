package history

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Stay is a time throughout which one holder is known to have had an entry. The
// holder may have had it for longer, in a time that the input does not cover.
type Stay struct {
	From, Until time.Time
	watchlog.Holder
	Router string
	Proof  Proof
	// IsLocal says that the address is the router's own.
	IsLocal bool
	// Unconfirmed says that the circuit rests on a name, and not on the node's own answer.
	Unconfirmed bool

	fit match.Rank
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
	note := [...]string{Logged: "", Captured: "from a capture", Glimpsed: "noticed then; the exact time is not known"}[s.Proof]
	switch {
	case s.IsLocal:
		note = "the router's own address; " + note
	case s.Unconfirmed:
		note = "the circuit is unconfirmed; " + note
	}
	return strings.TrimSuffix(note, "; ")
}

// Circuit returns the stay's circuit, which may be unknown.
func (s *Stay) Circuit() ngbridge.Circuit {
	return ngbridge.Circuit{Trunk: string(s.Trunk), Tags: s.Tags}
}

func (s *Stay) covers(at time.Time) bool {
	if s.Proof == Captured {
		at = at.Truncate(time.Second)
	}
	return s.Proof != Glimpsed && span{s.From, s.Until}.holds(at)
}

func (s *Stay) distance(at time.Time) time.Duration { return max(s.From.Sub(at), at.Sub(s.Until), 0) }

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
	add(s.MAC != "", "%s", s.MAC)
	add(s.Description != "", "%q", s.Description)
	add(s.Interface != "", "on %s", s.Interface)
	add(s.Trunk != "", "circuit %v", s.Circuit())
	add(s.Tunnel.IsValid(), "tunnel %v", s.Tunnel)
	add(true, "of %s", s.Router)
	return strings.Join(words, " ")
}

// span is the time from one instant to another, both included.
type span struct{ from, until time.Time }

func (s span) holds(at time.Time) bool { return !at.Before(s.from) && !at.After(s.until) }

func compareHolders(a, b *Stay) int {
	return cmp.Or(
		cmp.Compare(a.Router, b.Router), a.IP.Compare(b.IP), cmp.Compare(a.MAC, b.MAC), cmp.Compare(a.Interface, b.Interface),
		cmp.Compare(a.Description, b.Description), cmp.Compare(a.Trunk, b.Trunk), slices.Compare(a.Tags, b.Tags), a.Tunnel.Compare(b.Tunnel),
	)
}

// merge makes one of the stays of a holder that touch, as they do across the
// rotation of a log or if a file was given twice. It never bridges a gap.
func merge(stays []Stay) []Stay {
	slices.SortFunc(stays, func(a, b Stay) int {
		return cmp.Or(compareHolders(&a, &b), a.From.Compare(b.From), cmp.Compare(a.Proof, b.Proof))
	})
	merged := stays[:0]
	for _, s := range stays {
		if len(merged) > 0 {
			last := &merged[len(merged)-1]
			if compareHolders(last, &s) == 0 && !s.From.After(last.Until) {
				if s.Until.After(last.Until) {
					last.Until = s.Until
				}
				continue
			}
		}
		merged = append(merged, s)
	}
	return merged
}
