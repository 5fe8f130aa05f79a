package history

import (
	"sort"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
)

// tick is the finest step of a log's clock.
const tick = time.Millisecond

// always holds every time that a log can state.
var always = span{time.Time{}, time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC)}

// never holds no time.
var never = span{always.until, always.from}

// span is the time from one instant to another, both included.
type span struct{ from, until time.Time }

func (s span) isEmpty() bool { return s.until.Before(s.from) }

func (s span) overlaps(other span) bool { return !s.within(other).isEmpty() }

// within returns the part of the span that another has too.
func (s span) within(other span) span {
	if other.from.After(s.from) {
		s.from = other.from
	}
	if other.until.Before(s.until) {
		s.until = other.until
	}
	return s
}

// without returns the parts of the span that are in none of the cuts, which are a result of [union].
func (s span) without(cuts []span) (parts []span) {
	first := sort.Search(len(cuts), func(i int) bool { return !cuts[i].until.Before(s.from) })
	for _, cut := range cuts[first:] {
		if cut.from.After(s.until) {
			break
		}
		if before := (span{s.from, cut.from.Add(-tick)}); !before.isEmpty() {
			parts = append(parts, before)
		}
		s.from = cut.until.Add(tick)
	}
	if !s.isEmpty() {
		parts = append(parts, s)
	}
	return parts
}

// union puts spans in order and joins those that touch.
func union(spans []span) (joined []span) {
	sorting.Sort(spans, func(a, b span) int { return a.from.Compare(b.from) })
	for _, s := range spans {
		switch last := len(joined) - 1; {
		case s.isEmpty():
		case last < 0 || s.from.After(joined[last].until):
			joined = append(joined, s)
		case s.until.After(joined[last].until):
			joined[last].until = s.until
		}
	}
	return joined
}
