package synth

import (
	"slices"

	"github.com/ngarp/ngarp/ngbridge"
)

// NodeAt returns the node that has an ID, or nil.
func (r *Router) NodeAt(id ngbridge.ID) *Node { return r.byID[id] }

// NodeNamed returns the node that has a name, or nil.
func (r *Router) NodeNamed(name string) *Node { return r.byName[name] }

// AtIndex returns the interface that has an index, or nil.
func (r *Router) AtIndex(index uint16) *Interface {
	for _, ifc := range r.Interfaces {
		if ifc.Index == index {
			return ifc
		}
	}
	return nil
}

// Hook returns the node's hook of a name, or nil. It is valid until the node's hooks change.
func (n *Node) Hook(name string) *Hook {
	for i := range n.Hooks {
		if n.Hooks[i].Name == name {
			return &n.Hooks[i]
		}
	}
	return nil
}

// Clone returns a router whose interfaces, entries, routes and graph can change without this one's.
func (r *Router) Clone() *Router {
	c := *r
	c.Neighbors, c.Routes, c.RoutesInFIB1 = slices.Clone(r.Neighbors), slices.Clone(r.Routes), slices.Clone(r.RoutesInFIB1)
	c.Nodes, c.Interfaces, c.byID, c.byName = nil, nil, map[ngbridge.ID]*Node{}, map[string]*Node{}
	for _, old := range r.Nodes {
		n := *old
		n.Hooks, c.Nodes, c.byID[n.ID] = slices.Clone(n.Hooks), append(c.Nodes, &n), &n
		if n.Name != "" {
			c.byName[n.Name] = &n
		}
	}
	for _, n := range c.Nodes {
		for i, hook := range n.Hooks {
			n.Hooks[i].Peer = c.byID[hook.Peer.ID]
		}
	}
	for _, old := range r.Interfaces {
		ifc := *old
		ifc.Addresses, c.Interfaces = slices.Clone(ifc.Addresses), append(c.Interfaces, &ifc)
		if ifc.Node != nil {
			ifc.Node = c.byID[ifc.Node.ID]
			ifc.Node.Interface = &ifc.Interface
		}
	}
	return &c
}
