package ngbridge

import (
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// InterfacesOfNode returns the interface of the node that has a text as its name, and of the
// one that has it as its ID. It asks about those nodes alone.
func (g *Graph) InterfacesOfNode(text string) (interfaces []*parse.Interface) {
	const longestName, idDigits = 31, 8
	var addresses []Address
	if len(text) <= longestName && !strings.ContainsAny(text, ".:[\x00") {
		addresses = append(addresses, Address{Name: text})
	}
	digits := strings.Trim(text, "[]")
	if id, err := strconv.ParseUint(digits, 16, 32); err == nil && id != 0 && len(digits) == idDigits {
		addresses = append(addresses, Address{ID: ID(id)})
	}
	for _, at := range addresses {
		var n *Node
		if g.fragile {
			g.Load() // FreeBSD 13 can hang if a node of unknown type is asked directly.
		}
		n, _ = g.list(at) // A node that is not there has no interface.
		if n == nil {
			continue
		}
		if ifc := g.Interface(n); ifc != nil {
			interfaces = append(interfaces, ifc)
		}
	}
	return interfaces
}
