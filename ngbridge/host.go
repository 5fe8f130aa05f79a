package ngbridge

import (
	"iter"

	"github.com/ngarp/ngarp/parse"
)

// Host is the machine's list of interfaces. A lookup returns nil if it fails.
type Host interface {
	ByIndex(index uint16) *parse.Interface
	ByName(name string) *parse.Interface
	// All yields the interfaces at hand, oldest first. A Host that fetches them
	// one by one need not yield the others.
	All() iter.Seq[*parse.Interface]
	// VLAN returns the parent and tag of a vlan(4) interface.
	VLAN(ifc *parse.Interface) (parent string, tag uint16, err error)
	// BridgeMember returns the name of the member of an if_bridge that a MAC is
	// behind. The name is empty unless the bridge has heard the MAC on exactly one.
	BridgeMember(bridge *parse.Interface, mac parse.MAC) (string, error)
	// NoEiface reports whether it is certain, without netgraph, that no eiface
	// node made an Ethernet interface.
	NoEiface(ifc *parse.Interface) bool
	// CheckTrunk is asked before an interface is named as a trunk. It reports
	// whether that is a lagg with no live port, which its own flags do not show.
	// An error says that the interface is no longer what the list says.
	CheckTrunk(ifc *parse.Interface) (lifeless bool, err error)
}
