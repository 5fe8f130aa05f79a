package parse

import (
	"iter"
	"math"
	"net/netip"
)

// NetlinkType is the type of a NETLINK_ROUTE message.
type NetlinkType uint16

// These are the types that a [NetlinkScanner] decodes.
const (
	NetlinkError    NetlinkType = 2  // NetlinkError is NLMSG_ERROR: a request failed, or with errno 0 succeeded.
	NetlinkDone     NetlinkType = 3  // NetlinkDone is NLMSG_DONE, which ends a dump.
	NetlinkNewLink  NetlinkType = 16 // NetlinkNewLink is RTM_NEWLINK: an interface exists, came or changed.
	NetlinkDelLink  NetlinkType = 17 // NetlinkDelLink is RTM_DELLINK: an interface went.
	NetlinkNewAddr  NetlinkType = 20 // NetlinkNewAddr is RTM_NEWADDR: an interface has or gained an address.
	NetlinkDelAddr  NetlinkType = 21 // NetlinkDelAddr is RTM_DELADDR: an interface lost an address.
	NetlinkNewRoute NetlinkType = 24 // NetlinkNewRoute is RTM_NEWROUTE: a route came or changed.
	NetlinkDelRoute NetlinkType = 25 // NetlinkDelRoute is RTM_DELROUTE: a route went.
	NetlinkNewNeigh NetlinkType = 28 // NetlinkNewNeigh is RTM_NEWNEIGH: an entry exists, came or was refreshed.
	NetlinkDelNeigh NetlinkType = 29 // NetlinkDelNeigh is RTM_DELNEIGH: an entry expired or was removed.
)

// netlinkTypeNames holds the kernel's name for each type, including some not decoded.
var netlinkTypeNames = [...]string{
	1: "NLMSG_NOOP", 2: "NLMSG_ERROR", 3: "NLMSG_DONE", 16: "RTM_NEWLINK", 17: "RTM_DELLINK", 20: "RTM_NEWADDR",
	21: "RTM_DELADDR", 24: "RTM_NEWROUTE", 25: "RTM_DELROUTE", 28: "RTM_NEWNEIGH", 29: "RTM_DELNEIGH",
}

// String returns the kernel's name for the type, such as "RTM_NEWNEIGH".
func (t NetlinkType) String() string { return nameOf(netlinkTypeNames[:], int(t)) }

// longestNetlinkMessage is far above any real length. A longer message is taken
// for damage, not for a dump that was cut short.
const longestNetlinkMessage = 1 << 24

// NetlinkScanner steps through NETLINK_ROUTE messages as [Scanner] does through
// routing messages. Their layout is the same on every ABI.
type NetlinkScanner struct {
	dump             []byte
	start, end, next int // The message lies from start to end, and its padding from end to next.
	kind             Kind
	attributesAt     int    // This offset counts from the start of the message.
	description      []byte // This is noted while a link's attributes are checked, to spare a second pass.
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
	s.next = min(len(s.dump), s.start+nlmsgAlign(s.end-s.start))
	return true
}

// read finds the end and the kind of the message at s.start, and checks it.
func (s *NetlinkScanner) read() *Error {
	rest := s.dump[s.start:]
	if len(rest) < sizeofNlmsghdr {
		return truncated(s.start, sizeofNlmsghdr, len(rest))
	}
	length := le.Uint32(rest)
	if length < sizeofNlmsghdr || length > longestNetlinkMessage {
		return malformed(s.start, "a netlink message cannot have %d bytes", length)
	}
	if int(length) > len(rest) {
		return truncated(s.start, int(length), len(rest))
	}
	s.end = s.start + int(length)

	var fixed int
	switch s.Type() {
	case NetlinkNewNeigh, NetlinkDelNeigh:
		s.kind, fixed = KindNeighbor, sizeofNdmsg
	case NetlinkNewLink, NetlinkDelLink:
		s.kind, fixed = KindInterface, sizeofIfinfomsg
	case NetlinkNewAddr, NetlinkDelAddr:
		s.kind, fixed = KindAddress, sizeofIfaddrmsg
	case NetlinkError, NetlinkDone:
		s.kind, fixed = KindStatus, sizeofInt
	default:
		return nil
	}
	s.attributesAt = sizeofNlmsghdr + fixed
	if p := s.check(); p != "" {
		return malformed(s.start, "%v of %d bytes: %s", s.Type(), length, p)
	}
	return nil
}

// check returns what is wrong with the message, if anything. Once it has passed, the
// decoders need no checks of their own.
func (s *NetlinkScanner) check() problem {
	if s.end-s.start < s.attributesAt {
		return problemShortHeader
	}
	if s.kind == KindStatus {
		return ""
	}
	// Netlink has room for 32 bits of index, but the kernel and the records use 16.
	if le.Uint32(s.Bytes()[netlinkIfindex:]) > math.MaxUint16 {
		return "its interface index is past 65535"
	}
	s.description = nil
	for rest := s.Bytes()[s.attributesAt:]; len(rest) > 0; {
		id, value, after, ok := cutAttribute(rest)
		if !ok {
			return "an attribute runs past its end"
		}
		rest = after
		if id == iflaIfalias && len(s.description) == 0 {
			s.description = beforeNUL(value)
		}
	}
	if s.kind == KindNeighbor && !s.Neighbor().IP.IsValid() {
		return "it has no IP address"
	}
	return ""
}

// nlmsgAlign rounds a length up to include its padding, as NLMSG_ALIGN does.
func nlmsgAlign(n int) int { return (n + nlmsgAlignTo - 1) &^ (nlmsgAlignTo - 1) }

// cutAttribute splits off the first attribute of b, and reports whether it is whole.
func cutAttribute(b []byte) (id uint16, value, rest []byte, ok bool) {
	if len(b) < sizeofNlattr {
		return 0, nil, nil, false
	}
	length := int(le.Uint16(b))
	if length < sizeofNlattr || length > len(b) {
		return 0, nil, nil, false
	}
	return le.Uint16(b[nlaType:]) & nlaTypeMask, b[sizeofNlattr:length:length], b[min(len(b), nlmsgAlign(length)):], true
}

// attributes yields the type and value of each attribute in b, up to the first that
// is not whole.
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

// attributeUint32 reads a number, which is zero if the value has another size.
func attributeUint32(value []byte) uint32 {
	if len(value) != sizeofInt {
		return 0
	}
	return le.Uint32(value)
}

// attributeIP reads an IP address, whose family follows from the size of the value.
func attributeIP(value []byte) netip.Addr {
	if len(value) == sizeofIn6Addr {
		return withoutScope([sizeofIn6Addr]byte(value))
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
	return NetlinkType(le.Uint16(s.Bytes()[nlmsgType:]))
}

// Sequence returns the number of the request that the message answers.
func (s *NetlinkScanner) Sequence() uint32 {
	if s.start == s.end {
		return 0
	}
	return le.Uint32(s.Bytes()[nlmsgSeq:])
}
