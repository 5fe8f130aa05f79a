package history

import (
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
)

// Span is a time in which a log missed nothing.
type Span struct{ From, Until time.Time }

// Coverage is what a log vouches for.
type Coverage struct {
	// Begins is zero if no line was read.
	Begins time.Time
	// Heard is in order of time.
	Heard []Span
	// IsRough says that a session of the key may be missing even in those times.
	IsRough bool
}

// Coverage returns that of the one log that was added.
func (q *Question) Coverage() Coverage {
	c := Coverage{Begins: q.begins, IsRough: q.isRough || q.isPolled}
	for _, spans := range q.vouched {
		for _, s := range spans {
			c.Heard = append(c.Heard, Span{s.from, s.until})
		}
	}
	sorting.Sort(c.Heard, func(a, b Span) int { return a.From.Compare(b.From) })
	return c
}
