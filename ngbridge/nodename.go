package ngbridge

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// InterfacesOfNode returns the interface of the node that has a text as its name, and of the
// one that has it as its ID. It asks about those nodes alone, and fails if it cannot.
func (g *Graph) InterfacesOfNode(text string) (interfaces []*parse.Interface, ok bool) {
	const longestName, idDigits = 31, 8
	var addresses []Address
	if len(text) <= longestName && !strings.ContainsAny(text, ".:[\x00") {
		addresses = append(addresses, Address{Name: text})
	}
	digits := strings.Trim(text, "[]")
	if id, err := strconv.ParseUint(digits, 16, 32); err == nil && id != 0 && len(digits) == idDigits {
		addresses = append(addresses, Address{ID: ID(id)})
	}
	if g.conn == nil {
		return nil, true
	}
	if g.fragile && len(addresses) > 0 {
		return nil, false // FreeBSD 13 can hang if the node of an interface is asked directly.
	}
	for _, at := range addresses {
		payload, _, err := g.ask(at, ngmsg.GetNodeInfo)
		if err != nil && !errors.Is(err, ngmsg.ErrGone) {
			return nil, false
		}
		if err != nil {
			continue
		}
		if ifc := g.Interface(g.remember(payload)); ifc != nil {
			interfaces = append(interfaces, ifc)
		}
	}
	return interfaces, true
}
