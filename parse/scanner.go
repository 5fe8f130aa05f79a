package parse

import "fmt"

// Kind says which record a message holds, and so which method decodes it.
type Kind uint8

// These are the kinds of record.
const (
	KindUnknown      Kind = iota // KindUnknown is a message that is not decoded, and can be skipped.
	KindNeighbor                 // KindNeighbor holds a [Neighbor].
	KindRoute                    // KindRoute holds a [Route].
	KindInterface                // KindInterface holds an [Interface].
	KindAddress                  // KindAddress holds an [Address].
	KindMulticast                // KindMulticast is a group that an interface has joined.
	KindAnnouncement             // KindAnnouncement holds an [Announcement].
	KindStatus                   // KindStatus is netlink's report of an error, or of the end of a dump.
)

// String returns the kind's name in lower case, such as "neighbor".
func (k Kind) String() string {
	names := [...]string{"unknown", "neighbor", "route", "interface", "address", "multicast", "announcement", "status"}
	if int(k) >= len(names) {
		k = KindUnknown
	}
	return names[k]
}

// Scanner steps through routing-socket messages: the NET_RT_* sysctl dumps, or
// what a routing socket received. It stops at the first fault.
//
// A record method returns the zero value if the message is of another [Kind].
type Scanner struct {
	dump       []byte
	abi        ABI
	forced     bool // The caller chose the ABI, so a fault may be due to a wrong choice.
	start, end int  // The current message lies between these offsets.
	layout     layout
	alike      int // So many of the messages ahead are known to have the same length and layout.
	err        error
}

// NewScanner returns a Scanner placed before the first message of dump. If abi is
// [Auto], it calls [Detect].
func NewScanner(dump []byte, abi ABI) Scanner {
	forced := abi != Auto
	if !forced {
		abi = Detect(dump)
	}
	return Scanner{dump: dump, abi: abi, forced: forced}
}

// Next moves to the next message. It returns false at the end and at a fault.
// It does not look at earlier messages, so the caller may overwrite those.
func (s *Scanner) Next() bool {
	if s.alike > 0 {
		s.start, s.end, s.alike = s.end, s.end+(s.end-s.start), s.alike-1
	} else if !s.readNext() {
		return false
	}
	// The neighbors in a dump all have one layout, as do most interfaces, so this one's is tried on those ahead.
	if s.alike == 0 {
		const mostAhead = 64 // More would have left the CPU's cache by the time that they are decoded.
		s.alike = s.layout.countAlike(s.Bytes(), s.dump[s.end:], mostAhead)
	}
	return true
}

// skip passes over the message ahead, which leaves the Scanner between two messages.
func (s *Scanner) skip(msg []byte) {
	s.start, s.end, s.layout.kind, s.alike = s.end+len(msg), s.end+len(msg), KindUnknown, 0
}

// readNext moves to a next message of any layout.
func (s *Scanner) readNext() bool {
	s.start, s.layout.kind = s.end, KindUnknown
	if s.start == len(s.dump) || s.err != nil {
		return false
	}
	msg, problem := frame(s.dump[s.start:])
	if problem == "" {
		problem = s.layout.read(msg, s.abi)
	}
	if problem != "" {
		s.layout.kind, s.err = KindUnknown, s.explain(msg, problem)
		return false
	}
	s.end += len(msg)
	return true
}

// Err returns the [*Error] that stopped the scan, if any.
func (s *Scanner) Err() error { return s.err }

// ABI returns the ABI in use. That is [Auto] if the dump does not tell.
func (s *Scanner) ABI() ABI { return s.abi }

// Offset returns where the message starts in the dump.
func (s *Scanner) Offset() int { return s.start }

// Bytes returns the whole message.
func (s *Scanner) Bytes() []byte { return s.dump[s.start:s.end] }

// Kind returns the kind of record in the message.
func (s *Scanner) Kind() Kind { return s.layout.kind }

// Type returns the message's RTM_* type.
func (s *Scanner) Type() Type {
	if s.start == s.end {
		return 0
	}
	return Type(s.dump[s.start+rtmType])
}

// A problem is a constant description of a fault, or empty if there is none. It is
// not an error value, because [Detect] tries the wrong ABI on good dumps, and the
// faults that it meets there must cost no allocation.
type problem string

const (
	// These two stand for faults whose text needs numbers, which explain fills in.
	problemCut     problem = "cut"
	problemVersion problem = "version"
)

// frame returns the message at the start of rest, going only by the fields that
// all messages share.
func frame(rest []byte) ([]byte, problem) {
	if len(rest) < sizeofPrefix {
		return nil, problemCut
	}
	length := int(le.Uint16(rest))
	switch {
	case rest[rtmVersion] != routingVersion:
		return nil, problemVersion
	case length < sizeofPrefix:
		return nil, "its length is less than 4"
	case length > len(rest):
		return nil, problemCut
	}
	return rest[:length], ""
}

// explain turns a problem into the error that the caller sees. The message is nil
// if the problem came from frame.
func (s *Scanner) explain(msg []byte, p problem) *Error {
	rest := s.dump[s.start:]
	var other layout
	switch {
	case len(rest) < sizeofPrefix:
		return truncated(s.start, sizeofPrefix, len(rest))
	case p == problemCut:
		return truncated(s.start, int(le.Uint16(rest)), len(rest))
	case p == problemVersion:
		return malformed(s.start, "version %d, where routing messages have %d", rest[rtmVersion], routingVersion)
	case msg == nil:
		return malformed(s.start, "%s", p)
	case s.forced && other.read(msg, s.abi.other()) == "":
		return &Error{s.start, fmt.Errorf("%w: the message is %v, not %v", ErrWrongABI, s.abi.other(), s.abi)}
	}
	return malformed(s.start, "%v of %d bytes: %s", Type(msg[rtmType]), len(msg), p)
}
