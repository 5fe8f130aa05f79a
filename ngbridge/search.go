package ngbridge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// scanBudget bounds the search by ID. A PPPoE server that has run for long has
// IDs in the millions, nearly all unused.
const scanBudget = 100_000

// Shortfall says what is missing because a reply was too big for the socket and
// could not be worked around, and names the remedy. It is nil if nothing is.
func (g *Graph) Shortfall() error { return g.shortfall }

// search finds the nodes of a graph whose list does not fit the socket.
type search struct {
	*Graph
	// counted is the kernel's count of each type, which takes in the nodes of jails.
	counted map[NodeType]int
	total   int
	// explored is how many nodes of Graph.order have had their hooks followed.
	explored int
	found    map[NodeType]int
	named    map[string]bool
	scanned  map[ID]bool
}

// discover finds the nodes one by one, and reports whether it found them all.
func (g *Graph) discover() (whole bool) {
	counted, err := g.countTypes()
	s := search{Graph: g, counted: counted, found: map[NodeType]int{}, named: map[string]bool{}, scanned: map[ID]bool{}}
	for _, nodes := range counted {
		s.total += nodes
	}
	if err != nil {
		g.err = fmt.Errorf("netgraph: the node list does not fit a socket, and the nodes cannot be counted: %w", err)
	}
	s.try(Address{ID: g.own})
	s.identifyAll(s.order)
	s.tryInterfaceNames()
	s.tryUnitNames(TypeEiface, eifacePrefix)
	s.tryUnitNames(TypeIface, ifacePrefix)
	s.scanGaps()
	s.scan(1, g.own)
	// On a fragile kernel the scan passes over some nodes, and so does not prove that there are no more.
	if s.complete() || g.own != 0 && len(s.scanned) < scanBudget && !g.fragile {
		return g.err == nil
	}
	const headroom = 2 // The advice leaves room for the kernel's overhead, and for growth.
	g.shortfall = fmt.Errorf("up to %d of %d netgraph nodes were not found, as their list does not fit a socket; set kern.ipc.maxsockbuf to %d",
		s.total-len(g.order), s.total, s.total*ngmsg.NodeInfoSize*headroom)
	return false
}

func (s *search) complete() bool { return len(s.order) >= s.total || s.err != nil }

// try looks for a node at an address, and explores all that it is connected to.
func (s *search) try(at Address) {
	if s.named[at.Name] && at.Name != "" || s.nodes[at.ID] != nil {
		return
	}
	if s.fragile && mayLeadToMaker(at) && at != (Address{ID: s.own}) {
		s.findViaPeer(at)
	} else if payload, _, err := s.ask(at, ngmsg.GetNodeInfo); err == nil {
		s.remember(payload)
	}
	first := s.explored
	for ; s.explored < len(s.order); s.explored++ {
		n := s.order[s.explored]
		s.named[n.Name] = true
		s.found[n.Type]++
		if s.tooNew(n) {
			continue // A busy server could otherwise keep the search going for ever.
		}
		if _, err := s.links(n); errors.Is(err, ngmsg.ErrTooBig) && n.Type == TypePPPoE {
			_, _ = s.link(n, hookEthernet) // The point is only to meet the node below.
		}
	}
	s.identifyAll(s.order[first:])
}

// tryInterfaceNames starts at the trunks, which come first in the host's list,
// and so meets most nodes by their hooks.
func (s *search) tryInterfaceNames() {
	if s.host == nil {
		return
	}
	for ifc := range s.host.All() {
		if !s.nodesOf(ifc).found(ifc) && !s.complete() {
			s.try(Address{Name: LikelyName(ifc)})
		}
	}
}

// tryUnitNames finds the nodes of renamed interfaces, which keep their first
// name. The kernel takes the lowest free unit, so units are dense.
func (s *search) tryUnitNames(kind NodeType, prefix string) {
	const widestHole = 1000
	for unit, last := 0, s.counted[kind]; s.found[kind] < s.counted[kind] && unit < min(last+widestHole, math.MaxUint16+1) && !s.complete(); unit++ {
		name := prefix + strconv.Itoa(unit)
		s.try(Address{Name: name})
		if s.named[name] {
			last = max(last, unit)
		}
	}
}

// scanGaps uses that IDs rise along the host's list: a missing node lies between
// the nodes of the interfaces around its own. Narrow gaps go first.
func (s *search) scanGaps() {
	if s.host == nil {
		return
	}
	type gap struct{ from, to ID }
	var (
		gaps     []gap
		previous ID
		missing  bool
	)
	for ifc := range s.host.All() {
		own := s.nodesOf(ifc)
		missing = missing || !own.found(ifc)
		if n := cmp.Or(own.maker, own.ether); n != nil && n.ID > previous {
			if missing {
				gaps = append(gaps, gap{previous + 1, n.ID})
			}
			previous, missing = n.ID, false
		}
	}
	if missing && s.own > previous {
		gaps = append(gaps, gap{previous + 1, s.own})
	}
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(a.to-a.from, b.to-b.from) })
	for _, gap := range gaps {
		s.scan(gap.from, gap.to)
	}
}

func (s *search) scan(from, to ID) {
	for id := from; id < to && len(s.scanned) < scanBudget && !s.complete(); id++ {
		if s.nodes[id] == nil && !s.scanned[id] {
			s.scanned[id] = true
			s.try(Address{ID: id})
		}
	}
}
