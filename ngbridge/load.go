package ngbridge

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/ngarp/ngarp/parse"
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
		g.takeCensus(g.discover())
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
	whole := err == nil && g.listIsWhole()

	// A recording answers for nothing, so its word comes first. A live kernel is
	// asked only about the nodes that cannot be presumed.
	_, recorded := g.conn.(*Replay)
	if recorded {
		g.identifyAll(g.order)
	}
	if whole {
		g.presumeIdleEthers()
	}
	g.identifyAllButEifaces(g.order)
	if whole && slices.ContainsFunc(g.order, func(n *Node) bool { return n.Type == TypeEiface && !n.claim.known }) {
		g.presumeEifaces()
	}
	g.identifyAll(g.order)
	g.presumeIdleIfaces()
	g.takeCensus(whole)
}

// listIsWhole reports whether the list of nodes can be taken for all of them. A
// recording makes up a list from whatever replies it has, which may be too few.
func (g *Graph) listIsWhole() bool {
	replay, recorded := g.conn.(*Replay)
	switch {
	case !recorded || replay.hasList || replay.isText:
		return true
	case replay.shelf.isUnused() && !g.hostHasNetgraphNames():
		return true // The zero Replay stands for a kernel with no netgraph. An empty recording may have lost all.
	}
	counts := replay.shelf.reply(0, askTypes)
	if counts == nil {
		g.shortfall = cmp.Or(g.shortfall, errors.New("the recording of netgraph has no list of nodes, so it may lack some"))
		return false
	}
	missing := 0
	records, _ := decode(askTypes, counts[HeaderSize:]) // The reply was checked when it was added.
	for record := range records.all() {
		if kind, nodes := typeOf(record); NodeType(kind).IsInterface() {
			missing += nodes
		}
	}
	for _, n := range g.order {
		if n.Type.IsInterface() && !g.tooNew(n) {
			missing--
		}
	}
	return missing <= 0
}

func (g *Graph) hostHasNetgraphNames() bool {
	if g.host != nil {
		for ifc := range g.host.All() {
			if namedLikeEiface(ifc) || ifc.Type == parse.IfVirtual && bytes.HasPrefix(ifc.Name, []byte(ifacePrefix)) {
				return true
			}
		}
	}
	return false
}

func (g *Graph) identifyAll(nodes []*Node) {
	if prefetcher, ok := g.conn.(Prefetcher); ok && len(nodes) > 1 && !g.fragile {
		g.identifyEifaces(prefetcher, nodes)
	}
	for _, n := range nodes {
		g.identify(n)
	}
}

// identifyAllButEifaces leaves the eiface nodes to [Graph.presumeEifaces].
func (g *Graph) identifyAllButEifaces(nodes []*Node) {
	for _, n := range nodes {
		if n.Type != TypeEiface {
			g.identify(n)
		}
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
		if len(ids) > 0 {
			prefetcher.Prefetch(ids, askEifaceAddress)
		}
		for _, id := range ids {
			g.identify(g.nodes[id])
		}
	}
}
