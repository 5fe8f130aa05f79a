package kernel

import (
	"net/netip"
	"runtime"

	"github.com/ngarp/ngarp/parse"
)

// The requests that change an interface.
const (
	createInterface  = 0xc020697c
	destroyInterface = 0x80206979
	setFlags         = 0x80206910
	setMTU           = 0x80206934
	setName          = 0x80206928
	setDescription   = 0x80206929
	setND            = 0xc048696d
	addAddress       = 0x8044692b
	deleteAddress    = 0x80206919
	addAddress6      = 0x8088691b
	addAddress6I386  = 0x807c691b // time_t has 32 bits there
	deleteAddress6   = 0x81206919
)

// Create makes an interface, and returns its name: the kernel adds a unit to a
// name that has none. With a parent, it is a VLAN on that parent.
func (k *Kernel) Create(name, parent string, tag uint16) (string, error) {
	r := newRequest(local, createInterface, name)
	var vlan []byte
	if parent != "" {
		if len(parent) > MaxName {
			return "", ENAMETOOLONG
		}
		const dot1Q = 0x8100
		vlan = make([]byte, vlanReqSize)
		copy(vlan, parent)
		le.PutUint16(vlan[valueAt:], tag)
		le.PutUint16(vlan[valueAt+2:], dot1Q)
	}
	err := k.ioctl(r, valueAt, vlan)
	return beforeNUL(r.arg[:valueAt]), err
}

// Destroy removes a cloned interface. It fails with EINVAL for any other.
func (k *Kernel) Destroy(name string) error {
	return k.ioctl(newRequest(local, destroyInterface, name), 0, nil)
}

// SetUp switches an interface on or off.
func (k *Kernel) SetUp(name string, up bool) error {
	return k.changeBit(newRequest(local, getFlags, name), setFlags, valueAt, uint32(parse.InterfaceUp), up)
}

// SetIPv6Disabled sets or clears an interface's ifdisabled flag.
func (k *Kernel) SetIPv6Disabled(name string, disabled bool) error {
	const flagsAt, ifDisabled = valueAt + 20, 8
	return k.changeBit(newRequest(Inet6, getND, name), setND, flagsAt, ifDisabled, disabled)
}

func (k *Kernel) changeBit(r request, set uint32, at int, bit uint32, on bool) error {
	if err := k.ioctl(r, 0, nil); err != nil {
		return err
	}
	flags := le.Uint32(r.arg[at:]) &^ bit
	if on {
		flags |= bit
	}
	le.PutUint32(r.arg[at:], flags)
	r.code = set
	return k.ioctl(r, 0, nil)
}

// SetMTU sets an interface's MTU.
func (k *Kernel) SetMTU(name string, mtu int) error {
	r := newRequest(local, setMTU, name)
	le.PutUint32(r.arg[valueAt:], uint32(mtu))
	return k.ioctl(r, 0, nil)
}

// Rename gives an interface a new name.
func (k *Kernel) Rename(name, newName string) error {
	return k.ioctl(newRequest(local, setName, name), valueAt, append([]byte(newName), 0))
}

// SetDescription sets an interface's description; an empty one clears it.
func (k *Kernel) SetDescription(name, description string) error {
	r := newRequest(local, setDescription, name)
	if description == "" {
		return k.ioctl(r, 0, nil)
	}
	putWord(r.arg[valueAt:], uint64(len(description)+1))
	return k.ioctl(r, valueAt+wordSize, append([]byte(description), 0))
}

// AddAddress adds an address, or changes one that is there. The far address is
// the peer or the broadcast address, and need not be valid.
func (k *Kernel) AddAddress(name string, prefix netip.Prefix, far netip.Addr) error {
	r, size := newRequest(Inet, addAddress, name), 16
	if prefix.Addr().Is6() {
		code, lifetimesAt := uint32(addAddress6), 120
		if runtime.GOARCH == "386" {
			code, lifetimesAt = addAddress6I386, 112
		}
		r, size = newRequest(Inet6, code, name), 28
		le.PutUint64(r.arg[lifetimesAt:], 1<<64-1) // valid and preferred for ever
	}
	putSockaddr(r.arg[valueAt:], prefix.Addr())
	putSockaddr(r.arg[valueAt+size:], far)
	putSockaddr(r.arg[valueAt+2*size:], maskOf(prefix))
	return k.ioctl(r, 0, nil)
}

// DeleteAddress removes an address.
func (k *Kernel) DeleteAddress(name string, ip netip.Addr) error {
	// The kernel takes a missing address to mean the interface's first.
	if !ip.IsValid() || ip.IsUnspecified() {
		return EADDRNOTAVAIL
	}
	r := newRequest(Inet, deleteAddress, name)
	if ip.Is6() {
		r = newRequest(Inet6, deleteAddress6, name)
	}
	putSockaddr(r.arg[valueAt:], ip)
	return k.ioctl(r, 0, nil)
}

func putSockaddr(b []byte, ip netip.Addr) {
	switch {
	case ip.Is4():
		b[0], b[1] = 16, byte(Inet)
		copy(b[4:], ip.AsSlice())
	case ip.Is6():
		b[0], b[1] = 28, byte(Inet6)
		copy(b[8:], ip.AsSlice())
	}
}

func maskOf(prefix netip.Prefix) netip.Addr {
	mask := make([]byte, prefix.Addr().BitLen()/8)
	for bit := range prefix.Bits() {
		mask[bit/8] |= 0x80 >> (bit % 8)
	}
	ip, _ := netip.AddrFromSlice(mask)
	return ip
}
