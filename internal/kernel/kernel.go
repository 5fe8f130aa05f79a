// Package kernel makes all of ngarp's system calls. Package live decides which to
// make for a reading, and the iface and watch commands make their own.
//
// Only [System] is specific to FreeBSD. Retries, buffer sizes and the encoding
// of requests are portable, and are tested against a scripted System.
//
// Two read-only requests can panic FreeBSD 14 while interfaces are being
// created, and nothing here may make them: the driver name from the sysctl
// net.link.generic.ifdata, and netlink's RTM_GETLINK for one index.
package kernel

import (
	"context"
	"encoding/binary"
	"errors"
	"net/netip"
	"time"
)

var le = binary.LittleEndian

// System is the bare calls. Their errors are of type [Errno]. It is safe for concurrent use.
type System interface {
	// Sysctl reads into buf, or with a nil buf asks for the size.
	Sysctl(mib []int32, buf []byte) (int, error)
	// Setting reads a sysctl that holds a 32-bit number, by its name.
	Setting(name string) (uint32, error)
	// Clock returns the seconds since boot and since 1970.
	Clock() (uptime, unix int64, err error)
	// SinceBoot returns the time since boot as exactly as the kernel has it, and Sleep waits on that clock.
	SinceBoot() time.Duration
	Sleep(ctx context.Context, d time.Duration)
	Socket(domain, kind, protocol int) (Socket, error)
	// RouteRequest returns an RTM_GET for an address.
	RouteRequest(ip netip.Addr, pid, sequence int) ([]byte, error)
	// BPF returns the calls that write and read frames.
	BPF() BPF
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
	// IndirectIoctl is Ioctl for a request whose data points on to more. The
	// address of inner goes into data at innerAt.
	IndirectIoctl(request uint32, arg []byte, dataAt int, data []byte, innerAt int, inner []byte) error
	Close()
}

// ErrNotFreeBSD is what [Open] returns on other systems.
var ErrNotFreeBSD = errors.New("live reading needs FreeBSD")

// Family is one of FreeBSD's address families.
type Family int32

// These are the AF_* numbers.
const (
	AnyFamily Family = 0  // AnyFamily is AF_UNSPEC.
	Inet      Family = 2  // Inet is AF_INET.
	LinkOnly  Family = 18 // LinkOnly is AF_LINK.
	Inet6     Family = 28 // Inet6 is AF_INET6.

	local    Family = 1  // local is AF_LOCAL, which every kernel and jail has.
	routing  Family = 17 // routing is AF_ROUTE.
	netgraph Family = 32 // netgraph is AF_NETGRAPH.
	netlink  Family = 38 // netlink is AF_NETLINK.
)

// These are from sys/socket.h.
const (
	datagram = 2 // datagram is SOCK_DGRAM.
	raw      = 3 // raw is SOCK_RAW.

	socketLevel    = 0xffff  // socketLevel is SOL_SOCKET.
	receiveBuffer  = 0x1002  // receiveBuffer is SO_RCVBUF.
	useFIB         = 0x1014  // useFIB is SO_SETFIB.
	reportOverflow = 0x20000 // reportOverflow is SO_RERROR, without which lost messages leave no trace.
)

// replyWait is how long the kernel gets for a reply that it normally gives at once.
const replyWait = 2 * time.Second

// Kernel is a FreeBSD kernel. It is not safe for concurrent use.
type Kernel struct {
	sys System
	// control has the sockets that ioctls are made on.
	control map[Family]Socket
	// spare is the memory behind [Kernel.scratch].
	spare []byte
	// known is what [Kernel.Memorize] has read, by name.
	known map[string]knownInterface
	buffers
}

// New returns the Kernel behind a System.
func New(sys System) *Kernel { return &Kernel{sys: sys, control: map[Family]Socket{}} }

// Close closes the sockets that the Kernel opened for itself.
func (k *Kernel) Close() {
	for _, s := range k.control {
		s.Close()
	}
	clear(k.control)
	k.Release()
}

// scratch returns a buffer that is valid until the next call. It may hold old data.
func (k *Kernel) scratch(size int) []byte {
	if len(k.spare) < size {
		k.spare = make([]byte, size)
	}
	return k.spare[:size]
}

// Clock returns the seconds since boot and since 1970.
func (k *Kernel) Clock() (uptime, unix int64, err error) {
	err = uninterrupted(func() error {
		uptime, unix, err = k.sys.Clock()
		return err
	})
	return uptime, unix, err
}

// SinceBoot returns the uptime.
func (k *Kernel) SinceBoot() time.Duration { return k.sys.SinceBoot() }

// Sleep waits for a time, or until the context ends.
func (k *Kernel) Sleep(ctx context.Context, d time.Duration) { k.sys.Sleep(ctx, d) }

// uninterrupted repeats a call that a signal cut short, within reason.
func uninterrupted(call func() error) error {
	const mostTries = 100
	err := call()
	for tries := 0; err != nil && errors.Is(err, EINTR) && tries < mostTries; tries++ {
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
