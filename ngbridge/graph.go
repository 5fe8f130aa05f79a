package ngbridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// Node is a netgraph node.
type Node struct {
	// Name is empty if the node is unnamed.
	Name  string
	Type  NodeType
	Hooks int
	ID    ID

	// rule is the position of the type's row in nodeRules plus one, or zero if it has none.
	rule uint8
	// listed says that the node was asked for its hooks, and failure is why that failed.
	listed  bool
	failure error
	// links is the node's own list of hooks, or else what its peers' lists said.
	links  []Link
	claim  claim
	tables *tables
}

// String returns the node's name, or its ID in brackets.
func (n *Node) String() string {
	switch {
	case n == nil:
		return ""
	case n.Name == "":
		return "[" + n.ID.String() + "]"
	}
	return n.Name
}

// Link is a hook and what it is connected to.
type Link struct {
	Hook, PeerHook string
	Peer           *Node

	way *way
}

// Graph is one reading of netgraph. It asks each question at most once, and only
// when it needs the answer. It is not safe for concurrent use.
type Graph struct {
	// Locate, if set, says where the node of an interface is, and the Graph then
	// never searches for one. The node is still asked to confirm.
	Locate func(ifc *parse.Interface) (Address, bool)

	// KeepPaths, if set before the first question, makes each [Port] keep the steps
	// of its way down. That costs memory, and [Graph.Limits] needs it.
	KeepPaths bool

	conn     Conn
	host     Host
	detailed DetailedHost // detailed is host, if that knows more.
	// own is the ID of the connection's own node, or zero if that is not known.
	own ID
	err error
	// fragile says that questions need the care that [FragileConn] describes.
	fragile bool

	nodes map[ID]*Node
	// order has the nodes in the order in which they were met.
	order []*Node
	// claims has the nodes that claim each interface index, chained through claim.next.
	claims   byIndex[Node]
	attached byIndex[attachment]
	ports    byIndex[Port]
	// forks has the way of each interface whose port depends on a host's MAC.
	forks map[uint16]*way
	// byLabel finds an interface by the likely name of its node, for ngctl text.
	byLabel map[string]*parse.Interface
	// unread is the port of each interface of which nothing is known without netgraph.
	unread Port

	loaded, isText, hasInterfaceNodes, vanished bool
	census                                      census
	shortfall                                   error
	// eifaceHeader is the header length that this kernel gives an eiface, once one was seen.
	eifaceHeader uint8
	// depth counts the steps of the way that is being worked out.
	depth int

	// rules is nodeRules. The walk reaches the table through this field because the
	// table refers to the walk, and Go forbids such a circle between package variables.
	rules []nodeRule
	// types keeps one copy of each type's name.
	types []typeEntry

	names          stringArena
	nodeSlab       slab[Node]
	linkSlab       slab[Link]
	attachmentSlab slab[attachment]
	portSlab       slab[Port]
	stepSlab       slab[Step]
	tagSlab        slab[uint16]
}

type typeEntry struct {
	kind NodeType
	rule uint8
}

// New returns a Graph that asks conn about the interfaces of host. A nil conn
// means that netgraph cannot be read, and a nil host that the interfaces cannot.
//
// Open a live conn before host's list is read. Its own node's ID then tells the
// nodes that are older than the list from those that may have taken over the
// name and index of an interface in it.
func New(conn Conn, host Host) *Graph {
	g := &Graph{conn: conn, host: host, loaded: conn == nil, nodes: map[ID]*Node{}, rules: nodeRules, unread: Port{Unsure: true}}
	g.detailed, _ = host.(DetailedHost)
	g.fragile = isFragile(conn)
	if payload, _, err := g.ask(Address{}, askNodeInfo); err == nil {
		g.own = nodeInfo(payload).id()
	}
	return g
}

// Err returns the failure that ended the Graph's questions, if there was one.
func (g *Graph) Err() error { return g.err }

