package ngbridge

import (
	"iter"

	"github.com/ngarp/ngarp/parse"
)

// Step is one node or one interface on the way down. Exactly one of the two is set.
type Step struct {
	Node      *Node
	Interface *parse.Interface

	// entry is the hook by which a frame on its way down enters Node.
	entry string
	next  *Step
	// onParent says that Interface is a vlan(4), which adds its tag and hands the frame to the next step.
	onParent bool
	// untags says that Interface is a member of a bridge that takes the outer tag off.
	// Otherwise retagsAs, if set, is the protocol that the bridge gives that tag.
	untags   bool
	retagsAs uint16
}

// String returns the name of the interface or of the node.
func (s Step) String() string {
	if s.Interface != nil {
		return string(s.Interface.Name)
	}
	return s.Node.String()
}

// Path yields the steps from the port's interface down to its trunk or tunnel,
// as far as they could be followed. It yields none unless [Graph.KeepPaths] was set.
func (p *Port) Path() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for step := p.path; step != nil; step = step.next {
			// Frames that an ether node diverts come back to their own interface.
			comesBack := step != p.path && step.Interface != nil && step.Interface == p.path.Interface
			if !comesBack && !yield(*step) {
				return
			}
		}
	}
}

// stepped returns a way with one more step at its start.
func (g *Graph) stepped(w way, step Step) way {
	// The way in is checked against the interfaces and the nodes that change tags.
	if n := step.Node; g.KeepPaths || n == nil || n.Type == TypeVLAN || n.Type == typeRotate {
		step.next = w.path
		w.path = g.stepPool.keep(step)
	}
	return w
}

// joinPaths returns one path after another. The first is copied, since other ways share it.
func (g *Graph) joinPaths(first, second *Step) *Step {
	if first == nil {
		return second
	}
	copied := *first
	copied.next = g.joinPaths(first.next, second)
	return g.stepPool.keep(copied)
}

// lastInterface returns the lowest interface of the path that starts at a step, or nil.
func (s *Step) lastInterface() (last *parse.Interface) {
	for ; s != nil; s = s.next {
		if s.Interface != nil {
			last = s.Interface
		}
	}
	return last
}

// above returns the step of the interface that comes before another in a path, if there is one.
func (s *Step) above(ifc *parse.Interface) (above *Step, onPath bool) {
	for ; s != nil; s = s.next {
		if sameInterface(s.Interface, ifc) {
			return above, true
		}
		if s.Interface != nil {
			above = s
		}
	}
	return nil, false
}

// has reports whether a path leads through a node.
func (s *Step) has(n *Node) bool {
	for s != nil && s.Node != n {
		s = s.next
	}
	return s != nil
}

// entersBy reports whether a path enters a node by a hook.
func (s *Step) entersBy(n *Node, hook string) bool {
	for s != nil && (s.Node != n || s.entry != hook) {
		s = s.next
	}
	return s != nil
}
