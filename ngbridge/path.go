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
	if g.KeepPaths {
		step.next = w.path
		w.path = new(step)
	}
	return w
}

// joinPaths returns one path after another. The first is copied, since other ways share it.
func joinPaths(first, second *Step) *Step {
	if first == nil {
		return second
	}
	copied := *first
	copied.next = joinPaths(first.next, second)
	return &copied
}
