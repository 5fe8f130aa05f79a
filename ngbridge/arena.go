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

// stringArena keeps many short strings in a few large ones, as a slab does for slices.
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

// byIndex is a table by interface index. It is made in pages, so that a lookup
// of one interface does not pay for 65,535.
type byIndex[T any] [256]*[256]*T

func (t *byIndex[T]) get(index uint16) *T {
	if page := t[index>>8]; page != nil {
		return page[uint8(index)]
	}
	return nil
}

func (t *byIndex[T]) set(index uint16, value *T) {
	if t[index>>8] == nil {
		t[index>>8] = new([256]*T)
	}
	t[index>>8][uint8(index)] = value
}
