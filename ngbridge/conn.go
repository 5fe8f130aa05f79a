// Package ngbridge finds the netgraph node and the circuit (trunk and VLAN tags)
// behind a FreeBSD interface. Most programs reach it through package router.
//
// Netgraph is a graph inside the kernel. Its nodes are joined by named hooks, and
// each does one thing to the frames that pass, such as adding a VLAN tag. The
// "way down" is the path that a frame takes from a subscriber's interface to the
// network card, or trunk, by which it leaves the router.
//
// A [Graph] puts as few questions as it can to a [Conn], which is a control
// socket or a [Replay] of recorded answers. It takes no name alone on trust, and
// where the way down is in doubt it gives a reason and no circuit.
package ngbridge

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
)

var le = binary.LittleEndian

// Conn carries questions to netgraph nodes.
type Conn interface {
	// Ask returns the whole reply, header included. It is valid until the next call.
	Ask(to Address, q Question) (reply []byte, err error)
}

// A Prefetcher is a [Conn] that gains from hearing of questions in advance. They
// are then asked as usual, in the same order.
type Prefetcher interface {
	Prefetch(nodes []ID, q Question)
}

// Errors of a [Conn] that a [Graph] works around. Any other ends its questions.
var (
	ErrGone   = errors.New("no such node")
	ErrTooBig = errors.New("the reply does not fit the socket")

	errNotInText = errors.New("ngctl text does not tell")
)

// ID is the number of a node. The kernel counts up and does not reuse one soon.
type ID uint32

// AppendTo appends eight hex digits, as ngctl prints an ID.
func (id ID) AppendTo(b []byte) []byte {
	for shift := 28; shift >= 0; shift -= 4 {
		b = append(b, "0123456789abcdef"[id>>shift&15])
	}
	return b
}

func (id ID) String() string { return string(id.AppendTo(nil)) }

// Address names a node by ID or else by name. With a Hook it names the node at
// the far end of that hook. The zero Address is the asker's own node.
type Address struct {
	ID         ID
	Name, Hook string
}

// AppendPath appends the address in netgraph's path syntax.
func (a Address) AppendPath(b []byte) []byte {
	switch {
	case a.ID != 0:
		b = append(strconv.AppendUint(append(b, '['), uint64(a.ID), 16), ']')
	case a.Name != "":
		b = append(b, a.Name...)
	default:
		b = append(b, '.')
	}
	return append(append(b, ':'), a.Hook...)
}

// HeaderSize is the size of ng_mesg, which starts every request and reply.
const HeaderSize = 56

const (
	messageVersion = 8 // messageVersion is NG_VERSION.
	flagReply      = 1 // flagReply is NGF_RESP.

	// These are the offsets of the fields of ng_mesg.
	versionAt, arglenAt, cmdAt, flagsAt, tokenAt, typecookieAt = 0, 4, 8, 12, 16, 20
)

// Header is the part of ng_mesg that pairs a reply with its request.
type Header struct {
	Question Question
	Token    uint32
	Reply    bool
}

// AppendMessage appends a message with this header.
func (h Header) AppendMessage(b, payload []byte) []byte {
	return append(h.appendHeader(b, len(payload)), payload...)
}

func (h Header) appendHeader(b []byte, payloadSize int) []byte {
	var header [HeaderSize]byte
	header[versionAt] = messageVersion
	le.PutUint32(header[arglenAt:], uint32(payloadSize))
	le.PutUint32(header[cmdAt:], h.Question.Command)
	if h.Reply {
		header[flagsAt] = flagReply
	}
	le.PutUint32(header[tokenAt:], h.Token)
	le.PutUint32(header[typecookieAt:], h.Question.Cookie)
	return append(b, header[:]...)
}

// ParseHeader decodes the header of msg, and checks that msg is whole.
func ParseHeader(msg []byte) (Header, error) {
	switch {
	case len(msg) < HeaderSize:
		return Header{}, fmt.Errorf("a netgraph message of %d bytes is shorter than its header", len(msg))
	case msg[versionAt] != messageVersion:
		return Header{}, fmt.Errorf("version %d, where netgraph messages have %d", msg[versionAt], messageVersion)
	case uint64(le.Uint32(msg[arglenAt:])) != uint64(len(msg)-HeaderSize):
		return Header{}, fmt.Errorf("a netgraph message promises %d bytes and has %d", le.Uint32(msg[arglenAt:]), len(msg)-HeaderSize)
	}
	return Header{
		Question: Question{Cookie: le.Uint32(msg[typecookieAt:]), Command: le.Uint32(msg[cmdAt:])},
		Token:    le.Uint32(msg[tokenAt:]),
		Reply:    msg[flagsAt]&flagReply != 0,
	}, nil
}
