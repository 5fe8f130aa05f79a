package ngbridge

import "strings"

// pool cuts short slices from larger ones, so that a graph costs an
// allocation per few hundred nodes and not several per node.
type pool[T any] struct {
	free      []T
	chunkSize int
}

func (p *pool[T]) take(n int) []T {
	if n > len(p.free) {
		p.chunkSize = min(max(2*p.chunkSize, 8), 1024)
		p.free = make([]T, max(n, p.chunkSize))
	}
	taken := p.free[:n:n]
	p.free = p.free[n:]
	return taken
}

// keep returns a pointer to a copy of a value.
func (p *pool[T]) keep(value T) *T {
	kept := &p.take(1)[0]
	*kept = value
	return kept
}

// stringPool does the same for short strings.
type stringPool struct{ chunk strings.Builder }

func (p *stringPool) keep(b []byte) string {
	if p.chunk.Cap()-p.chunk.Len() < len(b) {
		p.chunk = strings.Builder{}
		p.chunk.Grow(max(len(b), 4096))
	}
	start := p.chunk.Len()
	p.chunk.Write(b)
	return p.chunk.String()[start:]
}

// perInterface holds a pointer for each interface index. It takes a fifth of a map's memory, and far less time.
type perInterface[T any] [256]*[256]*T

func (p *perInterface[T]) get(index uint16) *T {
	if page := p[index>>8]; page != nil {
		return page[uint8(index)]
	}
	return nil
}

func (p *perInterface[T]) set(index uint16, value *T) {
	if p[index>>8] == nil {
		p[index>>8] = new([256]*T)
	}
	p[index>>8][uint8(index)] = value
}
