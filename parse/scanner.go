package parse

import "fmt"

// Kind says which record a message holds, and so which method decodes it.
type Kind uint8

// The kinds of record.
const (
	KindUnknown Kind = iota // a type that this package does not decode; skip it
	KindNeighbor
	KindRoute
	KindInterface
	KindAddress
	KindMulticast
	KindAnnouncement
	KindStatus // netlink only: an error, or the end of a dump
)

func (k Kind) String() string {
	names := [...]string{"unknown", "neighbor", "route", "interface", "address", "multicast", "announcement", "status"}
	if int(k) >= len(names) {
		k = KindUnknown
	}
	return names[k]
}

const (
	routingVersion = 5
	prefixSize     = 4 // length, version and type
)

// Scanner steps through routing-socket messages: the NET_RT_* sysctl dumps, or
// what a routing socket received. It stops at the first fault.
//
// A record method returns the zero value if the message is of another [Kind].
type Scanner struct {
	dump       []byte
	abi        ABI
	forced     bool
	start, end int
	layout     layout
	err        error
}

// NewScanner returns a Scanner placed before the first message of dump.
func NewScanner(dump []byte, abi ABI) Scanner {
	forced := abi != Auto
	if !forced {
		abi = Detect(dump)
	}
	return Scanner{dump: dump, abi: abi, forced: forced}
}

// Next moves to the next message. It returns false at the end and at a fault.
func (s *Scanner) Next() bool {
	if length := s.end - s.start; s.layout.kind == KindNeighbor && length <= len(s.dump)-s.end &&
		s.layout.fitsNext(s.dump[s.start:s.end], s.dump[s.end:s.end+length]) {
		s.start, s.end = s.end, s.end+length
		return true
	}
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

// ABI returns the ABI in use; Auto if the dump does not tell.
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
	return Type(s.dump[s.start+3])
}

// A problem is a constant description of a fault, or empty. Detection meets
// faults on good dumps, so finding one must not allocate.
type problem string

const (
	problemCut     problem = "cut"
	problemVersion problem = "version"
)

// frame returns the message at the start of rest.
func frame(rest []byte) ([]byte, problem) {
	if len(rest) < prefixSize {
		return nil, problemCut
	}
	length := int(le.Uint16(rest))
	switch {
	case rest[2] != routingVersion:
		return nil, problemVersion
	case length < prefixSize:
		return nil, "its length is less than 4"
	case length > len(rest):
		return nil, problemCut
	}
	return rest[:length], ""
}

func (s *Scanner) explain(msg []byte, p problem) *Error {
	rest := s.dump[s.start:]
	var other layout
	switch {
	case len(rest) < prefixSize:
		return truncated(s.start, prefixSize, len(rest))
	case p == problemCut:
		return truncated(s.start, int(le.Uint16(rest)), len(rest))
	case p == problemVersion:
		return malformed(s.start, "version %d, where routing messages have %d", rest[2], routingVersion)
	case msg == nil:
		return malformed(s.start, "%s", p)
	case s.forced && other.read(msg, s.abi.other()) == "":
		return &Error{s.start, fmt.Errorf("%w: the message is %v, not %v", ErrWrongABI, s.abi.other(), s.abi)}
	}
	return malformed(s.start, "%v of %d bytes: %s", Type(msg[3]), len(msg), p)
}
