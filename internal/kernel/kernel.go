// Package kernel makes all of ngarp's system calls.
//
// Only [System] is specific to FreeBSD. Retries, buffer sizes and the encoding
// of requests are portable, and are tested against a scripted System.
//
// Two read-only requests can panic FreeBSD 14 while interfaces are being
// created, and nothing here may make them: the driver name from the sysctl
// net.link.generic.ifdata, and netlink's RTM_GETLINK.
package kernel

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"time"
)

var le = binary.LittleEndian

// System is the bare calls. Their errors are of type [Errno].
type System interface {
	// Sysctl reads into buf, or with a nil buf asks for the size.
	Sysctl(mib []int32, buf []byte) (int, error)
	// Clock returns the seconds since boot and since 1970.
	Clock() (uptime, unix int64, err error)
	Socket(domain, kind, protocol int) (Socket, error)
	// RouteRequest returns an RTM_GET for an address.
	RouteRequest(ip netip.Addr, pid, sequence int) ([]byte, error)
}

// Socket is an open socket. It has one user at a time.
type Socket interface {
	// Send sends to a raw socket address, which may be nil.
	Send(msg, to []byte) error
	// Receive reads one datagram, or fails with ETIMEDOUT.
	Receive(buf []byte, wait time.Duration) (int, error)
	SetOption(level, name, value int) error
	// Ioctl passes arg. If data is not nil, its address goes into arg at dataAt.
	Ioctl(request uint32, arg []byte, dataAt int, data []byte) error
	Close()
}

// ErrNotFreeBSD is what [Open] returns on other systems.
var ErrNotFreeBSD = errors.New("live reading needs FreeBSD")

// Family is one of FreeBSD's address families.
type Family int32

// The families.
const (
	AnyFamily Family = 0
	Inet      Family = 2
	LinkOnly  Family = 18
	Inet6     Family = 28

	local    Family = 1
	routing  Family = 17
	netgraph Family = 32
	netlink  Family = 38
)

const (
	datagram = 2
	raw      = 3

	socketLevel   = 0xffff
	receiveBuffer = 0x1002

	replyWait = 2 * time.Second
)

// Kernel is a FreeBSD kernel. It is not safe for concurrent use.
type Kernel struct {
	sys     System
	control map[Family]Socket // for ioctls
}

// New returns the Kernel behind a System.
func New(sys System) *Kernel { return &Kernel{sys: sys, control: map[Family]Socket{}} }

// Close closes the sockets that the Kernel opened for itself.
func (k *Kernel) Close() {
	for _, s := range k.control {
		s.Close()
	}
	clear(k.control)
}

// Clock returns the seconds since boot and since 1970.
func (k *Kernel) Clock() (uptime, unix int64, err error) {
	err = uninterrupted(func() error {
		uptime, unix, err = k.sys.Clock()
		return err
	})
	return uptime, unix, err
}

// uninterrupted repeats a call that a signal cut short, within reason.
func uninterrupted(call func() error) error {
	err := call()
	for tries := 0; err != nil && errors.Is(err, EINTR) && tries < 100; tries++ {
		err = call()
	}
	return err
}

func (k *Kernel) socket(family Family, kind, protocol int) (s Socket, err error) {
	err = uninterrupted(func() error {
		s, err = k.sys.Socket(int(family), kind, protocol)
		return err
	})
	return s, err
}

func send(s Socket, msg, to []byte) error {
	return uninterrupted(func() error { return s.Send(msg, to) })
}

func receive(s Socket, buf []byte, wait time.Duration) (data []byte, err error) {
	err = uninterrupted(func() error {
		n, err := s.Receive(buf, wait)
		data = buf[:n]
		return err
	})
	return data, err
}

// growReceiveBuffer raises a socket's buffer as near to want as is allowed, and
// returns a size that any datagram on it fits in. The kernel refuses too large
// a value; it does not clamp it.
func growReceiveBuffer(s Socket, want int) int {
	const smallest = 64 << 10
	for ; want > smallest; want /= 2 {
		if uninterrupted(func() error { return s.SetOption(socketLevel, receiveBuffer, want) }) == nil {
			return want
		}
	}
	return smallest
}
