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
	// VLANs yields all vlan(4) interfaces.
	VLANs() iter.Seq[*parse.Interface]
	// VLANProtocol returns the TPID of a vlan(4) interface's tag, or zero if that is not known.
	VLANProtocol(ifc *parse.Interface) uint16
	// Card returns what is known of the hardware of a trunk.
	Card(trunk *parse.Interface) Card
	// BridgePort is BridgeMember for a host in one of the bridge's VLANs.
	BridgePort(bridge *parse.Interface, mac parse.MAC, tag uint16) (BridgePort, error)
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

// Card is the hardware of a trunk. For a lagg, it is what all of its ports have in common.
type Card struct {
	// Real says that the trunk is known to be a network card, which accepts only frames for its MAC unless it is promiscuous.
	Real bool
	// FiltersTags says that vlanhwfilter is on.
	FiltersTags bool
	MAC         parse.MAC
}

// BridgePort is how the frames of one VLAN of an if_bridge leave for one host.
type BridgePort struct {
	// Member is empty if the bridge has not heard the host in that VLAN.
	Member string
	// Untagged says that the member takes the VLAN's tag off.
	Untagged bool
	// Protocol is the TPID that the member gives the tag, or zero if it leaves that alone.
	Protocol uint16
}
