package ngmsg

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"net/netip"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

// These are the sizes of the kernel's structs, which are the same on every ABI.
const (
	NameSize           = 32  // NameSize is NG_NODESIZ, NG_TYPESIZ and NG_HOOKSIZ.
	InterfaceNameSize  = 16  // InterfaceNameSize is IFNAMSIZ.
	NodeInfoSize       = 72  // NodeInfoSize is that of struct nodeinfo.
	LinkInfoSize       = 136 // LinkInfoSize is that of struct linkinfo.
	typeInfoSize       = 36  // typeInfoSize is that of struct typeinfo.
	filterSize         = 38  // filterSize is that of struct ng_vlan_filter.
	filterSizeIn9      = 34  // filterSizeIn9 is what that was on FreeBSD 9.
	hostSize           = 42  // hostSize is that of struct ng_bridge_hostent.
	hostSizeOld        = 12  // hostSizeOld is what that was through FreeBSD 12.1.
	rotationConfigSize = 3   // rotationConfigSize is that of struct ng_vlanrotate_conf.
	protocolSize       = 2   // protocolSize is that of an Ethernet type.
	pipeConfigSize     = 120 // pipeConfigSize is that of struct ng_pipe_cfg.
	programHeadSize    = 100 // programHeadSize is that of struct ng_bpf_hookprog.
	instructionSize    = 8   // instructionSize is that of struct bpf_insn.
	smallestCarConfig  = 74  // smallestCarConfig is that of struct ng_car_bulkconf with no padding, which differs between ABIs.

	// These are the offsets of the two numbers in struct nodeinfo.
	nodeIDAt, nodeHooksAt = 64, 68
)

// NodeInfo is a struct nodeinfo within a reply.
type NodeInfo []byte

// LinkInfo is a struct linkinfo within a reply.
type LinkInfo []byte

// Name returns the node's name, which may be empty.
func (n NodeInfo) Name() []byte { return beforeNUL(n[:NameSize]) }

// Type returns the name of the node's type.
func (n NodeInfo) Type() []byte { return beforeNUL(n[NameSize : 2*NameSize]) }

// ID returns the node's ID.
func (n NodeInfo) ID() ID { return ID(le.Uint32(n[nodeIDAt:])) }

// Hooks returns how many hooks the node has.
func (n NodeInfo) Hooks() int { return int(le.Uint32(n[nodeHooksAt:]) & math.MaxInt32) }

// WithHooks returns a copy that counts another number of hooks.
func (n NodeInfo) WithHooks(count int) NodeInfo {
	return le.AppendUint32(slices.Clone(n[:nodeHooksAt]), uint32(count))
}

// Hook returns the hook's name at the node that was asked.
func (l LinkInfo) Hook() []byte { return beforeNUL(l[:NameSize]) }

// PeerHook returns the hook's name at the peer.
func (l LinkInfo) PeerHook() []byte { return beforeNUL(l[NameSize : 2*NameSize]) }

// Peer returns the node at the far end.
func (l LinkInfo) Peer() NodeInfo { return NodeInfo(l[2*NameSize:]) }

// Reversed returns the link of a node as its peer would list it.
func (l LinkInfo) Reversed(node NodeInfo) LinkInfo {
	return slices.Concat(l[NameSize:2*NameSize], l[:NameSize], LinkInfo(node))
}

// InterfaceName decodes the reply to EifaceName, IfaceName or EtherName.
func InterfaceName(payload []byte) []byte { return beforeNUL(payload[:InterfaceNameSize]) }

// InterfaceIndex decodes the reply to IfaceIndex or EtherIndex.
func InterfaceIndex(payload []byte) uint32 { return le.Uint32(payload) }

func beforeNUL(b []byte) []byte {
	name, _, _ := bytes.Cut(b, []byte{0})
	return name
}

// Array is the run of equal records that ends a payload, after their count.
type Array struct {
	records []byte
	// Start is the offset of the first record in the payload.
	Start int
	size  int
}

// All yields the records.
func (a Array) All() iter.Seq[[]byte] { return slices.Chunk(a.records, max(a.size, 1)) }

// Len returns the number of records.
func (a Array) Len() int { return len(a.records) / max(a.size, 1) }

