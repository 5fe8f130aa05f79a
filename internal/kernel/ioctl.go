package kernel

import (
	"bytes"
	"errors"
	"math/bits"
	"strings"
)

// MaxName is the length of the longest interface name.
const MaxName = 15

// The requests that only read. Each makes the kernel search its interfaces by name.
const (
	getIndex       = 0xc0206920
	getFlags       = 0xc0206911
	getDescription = 0xc020692a
	getVLAN        = 0xc020693a
	getND          = 0xc048696c
)

const (
	wordSize    = bits.UintSize / 8
	valueAt     = 16 // every request starts with the name
	vlanReqSize = 20
)

func putWord(b []byte, value uint64) {
	for i := range wordSize {
		b[i] = byte(value >> (8 * i))
	}
}

// request is an ioctl on one interface.
type request struct {
	family Family
	code   uint32
	arg    []byte
	err    error
}

func newRequest(family Family, code uint32, name string) request {
	const sizeMask = 0x1fff
	r := request{family: family, code: code, arg: make([]byte, code>>16&sizeMask)}
	// The kernel would cut such a name, perhaps to that of another interface.
	if copy(r.arg, name); len(name) > MaxName || strings.Contains(name, "\x00") {
		r.err = ENAMETOOLONG
	}
	return r
}

func (k *Kernel) ioctl(r request, dataAt int, data []byte) error {
	if r.err != nil {
		return r.err
	}
	s := k.control[r.family]
	if s == nil {
		var err error
		if s, err = k.socket(r.family, datagram, 0); err != nil {
			return err
		}
		k.control[r.family] = s
	}
	return uninterrupted(func() error { return s.Ioctl(r.code, r.arg, dataAt, data) })
}

func beforeNUL(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

// Index returns the index of an interface, or fails with ENXIO.
func (k *Kernel) Index(name string) (uint16, error) {
	r := newRequest(local, getIndex, name)
	if r.err != nil {
		return 0, ENXIO
	}
	err := k.ioctl(r, 0, nil)
	return le.Uint16(r.arg[valueAt:]), err
}

// Description returns an interface's description, which may be empty.
func (k *Kernel) Description(name string) (string, error) {
	for size, tries := 1024, 0; tries < 4; tries++ {
		r, text := newRequest(local, getDescription, name), make([]byte, size)
		putWord(r.arg[valueAt:], uint64(size))
		if err := k.ioctl(r, valueAt+wordSize, text); errors.Is(err, ENOMSG) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		// A buffer that is too small is no error; the kernel only says what it needs.
		needed := int(le.Uint32(r.arg[valueAt:]))
		if needed <= size {
			return beforeNUL(text), nil
		}
		size = needed
	}
	return "", ENAMETOOLONG
}

// VLAN returns the parent and tag of a vlan(4) interface. Other drivers give
// the same request another meaning, so it must be sent to no other.
func (k *Kernel) VLAN(name string) (parent string, tag uint16, err error) {
	vlan := make([]byte, vlanReqSize)
	err = k.ioctl(newRequest(local, getVLAN, name), valueAt, vlan)
	return beforeNUL(vlan[:valueAt]), le.Uint16(vlan[valueAt:]), err
}
