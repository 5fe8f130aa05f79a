package parse

import "strconv"

// Type is the RTM_* type of a routing message.
type Type uint8

// These are the types that a [Scanner] decodes.
const (
	TypeAdd        Type = 1  // TypeAdd is RTM_ADD: a route or neighbor was added.
	TypeDelete     Type = 2  // TypeDelete is RTM_DELETE: a route or neighbor was removed.
	TypeChange     Type = 3  // TypeChange is RTM_CHANGE: a route was changed.
	TypeGet        Type = 4  // TypeGet is RTM_GET, the type of each route or neighbor in a dump.
	TypeNewAddr    Type = 12 // TypeNewAddr is RTM_NEWADDR: an interface has or gained an address.
	TypeDelAddr    Type = 13 // TypeDelAddr is RTM_DELADDR: an interface lost an address.
	TypeIfInfo     Type = 14 // TypeIfInfo is RTM_IFINFO, which gives the state of an interface.
	TypeNewMAddr   Type = 15 // TypeNewMAddr is RTM_NEWMADDR: an interface is in a multicast group.
	TypeDelMAddr   Type = 16 // TypeDelMAddr is RTM_DELMADDR: an interface left a multicast group.
	TypeIfAnnounce Type = 17 // TypeIfAnnounce is RTM_IFANNOUNCE: an interface came or went.
)

// typeNames holds the kernel's name for each type, including those not decoded.
var typeNames = [...]string{
	1: "RTM_ADD", 2: "RTM_DELETE", 3: "RTM_CHANGE", 4: "RTM_GET", 5: "RTM_LOSING", 6: "RTM_REDIRECT",
	7: "RTM_MISS", 8: "RTM_LOCK", 11: "RTM_RESOLVE", 12: "RTM_NEWADDR", 13: "RTM_DELADDR", 14: "RTM_IFINFO",
	15: "RTM_NEWMADDR", 16: "RTM_DELMADDR", 17: "RTM_IFANNOUNCE", 18: "RTM_IEEE80211", 19: "RTM_IPFWLOG",
}

// String returns the kernel's name for the type, such as "RTM_GET".
func (t Type) String() string { return nameOf(typeNames[:], int(t)) }

// IfType is the IFT_* type of an interface.
type IfType uint8

// These are the interface types that matter to neighbors and circuits.
const (
	IfEthernet   IfType = 6   // IfEthernet is IFT_ETHER.
	IfTokenRing  IfType = 9   // IfTokenRing is IFT_ISO88025.
	IfFDDI       IfType = 15  // IfFDDI is IFT_FDDI.
	IfLoopback   IfType = 24  // IfLoopback is IFT_LOOP.
	IfATM        IfType = 37  // IfATM is IFT_ATM.
	IfVirtual    IfType = 53  // IfVirtual is IFT_PROPVIRTUAL, the type of ng_iface(4) among others.
	IfVLAN       IfType = 135 // IfVLAN is IFT_L2VLAN.
	IfFireWire   IfType = 144 // IfFireWire is IFT_IEEE1394.
	IfLAG        IfType = 161 // IfLAG is IFT_IEEE8023ADLAG.
	IfInfiniBand IfType = 199 // IfInfiniBand is IFT_INFINIBAND.
	IfBridge     IfType = 209 // IfBridge is IFT_BRIDGE.
)

// RouteFlags are the RTF_* flags of a route or neighbor.
type RouteFlags uint32

// These are the route flags that matter to neighbors and next hops.
const (
	RouteUp        RouteFlags = 0x1      // RouteUp is RTF_UP: the route can be used.
	RouteGateway   RouteFlags = 0x2      // RouteGateway is RTF_GATEWAY: the route has a next hop, or the NDP neighbor is a router.
	RouteHost      RouteFlags = 0x4      // RouteHost is RTF_HOST: the destination is one address.
	RouteReject    RouteFlags = 0x8      // RouteReject is RTF_REJECT: packets are refused with an error.
	RouteLLInfo    RouteFlags = 0x400    // RouteLLInfo is RTF_LLINFO: the message is an ARP or NDP entry.
	RouteStatic    RouteFlags = 0x800    // RouteStatic is RTF_STATIC: the route or entry was not learned, but set.
	RouteBlackhole RouteFlags = 0x1000   // RouteBlackhole is RTF_BLACKHOLE: packets are dropped in silence.
	RouteAnnounce  RouteFlags = 0x4000   // RouteAnnounce is RTF_ANNOUNCE: the router answers for the address.
	RoutePinned    RouteFlags = 0x100000 // RoutePinned is RTF_PINNED, which marks the entries of the router's own addresses.
)

// routeFlagNames holds the name of each RTF_* flag at the position of its bit.
var routeFlagNames = [32]string{
	0: "UP", 1: "GATEWAY", 2: "HOST", 3: "REJECT", 4: "DYNAMIC", 5: "MODIFIED", 6: "DONE", 9: "XRESOLVE",
	10: "LLINFO", 11: "STATIC", 12: "BLACKHOLE", 14: "ANNOUNCE", 15: "PROTO1", 18: "PROTO3", 19: "FIXEDMTU",
	20: "PINNED", 21: "LOCAL", 22: "BROADCAST", 23: "MULTICAST", 28: "STICKY", 31: "GWFLAG_COMPAT",
}

// Names returns the name of each flag that is set, or its value in hex.
func (f RouteFlags) Names() []string { return flagNames(&routeFlagNames, uint32(f)) }

// InterfaceFlags are the IFF_* flags of an interface.
type InterfaceFlags uint32

// These are the interface flags that matter to neighbors.
const (
	InterfaceUp           InterfaceFlags = 0x1      // InterfaceUp is IFF_UP: the interface is switched on.
	InterfaceBroadcast    InterfaceFlags = 0x2      // InterfaceBroadcast is IFF_BROADCAST: the link has a broadcast address.
	InterfacePointToPoint InterfaceFlags = 0x10     // InterfacePointToPoint is IFF_POINTOPOINT: the link has one far end.
	InterfaceNoARP        InterfaceFlags = 0x80     // InterfaceNoARP is IFF_NOARP: the interface does not use ARP.
	InterfacePromiscuous  InterfaceFlags = 0x100    // InterfacePromiscuous is IFF_PROMISC: the interface takes frames for any MAC.
	InterfaceMonitor      InterfaceFlags = 0x40000  // InterfaceMonitor is IFF_MONITOR: the interface discards all that it receives.
	InterfaceDying        InterfaceFlags = 0x200000 // InterfaceDying is IFF_DYING: the interface is being destroyed.
	InterfaceRenaming     InterfaceFlags = 0x400000 // InterfaceRenaming is IFF_RENAMING: the interface is being renamed.
)

// interfaceFlagNames holds the name of each IFF_* flag at the position of its bit.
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
