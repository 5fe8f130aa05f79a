package kernel

import (
	"bytes"
	"errors"
	"math/bits"
	"strings"
)

// MaxName is the length of the longest interface name.
const MaxName = 15

// These requests only read. Each makes the kernel search its interfaces by name.
const (
	getIndex        = 0xc0206920 // getIndex is SIOCGIFINDEX.
	getFlags        = 0xc0206911 // getFlags is SIOCGIFFLAGS.
	getCapabilities = 0xc020691f // getCapabilities is SIOCGIFCAP.
	getDescription  = 0xc020692a // getDescription is SIOCGIFDESCR.
	getVLAN         = 0xc020693a // getVLAN is SIOCGETVLAN.
	getFIB          = 0xc020695c // getFIB is SIOCGIFFIB.
	getND           = 0xc048696c // getND is SIOCGIFINFO_IN6.
	// getMedia is SIOCGIFMEDIA, whose struct ifmediareq ends in a pointer.
	getMedia = iocInOut | (32+2*wordSize)<<16 | 'i'<<8 | 56

	// getGroupMembers is SIOCGIFGMEMB, which searches the groups. Its struct ifgroupreq is two names with a length between them.
	getGroupMembers = iocInOut | (2*valueAt+wordSize)<<16 | 'i'<<8 | 138

	// iocInOut is IOC_INOUT. A request's number holds its direction, size, group and number.
	iocInOut = 0xc0000000
)

const (
	wordSize = bits.UintSize / 8
	// valueAt is IFNAMSIZ, since every request starts with the interface's name.
	valueAt = 16
	// vlanReqSize is the size of struct vlanreq, which is a name, a tag and a protocol.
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
	const sizeMask = 0x1fff // sizeMask is IOCPARM_MASK.
	r := request{family: family, code: code, arg: make([]byte, code>>16&sizeMask)}
	// The kernel would cut such a name, perhaps to that of another interface.
	copy(r.arg, name)
	if len(name) > MaxName || strings.Contains(name, "\x00") {
		r.err = ENAMETOOLONG
	}
	return r
}

func (k *Kernel) ioctl(r request, dataAt int, data []byte) error {
	s, err := k.controlSocket(r)
	if err != nil {
		return err
	}
	return uninterrupted(func() error { return s.Ioctl(r.code, r.arg, dataAt, data) })
}

// controlSocket returns the socket for a request, or the reason why it must not be made.
func (k *Kernel) controlSocket(r request) (Socket, error) {
	if r.err != nil {
		return nil, r.err
	}
	if k.control[r.family] == nil {
		s, err := k.socket(r.family, datagram, 0)
		if err != nil {
			return nil, err
		}
		k.control[r.family] = s
	}
	return k.control[r.family], nil
}

func beforeNUL(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

// Index returns the index of an interface, or fails with ENXIO.
func (k *Kernel) Index(name string) (uint16, error) {
	if ifc, ok := k.recall(name); ok {
		return ifc.Index, nil
	}
	r := newRequest(local, getIndex, name)
	if r.err != nil {
		return 0, ENXIO
	}
	err := k.ioctl(r, 0, nil)
	return le.Uint16(r.arg[valueAt:]), err
}

// Description returns an interface's description, which may be empty.
func (k *Kernel) Description(name string) (string, error) {
	if text, ok := k.recallDescription(name); ok {
		return text, nil
	}
	const usualLimit, mostTries = 1024, 4
	for size, tries := usualLimit, 0; tries < mostTries; tries++ {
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

// FIB returns the number of an interface's routing table.
func (k *Kernel) FIB(name string) (uint16, error) {
	r := newRequest(local, getFIB, name)
	err := k.ioctl(r, 0, nil)
	return le.Uint16(r.arg[valueAt:]), err
}

// Capability is a set of IFCAP_* bits, which say what a driver can do.
type Capability uint32

// These are the capabilities that tell ng_eiface from other drivers.
const (
	CanJumbo   Capability = 0x20             // CanJumbo is IFCAP_JUMBO_MTU.
	CanOffload Capability = 0x1 | 0x2 | 0x10 // CanOffload is IFCAP_RXCSUM, IFCAP_TXCSUM and IFCAP_VLAN_HWTAGGING.
)

// These are the capabilities that tell a network card from an epair or a tap.
const (
	CanFilterTags  Capability = 0x10000     // CanFilterTags is IFCAP_VLAN_HWFILTER.
	CanOffloadTags Capability = 0x10 | 0x80 // CanOffloadTags is IFCAP_VLAN_HWTAGGING and IFCAP_VLAN_HWCSUM. An epair or a tap has at most one.
)

// Abilities is what a driver can do, and what of that is switched on.
type Abilities struct{ Offered, Enabled Capability }

// Capabilities returns those of an interface. The driver itself is not called.
func (k *Kernel) Capabilities(name string) (Abilities, error) {
	const enabledAt = valueAt + 4
	r := newRequest(local, getCapabilities, name)
	err := k.ioctl(r, 0, nil)
	return Abilities{Capability(le.Uint32(r.arg[valueAt:])), Capability(le.Uint32(r.arg[enabledAt:]))}, err
}

// LacksCarrier reports whether an interface's driver says that it has no carrier,
// as ifconfig's "status" line does.
func (k *Kernel) LacksCarrier(name string) (bool, error) {
	const (
		statusAt            = valueAt + 8
		ifmValid, ifmActive = 1, 2 // These are IFM_AVALID and IFM_ACTIVE.
	)
	r := newRequest(local, getMedia, name)
	err := k.ioctl(r, 0, nil)
	if errors.Is(err, EINVAL) || errors.Is(err, EOPNOTSUPP) {
		return false, nil // The driver has no notion of carrier.
	}
	return le.Uint32(r.arg[statusAt:])&(ifmValid|ifmActive) == ifmValid, err
}
