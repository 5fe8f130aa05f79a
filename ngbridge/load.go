package ngbridge

import (
	"cmp"
	"errors"
	"maps"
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
	known := g.nodes
	g.order, g.nodes = slices.Grow(g.order, records.Len()), make(map[ID]*Node, records.Len())
	maps.Copy(g.nodes, known)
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
	// There may be an ng_car node for each subscriber, and its short list fits a batch.
	isCar := func(n *Node) bool { return n.Type == typeCar }
	for _, n := range inner {
		if !isCar(n) {
			g.Links(n)
		}
	}
	g.inBatches(inner, ngmsg.ListHooks, func(n *Node) bool { return isCar(n) && !n.listed && !n.allLinksKnown() }, func(n *Node) { g.Links(n) })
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
	isDue := func(n *Node) bool { return n.Type == TypeEiface && !n.claim.asked && !g.tooNew(n) }
	for _, n := range nodes {
		if g.Recall != nil && isDue(n) {
			g.recall(n)
		}
	}
	if len(nodes) > 1 && !g.fragile {
		g.inBatches(nodes, ngmsg.EifaceAddress, isDue, g.identify)
	}
	for _, n := range nodes {
		g.identify(n)
	}
}

// LoadShapers asks every ng_car node that is known for its settings. It is the cheaper way when most limits are wanted.
func (g *Graph) LoadShapers() {
	isUnread := func(n *Node) bool { return n.Type == typeCar && (n.state == nil || !n.state.read) }
	g.inBatches(g.order, ngmsg.CarConfig, isUnread, func(n *Node) { g.carShaping(n, true) })
}

// batchSize is how many questions are sent before their replies are read. 232 small replies fit a socket by default.
const batchSize = 200

// inBatches calls ask for each node that is due. Where it can, it first sends the question that ask will put to many of them.
func (g *Graph) inBatches(nodes []*Node, q ngmsg.Question, isDue func(*Node) bool, ask func(*Node)) {
	prefetcher, canBatch := g.conn.(ngmsg.Prefetcher)
	due, ids := make([]*Node, 0, batchSize), make([]ID, 0, batchSize)
	for batch := range slices.Chunk(nodes, batchSize) {
		due, ids = due[:0], ids[:0]
		for _, n := range batch {
			if isDue(n) {
				due, ids = append(due, n), append(ids, n.ID)
			}
		}
		if canBatch && len(ids) > 0 && g.err == nil {
			prefetcher.Prefetch(ids, q)
		}
		for _, n := range due {
			ask(n)
		}
	}
}
