package kernel

import (
	"errors"
	"fmt"
	"math"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// Netgraph is a netgraph control socket, and an [ngmsg.Conn].
type Netgraph struct {
	socket         Socket
	token          uint32
	fragile        bool
	encoded, reply []byte
	kernel         *Kernel
	// helpers are further sockets, since a send blocks its socket until the node has answered.
	helpers   []*Netgraph
	announced announcement
	batch
}

// Netgraph opens a control socket. That needs root (else EPERM) and ng_socket
// (else EAFNOSUPPORT); no module is loaded for it.
func (k *Kernel) Netgraph() (*Netgraph, error) { return k.openNetgraph(math.MaxInt) }

// openNetgraph opens a socket for replies of up to largestReply bytes, or of as many as the kernel allows.
func (k *Kernel) openNetgraph(largestReply int) (*Netgraph, error) {
	release, err := k.OSRelDate()
	if err != nil {
		return nil, err
	}
	const control = 2 // control is NG_CONTROL.
	s, err := k.socket(netgraph, datagram, control)
	if err != nil {
		return nil, err
	}
	// The kernel keeps a ninth of kern.ipc.maxsockbuf for its own overhead.
	const usual, most = 2 << 20, 72 << 20
	allowed := min(max(k.number(ctlKern, kernIPC, kipcMaxSockBuf), usual), most) * 8 / 9
	reply := make([]byte, min(growReceiveBuffer(s, allowed), largestReply))
	return &Netgraph{kernel: k, socket: s, reply: reply, fragile: hangsOnQueuedShutdown(release)}, nil
}

// hangsOnQueuedShutdown reports whether netgraph's thread handles messages inside the
// network epoch, whose end the removal of an interface waits for. FreeBSD 13.2 does, and 14.0 does not.
func hangsOnQueuedShutdown(osRelDate int) bool {
	const releasesApart, affected = 100_000, 13
	return osRelDate/releasesApart == affected
}

// Fragile implements [ngmsg.FragileConn].
func (n *Netgraph) Fragile() bool { return n.fragile }

// Close closes the sockets, which removes their nodes.
func (n *Netgraph) Close() {
	n.closeHelpers()
	n.running.Wait()
	n.socket.Close()
}

// Tell sends a message, and returns once the node has acted on it.
func (n *Netgraph) Tell(to ngmsg.Address, q ngmsg.Question, payload []byte) error {
	const longestAddress = 34
	n.running.Wait()
	request, address := n.encode(to, q, payload)
	if len(address) > longestAddress {
		return ENAMETOOLONG
	}
	return send(n.socket, request, address)
}

// encode makes the next message and its socket address, which are valid until the next call.
func (n *Netgraph) encode(to ngmsg.Address, q ngmsg.Question, payload []byte) (request, address []byte) {
	n.token++
	n.encoded = append(to.AppendPath(append(n.encoded[:0], 0, byte(netgraph))), 0)
	middle := len(n.encoded)
	n.encoded[0] = byte(middle)
	n.encoded = ngmsg.Header{Question: q, Token: n.token}.AppendMessage(n.encoded, payload)
	return n.encoded[middle:], n.encoded[:middle]
}

// Ask implements [ngmsg.Conn].
func (n *Netgraph) Ask(to ngmsg.Address, q ngmsg.Question) ([]byte, error) {
	if m := n.announced.take(to, q); m.reply != nil || m.err != nil {
		return m.reply, m.err
	}
	// Each further socket is a node, which would be listed and counted as one of the router's.
	if q == ngmsg.ListNodes || q == ngmsg.ListTypes {
		n.closeHelpers()
	}
	var argument []byte
	if to.About != "" {
		var name [ngmsg.NameSize]byte
		copy(name[:ngmsg.NameSize-1], to.About)
		argument = name[:]
	}
	err := n.Tell(to, q, argument)
	// The kernel allocates the reply without waiting, which can fail for a moment.
	for tries := 0; err != nil && errors.Is(err, ENOMEM) && tries < 3; tries++ {
		err = n.Tell(to, q, argument)
	}
	switch {
	case err == nil:
		return n.await(q, n.token)
	case errors.Is(err, ENOENT), errors.Is(err, EINVAL), errors.Is(err, ENXIO), errors.Is(err, ENOTCONN):
		return nil, ngmsg.ErrGone
	case errors.Is(err, ENOBUFS):
		return nil, ngmsg.ErrTooBig
	}
	return nil, err
}

// await passes over messages that answer other requests, or none.
func (n *Netgraph) await(q ngmsg.Question, token uint32) ([]byte, error) {
	const mostStrays = 1000
	for range mostStrays {
		reply, err := receive(n.socket, n.reply, replyWait)
		if err != nil {
			return nil, err
		}
		header, err := ngmsg.ParseHeader(reply)
		if err != nil {
			return nil, err
		}
		if header == (ngmsg.Header{Question: q, Token: token, Reply: true}) {
			return reply, nil
		}
	}
	return nil, fmt.Errorf("%d messages came, and none was the reply", mostStrays)
}
