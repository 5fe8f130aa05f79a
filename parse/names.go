package parse

import "strconv"

// Type is the RTM_* type of a routing message.
type Type uint8

// The types that a [Scanner] decodes.
const (
	TypeAdd        Type = 1
	TypeDelete     Type = 2
	TypeChange     Type = 3
	TypeGet        Type = 4
	TypeNewAddr    Type = 12
	TypeDelAddr    Type = 13
	TypeIfInfo     Type = 14
	TypeNewMAddr   Type = 15
	TypeDelMAddr   Type = 16
	TypeIfAnnounce Type = 17
)

var typeNames = [...]string{
	1: "RTM_ADD", 2: "RTM_DELETE", 3: "RTM_CHANGE", 4: "RTM_GET", 5: "RTM_LOSING", 6: "RTM_REDIRECT",
	7: "RTM_MISS", 8: "RTM_LOCK", 11: "RTM_RESOLVE", 12: "RTM_NEWADDR", 13: "RTM_DELADDR", 14: "RTM_IFINFO",
	15: "RTM_NEWMADDR", 16: "RTM_DELMADDR", 17: "RTM_IFANNOUNCE", 18: "RTM_IEEE80211", 19: "RTM_IPFWLOG",
}

func (t Type) String() string { return nameOf(typeNames[:], int(t)) }

// IfType is the IFT_* type of an interface.
type IfType uint8

// The interface types that matter to neighbors and circuits.
const (
	IfEthernet   IfType = 6
	IfTokenRing  IfType = 9
	IfFDDI       IfType = 15
	IfLoopback   IfType = 24
	IfATM        IfType = 37
	IfVirtual    IfType = 53 // ng_iface, among others
	IfVLAN       IfType = 135
	IfFireWire   IfType = 144
	IfLAG        IfType = 161
	IfInfiniBand IfType = 199
	IfBridge     IfType = 209
)

// RouteFlags are the RTF_* flags of a route or neighbor.
type RouteFlags uint32

// The route flags that matter to neighbors and next hops.
const (
	RouteUp        RouteFlags = 0x1
	RouteGateway   RouteFlags = 0x2 // on an NDP entry: the neighbor is a router
	RouteHost      RouteFlags = 0x4
	RouteReject    RouteFlags = 0x8
	RouteLLInfo    RouteFlags = 0x400
	RouteStatic    RouteFlags = 0x800
	RouteBlackhole RouteFlags = 0x1000
	RouteAnnounce  RouteFlags = 0x4000 // a published entry
	RoutePinned    RouteFlags = 0x100000
)

var routeFlagNames = [32]string{
	0: "UP", 1: "GATEWAY", 2: "HOST", 3: "REJECT", 4: "DYNAMIC", 5: "MODIFIED", 6: "DONE", 9: "XRESOLVE",
	10: "LLINFO", 11: "STATIC", 12: "BLACKHOLE", 14: "ANNOUNCE", 15: "PROTO1", 18: "PROTO3", 19: "FIXEDMTU",
	20: "PINNED", 21: "LOCAL", 22: "BROADCAST", 23: "MULTICAST", 28: "STICKY", 31: "GWFLAG_COMPAT",
}

// Names returns the name of each flag that is set, or its value in hex.
func (f RouteFlags) Names() []string { return flagNames(&routeFlagNames, uint32(f)) }

// InterfaceFlags are the IFF_* flags of an interface.
type InterfaceFlags uint32

// The interface flags that matter to neighbors.
const (
	InterfaceUp           InterfaceFlags = 0x1
	InterfaceBroadcast    InterfaceFlags = 0x2
	InterfacePointToPoint InterfaceFlags = 0x10
	InterfaceDying        InterfaceFlags = 0x200000
	InterfaceRenaming     InterfaceFlags = 0x400000
)

var interfaceFlagNames = [32]string{
	"UP", "BROADCAST", "DEBUG", "LOOPBACK", "POINTOPOINT", "NEEDSEPOCH", "RUNNING", "NOARP", "PROMISC",
	"ALLMULTI", "OACTIVE", "SIMPLEX", "LINK0", "LINK1", "LINK2", "MULTICAST", "CANTCONFIG", "PPROMISC",
	"MONITOR", "STATICARP", "STICKYARP", "DYING", "RENAMING", 24: "LOWER_UP",
}

// Names returns the name of each flag that is set, or its value in hex.
func (f InterfaceFlags) Names() []string { return flagNames(&interfaceFlagNames, uint32(f)) }

func flagNames(table *[32]string, flags uint32) []string {
	names := make([]string, 0, 8)
	for bit := 0; flags>>bit != 0; bit++ {
		switch {
		case flags>>bit&1 == 0:
		case table[bit] != "":
			names = append(names, table[bit])
		default:
			names = append(names, "0x"+strconv.FormatUint(1<<bit, 16))
		}
	}
	return names
}

func nameOf(table []string, value int) string {
	if value < len(table) && table[value] != "" {
		return table[value]
	}
	return "type " + strconv.Itoa(value)
}
