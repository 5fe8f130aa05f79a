package ngbridge

import "fmt"

// Question is a control message that takes no argument. The cookie says which
// node type defines the command.
type Question struct{ Cookie, Command uint32 }

// These are the kernel's NGM_*_COOKIE numbers.
const (
	genericCookie    = 1137070366
	eifaceCookie     = 948105892
	ifaceCookie      = 1108312559
	etherCookie      = 917786906
	vlanCookie       = 1068486472
	vlanRotateCookie = 1568378766
	bridgeCookie     = 1569321993
	oldBridgeCookie  = 967239368 // oldBridgeCookie was in use through FreeBSD 12.1.
	carCookie        = 1173648034
	ksocketCookie    = 942710669

	// readOnlyWithReply is NGM_READONLY and NGM_HASREPLY, which are part of a generic command's number.
	readOnlyWithReply = 0x30000000
)

// These are all the questions that a Graph asks. None changes anything, and none clears a counter.
var (
	askNodeInfo      = Question{genericCookie, 6 | readOnlyWithReply}
	askHooks         = Question{genericCookie, 7 | readOnlyWithReply}
	askNames         = Question{genericCookie, 8 | readOnlyWithReply} // askNames is only read from recordings.
	askNodes         = Question{genericCookie, 9 | readOnlyWithReply}
	askTypes         = Question{genericCookie, 10 | readOnlyWithReply}
	askEifaceName    = Question{eifaceCookie, 1}
	askEifaceAddress = Question{eifaceCookie, 2}
	askIfaceName     = Question{ifaceCookie, 1}
	askIfaceIndex    = Question{ifaceCookie, 4}
	askEtherName     = Question{etherCookie, 1}
	askEtherIndex    = Question{etherCookie, 2}
	askFilters       = Question{vlanCookie, 3}
	askRotation      = Question{vlanRotateCookie, 1}
	askHosts         = Question{bridgeCookie, 7}
	askHostsOld      = Question{oldBridgeCookie, 7}
	askRates         = Question{carCookie, 4}
	askPeerName      = Question{ksocketCookie, 6}
)

// replyShape is what the reply to a question must hold.
type replyShape struct {
	question Question
	// name is the kernel's name for the question.
	name string
	// head is the size of the fixed part. If records follow, its last four bytes count them.
	head int
	// record is the size of each record after the head, or zero if there are none.
	record int
}

const countSize = 4

// replyShapes has the commonest questions first, as it is searched for each reply.
var replyShapes = [...]replyShape{
	{askHooks, "NGM_LISTHOOKS", nodeInfoSize, linkInfoSize},
	{askEifaceAddress, "NGM_EIFACE_GET_IFADDRS", 0, 0},
	{askEifaceName, "NGM_EIFACE_GET_IFNAME", interfaceNameSize, 0},
	{askEtherIndex, "NGM_ETHER_GET_IFINDEX", countSize, 0},
	{askEtherName, "NGM_ETHER_GET_IFNAME", interfaceNameSize, 0},
	{askIfaceIndex, "NGM_IFACE_GET_IFINDEX", countSize, 0},
	{askIfaceName, "NGM_IFACE_GET_IFNAME", interfaceNameSize, 0},
	{askNodeInfo, "NGM_NODEINFO", nodeInfoSize, 0},
	{askNames, "NGM_LISTNAMES", countSize, nodeInfoSize},
	{askNodes, "NGM_LISTNODES", countSize, nodeInfoSize},
	{askTypes, "NGM_LISTTYPES", countSize, typeInfoSize},
	{askFilters, "NGM_VLAN_GET_TABLE", countSize, filterSize},
	{askRotation, "NGM_VLANROTATE_GET_CONF", rotationConfigSize, 0},
	{askHosts, "NGM_BRIDGE_GET_TABLE", countSize, hostSize},
	{askHostsOld, "NGM_BRIDGE_GET_TABLE", countSize, hostSizeOld},
	{askRates, "NGM_CAR_GET_CONF", smallestCarConfig, 0},
	{askPeerName, "NGM_KSOCKET_GETPEERNAME", 0, 0},
}

// shape returns anyShape, which every reply fits, for a question that a Graph does not ask.
func (q Question) shape() *replyShape {
	for i := range replyShapes {
		if replyShapes[i].question == q {
			return &replyShapes[i]
		}
	}
	return &anyShape
}

var anyShape replyShape

// String returns the kernel's name for the question.
func (q Question) String() string {
	if name := q.shape().name; name != "" {
		return name
	}
	return fmt.Sprintf("command %d of cookie %d", q.Command, q.Cookie)
}

// growsWithGraph reports whether the reply can outgrow a socket.
func (q Question) growsWithGraph() bool {
	return q == askNodes || q == askHooks || q == askHosts || q == askHostsOld
}
