package ngbridge

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// Load finds every node, and asks each that stands for an interface which one.
// It is the cheaper way when most interfaces are wanted.
func (g *Graph) Load() {
	if g.loaded {
		return
	}
	g.loaded = true
	_, records, err := g.ask(Address{}, ngmsg.ListNodes)
	if errors.Is(err, ngmsg.ErrTooBig) {
		g.noteCoverage(g.discover())
		return
	}
	g.order = slices.Grow(g.order, records.Len())
	for info := range records.All() {
		g.remember(info)
	}

	// The nodes with most hooks go first, as their lists spare the most others.
	var inner []*Node
	for _, n := range g.order {
		if n.Hooks > 1 && n.HooksKnown() {
			inner = append(inner, n)
		}
	}
	slices.SortStableFunc(inner, func(a, b *Node) int { return cmp.Compare(b.Hooks, a.Hooks) })
	for _, n := range inner {
		g.Links(n)
	}
	whole := err == nil || errors.Is(err, ngmsg.ErrPartialList) && g.hasAllCounted()
	g.identifyAll(g.order)
	if whole {
		g.pairUnasked()
	}
	g.noteCoverage(whole)
}

// hasAllCounted reports whether as many nodes of interfaces are known as the kernel counts.
func (g *Graph) hasAllCounted() bool {
	counts, err := g.countTypes()
	if err != nil {
		g.shortfall = cmp.Or(g.shortfall, ngmsg.ErrPartialList)
		return false
	}
	missing := counts[TypeEiface] + counts[TypeIface] + counts[TypeEther]
	for _, n := range g.order {
		if n.Type.IsInterface() && !g.tooNew(n) {
			missing--
		}
	}
	return missing <= 0
}

// countTypes returns the kernel's count of the nodes of each type, which takes in those of jails.
func (g *Graph) countTypes() (map[NodeType]int, error) {
	_, records, err := g.ask(Address{}, ngmsg.ListTypes)
	counts := map[NodeType]int{}
	for record := range records.All() {
		kind, nodes := ngmsg.TypeOf(record)
		counts[NodeType(kind)] = nodes
	}
	return counts, err
}

func (g *Graph) identifyAll(nodes []*Node) {
	if prefetcher, ok := g.conn.(ngmsg.Prefetcher); ok && len(nodes) > 1 && !g.fragile {
		g.identifyEifaces(prefetcher, nodes)
	}
	for _, n := range nodes {
		g.identify(n)
	}
}

// batchSize is how many questions are sent before their replies are read. 232 small replies fit a socket by default.
const batchSize = 200

// identifyEifaces asks in batches, since these are most of a large graph's questions.
func (g *Graph) identifyEifaces(prefetcher ngmsg.Prefetcher, all []*Node) {
	ids := make([]ID, 0, batchSize)
	for nodes := range slices.Chunk(all, batchSize) {
		ids = ids[:0]
		for _, n := range nodes {
			if n.Type == TypeEiface && !n.claim.asked && !g.tooNew(n) && g.err == nil {
				ids = append(ids, n.ID)
			}
		}
		if len(ids) > 0 {
			prefetcher.Prefetch(ids, ngmsg.EifaceAddress)
		}
		for _, id := range ids {
			g.identify(g.nodes[id])
		}
	}
}
