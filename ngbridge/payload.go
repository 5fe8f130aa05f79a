package ngbridge

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

const (
	nameSize          = 32
	interfaceNameSize = 16
	nodeInfoSize      = 72
	linkInfoSize      = 136
	typeInfoSize      = 36
	filterSize        = 38
	filterSizeIn9     = 34
	hostSize          = 42
	hostSizeOld       = 12
)

// Views of the records in a reply.
type (
	nodeInfo []byte
	linkInfo []byte
)

func (n nodeInfo) name() []byte { return beforeNUL(n[:nameSize]) }
func (n nodeInfo) kind() []byte { return beforeNUL(n[nameSize : 2*nameSize]) }
func (n nodeInfo) id() ID       { return ID(le.Uint32(n[64:])) }
func (n nodeInfo) hooks() int   { return int(le.Uint32(n[68:]) & (1<<31 - 1)) }

func (l linkInfo) hook() []byte     { return beforeNUL(l[:nameSize]) }
func (l linkInfo) peerHook() []byte { return beforeNUL(l[nameSize : 2*nameSize]) }
func (l linkInfo) peer() nodeInfo   { return nodeInfo(l[2*nameSize:]) }

func beforeNUL(b []byte) []byte {
	before, _, _ := bytes.Cut(b, []byte{0})
	return before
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
	a := array{start: 4}
	switch q {
	case askNodeInfo:
		a.start = nodeInfoSize
	case askHooks:
		a.start, a.size = nodeInfoSize, linkInfoSize
	case askNodes, askNames:
		a.size = nodeInfoSize
	case askTypes:
		a.size = typeInfoSize
	case askFilters:
		a.size = filterSize
		if size := len(payload) - 4; size > 0 && uint64(size) == filterSizeIn9*uint64(le.Uint32(payload)) {
			a.size = filterSizeIn9
		}
	case askHosts:
		a.size = hostSize
	case askHostsOld:
		a.size = hostSizeOld
	case askEifaceName, askIfaceName, askEtherName:
		a.start = interfaceNameSize
	case askIfaceIndex, askEtherIndex:
	case askEifaceAddress:
		// It is empty while the interface is being attached or detached.
		if _, ok := parse.DecodeLinkAddress(payload); !ok && len(payload) > 0 {
			return array{}, fmt.Errorf("the %v reply does not start with a link address", q)
		}
		return array{}, nil
	default:
		return array{}, nil
	}
	if len(payload) < a.start {
		return array{}, fmt.Errorf("the %v reply has %d bytes and needs %d", q, len(payload), a.start)
	}
	count := le.Uint32(payload[a.start-4:])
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
		return record[:6], "link" + strconv.Itoa(int(le.Uint16(record[6:])))
	}
	return record[:6], string(beforeNUL(record[6 : 6+nameSize]))
}

func typeOf(record []byte) (name []byte, nodes int) {
	return beforeNUL(record[:nameSize]), int(le.Uint32(record[nameSize:]) & (1<<24 - 1))
}
