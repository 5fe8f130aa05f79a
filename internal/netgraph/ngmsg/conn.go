// Package ngmsg is netgraph's control messages: how a node is addressed, what it
// can be asked, and how its replies are laid out.
package ngmsg

import (
	"encoding/binary"
	"errors"
	"strconv"
)

var le = binary.LittleEndian

// Conn carries questions to netgraph nodes.
type Conn interface {
	// Ask returns the whole reply, header included. It is valid until the next call.
	Ask(to Address, q Question) (reply []byte, err error)
}

// A Prefetcher is a [Conn] that gains from hearing of questions in advance. They
// are then asked as usual, in the same order, though a few may be left out. It keeps the slice.
type Prefetcher interface {
	Prefetch(nodes []ID, q Question)
}

// A FragileConn is a [Conn] that knows whether its kernel can hang, as FreeBSD 13's
// can. If the order to shut an eiface or iface node down arrives there while the node
// handles anything else, netgraph's thread waits for itself until the next boot.
//
// mpd5 takes a node's hooks away before it shuts the node down. On a fragile kernel
// questions are therefore sent along a hook, which fails once that is gone.
type FragileConn interface {
	Fragile() bool
}

// IsFragile reports whether a connection is to a kernel that can hang.
func IsFragile(conn Conn) bool {
	knowing, ok := conn.(FragileConn)
	return ok && knowing.Fragile()
}

// These errors of a [Conn] concern one question, and leave it fit for others.
var (
	ErrGone   = errors.New("no such node")
	ErrTooBig = errors.New("the reply does not fit the socket")
	// ErrNotAsked says that a recording has no answer, because the question was never put.
	ErrNotAsked = errors.New("the node was not asked")
	// ErrNotInText says that the nodes are known only from the output of ngctl.
	ErrNotInText = errors.New("ngctl text does not tell")
	// ErrPartialList comes together with a list of nodes that may lack some.
	ErrPartialList = errors.New("the recording of netgraph has no list of nodes, so it may lack some")
)

// NoNodes is the [Conn] of a kernel that has no netgraph.
type NoNodes struct{}

// Ask implements [Conn].
func (NoNodes) Ask(_ Address, q Question) ([]byte, error) {
	if q == ListNodes {
		return Reply(q, make([]byte, countSize)), nil
	}
	return nil, ErrGone
}

// MostNodes is the most nodes that are taken from a file: sixteen for each of the
// 65,535 interfaces that a kernel can have.
const MostNodes = 1 << 20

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
	// About is the node's own hook that a question is about, for one that takes such an argument.
	About string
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
