package check

import (
	"fmt"

	"github.com/ngarp/ngarp/ngbridge"
)

func (c *checker) graph() {
	g := c.reading.Graph
	for _, n := range g.Nodes() {
		add := func(kind Kind, hooks []string, format string, args ...any) {
			f := Finding{Kind: kind, Message: fmt.Sprintf(format, args...), Nodes: []string{n.String()}, Hooks: hooks}
			if ifc := g.Interface(n); ifc != nil {
				f.Interfaces = []string{string(ifc.Name)}
			}
			c.Findings = append(c.Findings, f)
		}
		if n.Hooks == 0 && (n.Type == ngbridge.TypeEiface || n.Type == ngbridge.TypeIface) {
			add(UnhookedNode, nil, "%s node %v has no hook", n.Type, n)
		}
		for _, hook := range g.UnfilteredHooks(n) {
			add(UnfilteredHook, []string{hook}, "hook %s of vlan node %v has no filter", hook, n)
		}
		if g.Absent(n) {
			add(AbsentInterface, nil, "the interface of %s node %v is not in this vnet", n.Type, n)
		}
	}
}
