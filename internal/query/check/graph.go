package check

import (
	"fmt"
	"iter"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// unhookedNodes leaves out the nodes of subscribers whose own finding names that cause.
func unhookedNodes(e *evidence) (found []Finding) {
	named := map[*ngbridge.Node]bool{}
	for m := range e.cutOff() {
		named[m.Port.Node] = true
	}
	for _, n := range e.Nodes {
		// An iface node has no hook while mpd5 keeps it for the next call, so only an eiface counts.
		if n.Hooks == 0 && n.Type == ngbridge.TypeEiface && !named[n.Node] && !e.ignored.has(n.Interface) {
			found = append(found, aboutNode(n, "%s node %v has no hook"))
		}
	}
	return found
}

// cutOff yields the subscribers that have a finding for a break in the graph, or that are spared it.
func (e *evidence) cutOff() iter.Seq[*member] {
	return func(yield func(*member) bool) {
		for _, roll := range e.rolls {
			for _, m := range roll.members {
				if m.InGraph && !yield(m) {
					return
				}
			}
		}
	}
}

func absentInterfaces(e *evidence) (found []Finding) {
	for _, n := range e.Nodes {
		if n.Absent {
			found = append(found, aboutNode(n, "the interface of %s node %v is not in this vnet"))
		}
	}
	return found
}

// aboutNode returns a finding whose message is made from the node's type and name.
func aboutNode(n router.Node, format string) Finding {
	f := Finding{Message: fmt.Sprintf(format, n.Type, n.Node), Nodes: []string{n.String()}}
	if n.Interface != nil {
		f.Interfaces = []string{string(n.Interface.Name)}
	}
	return f
}

// unfilteredHooks leaves out the hooks that the finding of a subscriber names as its cause.
func unfilteredHooks(e *evidence) (found []Finding) {
	named := map[ngbridge.UnfilteredHook]bool{}
	for m := range e.cutOff() {
		if m.Port.Unfiltered != nil {
			named[*m.Port.Unfiltered] = true
		}
	}
	for _, hook := range e.UnfilteredHooks {
		unfiltered := ngbridge.UnfilteredHook{Node: hook.Node, Name: hook.Name}
		if !named[unfiltered] {
			found = append(found, Finding{Message: unfiltered.Fault(), Nodes: []string{hook.Node.String()}, Hooks: []string{hook.Name}})
		}
	}
	return found
}
