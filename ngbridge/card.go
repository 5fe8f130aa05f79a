package ngbridge

import "github.com/ngarp/ngarp/parse"

// filteredBy says why the card of a way's trunk may discard the frames for a port.
func (g *Graph) filteredBy(port *Port, w way) string {
	trunk := w.path.lastInterface()
	if trunk == nil {
		return ""
	}
	above, _ := w.path.above(trunk)
	// A vlan(4) has the card accept its tag, and the card knows only the tags of 802.1Q.
	ownTag := len(w.circuit.Tags) > 0 && (above == nil || !above.onParent) && (len(port.protocols) == 0 || port.protocols[0] == dot1Q)
	ownMAC := trunk.Flags&parse.InterfacePromiscuous == 0 && port.Node != nil && port.Node.Type == TypeEiface && port.Node.claim.mac != ""
	if !ownTag && !ownMAC {
		return ""
	}
	card := g.host.Card(trunk)
	if ownTag && card.FiltersTags {
		if tags := g.vlanTags()[string(trunk.Name)]; len(tags) > 0 && !tags[w.circuit.Tags[0]] && !g.parentsMissing {
			return g.text(clause{format: "%[3]s has vlanhwfilter on, and no vlan(4) with tag %[4]d", ifc: trunk, tag: w.circuit.Tags[0]})
		}
	}
	if ownMAC && card.Real && len(card.MAC) > 0 && port.Node.claim.mac != string(card.MAC) {
		return g.text(clause{format: "%[3]s is not promiscuous, and the interface has a MAC of its own", ifc: trunk})
	}
	return ""
}

// vlanTags returns the tags of the vlan(4) interfaces on each parent.
func (g *Graph) vlanTags() map[string]map[uint16]bool {
	if g.tagsOn != nil || g.host == nil {
		return g.tagsOn
	}
	g.tagsOn = map[string]map[uint16]bool{}
	for ifc := range g.host.VLANs() {
		parent, tag, err := g.host.VLAN(ifc)
		if err != nil {
			g.parentsMissing = true
			continue
		}
		if g.tagsOn[parent] == nil {
			g.tagsOn[parent] = map[uint16]bool{}
		}
		g.tagsOn[parent][tag] = true
	}
	return g.tagsOn
}

// Carries reports whether an interface is the parent of vlan(4) interfaces, or netgraph listens on its ether node.
func (g *Graph) Carries(ifc *parse.Interface) bool {
	if len(g.vlanTags()[string(ifc.Name)]) > 0 {
		return true
	}
	ether := g.find(ifc).ether
	if ether == nil && g.Locate == nil {
		g.Load() // The ether node of an ngeth has no name to go by.
		ether = g.nodesOf(ifc).ether
	}
	if ether == nil {
		return false
	}
	// A hook that cannot be read counts as none.
	lower, _ := g.link(ether, hookLower)
	orphans, _ := g.link(ether, hookOrphans)
	return lower != nil || orphans != nil
}
