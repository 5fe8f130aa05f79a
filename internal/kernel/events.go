package kernel

import (
	"errors"
	"time"
)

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
