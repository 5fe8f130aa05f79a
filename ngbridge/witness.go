package ngbridge

import (
	"cmp"
	"math"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// fewEifaces is the number of eiface nodes up to which each is simply asked.
const fewEifaces = 64

// namesake is an eiface node, and the interface that has its name, if there is one.
type namesake struct {
	node *Node
	ifc  *parse.Interface
	// position is the interface's place in the host's list, from 1.
	position int32
}

// presumeEifaces spares most of a large graph's questions, by pairing eiface
// nodes with their interfaces on the word of two witnesses.
//
// A node and its interface are made together, with one name. Node IDs and the
// interface list both follow the order of creation. A rename or a move into a
// jail breaks the pairing by name, and shows as a pair that is out of order or as
// a node with no namesake. Those nodes are asked. If their answers touch any
// other pair, or any Ethernet interface is left with no node, nothing is presumed.
//
// It must be called only when every node is known, and the ether nodes are identified.
func (g *Graph) presumeEifaces() {
	pairs := g.namesakes()
	if len(pairs) <= fewEifaces {
		return
	}
	var doubted []*Node
	pairs = slices.DeleteFunc(markOutOfOrder(pairs), func(p namesake) bool {
		if p.ifc == nil {
			doubted = append(doubted, p.node)
		}
		return p.ifc == nil
	})
	g.identifyAll(doubted)
	if slices.ContainsFunc(doubted, func(n *Node) bool { return !n.claim.known }) || !g.leaveNoDoubt(pairs) {
		return
	}
	for _, p := range pairs {
		if n := p.node; !n.claim.known {
			n.claim = claim{name: n.Name, index: p.ifc.Index, asked: true, presumed: true}
			g.acceptClaim(n)
		}
	}
}

// namesakes returns the eiface nodes in the order of their creation.
func (g *Graph) namesakes() []namesake {
	if g.host == nil || g.isText {
		return nil
	}
	pairs := make([]namesake, 0, len(g.order))
	highestUnit := 0
	for _, n := range g.order {
		if n.Type == TypeEiface && !g.tooNew(n) {
			unit, _ := eifaceUnit(n.Name)
			pairs, highestUnit = append(pairs, namesake{node: n}), max(highestUnit, unit)
		}
	}
	if len(pairs) <= fewEifaces {
		return nil
	}
	slices.SortFunc(pairs, func(a, b namesake) int { return cmp.Compare(a.node.ID, b.node.ID) })

	// The unit in a name stands for the name, which spares hashing each.
	byUnit := make([]*namesake, highestUnit+1)
	for i := range pairs {
		if unit, ok := eifaceUnit(pairs[i].node.Name); ok {
			byUnit[unit] = &pairs[i]
		}
	}
	var position int32
	for ifc := range g.host.All() {
		position++
		if unit, ok := eifaceUnit(ifc.Name); ok && unit <= highestUnit && byUnit[unit] != nil && ifc.Type == parse.IfEthernet {
			byUnit[unit].ifc, byUnit[unit].position = ifc, position
		}
	}
	return pairs
}

// eifaceUnit returns N for a name that the kernel could have made, ngethN.
func eifaceUnit[S string | []byte](name S) (unit int, ok bool) {
	if len(name) <= len(eifacePrefix) || string(name[:len(eifacePrefix)]) != eifacePrefix {
		return 0, false
	}
	digits := name[len(eifacePrefix):]
	for i := range len(digits) {
		unit = 10*unit + int(digits[i]-'0')
		if digits[i] < '0' || digits[i] > '9' || unit > math.MaxUint16 || i > 0 && digits[0] == '0' {
			return 0, false
		}
	}
	return unit, true
}

// markOutOfOrder takes the interface from each pair that is out of order with any other.
func markOutOfOrder(pairs []namesake) []namesake {
	var (
		latest       int32
		highestIndex uint16
	)
	for i := range pairs {
		p := &pairs[i]
		if p.ifc == nil {
			continue
		}
		// An interface that comes back from a jail goes to the end of the list and
		// keeps its index. A low index is therefore a reason to ask, too.
		inOrder := p.position > latest && p.ifc.Index > highestIndex
		latest, highestIndex = max(latest, p.position), max(highestIndex, p.ifc.Index)
		if !inOrder {
			p.ifc = nil
		}
	}
	earliest := int32(math.MaxInt32)
	for i := len(pairs) - 1; i >= 0; i-- {
		if p := &pairs[i]; p.position > earliest {
			p.ifc = nil
		} else if p.position != 0 {
			earliest = p.position
		}
	}
	return pairs
}

// leaveNoDoubt reports whether some pairs agree with all that nodes have said,
// and account for every Ethernet interface that no node has claimed.
func (g *Graph) leaveNoDoubt(pairs []namesake) bool {
	unclaimed := 0
	for ifc := range g.host.All() {
		if ifc.Type == parse.IfEthernet && g.standingOf(ifc) == (standing{}) {
			unclaimed++
		}
	}
	for _, p := range pairs {
		want := standing{}
		if p.node.claim.known {
			want.maker = p.node
		} else {
			unclaimed--
		}
		if g.standingOf(p.ifc) != want {
			return false
		}
	}
	return unclaimed == 0
}