// Decode checks that a payload holds what its question promises, and returns
// its array if it has one. The count rules, since the kernel may allocate more.
func Decode(q Question, payload []byte) (Array, error) {
	shape := q.shape()
	a := Array{Start: shape.head, size: shape.record}
	if len(payload) < a.Start {
		return Array{}, fmt.Errorf("the %v reply has %d bytes and needs %d", q, len(payload), a.Start)
	}
	// An eiface node has no address while its interface is being attached or detached.
	if q == EifaceAddress && len(payload) > 0 {
		if _, ok := parse.DecodeLinkAddress(payload); !ok {
			return Array{}, fmt.Errorf("the %v reply does not start with a link address", q)
		}
	}
	if a.size == 0 {
		return a, nil
	}
	count := le.Uint32(payload[a.Start-countSize:])
	if q == VLANTable && count > 0 && uint64(len(payload)-a.Start) == filterSizeIn9*uint64(count) {
		a.size = filterSizeIn9
	}
	size := uint64(count) * uint64(a.size)
	if size > uint64(len(payload)-a.Start) {
		return Array{}, fmt.Errorf("the %v reply counts %d records and holds %d", q, count, (len(payload)-a.Start)/a.size)
	}
	a.records = payload[a.Start : a.Start+int(size)]
	return a, nil
}

// FilterOf decodes a record of the reply to VLANTable.
func FilterOf(record []byte) (hook []byte, tag uint16) {
	return beforeNUL(record[:NameSize]), le.Uint16(record[NameSize:])
}

// HostOf decodes a record of the reply to BridgeTable or OldBridgeTable.
func HostOf(record []byte) (mac parse.MAC, hook string) {
	if len(record) == hostSizeOld {
		return record[:parse.EthernetMACSize], "link" + strconv.Itoa(int(le.Uint16(record[parse.EthernetMACSize:])))
	}
	return record[:parse.EthernetMACSize], string(beforeNUL(record[parse.EthernetMACSize : parse.EthernetMACSize+NameSize]))
}

// Program is the reply to BPFProgram: a filter, and the hooks that it chooses between.
type Program []byte

// Hook returns the hook whose packets the program is run on.
func (p Program) Hook() []byte { return beforeNUL(p[:NameSize]) }

// IfMatch returns the hook for the packets that match.
func (p Program) IfMatch() []byte { return beforeNUL(p[NameSize : 2*NameSize]) }

// IfNotMatch returns the hook for all other packets.
func (p Program) IfNotMatch() []byte { return beforeNUL(p[2*NameSize : 3*NameSize]) }

// Constant reports whether the program gives its verdict without a look at the packet, and which.
func (p Program) Constant() (matches, constant bool) {
	const returnConstant, operandAt = 6, 4 // returnConstant is BPF_RET with BPF_K.
	first := p[programHeadSize:]
	if len(first) < instructionSize || le.Uint16(first) != returnConstant {
		return false, false
	}
	return le.Uint32(first[operandAt:]) != 0, true
}

// TypeOf decodes a record of the reply to ListTypes.
func TypeOf(record []byte) (name []byte, nodes int) {
	return beforeNUL(record[:NameSize]), int(le.Uint32(record[NameSize:]) & (1<<24 - 1))
}

// AddressIn returns the address of a sockaddr_in or sockaddr_in6, if that is what it is given.
func AddressIn(sockaddr []byte) netip.Addr {
	const (
		familyAt            = 1
		afInet, sinAddrAt   = 2, 4
		afInet6, sin6AddrAt = 28, 8
	)
	switch {
	case len(sockaddr) >= sinAddrAt+4 && sockaddr[familyAt] == afInet:
		return netip.AddrFrom4([4]byte(sockaddr[sinAddrAt:]))
	case len(sockaddr) >= sin6AddrAt+16 && sockaddr[familyAt] == afInet6:
		return netip.AddrFrom16([16]byte(sockaddr[sin6AddrAt:])).Unmap()
	}
	return netip.Addr{}
}

// UnknownHooks is the count of hooks of a node that a text shows only as another's peer.
// No list of hooks is ever that long, so none is taken for the whole.
const UnknownHooks = 1<<31 - 1
