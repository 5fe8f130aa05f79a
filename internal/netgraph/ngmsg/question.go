package ngmsg

import "fmt"

// Question is a control message. The cookie says which node type defines
// the command. Only BPFProgram takes an argument, which is [Address.About].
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
	pipeCookie       = 200708191
	bpfCookie        = 944100792
	ksocketCookie    = 942710669

	// readOnlyWithReply is NGM_READONLY and NGM_HASREPLY, which are part of a generic command's number.
	readOnlyWithReply = 0x30000000
)

// These are all the questions that ngarp asks. None changes anything, and none clears a counter.
var (
	GetNodeInfo    = Question{genericCookie, 6 | readOnlyWithReply}
	ListHooks      = Question{genericCookie, 7 | readOnlyWithReply}
	ListNames      = Question{genericCookie, 8 | readOnlyWithReply} // ListNames is only read from recordings.
	ListNodes      = Question{genericCookie, 9 | readOnlyWithReply}
	ListTypes      = Question{genericCookie, 10 | readOnlyWithReply}
	EifaceName     = Question{eifaceCookie, 1}
	EifaceAddress  = Question{eifaceCookie, 2}
	IfaceName      = Question{ifaceCookie, 1}
	IfaceIndex     = Question{ifaceCookie, 4}
	EtherName      = Question{etherCookie, 1}
	EtherIndex     = Question{etherCookie, 2}
	VLANTable      = Question{vlanCookie, 3}
	VLANEncap      = Question{vlanCookie, 7}
	VLANProtocol   = Question{vlanCookie, 9}
	PipeConfig     = Question{pipeCookie, 5}
	BPFProgram     = Question{bpfCookie, 2}
	RotateConfig   = Question{vlanRotateCookie, 1}
	BridgeTable    = Question{bridgeCookie, 7}
	OldBridgeTable = Question{oldBridgeCookie, 7}
	CarConfig      = Question{carCookie, 4}
	CarCounters    = Question{carCookie, 1}
	PipeCounters   = Question{pipeCookie, 1}
	PeerName       = Question{ksocketCookie, 6}
)

// These messages change the graph, and get no reply.
var (
	Shutdown        = Question{genericCookie, 1}
	MakePeer        = Question{genericCookie, 2}
	Connect         = Question{genericCookie, 3}
	SetName         = Question{genericCookie, 4}
	RemoveHook      = Question{genericCookie, 5}
	SetEifaceMAC    = Question{eifaceCookie, 3}
	AddFilter       = Question{vlanCookie, 1}
	SetVLANProtocol = Question{vlanCookie, 10}
	SetCarConfig    = Question{carCookie, 5}
	SetPromiscuous  = Question{etherCookie, 6}
	SetAutoSource   = Question{etherCookie, 8}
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

// shaperCountersSize is the size of both struct ng_car_bulkstats and struct ng_pipe_stats.
const shaperCountersSize = 96

// replyShapes has the commonest questions first, as it is searched for each reply.
var replyShapes = [...]replyShape{
	{ListHooks, "NGM_LISTHOOKS", NodeInfoSize, LinkInfoSize},
	{EifaceAddress, "NGM_EIFACE_GET_IFADDRS", 0, 0},
	{EifaceName, "NGM_EIFACE_GET_IFNAME", InterfaceNameSize, 0},
	{EtherIndex, "NGM_ETHER_GET_IFINDEX", countSize, 0},
	{EtherName, "NGM_ETHER_GET_IFNAME", InterfaceNameSize, 0},
	{IfaceIndex, "NGM_IFACE_GET_IFINDEX", countSize, 0},
	{IfaceName, "NGM_IFACE_GET_IFNAME", InterfaceNameSize, 0},
	{GetNodeInfo, "NGM_NODEINFO", NodeInfoSize, 0},
	{ListNames, "NGM_LISTNAMES", countSize, NodeInfoSize},
	{ListNodes, "NGM_LISTNODES", countSize, NodeInfoSize},
	{ListTypes, "NGM_LISTTYPES", countSize, typeInfoSize},
	{VLANTable, "NGM_VLAN_GET_TABLE", countSize, filterSize},
	{RotateConfig, "NGM_VLANROTATE_GET_CONF", rotationConfigSize, 0},
	{BridgeTable, "NGM_BRIDGE_GET_TABLE", countSize, hostSize},
	{OldBridgeTable, "NGM_BRIDGE_GET_TABLE", countSize, hostSizeOld},
	{CarConfig, "NGM_CAR_GET_CONF", smallestCarConfig, 0},
	{CarCounters, "NGM_CAR_GET_STATS", shaperCountersSize, 0},
	{PipeCounters, "NGM_PIPE_GET_STATS", shaperCountersSize, 0},
	{VLANEncap, "NGM_VLAN_GET_ENCAP", countSize, 0},
	{VLANProtocol, "NGM_VLAN_GET_ENCAP_PROTO", protocolSize, 0},
	{PipeConfig, "NGM_PIPE_GET_CFG", pipeConfigSize, 0},
	{BPFProgram, "NGM_BPF_GET_PROGRAM", programHeadSize, instructionSize},
	{PeerName, "NGM_KSOCKET_GETPEERNAME", 0, 0},
}

// shape returns anyShape, which every reply fits, for a question that ngarp does not ask.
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

// GrowsWithGraph reports whether the reply can outgrow a socket.
func (q Question) GrowsWithGraph() bool {
	return q == ListNodes || q == ListHooks || q == BridgeTable || q == OldBridgeTable || q == BPFProgram
}
