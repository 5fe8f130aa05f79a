package kernel

import (
	"errors"
	"time"

	"github.com/ngarp/ngarp/parse"
)

const netlinkDatagram = 128 << 10

// NeighborsOf returns the entries of one interface as netlink messages, which
// the kernel picks out without walking the rest. Before FreeBSD 14 they lack
// their expiry.
func (k *Kernel) NeighborsOf(index uint16, family Family) ([]byte, error) {
	s, err := k.socket(netlink, raw, 0)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	const getNeighbors, requestDump, sequence = 30, 0x301, 1
	request := make([]byte, 28)
	le.PutUint32(request, uint32(len(request)))
	le.PutUint16(request[4:], getNeighbors)
	le.PutUint16(request[6:], requestDump)
	le.PutUint32(request[8:], sequence)
	request[16] = byte(family)
	le.PutUint32(request[20:], uint32(index))
	if err := send(s, request, nil); err != nil {
		return nil, err
	}

	var dump []byte
	buf := make([]byte, netlinkDatagram)
	for deadline := time.Now().Add(5 * replyWait); time.Now().Before(deadline); {
		data, err := receive(s, buf, replyWait)
		if err != nil {
			return nil, err
		}
		messages := parse.NewNetlinkScanner(data)
		for messages.Next() {
			switch {
			case messages.Sequence() != sequence:
			case messages.Errno() != 0:
				return nil, Errno(messages.Errno())
			case messages.Kind() == parse.KindStatus:
				return dump, nil
			default:
				dump = append(dump, messages.Bytes()...)
				dump = append(dump, make([]byte, -len(dump)&3)...)
			}
		}
		if messages.Err() != nil {
			return nil, messages.Err()
		}
	}
	return nil, ETIMEDOUT
}

// ErrOverflow says that the kernel dropped events.
var ErrOverflow = errors.New("events were lost")

// Events is a netlink socket for events alone: a dump on it would make the
// kernel drop events without a sign.
type Events struct {
	socket Socket
	buf    []byte
}

// Events subscribes to changes of neighbors, interfaces and addresses. It fails
// with EAFNOSUPPORT before FreeBSD 13.2, or if netlink is not loaded.
func (k *Kernel) Events() (*Events, error) {
	s, err := k.socket(netlink, raw, 0)
	if err != nil {
		return nil, err
	}
	const (
		reportOverflow                          = 0x20000 // SO_RERROR
		netlinkLevel, addMembership             = 270, 1
		links, neighbors, addresses, addresses6 = 1, 3, 5, 9
	)
	growReceiveBuffer(s, 8<<20)
	err = uninterrupted(func() error { return s.SetOption(socketLevel, reportOverflow, 1) })
	for _, group := range []int{links, neighbors, addresses, addresses6} {
		if err == nil {
			err = uninterrupted(func() error { return s.SetOption(netlinkLevel, addMembership, group) })
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return &Events{s, make([]byte, netlinkDatagram)}, nil
}

// Next returns the next messages, valid until the next call; none if the wait
// ran out. It fails with [ErrOverflow] where events are missing.
func (e *Events) Next(wait time.Duration) ([]byte, error) {
	n, err := e.socket.Receive(e.buf, wait)
	switch {
	case errors.Is(err, ETIMEDOUT), errors.Is(err, EINTR):
		return nil, nil
	case errors.Is(err, ENOBUFS):
		return nil, ErrOverflow
	}
	return e.buf[:n], err
}

// Close ends the subscription.
func (e *Events) Close() { e.socket.Close() }
