package ngbridge

import "strings"

// slab hands out short slices of larger ones, so that a graph costs an
// allocation per few hundred nodes and not several per node.
type slab[T any] struct {
	free  []T
	grown int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.grown = min(max(2*s.grown, 8), 1024)
		s.free = make([]T, max(n, s.grown))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) one() *T { return &s.take(1)[0] }

// stringArena does the same for names.
type stringArena struct{ chunk strings.Builder }

func (a *stringArena) keep(b []byte) string {
	if a.chunk.Cap()-a.chunk.Len() < len(b) {
		a.chunk = strings.Builder{}
		a.chunk.Grow(max(len(b), 4096))
	}
	start := a.chunk.Len()
	a.chunk.Write(b)
	return a.chunk.String()[start:]
}
