package check

import (
	"fmt"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

func (c *checker) silence() {
	for ifc := range c.reading.Interfaces.All() {
		if circuit := c.reading.Graph.Port(&ifc.Interface, nil).Circuit; len(circuit.Tags) > 0 && ifc.Up() && isAddressed(ifc) {
			at := c.places.of(circuit, ifc, ifc.Index)
			at.expectant = append(at.expectant, ifc)
		}
	}

	type outerTag struct {
		trunk string
		tag   uint16
	}
	var order []outerTag
	silent, heard := map[outerTag][]*place{}, map[outerTag]bool{}
	for _, at := range c.places.list {
		if len(at.circuit.Tags) == 0 {
			continue
		}
		c.circuits++
		outer := outerTag{at.circuit.Trunk, at.circuit.Tags[0]}
		if heard[outer] = heard[outer] || at.heard; at.heard || len(at.expectant) == 0 {
			continue
		}
		if silent[outer] == nil {
			order = append(order, outer)
		}
		silent[outer] = append(silent[outer], at)
		c.reportSilent(SilentCircuit, fmt.Sprintf("%s (%s) has no learned entry or peer", at.name, at.expectant[0].Name), at)
	}
	for _, outer := range order {
		if places := silent[outer]; !heard[outer] && len(places) >= c.MinSilent {
			c.reportSilent(SilentTag, fmt.Sprintf("all %d circuits under %s:%d are silent", len(places), outer.trunk, outer.tag), places...)
		}
	}
}

// isAddressed leaves out link-local addresses, which an interface gets unasked.
func isAddressed(ifc *join.Interface) bool {
	for address := range ifc.Addresses() {
		if ip := address.Prefix.Addr(); ip.Is4() || !ip.IsLinkLocalUnicast() {
			return true
		}
	}
	return false
}

func (c *checker) reportSilent(kind Kind, message string, places ...*place) {
	f := Finding{Kind: kind, Message: message}
	for _, at := range places {
		for _, ifc := range at.expectant {
			f.Interfaces = append(f.Interfaces, string(ifc.Name))
			f.Nodes = append(f.Nodes, nodeName(c.reading.Graph.Port(&ifc.Interface, nil)))
		}
	}
	f.Interfaces, f.Nodes = distinct(f.Interfaces), distinct(f.Nodes)
	c.Findings = append(c.Findings, f)
}

func nodeName(port *ngbridge.Port) string {
	if port == nil || port.Node == nil {
		return ""
	}
	return port.Node.String()
}
