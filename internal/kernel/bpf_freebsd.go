package kernel

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

func (freebsd) BPF() BPF { return freebsdBPF{time.Now()} }

type freebsdBPF struct{ start time.Time }

func (b freebsdBPF) Now() time.Duration { return time.Since(b.start) }

// Sleep makes one system call, where the runtime's timers would wake several threads. A signal may end it early.
func (freebsdBPF) Sleep(d time.Duration) {
	span := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&span, nil)
}

func (freebsdBPF) Open() (Device, error) {
	fd, err := unix.Open("/dev/bpf", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, errnoOf(err)
	}
	return descriptor(fd), nil
}

func (fd descriptor) Read(buf []byte) (int, error) {
	n, err := unix.Read(int(fd), buf)
	if errors.Is(err, unix.EAGAIN) {
		return 0, nil
	}
	return max(n, 0), errnoOf(err)
}

func (fd descriptor) Write(frame []byte) error {
	_, err := unix.Write(int(fd), frame)
	return errnoOf(err)
}
