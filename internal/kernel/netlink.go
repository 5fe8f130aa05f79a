package kernel

import (
	"time"

	"github.com/ngarp/ngarp/parse"
)

// These are from netlink's headers.
const (
	rtmGetLink      = 18    // rtmGetLink is RTM_GETLINK.
	rtmGetNeighbors = 30    // rtmGetNeighbors is RTM_GETNEIGH.
	nlmRequestDump  = 0x301 // nlmRequestDump is NLM_F_REQUEST with NLM_F_DUMP.

	// These are the offsets in a message: first those of nlmsghdr, then those that
	// ndmsg and ifinfomsg share.
	netlinkTypeAt, netlinkFlagsAt, netlinkSequenceAt = 4, 6, 8
	netlinkFamilyAt, netlinkIndexAt                  = 16, 20
	netlinkHeaderSize                                = 16

	// netlinkDatagram is more than the kernel puts into one datagram.
	netlinkDatagram = 128 << 10
	// dumpSequence numbers every request, since each has a socket of its own.
	dumpSequence = 1
)

// netlinkRequest returns a request for a whole table, whose body is all zeros.
func netlinkRequest(kind uint16, bodySize int) []byte {
	request := make([]byte, netlinkHeaderSize+bodySize)
	le.PutUint32(request, uint32(len(request)))
	le.PutUint16(request[netlinkTypeAt:], kind)
	le.PutUint16(request[netlinkFlagsAt:], nlmRequestDump)
	le.PutUint32(request[netlinkSequenceAt:], dumpSequence)
	return request
}

// pendingDump is a request that was sent, or the reason why it was not. A thread of the kernel works out the answer.
type pendingDump struct {
	socket Socket
	err    error
}

func (k *Kernel) requestDump(request []byte) pendingDump {
	s, err := k.socket(netlink, raw, 0)
	if err == nil {
		err = send(s, request, nil)
		if err != nil {
			s.Close()
		}
	}
	return pendingDump{s, err}
}

// each calls visit for each message of the answer but the last, and closes the socket.
// It gives up if the kernel is silent for longer than patience.
func (d pendingDump) each(patience time.Duration, visit func(*parse.NetlinkScanner)) error {
	if d.err != nil {
		return d.err
	}
	defer d.socket.Close()
	const silencesInAll = 5
	buf := make([]byte, netlinkDatagram)
	var messages parse.NetlinkScanner
	for start := time.Now(); time.Since(start) < silencesInAll*patience; {
		data, err := receive(d.socket, buf, patience)
		if err != nil {
			return err
		}
		for messages = parse.NewNetlinkScanner(data); messages.Next(); {
			switch {
			case messages.Sequence() != dumpSequence:
			case messages.Errno() != 0:
				return Errno(messages.Errno())
			case messages.Kind() == parse.KindStatus:
				return nil
			default:
				visit(&messages)
			}
		}
		if messages.Err() != nil {
			return messages.Err()
		}
	}
	return ETIMEDOUT
}

// NeighborsOf returns the entries of one interface as netlink messages, which
// the kernel picks out without walking the rest. Before FreeBSD 14 they lack
// their expiry. The mark that ends the dump is checked, and left out.
func (k *Kernel) NeighborsOf(index uint16, family Family) (dump []byte, err error) {
	const ndmsgSize, alignment = 12, 4
	request := netlinkRequest(rtmGetNeighbors, ndmsgSize)
	request[netlinkFamilyAt] = byte(family)
	le.PutUint32(request[netlinkIndexAt:], uint32(index))
	err = k.requestDump(request).each(replyWait, func(m *parse.NetlinkScanner) {
		dump = append(dump, m.Bytes()...)
		dump = append(dump, make([]byte, -len(dump)&(alignment-1))...)
	})
	if err != nil {
		return nil, err
	}
	return dump, nil
}
