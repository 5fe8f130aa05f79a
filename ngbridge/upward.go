package ngbridge

import (
	"errors"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// climb is a walk from the trunks upwards, in search of the interfaces on one circuit.
type climb struct {
	*Graph
	wanted Circuit
	// found holds the indexes of the interfaces that may be on the circuit.
	found map[uint16]bool
	seen  map[foothold]bool
	most  int
}

// foothold is a node, and how many of the wanted tags a frame has lost when it arrives there.
type foothold struct {
	node *Node
	tags int
}

// anyTags stands for a count of tags where it is not known, so that no hook can be ruled out.
const anyTags = -1

// Above returns the indexes of the interfaces whose circuit may be c or lie within
// it, for a few questions and not a reading of the whole graph. They can be too
// many, so check each with [Graph.Port]. If it cannot rule the others out, or could
// only with more than most of them, it returns nil.
//
// The host must list all of its interfaces.
func (g *Graph) Above(c Circuit, most int) map[uint16]bool {
	if _, recorded := g.conn.(*Replay); recorded || g.loaded || g.host == nil {
		return nil
	}
	cl := &climb{Graph: g, wanted: c, found: map[uint16]bool{}, seen: map[foothold]bool{}, most: most}
	// Every way down leaves netgraph by an ether node, so those are where to start.
	ethers, all := cl.etherNodes()
	for _, n := range ethers {
		all = all && cl.start(n)
	}
	if !all || g.err != nil || len(cl.found) > most {
		return nil
	}
	return cl.found
}

// etherNodes finds the ether nodes by the names of their interfaces, and reports
// whether they are as many as the kernel counts. On the way it keeps the
// interfaces that can have a circuit with no node of their own.
func (cl *climb) etherNodes() (ethers []*Node, all bool) {
	const mostTries = 256
	_, records, err := cl.ask(Address{}, askTypes)
	counted := 0
	for record := range records.all() {
		switch kind, nodes := typeOf(record); {
		case NodeType(kind) == TypeEther:
			counted = nodes
		case NodeType(kind) == typeRotate && nodes > 0:
			return nil, false // Such a node reorders the tags, so that none can be ruled out below it.
		}
	}
	tries := 0
	for ifc := range cl.host.All() {
		if ifc.Type == parse.IfVLAN || ifc.Type == parse.IfBridge || string(ifc.Name) == cl.wanted.Trunk {
			cl.found[ifc.Index] = true
		}
		if len(ethers) == counted || len(cl.found) > cl.most || tries == mostTries || !carriesEthernet(ifc) || namedLikeEiface(ifc) {
			continue
		}
		tries++
		cl.visit(Address{Name: LikelyName(ifc)}, ifc)
		if n := cl.standingOf(ifc).ether; n != nil {
			ethers = append(ethers, n)
		}
	}
	return ethers, err == nil && len(ethers) == counted
}

// start climbs from one ether node, unless its interface is known to be elsewhere.
func (cl *climb) start(ether *Node) bool {
	ifc := cl.Interface(ether)
	if ifc == nil {
		return false
	}
	if ether.Hooks == 0 {
		return true
	}
	cl.found[ifc.Index] = true // Its own frames may be diverted to any circuit.
	tags := anyTags
	if w := cl.attach(ifc).beneath; w.end == endTrunk {
		tags = len(w.circuit.Tags)
		shared := min(tags, len(cl.wanted.Tags))
		if w.circuit.Trunk != cl.wanted.Trunk || !slices.Equal(w.circuit.Tags[:shared], cl.wanted.Tags[:shared]) {
			return true
		}
	}
	return cl.leaveByAll(ether, tags)
}

func (cl *climb) leaveByAll(n *Node, tags int) bool {
	links, err := cl.links(n)
	for i := range links {
		if !cl.enter(&links[i], tags) {
			return false
		}
	}
	return err == nil
}

// enter follows a link upwards, and reports whether it could follow all that is above it.
func (cl *climb) enter(link *Link, tags int) bool {
	n := link.Peer
	// A frame on its way down leaves an ng_vlan node only by its hook "downstream".
	if n.Type == TypeEther || n.Type == TypeVLAN && link.PeerHook != hookDownstream || cl.seen[foothold{n, tags}] {
		return true
	}
	const nodesEach = 16 // That is more nodes than lie between a trunk and any one interface.
	if cl.seen[foothold{n, tags}] = true; len(cl.found) > cl.most || len(cl.seen) > nodesEach*cl.most {
		return false
	}
	switch {
	case n.Type.IsInterface():
		if ifc := cl.Interface(n); ifc != nil {
			cl.found[ifc.Index] = true
		}
		return true
	case n.Type == TypeVLAN && tags != anyTags && tags < len(cl.wanted.Tags):
		return cl.leaveByTag(n, tags)
	}
	return cl.leaveByAll(n, tags)
}

// leaveByTag leaves an ng_vlan node by the hook of the next wanted tag, and by the hook that adds none.
func (cl *climb) leaveByTag(n *Node, tags int) bool {
	table, err := cl.filters(n)
	for hook, tag := range table.all() {
		if tag == cl.wanted.Tags[tags] && !cl.leaveBy(n, string(hook), tags+1) {
			return false
		}
	}
	return err == nil && cl.leaveBy(n, hookNoMatch, tags)
}

func (cl *climb) leaveBy(n *Node, hook string, tags int) bool {
	// A hook that is not connected would otherwise cost a list of all the node's hooks to find out.
	if n.Hooks > manyHooks && n.knownLink(hook) == nil {
		if _, _, err := cl.ask(Address{ID: n.ID, Hook: hook}, askNodeInfo); errors.Is(err, ErrGone) {
			return true
		}
	}
	link, err := cl.link(n, hook)
	return err == nil && (link == nil || cl.enter(link, tags))
}
