package ngbridge

import (
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// upwardWalk is a walk from the trunks upwards, in search of the interfaces on one circuit.
type upwardWalk struct {
	*Graph
	wanted Circuit
	// found holds the indexes of the interfaces that may be on the circuit.
	found map[uint16]bool
	seen  map[arrival]bool
	most  int
}

// arrival is a node, and how many of the wanted tags a frame has lost when it arrives there.
type arrival struct {
	node *Node
	tags int
}

// anyTags stands for a count of tags where it is not known, so that no hook can be ruled out.
const anyTags = -1

// Above returns the indexes of the interfaces whose circuit may be c or lie within
// it, on any trunk if c has none, for a few questions and not a reading of the whole graph. They can be too
// many, so check each with [Graph.Port]. If it cannot rule the others out, or could
// only with more than most of them, it returns nil.
//
// The host must list all of its interfaces.
func (g *Graph) Above(c Circuit, most int) map[uint16]bool {
	if g.conn == nil || g.host == nil {
		return nil
	}
	up := &upwardWalk{Graph: g, wanted: c, found: map[uint16]bool{}, seen: map[arrival]bool{}, most: most}
	// Every way down leaves netgraph by an ether node, so those are where to start.
	ethers, all := up.etherNodes()
	for _, n := range ethers {
		all = all && up.start(n)
	}
	if !all || g.err != nil || g.isText || len(up.found) > most {
		return nil
	}
	return up.found
}

// etherNodes finds the ether nodes by the names of their interfaces, or if those are fewer than
// the kernel counts, in the list of all nodes. It reports whether it has them all. On the way it keeps the
// interfaces that can have a circuit with no node of their own.
func (up *upwardWalk) etherNodes() (ethers []*Node, all bool) {
	const mostTries = 256
	counts, err := up.countTypes()
	// A vlan_rotate node reorders the tags, so that none can be ruled out below it.
	if err != nil || counts[typeRotate] > 0 {
		return nil, false
	}
	counted := counts[TypeEther]
	tries := 0
	for ifc := range up.host.All() {
		if ifc.Type == parse.IfVLAN || ifc.Type == parse.IfBridge || string(ifc.Name) == up.wanted.Trunk {
			up.found[ifc.Index] = true
		}
		if len(ethers) == counted || len(up.found) > up.most || tries == mostTries || !carriesEthernet(ifc) || namedLikeEiface(ifc) {
			continue
		}
		tries++
		up.visit(Address{Name: LikelyName(ifc)}, ifc)
		if n := up.nodesOf(ifc).ether; n != nil {
			ethers = append(ethers, n)
		}
	}
	if len(ethers) == counted || len(up.found) > up.most {
		return ethers, len(ethers) == counted
	}
	// The count takes in the nodes of jails, which the list leaves out.
	_, records, err := up.ask(Address{}, ngmsg.ListNodes)
	ethers = ethers[:0]
	for info := range records.All() {
		if string(ngmsg.NodeInfo(info).Type()) == string(TypeEther) {
			ethers = append(ethers, up.remember(info))
		}
	}
	return ethers, err == nil
}

// start walks up from one ether node, unless its interface is known to be elsewhere.
func (up *upwardWalk) start(ether *Node) bool {
	if ether.Hooks == 0 {
		return true
	}
	ifc := up.Interface(ether)
	if ifc == nil {
		return false
	}
	up.found[ifc.Index] = true // Its own frames may be diverted to any circuit.
	tags := anyTags
	if w := up.attach(ifc).beneath; w.end == endTrunk {
		tags = len(w.circuit.Tags)
		shared := min(tags, len(up.wanted.Tags))
		if up.wanted.Trunk != "" && w.circuit.Trunk != up.wanted.Trunk || !slices.Equal(w.circuit.Tags[:shared], up.wanted.Tags[:shared]) {
			return true
		}
	}
	return up.leaveByAll(ether, tags)
}

func (up *upwardWalk) leaveByAll(n *Node, tags int) bool {
	links, err := up.links(n)
	for i := range links {
		if !up.enter(&links[i], tags) {
			return false
		}
	}
	return err == nil
}

// enter follows a link upwards, and reports whether it could follow all that is above it.
func (up *upwardWalk) enter(link *Link, tags int) bool {
	n := link.Peer
	// A frame on its way down leaves an ng_vlan node only by its hook "downstream".
	if n.Type == TypeEther || n.Type == TypeVLAN && link.PeerHook != hookDownstream || up.seen[arrival{n, tags}] {
		return true
	}
	const nodesEach = 16 // That is more nodes than lie between a trunk and any one interface.
	up.seen[arrival{n, tags}] = true
	if len(up.found) > up.most || len(up.seen) > nodesEach*up.most {
		return false
	}
	switch {
	case n.Type.IsInterface():
		if ifc := up.Interface(n); ifc != nil {
			up.found[ifc.Index] = true
		}
		return true
	case n.Type == TypeVLAN && tags != anyTags && tags < len(up.wanted.Tags):
		return up.leaveByTag(n, tags)
	}
	return up.leaveByAll(n, tags)
}

// leaveByTag leaves an ng_vlan node by the hook of the next wanted tag, by the hook that
// adds none, and by those that have lost their tags, which may have been the wanted one.
func (up *upwardWalk) leaveByTag(n *Node, tags int) bool {
	table, err := up.filters(n)
	for hook, tag := range table {
		if tag == up.wanted.Tags[tags] && !up.leaveBy(n, hook, tags+1) {
			return false
		}
	}
	if err != nil || !up.leaveBy(n, hookNoMatch, tags) {
		return false
	}
	accounted := len(table) + 1 // The walk came in by one more.
	if n.knownLink(hookNoMatch) != nil {
		accounted++
	}
	if n.Hooks <= accounted {
		return true
	}
	return !slices.ContainsFunc(up.UnfilteredHooks(n), func(hook string) bool { return !up.leaveBy(n, hook, tags+1) })
}

func (up *upwardWalk) leaveBy(n *Node, hook string, tags int) bool {
	// A hook that is not connected would otherwise cost a list of all the node's hooks to find out.
	if n.Hooks > manyHooks && n.knownLink(hook) == nil {
		if _, _, err := up.ask(Address{ID: n.ID, Hook: hook}, ngmsg.GetNodeInfo); errors.Is(err, ngmsg.ErrGone) {
			return true
		}
	}
	link, err := up.link(n, hook)
	return err == nil && (link == nil || up.enter(link, tags))
}
