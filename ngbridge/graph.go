package ngbridge

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// Host is the machine's list of interfaces. A lookup returns nil if it fails.
type Host interface {
	ByIndex(index uint16) *parse.Interface
	ByName(name string) *parse.Interface
	// All yields the interfaces at hand. A Host that fetches them one by one
	// need not yield the others.
	All() iter.Seq[*parse.Interface]
	// VLAN returns the parent and tag of a vlan(4) interface.
	VLAN(ifc *parse.Interface) (parent string, tag uint16, err error)
}

// NodeType is the type of a node, as the kernel spells it.
type NodeType string

// The types whose effect on a frame is known.
const (
	TypeEiface NodeType = "eiface"
	TypeIface  NodeType = "iface"
	TypeEther  NodeType = "ether"
	TypeVLAN   NodeType = "vlan"
	TypeTee    NodeType = "tee"
	TypeBridge NodeType = "bridge"
	TypePPP    NodeType = "ppp"
	TypePPPoE  NodeType = "pppoe"
	TypeHole   NodeType = "hole"

	typeDead NodeType = "dead" // what a hook leads to while it is being cut
)

// IsInterface reports whether nodes of this type stand for an interface.
func (t NodeType) IsInterface() bool { return t == TypeEiface || t == TypeIface || t == TypeEther }

// Node is a netgraph node.
type Node struct {
	Name  string // empty if unnamed
	Type  NodeType
	Hooks int
	ID    ID

	listed  bool // its own hook list was asked for
	failure error
	links   []Link // its own list, or what its peers' lists said
	claim   claim
	tables  *tables
}

// String returns the node's name, or its ID in brackets.
func (n *Node) String() string {
	if n.Name == "" {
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

	conn Conn
	host Host
	own  ID
	err  error

	nodes    map[ID]*Node
	order    []*Node
	claims   byIndex[Node] // chained through claim.next
	attached byIndex[attachment]
	byLabel  map[string]*parse.Interface // for ngctl text only

	loaded, isText, hasInterfaceNodes bool
	shortfall                         error
	depth                             int

	types          map[string]NodeType
	names          stringArena
	nodeSlab       slab[Node]
	linkSlab       slab[Link]
	attachmentSlab slab[attachment]
	tagSlab        slab[uint16]
}

// New returns a Graph that asks conn about the interfaces of host. A nil conn
// means that netgraph cannot be read, and a nil host that the interfaces cannot.
//
// Open a live conn before host's list is read. Its own node's ID then tells the
// nodes that are older than the list from those that may have taken over the
// name and index of an interface in it.
func New(conn Conn, host Host) *Graph {
	g := &Graph{
		conn: conn, host: host, loaded: conn == nil,
		nodes: map[ID]*Node{}, types: map[string]NodeType{},
	}
	if payload, _, err := g.ask(Address{}, askNodeInfo); err == nil {
		g.own = nodeInfo(payload).id()
	}
	return g
}

// Err returns the failure that ended the Graph's questions, if there was one.
func (g *Graph) Err() error { return g.err }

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
	for i := 0; i < len(g.order); i++ { // a listing may add nodes
		n := g.order[i]
		g.Links(n)
		g.identify(n)
		if n.Type == TypeVLAN || n.Type == TypeBridge {
			g.table(n)
		}
	}
}

func (g *Graph) ask(to Address, q Question) (payload []byte, records array, err error) {
	switch {
	case g.conn == nil:
		return nil, array{}, ErrGone
	case g.err != nil:
		return nil, array{}, g.err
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
func (g *Graph) tooNew(n *Node) bool { return g.own != 0 && n.ID-g.own-1 < 1<<20 }

func (g *Graph) remember(info nodeInfo) *Node {
	if n := g.nodes[info.id()]; n != nil {
		return n
	}
	kind, seen := g.types[string(info.kind())]
	if !seen {
		kind = NodeType(info.kind())
		g.types[string(kind)] = kind
	}
	n := g.nodeSlab.one()
	n.Name, n.Type, n.ID, n.Hooks = g.names.keep(info.name()), kind, info.id(), info.hooks()
	g.nodes[n.ID], g.order = n, append(g.order, n)
	g.hasInterfaceNodes = g.hasInterfaceNodes || kind.IsInterface()
	return n
}
