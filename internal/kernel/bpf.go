package kernel

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/net/bpf"
)

// BPF is the bare calls of bpf(4), with the clock that paces them. It has one user at a time.
type BPF interface {
	Open() (Device, error)
	// Now returns the time since some fixed moment.
	Now() time.Duration
	Sleep(time.Duration)
}

// Device is an open /dev/bpf.
type Device interface {
	// Read never waits, and returns 0 if nothing has come.
	Read(buf []byte) (int, error)
	Write(frame []byte) error
	// Ioctl is as for a [Socket].
	Ioctl(request uint32, arg []byte, dataAt int, data []byte) error
	Close()
}

// ErrNoBPF means that no frame can be written to any interface.
var ErrNoBPF = errors.New("cannot open /dev/bpf, which needs root")

// accessDenied is EACCES.
const accessDenied Errno = 13

// These are from net/bpf.h.
const (
	setBufferSize  = 0xc0044266 // setBufferSize is BIOCSBLEN.
	getLinkType    = 0x4004426a // getLinkType is BIOCGDLT.
	setInterface   = 0x8020426c // setInterface is BIOCSETIF.
	getStatistics  = 0x4008426f // getStatistics is BIOCGSTATS.
	setImmediate   = 0x80044270 // setImmediate is BIOCIMMEDIATE.
	setWholeHeader = 0x80044275 // setWholeHeader is BIOCSHDRCMPLT.
	setDirection   = 0x80044277 // setDirection is BIOCSDIRECTION.
	setTimeFormat  = 0x80044284 // setTimeFormat is BIOCSTSTAMP.
	// setFilter is BIOCSETFNR, whose struct bpf_program is a count and a pointer.
	// BIOCSETF would also reset the counters, which interrupts every CPU once for each.
	setFilter = 0x80004282 | 2*wordSize<<16

	ethernetLink = 1 // ethernetLink is DLT_EN10MB.
	incoming     = 0 // incoming is BPF_D_IN.
	// fastNanoseconds is BPF_T_NANOTIME_FAST. With it each frame follows a struct
	// bpf_xhdr, which unlike struct bpf_hdr is the same on every architecture.
	fastNanoseconds = 0x101

	capturedLengthAt, headerLengthAt, frameHeaderSize = 16, 24, 26
)

// Taps is a set of interfaces that frames are written to and read from. It is not safe for concurrent use.
type Taps struct {
	BPF
	filter     []byte
	bufferSize int
	buffer     []byte // buffer is shared, since one Tap is read at a time.
	open       []*Tap
}

// Tap is one interface of [Taps].
type Tap struct {
	taps       *Taps
	device     Device
	bufferSize int
	statistics [8]byte
	dropped    uint32
}

// Taps prepares for so many interfaces, on which only the incoming frames that pass a filter are read.
func (k *Kernel) Taps(count int, filter []bpf.RawInstruction) *Taps {
	// The kernel keeps two buffers for each interface.
	const smallest, largest, together = 8 << 10, 512 << 10, 4 << 20
	t := &Taps{BPF: k.sys.BPF(), bufferSize: min(max(together/max(count, 1), smallest), largest)}
	for _, in := range filter {
		t.filter = le.AppendUint32(append(le.AppendUint16(t.filter, in.Op), in.Jt, in.Jf), in.K)
	}
	return t
}

// Close closes every Tap.
func (t *Taps) Close() {
	for _, tap := range t.open {
		tap.device.Close()
	}
	t.open = nil
}

// Attach opens an Ethernet interface. It does not make it promiscuous.
func (t *Taps) Attach(name string) (*Tap, error) {
	tap := &Tap{taps: t}
	err := uninterrupted(func() (err error) {
		tap.device, err = t.Open()
		return err
	})
	if errors.Is(err, ENOENT) || errors.Is(err, EPERM) || errors.Is(err, accessDenied) {
		return nil, fmt.Errorf("%w: %w", ErrNoBPF, err)
	}
	if err != nil {
		return nil, err
	}
	if err := tap.attach(name); err != nil {
		tap.device.Close()
		return nil, err
	}
	if len(t.buffer) < tap.bufferSize {
		t.buffer = make([]byte, tap.bufferSize)
	}
	t.open = append(t.open, tap)
	return tap, nil
}

func (t *Tap) attach(name string) error {
	const instructionSize = 8
	named := newRequest(AnyFamily, setInterface, name)
	if named.err != nil {
		return named.err
	}
	number := func(n int) []byte { return le.AppendUint32(nil, uint32(n)) }
	size, linkType, program := number(t.taps.bufferSize), number(0), make([]byte, 2*wordSize)
	le.PutUint32(program, uint32(len(t.taps.filter)/instructionSize))
	for _, step := range []struct {
		request   uint32
		arg, data []byte
	}{
		{setBufferSize, size, nil},
		{setTimeFormat, number(fastNanoseconds), nil},
		{setImmediate, number(1), nil},
		{setWholeHeader, number(1), nil},
		{setDirection, number(incoming), nil},
		// With no filter yet, the kernel would copy all of the interface's traffic.
		{setFilter, program, t.taps.filter},
		{setInterface, named.arg, nil},
		// Under net.bpf.optimize_writers, nothing can be read until a filter is set on the attached device.
		{setFilter, program, t.taps.filter},
		{getLinkType, linkType, nil},
	} {
		if err := uninterrupted(func() error { return t.device.Ioctl(step.request, step.arg, wordSize, step.data) }); err != nil {
			return err
		}
	}
	if le.Uint32(linkType) != ethernetLink {
		return errors.New("not an Ethernet interface")
	}
	// The kernel may have chosen a smaller size, and refuses a read of any other.
	t.bufferSize = int(le.Uint32(size))
	return nil
}

// Write sends a whole Ethernet frame.
func (t *Tap) Write(frame []byte) error {
	return uninterrupted(func() error { return t.device.Write(frame) })
}

// Read passes on each frame that had come when it was called, and does not wait. A frame is
// valid only during the call. It reports whether the kernel has dropped any since the last Read.
func (t *Tap) Read(each func(frame []byte)) (dropped bool, err error) {
	// Two reads empty both of the kernel's buffers. More would let a flood keep the caller here.
	const buffers = 2
	buffer, total := t.taps.buffer[:t.bufferSize], 0
	for range buffers {
		var n int
		err = uninterrupted(func() (err error) {
			n, err = t.device.Read(buffer)
			return err
		})
		if err != nil {
			return false, err
		}
		if n == 0 {
			break
		}
		total += n
		if err := eachFrame(buffer[:n], each); err != nil {
			return false, err
		}
	}
	if total == 0 {
		return false, nil // Only full buffers drop frames.
	}
	err = uninterrupted(func() error { return t.device.Ioctl(getStatistics, t.statistics[:], 0, nil) })
	before := t.dropped
	t.dropped = le.Uint32(t.statistics[4:])
	return t.dropped != before, err
}

var errCutFrame = errors.New("BPF returned a frame that does not fit its buffer")

func eachFrame(data []byte, each func([]byte)) error {
	for len(data) > 0 {
		if len(data) < frameHeaderSize {
			return errCutFrame
		}
		start, length := int(le.Uint16(data[headerLengthAt:])), le.Uint32(data[capturedLengthAt:])
		if start < frameHeaderSize || uint64(start)+uint64(length) > uint64(len(data)) {
			return errCutFrame
		}
		end := start + int(length)
		each(data[start:end])
		data = data[min((end+wordSize-1)/wordSize*wordSize, len(data)):]
	}
	return nil
}
