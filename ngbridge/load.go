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
	g.askAll(inner, ngmsg.ListHooks, func(n *Node) bool { return isCar(n) && !n.listed && !n.allLinksKnown() }, func(n *Node) { g.Links(n) })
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
		g.askAll(nodes, ngmsg.EifaceAddress, isDue, g.identify)
	}
	for _, n := range nodes {
		g.identify(n)
	}
}

// LoadShapers asks every ng_car node that is known for its settings. It is the cheaper way when most limits are wanted.
func (g *Graph) LoadShapers() {
	isUnread := func(n *Node) bool { return n.Type == typeCar && (n.state == nil || !n.state.read) }
	g.askAll(g.order, ngmsg.CarConfig, isUnread, func(n *Node) { g.carShaping(n, true) })
}

// askAll calls ask for each node that is due, and first announces the question that ask will put to it.
func (g *Graph) askAll(nodes []*Node, q ngmsg.Question, isDue func(*Node) bool, ask func(*Node)) {
	due := make([]ID, 0, len(nodes))
	for _, n := range nodes {
		if isDue(n) {
			due = append(due, n.ID)
		}
	}
	g.announce(due, q)
	for _, n := range nodes {
		if len(due) > 0 && due[0] == n.ID {
			due = due[1:]
			ask(n)
		}
	}
}

// announce lets a live connection put a question to many nodes together.
func (g *Graph) announce(nodes []ID, q ngmsg.Question) {
	if prefetcher, ok := g.conn.(ngmsg.Prefetcher); ok && g.err == nil {
		prefetcher.Prefetch(nodes, q)
	}
}
