package kernel

import (
	"context"
	"errors"
	"net/netip"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/net/route"
	"golang.org/x/sys/unix"
)

// Open returns the running kernel.
func Open() (*Kernel, error) { return New(freebsd{}), nil }

// Exec replaces this program with one of FreeBSD's own.
func Exec(path string, argv, env []string) error { return unix.Exec(path, argv, env) }

type freebsd struct{}

func errnoOf(err error) error {
	errno, ok := errors.AsType[unix.Errno](err)
	switch {
	case !ok:
		return err
	case errno == 0:
		return nil
	}
	return Errno(errno)
}

func pointerTo(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

func (freebsd) Sysctl(mib []int32, buf []byte) (int, error) {
	size := uintptr(len(buf))
	_, _, errno := unix.Syscall6(unix.SYS___SYSCTL, uintptr(unsafe.Pointer(&mib[0])), uintptr(len(mib)),
		uintptr(pointerTo(buf)), uintptr(unsafe.Pointer(&size)), 0, 0)
	return int(size), errnoOf(errno)
}

func (freebsd) Setting(name string) (uint32, error) {
	value, err := unix.SysctlUint32(name)
	return value, errnoOf(err)
}

func (freebsd) Clock() (uptime, wall int64, err error) {
	// The fast clocks are the ones that the kernel stamps its entries with.
	var sinceBoot, since1970 unix.Timespec
	err = unix.ClockGettime(unix.CLOCK_UPTIME_FAST, &sinceBoot)
	if err == nil {
		err = unix.ClockGettime(unix.CLOCK_REALTIME_FAST, &since1970)
	}
	uptime, _ = sinceBoot.Unix()
	wall, _ = since1970.Unix()
	return uptime, wall, errnoOf(err)
}

func (freebsd) SinceBoot() time.Duration {
	var sinceBoot unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_UPTIME, &sinceBoot) // It fails only for a clock that does not exist.
	return time.Duration(sinceBoot.Nano())
}

func (freebsd) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (freebsd) Socket(domain, kind, protocol int) (Socket, error) {
	fd, err := unix.Socket(domain, kind|unix.SOCK_CLOEXEC, protocol)
	if err != nil {
		return nil, errnoOf(err)
	}
	return descriptor(fd), nil
}

func (freebsd) RouteRequest(ip netip.Addr, pid, sequence int) ([]byte, error) {
	var dst route.Addr = &route.Inet6Addr{IP: ip.As16()}
	if ip.Is4() {
		dst = &route.Inet4Addr{IP: ip.As4()}
	}
	request := route.RouteMessage{
		Version: unix.RTM_VERSION, Type: unix.RTM_GET, Flags: unix.RTF_UP | unix.RTF_HOST, ID: uintptr(pid), Seq: sequence,
		// An empty link address asks for the interface too.
		Addrs: []route.Addr{unix.RTAX_DST: dst, unix.RTAX_IFP: &route.LinkAddr{}},
	}
	return request.Marshal()
}

type descriptor int

// Send and Receive skip the scheduler's hand-off, since they return at once and
// a large graph makes tens of thousands of them.
func (fd descriptor) Send(msg, to []byte) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(pointerTo(msg)), uintptr(len(msg)),
		0, uintptr(pointerTo(to)), uintptr(len(to)))
	if errno != 0 {
		return Errno(errno)
	}
	return nil
}

func (fd descriptor) Receive(buf []byte, wait time.Duration) (int, error) {
	for {
		n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(pointerTo(buf)), uintptr(len(buf)),
			unix.MSG_DONTWAIT, 0, 0)
		if errno == 0 {
			return int(n), nil
		}
		if errno != unix.EAGAIN {
			return 0, Errno(errno)
		}
		if wait <= 0 {
			return 0, ETIMEDOUT
		}
		start := time.Now()
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(wait.Milliseconds())+1); err != nil {
			return 0, errnoOf(err)
		}
		wait -= time.Since(start)
	}
}

func (fd descriptor) SetOption(level, name, value int) error {
	return errnoOf(unix.SetsockoptInt(int(fd), level, name, value))
}

func (fd descriptor) Ioctl(request uint32, arg []byte, dataAt int, data []byte) error {
	if data != nil {
		var pinner runtime.Pinner
		pinner.Pin(&data[0])
		defer pinner.Unpin()
		putWord(arg[dataAt:], uint64(uintptr(pointerTo(data))))
	}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), uintptr(request), uintptr(pointerTo(arg)))
	return errnoOf(errno)
}

func (fd descriptor) IndirectIoctl(request uint32, arg []byte, dataAt int, data []byte, innerAt int, inner []byte) error {
	var pinner runtime.Pinner
	pinner.Pin(&inner[0])
	defer pinner.Unpin()
	putWord(data[innerAt:], uint64(uintptr(pointerTo(inner))))
	return fd.Ioctl(request, arg, dataAt, data)
}

func (fd descriptor) Close() { _ = unix.Close(int(fd)) }