// Vanished reports whether a node that was listed did not answer. On a live
// kernel that is normal. In a recording it can also mean that replies were lost.
func (g *Graph) Vanished() bool { return g.vanished }

// Nodes returns every node that is as old as the connection, in order of ID.
func (g *Graph) Nodes() []*Node {
	g.Load()
	nodes := slices.DeleteFunc(slices.Clone(g.order), func(n *Node) bool {
		return n.Type == typeDead || g.tooNew(n)
	})
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.ID, b.ID) })
	return nodes
}

// Links returns the hooks of a node, as far as they can be learned.
func (g *Graph) Links(n *Node) []Link {
	if n == nil {
		return nil
	}
	links, _ := g.links(n)
	return links
}

// Survey asks every question that any use of the Graph could need, for the
// sake of a [Recorder].
func (g *Graph) Survey() {
	g.Load()
	for i := 0; i < len(g.order); i++ { // Listing a node's hooks may add nodes.
		n := g.order[i]
		g.Links(n)
		g.identify(n)
		if survey := g.ruleOf(n).survey; survey != nil && !g.tooNew(n) {
			survey(g, n)
		}
	}
}

// ask puts one question. An error that a Graph cannot work around ends all further ones.
func (g *Graph) ask(to Address, q Question) (payload []byte, records array, err error) {
	switch {
	case g.conn == nil:
		return nil, array{}, ErrGone
	case g.err != nil:
		return nil, array{}, g.err
	}
	if g.fragile {
		var reachable bool
		if to, reachable = g.alongHook(to); !reachable {
			return nil, array{}, ErrGone
		}
	}
	reply, err := g.conn.Ask(to, q)
	if errors.Is(err, ErrGone) || errors.Is(err, ErrTooBig) && q.growsWithGraph() || errors.Is(err, errNotInText) {
		return nil, array{}, err
	}
	if err == nil {
		_, err = ParseHeader(reply)
	}
	if err == nil {
		records, err = decode(q, reply[HeaderSize:])
	}
	if err != nil {
		g.err = fmt.Errorf("netgraph: %v to %s failed: %w", q, to.AppendPath(nil), err)
		return nil, array{}, g.err
	}
	return reply[HeaderSize:], records, nil
}

// tooNew reports whether a node was made after the connection was opened. The
// window keeps that true for old nodes once IDs have wrapped around.
func (g *Graph) tooNew(n *Node) bool {
	const window = 1 << 20
	return g.own != 0 && n.ID-g.own-1 < window
}

// remember returns the node that a record describes, which it adds if it is new.
func (g *Graph) remember(info nodeInfo) *Node {
	if n := g.nodes[info.id()]; n != nil {
		return n
	}
	entry := g.typeNamed(info.kind())
	n := g.nodeSlab.one()
	n.Name, n.Type, n.rule, n.ID, n.Hooks = g.names.keep(info.name()), entry.kind, entry.rule, info.id(), info.hooks()
	g.nodes[n.ID], g.order = n, append(g.order, n)
	g.hasInterfaceNodes = g.hasInterfaceNodes || n.Type.IsInterface()
	return n
}

func (g *Graph) typeNamed(name []byte) typeEntry {
	for _, entry := range g.types {
		if string(entry.kind) == string(name) {
			return entry
		}
	}
	entry := typeEntry{kind: NodeType(name)}
	entry.rule = uint8(1 + slices.IndexFunc(g.rules, func(rule nodeRule) bool { return rule.kind == entry.kind }))
	// A kernel has some dozens of types. Only a made-up file has more, and it must not slow the search.
	const mostKept = 64
	if len(g.types) < mostKept {
		g.types = append(g.types, entry)
	}
	return entry
}

var noRule nodeRule

func (g *Graph) ruleOf(n *Node) *nodeRule {
	if n.rule == 0 || int(n.rule) > len(g.rules) {
		return &noRule
	}
	return &g.rules[n.rule-1]
}
