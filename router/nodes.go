package router

// listNodes copies the graph into the snapshot, since a graph answers questions
// only while its socket is open.
func (r *reading) listNodes() {
	if !r.Need.Nodes {
		return
	}
	nodes := r.graph.Nodes()
	r.Nodes = make([]Node, len(nodes))
	for i, n := range nodes {
		r.Nodes[i] = Node{Node: n, Port: r.graph.NodePort(n), Absent: r.graph.Absent(n)}
		if ifc := r.graph.Interface(n); ifc != nil {
			r.Nodes[i].Interface = r.Interfaces.ByIndex(ifc.Index)
		}
		for _, name := range r.graph.UnfilteredHooks(n) {
			r.UnfilteredHooks = append(r.UnfilteredHooks, Hook{Node: n, Name: name})
		}
		if port := r.graph.PPPoEPort(n); port != nil {
			r.PPPoEPorts = append(r.PPPoEPorts, port)
		}
		if !r.Need.Hooks {
			continue
		}
		for _, link := range r.graph.Links(n) {
			tag, tagged := r.graph.Tag(n, link.Hook)
			r.Hooks = append(r.Hooks, Hook{Node: n, Name: link.Hook, Peer: link.Peer, Tag: tag, Tagged: tagged})
		}
	}
}
