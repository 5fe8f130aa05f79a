package parse

import (
	"iter"
	"net/netip"
)

// NetlinkType is the type of a NETLINK_ROUTE message.
type NetlinkType uint16

// The types that a [NetlinkScanner] decodes.
const (
	NetlinkError    NetlinkType = 2
	NetlinkDone     NetlinkType = 3
	NetlinkNewLink  NetlinkType = 16
	NetlinkDelLink  NetlinkType = 17
	NetlinkNewAddr  NetlinkType = 20
	NetlinkDelAddr  NetlinkType = 21
	NetlinkNewNeigh NetlinkType = 28
	NetlinkDelNeigh NetlinkType = 29
)

var netlinkTypeNames = [...]string{
	1: "NLMSG_NOOP", 2: "NLMSG_ERROR", 3: "NLMSG_DONE", 16: "RTM_NEWLINK", 17: "RTM_DELLINK", 20: "RTM_NEWADDR",
	21: "RTM_DELADDR", 24: "RTM_NEWROUTE", 25: "RTM_DELROUTE", 28: "RTM_NEWNEIGH", 29: "RTM_DELNEIGH",
}

func (t NetlinkType) String() string { return nameOf(netlinkTypeNames[:], int(t)) }

const (
	netlinkHeaderSize = 16
	attributeHeader   = 4

	neighborDst, neighborMAC, neighborProbes, neighborFreeBSD = 1, 2, 4, 18
	neighborDeadline                                          = 1 // inside neighborFreeBSD
	linkMAC, linkName, linkMTU, linkState, linkDescription    = 1, 3, 4, 16, 20
	addressPeer, addressLocal, addressBroadcast               = 1, 2, 4
)

// NetlinkScanner steps through NETLINK_ROUTE messages as [Scanner] does through
// routing messages. Their layout is the same on every ABI.
type NetlinkScanner struct {
	dump             []byte
	start, end, next int
	kind             Kind
	attributesAt     int
	err              error
}

// NewNetlinkScanner returns a scanner placed before the first message of dump.
func NewNetlinkScanner(dump []byte) NetlinkScanner { return NetlinkScanner{dump: dump} }

// Next moves to the next message. It returns false at the end and at a fault.
func (s *NetlinkScanner) Next() bool {
	s.start, s.end, s.kind = s.next, s.next, KindUnknown
	if s.start == len(s.dump) || s.err != nil {
		return false
	}
	if err := s.read(); err != nil {
		s.end, s.kind, s.err = s.start, KindUnknown, err
		return false
	}
	s.next = min(len(s.dump), s.start+align4(s.end-s.start))
	return true
}

func (s *NetlinkScanner) read() *Error {
	rest := s.dump[s.start:]
	if len(rest) < netlinkHeaderSize {
		return truncated(s.start, netlinkHeaderSize, len(rest))
	}
	length := le.Uint32(rest)
	if length < netlinkHeaderSize || length > 1<<24 {
		return malformed(s.start, "a netlink message cannot have %d bytes", length)
	}
	if int(length) > len(rest) {
		return truncated(s.start, int(length), len(rest))
	}
	s.end = s.start + int(length)

	var fixed int
	switch s.Type() {
	case NetlinkNewNeigh, NetlinkDelNeigh:
		s.kind, fixed = KindNeighbor, 12
	case NetlinkNewLink, NetlinkDelLink:
		s.kind, fixed = KindInterface, 16
	case NetlinkNewAddr, NetlinkDelAddr:
		s.kind, fixed = KindAddress, 8
	case NetlinkError, NetlinkDone:
		s.kind, fixed = KindStatus, 4
	default:
		return nil
	}
	s.attributesAt = netlinkHeaderSize + fixed
	if p := s.check(); p != "" {
		return malformed(s.start, "%v of %d bytes: %s", s.Type(), length, p)
	}
	return nil
}

func (s *NetlinkScanner) check() problem {
	if s.end-s.start < s.attributesAt {
		return problemShortHeader
	}
	if s.kind == KindStatus {
		return ""
	}
	if le.Uint32(s.Bytes()[20:]) > 0xffff {
		return "its interface index is past 65535"
	}
	rest := s.Bytes()[s.attributesAt:]
	for len(rest) > 0 {
		var ok bool
		if _, _, rest, ok = cutAttribute(rest); !ok {
			return "an attribute runs past its end"
		}
	}
	if s.kind == KindNeighbor && !s.Neighbor().IP.IsValid() {
		return "it has no IP address"
	}
	return ""
}

func align4(n int) int { return (n + 3) &^ 3 }

func cutAttribute(b []byte) (id uint16, value, rest []byte, ok bool) {
	if len(b) < attributeHeader {
		return 0, nil, nil, false
	}
	length := int(le.Uint16(b))
	if length < attributeHeader || length > len(b) {
		return 0, nil, nil, false
	}
	const idMask = 0x3fff // the rest are the nested and byte-order flags
	return le.Uint16(b[2:]) & idMask, b[attributeHeader:length:length], b[min(len(b), align4(length)):], true
}

func attributes(b []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for {
			id, value, rest, ok := cutAttribute(b)
			if !ok || !yield(id, value) {
				return
			}
			b = rest
		}
	}
}

func attributeUint32(value []byte) uint32 {
	if len(value) != 4 {
		return 0
	}
	return le.Uint32(value)
}

func attributeIP(value []byte) netip.Addr {
	if len(value) == 16 {
		return withoutScope([16]byte(value))
	}
	ip, _ := netip.AddrFromSlice(value)
	return ip
}

// Err returns the [*Error] that stopped the scan, if any.
func (s *NetlinkScanner) Err() error { return s.err }

// Offset returns where the message starts in the dump.
func (s *NetlinkScanner) Offset() int { return s.start }

// Bytes returns the whole message.
func (s *NetlinkScanner) Bytes() []byte { return s.dump[s.start:s.end] }

// Kind returns the kind of record in the message.
func (s *NetlinkScanner) Kind() Kind { return s.kind }

// Type returns the message's type.
func (s *NetlinkScanner) Type() NetlinkType {
	if s.start == s.end {
		return 0
	}
	return NetlinkType(le.Uint16(s.Bytes()[4:]))
}

// Sequence returns the number of the request that the message answers.
func (s *NetlinkScanner) Sequence() uint32 {
	if s.start == s.end {
		return 0
	}
	return le.Uint32(s.Bytes()[8:])
}
