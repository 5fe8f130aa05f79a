package check

import (
	"fmt"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

func unhookedNodes(e *evidence) (found []Finding) {
	for _, n := range e.Nodes {
		// An iface node has no hook while mpd5 keeps it for the next call, so only an eiface counts.
		if n.Hooks == 0 && n.Type == ngbridge.TypeEiface {
			found = append(found, aboutNode(n, "%s node %v has no hook"))
		}
	}
	return found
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

func unfilteredHooks(e *evidence) (found []Finding) {
	for _, hook := range e.UnfilteredHooks {
		found = append(found, Finding{
			Message: fmt.Sprintf("hook %s of vlan node %v has no filter", hook.Name, hook.Node),
			Nodes:   []string{hook.Node.String()}, Hooks: []string{hook.Name},
		})
	}
	return found
}
