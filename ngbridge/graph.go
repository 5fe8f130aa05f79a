package ngbridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/parse"
)

// Conn carries questions to netgraph nodes.
type Conn = ngmsg.Conn

// ID is the number of a node. The kernel counts up and does not reuse one soon.
type ID = ngmsg.ID

// Address names a node by ID or else by name.
type Address = ngmsg.Address

// Node is a netgraph node.
type Node struct {
	// Name is empty if the node is unnamed.
	Name string
	Type NodeType
	// Hooks counts the node's hooks, if [Node.HooksKnown]. Otherwise it only shows that there are some.
	Hooks int
	ID    ID

	// listed says that the node was asked for its hooks.
	listed bool
	// rule is the type's row in nodeRules, or an empty one.
	rule *nodeRule
	// links is the node's own list of hooks, or else what its peers' lists said.
	links []Link
	claim claim
	state *nodeState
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

// HooksKnown is false for a node that ngctl text shows only as the peer of another.
func (n *Node) HooksKnown() bool { return n.Hooks != ngmsg.UnknownHooks }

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

	// Recall, if set before the first question, returns the interface of an eiface node where
	// that is certain already, and else nil. [Graph.Load] then does not ask the node for it.
	Recall func(n *Node) *parse.Interface

	// KeepPaths, if set before the first question, makes each [Port] keep the steps
	// of its way down. That costs memory, and a few questions. [Graph.Limits] needs it.
	KeepPaths bool

	conn Conn
	host Host
	// own is the ID of the connection's own node, or zero if that is not known.
	own ID
	err error
	// fragile says that questions need the care that [ngmsg.FragileConn] describes.
	fragile bool

	nodes map[ID]*Node
	// order has the nodes in the order in which they were met.
	order []*Node
	// claims has the nodes that claim each interface index, chained through claim.next.
	claims   perInterface[Node]
	attached perInterface[attachment]
	ports    perInterface[Port]
	// forks has the way of each interface whose port depends on a host's MAC.
	forks map[uint16]*way
	// byLabel finds an interface by the likely name of its node, for ngctl text.
	byLabel map[string]*parse.Interface
	// unread is the port of each interface of which nothing is known without netgraph.
	unread Port

	// texts and protocols hold what many ports share.
	texts     map[clause]string
	protocols map[tagStack][]uint16
	// tagsOn has the tags of the vlan(4) interfaces on each parent, and parentsMissing says that it lacks some.
	tagsOn         map[string]map[uint16]bool
	parentsMissing bool

	// unasked has, by name, the nodes that could not be asked for their interface.
	unasked map[string]*Node

	loaded, isText, hasInterfaceNodes, vanished bool
	coverage                                    coverage
	shortfall                                   error
	// eifaceHeader is the header length that this kernel gives an eiface, once one was seen.
	eifaceHeader uint8
	// depth counts the steps of the way that is being worked out.
	depth int

	// rules is nodeRules. The walk reaches the table through this field because the
	// table refers to the walk, and Go forbids such a circle between package variables.
	rules []nodeRule

	names          stringPool
	nodePool       pool[Node]
	linkPool       pool[Link]
	portPool       pool[Port]
	tagPool        pool[uint16]
	wayPool        pool[way]
	stepPool       pool[Step]
	placePool      pool[Circuit]
	statePool      pool[nodeState]
	settingPool    pool[[settingRoom]byte]
	shapingPool    pool[[2]shaping]
	attachmentPool pool[attachment]
}

// New returns a Graph that asks conn about the interfaces of host. A nil conn
// means that netgraph cannot be read, and a nil host that the interfaces cannot.
//
// Open a live conn before host's list is read. Its own node's ID then tells the
// nodes that are older than the list from those that may have taken over the
// name and index of an interface in it.
func New(conn Conn, host Host) *Graph {
	g := &Graph{
		conn: conn, host: host, loaded: conn == nil, fragile: ngmsg.IsFragile(conn), rules: nodeRules, unread: Port{Certainty: Unknown},
		nodes: map[ID]*Node{}, unasked: map[string]*Node{}, forks: map[uint16]*way{},
		texts: map[clause]string{}, protocols: map[tagStack][]uint16{},
	}
	if payload, _, err := g.ask(Address{}, ngmsg.GetNodeInfo); err == nil {
		g.own = ngmsg.NodeInfo(payload).ID()
	}
	return g
}

// FromRecording returns the Graph of a capture's netgraph.bin, which must not change.
// If the recording is damaged, the error comes with a Graph of the replies before the fault.
func FromRecording(recording []byte, host Host) (*Graph, error) {
	replay, err := ngrecord.FromRecording(recording)
	return New(replay, host), err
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
	links, _ := g.links(n)
	return links
}

// Survey asks every question that any use of the Graph could need, so that
// a recording of them is complete.
func (g *Graph) Survey() {
	g.Load()
	g.LoadShapers()
	for i := 0; i < len(g.order); i++ { // Listing a node's hooks may add nodes.
		n := g.order[i]
		g.Links(n)
		g.identify(n)
		if survey := n.rule.survey; survey != nil && !g.tooNew(n) {
			survey(g, n)
		}
	}
}

// ask puts one question. An error that a Graph cannot work around ends all further ones.
func (g *Graph) ask(to Address, q ngmsg.Question) (payload []byte, records ngmsg.Array, err error) {
	switch {
	case g.conn == nil:
		return nil, ngmsg.Array{}, ngmsg.ErrGone
	case g.err != nil:
		return nil, ngmsg.Array{}, g.err
	}
	to, reachable := g.safeAddress(to)
	if !reachable {
		return nil, ngmsg.Array{}, ngmsg.ErrGone
	}
	reply, answerErr := g.conn.Ask(to, q)
	switch {
	case answerErr == nil, errors.Is(answerErr, ngmsg.ErrPartialList):
		payload, records, err = ngmsg.ParseReply(q, reply)
	case errors.Is(answerErr, ngmsg.ErrGone), errors.Is(answerErr, ngmsg.ErrNotAsked), errors.Is(answerErr, ngmsg.ErrNotInText),
		errors.Is(answerErr, ngmsg.ErrTooBig) && q.GrowsWithGraph():
		return nil, ngmsg.Array{}, answerErr
	default:
		err = answerErr
	}
	if err != nil {
		g.err = fmt.Errorf("netgraph: %v to %s failed: %w", q, to.AppendPath(nil), err)
		return nil, ngmsg.Array{}, g.err
	}
	return payload, records, answerErr
}

// tooNew reports whether a node was made after the connection was opened. The
// window keeps that true for old nodes once IDs have wrapped around.
func (g *Graph) tooNew(n *Node) bool {
	const window = 1 << 20
	return g.own != 0 && n.ID-g.own-1 < window
}

// remember returns the node that a record describes, which it adds if it is new.
func (g *Graph) remember(info ngmsg.NodeInfo) *Node {
	if n := g.nodes[info.ID()]; n != nil {
		return n
	}
	n := g.nodePool.keep(Node{Name: g.names.keep(info.Name()), ID: info.ID(), Hooks: info.Hooks(), rule: g.ruleFor(info.Type())})
	n.Type = n.rule.kind
	g.nodes[n.ID] = n
	g.order = append(g.order, n)
	g.hasInterfaceNodes = g.hasInterfaceNodes || n.Type.IsInterface()
	return n
}

func (g *Graph) ruleFor(nodeType []byte) *nodeRule {
	for i := range g.rules {
		if string(g.rules[i].kind) == string(nodeType) {
			return &g.rules[i]
		}
	}
	return &nodeRule{kind: NodeType(nodeType)}
}
