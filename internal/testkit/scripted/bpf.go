package scripted

import (
	"bytes"
	"math/bits"
	"time"

	"golang.org/x/net/bpf"

	"github.com/ngarp/ngarp/internal/kernel"
)

// BPF implements [kernel.System]. Its clock moves only by sleeping, which takes no real time.
func (k *Kernel) BPF() kernel.BPF { return &bpfCalls{k: k} }

type bpfCalls struct {
	k   *Kernel
	now time.Duration
}

func (b *bpfCalls) Now() time.Duration    { return b.now }
func (b *bpfCalls) Sleep(d time.Duration) { b.now += d }

func (b *bpfCalls) Open() (kernel.Device, error) {
	if err := b.k.call("open bpf"); err != nil {
		return nil, err
	}
	if b.k.Wire == nil {
		return nil, kernel.ENOENT
	}
	b.k.mu.Lock()
	defer b.k.mu.Unlock()
	b.k.Open++
	return &bpfDevice{k: b.k}, nil
}

// bpfDevice has one buffer where the kernel has two, and drops what does not fit.
type bpfDevice struct {
	k       *Kernel
	trunk   string
	filter  *bpf.VM
	size    int
	buffer  []byte
	dropped uint32
}

func (d *bpfDevice) Ioctl(request uint32, arg []byte, _ int, data []byte) (err error) {
	// These are the low bytes of the requests in net/bpf.h.
	const (
		biocSBLen, biocSetFNR, biocGDLT, biocSetIf, biocGStats    = 102, 130, 106, 108, 111
		biocImmediate, biocSHdrCmplt, biocSDirection, biocSTStamp = 112, 117, 119, 132
		dltEN10MB, instructionSize                                = 1, 8
	)
	switch byte(request) {
	case biocSBLen:
		d.size = int(le.Uint32(arg))
	case biocSetFNR:
		var program []bpf.Instruction
		for ; len(data) > 0; data = data[instructionSize:] {
			program = append(program, bpf.RawInstruction{Op: le.Uint16(data), Jt: data[2], Jf: data[3], K: le.Uint32(data[4:])}.Disassemble())
		}
		d.filter, err = bpf.NewVM(program)
	case biocSetIf:
		d.trunk = string(bytes.TrimRight(arg, "\x00"))
		err = d.k.call("attach bpf")
	case biocGDLT:
		le.PutUint32(arg, dltEN10MB)
	case biocGStats:
		le.PutUint32(arg[4:], d.dropped)
	case biocImmediate, biocSHdrCmplt, biocSDirection, biocSTStamp:
	default:
		// Above all, nothing may make a trunk promiscuous.
		err = kernel.EINVAL
	}
	return err
}

func (d *bpfDevice) Write(frame []byte) error {
	if err := d.k.call("write frame"); err != nil {
		return err
	}
	for _, incoming := range d.k.Wire(d.trunk, bytes.Clone(frame)) {
		d.capture(incoming)
		d.k.replies++
	}
	return nil
}

// capture stores a frame that passes the filter, behind a struct bpf_xhdr.
func (d *bpfDevice) capture(frame []byte) {
	const stampSize, headerSize, alignment = 16, 26, bits.UintSize / 8
	kept, err := d.filter.Run(frame)
	kept = min(kept, len(frame))
	if err != nil || kept == 0 {
		return
	}
	padding := -len(d.buffer) & (alignment - 1)
	if len(d.buffer)+padding+headerSize+kept > d.size {
		d.dropped++
		return
	}
	d.buffer = append(d.buffer, make([]byte, padding+stampSize)...)
	d.buffer = le.AppendUint32(le.AppendUint32(d.buffer, uint32(kept)), uint32(len(frame)))
	d.buffer = append(le.AppendUint16(d.buffer, headerSize), frame[:kept]...)
}

func (d *bpfDevice) Read(buf []byte) (int, error) {
	if len(buf) != d.size {
		return 0, kernel.EINVAL
	}
	n := copy(buf, d.buffer)
	d.buffer = d.buffer[:0]
	return n, nil
}

func (d *bpfDevice) Close() {
	d.k.mu.Lock()
	defer d.k.mu.Unlock()
	d.k.Open--
}
