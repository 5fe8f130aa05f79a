package ngbridge

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

// These are the sizes of the kernel's structs, which are the same on every ABI.
const (
	nameSize           = 32  // nameSize is NG_NODESIZ, NG_TYPESIZ and NG_HOOKSIZ.
	interfaceNameSize  = 16  // interfaceNameSize is IFNAMSIZ.
	nodeInfoSize       = 72  // nodeInfoSize is that of struct nodeinfo.
	linkInfoSize       = 136 // linkInfoSize is that of struct linkinfo.
	typeInfoSize       = 36  // typeInfoSize is that of struct typeinfo.
	filterSize         = 38  // filterSize is that of struct ng_vlan_filter.
	filterSizeIn9      = 34  // filterSizeIn9 is what that was on FreeBSD 9.
	hostSize           = 42  // hostSize is that of struct ng_bridge_hostent.
	hostSizeOld        = 12  // hostSizeOld is what that was through FreeBSD 12.1.
	rotationConfigSize = 3   // rotationConfigSize is that of struct ng_vlanrotate_conf.

	// These are the offsets of the two numbers in struct nodeinfo.
	nodeIDAt, nodeHooksAt = 64, 68
)

// These types are views of the records in a reply.
type (
	nodeInfo []byte
	linkInfo []byte
)

func (n nodeInfo) name() []byte { return beforeNUL(n[:nameSize]) }
func (n nodeInfo) kind() []byte { return beforeNUL(n[nameSize : 2*nameSize]) }
func (n nodeInfo) id() ID       { return ID(le.Uint32(n[nodeIDAt:])) }
func (n nodeInfo) hooks() int   { return int(le.Uint32(n[nodeHooksAt:]) & math.MaxInt32) }

func (l linkInfo) hook() []byte     { return beforeNUL(l[:nameSize]) }
func (l linkInfo) peerHook() []byte { return beforeNUL(l[nameSize : 2*nameSize]) }
func (l linkInfo) peer() nodeInfo   { return nodeInfo(l[2*nameSize:]) }

func beforeNUL(b []byte) []byte {
	// Names are a few bytes long, so a loop that is inlined is faster than a call.
	for i, c := range b {
		if c == 0 {
			return b[:i]
		}
	}
	return b
}

// array is the run of equal records that ends a payload, after their count.
type array struct {
	records     []byte
	start, size int
}

func (a array) all() iter.Seq[[]byte] { return slices.Chunk(a.records, max(a.size, 1)) }
func (a array) len() int              { return len(a.records) / max(a.size, 1) }

// decode checks that a payload holds what its question promises, and returns
// its array if it has one. The count rules, since the kernel may allocate more.
func decode(q Question, payload []byte) (array, error) {
	shape := q.shape()
	a := array{start: shape.head, size: shape.record}
	if len(payload) < a.start {
		return array{}, fmt.Errorf("the %v reply has %d bytes and needs %d", q, len(payload), a.start)
	}
	// An eiface node has no address while its interface is being attached or detached.
	if q == askEifaceAddress && len(payload) > 0 {
		if _, ok := parse.DecodeLinkAddress(payload); !ok {
			return array{}, fmt.Errorf("the %v reply does not start with a link address", q)
		}
	}
	if a.size == 0 {
		return a, nil
	}
	count := le.Uint32(payload[a.start-countSize:])
	if q == askFilters && count > 0 && uint64(len(payload)-a.start) == filterSizeIn9*uint64(count) {
		a.size = filterSizeIn9
	}
	size := uint64(count) * uint64(a.size)
	if size > uint64(len(payload)-a.start) {
		return array{}, fmt.Errorf("the %v reply counts %d records and holds %d", q, count, (len(payload)-a.start)/a.size)
	}
	a.records = payload[a.start : a.start+int(size)]
	return a, nil
}

func filterOf(record []byte) (hook []byte, tag uint16) {
	return beforeNUL(record[:nameSize]), le.Uint16(record[nameSize:])
}

func hostOf(record []byte) (mac parse.MAC, hook string) {
	if len(record) == hostSizeOld {
		return record[:parse.EthernetMACSize], "link" + strconv.Itoa(int(le.Uint16(record[parse.EthernetMACSize:])))
	}
	return record[:parse.EthernetMACSize], string(beforeNUL(record[parse.EthernetMACSize : parse.EthernetMACSize+nameSize]))
}

func typeOf(record []byte) (name []byte, nodes int) {
	return beforeNUL(record[:nameSize]), int(le.Uint32(record[nameSize:]) & (1<<24 - 1))
}
