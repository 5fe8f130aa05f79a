package kernel

import (
	"errors"
	"fmt"
	"time"
)

// ErrOverflow says that the kernel dropped events, or may have.
var ErrOverflow = errors.New("events were lost")

var errJailed = errors.New("a jail with no vnet of its own gets no news of changes")

// MostQueuedEvents is more datagrams than the socket of [Events] can hold.
const MostQueuedEvents = 150_000

// Events is a netlink socket for events alone, because a dump on it would make
// the kernel drop events without a sign.
type Events struct {
	socket Socket
	buf    []byte
	// nearlyFull is the number of queued bytes from which events count as lost.
	nearlyFull int
}

// Events subscribes to changes of neighbors, interfaces and addresses. Its error
// is a sentence that says why there will be none: FreeBSD before 13.2 has no
// netlink, 13 does not load it, and a jail may subscribe and still hear nothing.
func (k *Kernel) Events() (*Events, error) {
	// These are RTNLGRP_LINK, RTNLGRP_NEIGH, RTNLGRP_IPV4_IFADDR and RTNLGRP_IPV6_IFADDR.
	const links, neighbors, addresses, addresses6 = 1, 3, 5, 9
	return k.subscribe(links, neighbors, addresses, addresses6)
}

// RouteEvents subscribes to changes of routes in every FIB. The kernel announces only those that
// a program asked for, and none that come or go with an address or an interface.
func (k *Kernel) RouteEvents() (*Events, error) {
	const routes, routes6 = 7, 11 // These are RTNLGRP_IPV4_ROUTE and RTNLGRP_IPV6_ROUTE.
	return k.subscribe(routes, routes6)
}

func (k *Kernel) subscribe(groups ...int) (*Events, error) {
	if k.SharesHostNetwork() {
		return nil, errJailed
	}
	s, err := k.socket(netlink, raw, 0)
	if err != nil {
		return nil, fmt.Errorf("netlink is not available (%w)", err)
	}
	const (
		netlinkLevel, addMembership = 270, 1 // These are SOL_NETLINK and NETLINK_ADD_MEMBERSHIP.
		// mostForRoot is the largest buffer that netlink grants.
		mostForRoot = 8 << 20
	)
	size := growReceiveBuffer(s, mostForRoot)
	err = uninterrupted(func() error { return s.SetOption(socketLevel, reportOverflow, 1) })
	for _, group := range groups {
		if err == nil {
			err = uninterrupted(func() error { return s.SetOption(netlinkLevel, addMembership, group) })
		}
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("netlink takes no subscription (%w)", err)
	}
	return &Events{socket: s, buf: make([]byte, netlinkDatagram), nearlyFull: size - size/8}, nil
}

// SharesHostNetwork reports whether the caller is in a jail that has no vnet, which
// is a network stack of its own. A kernel that does not say has no such jails.
func (k *Kernel) SharesHostNetwork() bool {
	if jailed, _ := k.Setting("security.jail.jailed"); jailed == 0 {
		return false
	}
	vnet, _ := k.Setting("security.jail.vnet")
	return vnet == 0
}

// Next returns the next messages, which are valid until the next call. It returns
// none if the wait ran out, and fails with [ErrOverflow] where events are missing.
func (e *Events) Next(wait time.Duration) ([]byte, error) {
	n, err := e.socket.Receive(e.buf, wait)
	switch {
	case errors.Is(err, ETIMEDOUT), errors.Is(err, EINTR):
		return nil, nil
	case errors.Is(err, ENOBUFS):
		return nil, ErrOverflow
	case err != nil:
		return nil, err
	}
	// FreeBSD 15 drops events from a full queue without an error. Only reading makes
	// the queue shorter, so it was never longer than what was read plus what is left.
	const bytesQueued, intSize = 0x4004667f, 4 // bytesQueued is FIONREAD.
	var left [intSize]byte
	if err := uninterrupted(func() error { return e.socket.Ioctl(bytesQueued, left[:], 0, nil) }); err != nil {
		return nil, err
	}
	if n+int(le.Uint32(left[:])) >= e.nearlyFull {
		return nil, ErrOverflow
	}
	return e.buf[:n], nil
}

// Discard throws away all events that are queued, and any report of their loss.
func (e *Events) Discard() error {
	for range MostQueuedEvents {
		switch _, err := e.socket.Receive(e.buf, 0); {
		case errors.Is(err, ETIMEDOUT):
			return nil
		case err != nil && !errors.Is(err, ENOBUFS) && !errors.Is(err, EINTR):
			return err
		}
	}
	return nil // All that was queued at the call has been read by now.
}

// Close ends the subscription.
func (e *Events) Close() { e.socket.Close() }
