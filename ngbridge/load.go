package ngbridge

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Load finds every node, and asks each that stands for an interface which one.
// It is the cheaper way when most interfaces are wanted.
func (g *Graph) Load() {
	if g.loaded {
		return
	}
	g.loaded = true
	_, records, err := g.ask(Address{}, askNodes)
	if errors.Is(err, ErrTooBig) {
		g.discover()
		return
	}
	nodes := make(map[ID]*Node, records.len())
	maps.Copy(nodes, g.nodes)
	g.nodes, g.order = nodes, slices.Grow(g.order, records.len())
	for info := range records.all() {
		g.remember(info)
	}

	// The nodes with most hooks go first, as their lists spare the most others.
	var inner []*Node
	for _, n := range g.order {
		if n.Hooks > 1 {
			inner = append(inner, n)
		}
	}
	slices.SortStableFunc(inner, func(a, b *Node) int { return cmp.Compare(b.Hooks, a.Hooks) })
	for _, n := range inner {
		g.Links(n)
	}
	g.identifyAll(g.order)
}

func (g *Graph) identifyAll(nodes []*Node) {
	if prefetcher, ok := g.conn.(Prefetcher); ok && len(nodes) > 1 {
		g.identifyEifaces(prefetcher, nodes)
	}
	for _, n := range nodes {
		g.identify(n)
	}
}

// identifyEifaces asks in batches, since these are most of a large graph's questions.
func (g *Graph) identifyEifaces(prefetcher Prefetcher, all []*Node) {
	const batch = 200
	ids := make([]ID, 0, batch)
	for nodes := range slices.Chunk(all, batch) {
		ids = ids[:0]
		for _, n := range nodes {
			if n.Type == TypeEiface && !n.claim.asked && !g.tooNew(n) && g.err == nil {
				ids = append(ids, n.ID)
			}
		}
		prefetcher.Prefetch(ids, askEifaceAddress)
		for _, id := range ids {
			g.identify(g.nodes[id])
		}
	}
}
