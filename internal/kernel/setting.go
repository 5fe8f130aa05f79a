package kernel

import "github.com/ngarp/ngarp/parse"

// Setting is a number or a set of flags that an interface has.
type Setting uint8

// These are the settings.
const (
	Flags        Setting = iota // Flags are the IFF_* bits.
	NDFlags                     // NDFlags are the ND6_IFF_* bits of IPv6.
	Capabilities                // Capabilities are the IFCAP_* bits that are switched on.
	MTU                         // MTU is in bytes.
	FIB                         // FIB is the routing table that the interface's packets use.
	Metric                      // Metric is for routing daemons.
	VLANPriority                // VLANPriority is the 802.1p priority of a vlan(4) interface.
)

// AllBits is the mask for a setting that is one number.
const AllBits = 1<<32 - 1

// ND6IfDisabled is ND6_IFF_IFDISABLED, the bit of [NDFlags] that switches IPv6 off.
const ND6IfDisabled = 0x8

// ND6AutoLinkLocal is ND6_IFF_AUTO_LINKLOCAL, the bit of [NDFlags] with which the kernel makes a link-local address.
const ND6AutoLinkLocal = 0x20

// ND6NoDAD is ND6_IFF_NO_DAD, the bit of [NDFlags] that keeps duplicate address detection from starting.
const ND6NoDAD = 0x100

// These requests are from sys/sockio.h and netinet6/in6_var.h.
const (
	siocSIFFLAGS   = 0x80206910
	siocGIFMETRIC  = 0xc0206917
	siocSIFMETRIC  = 0x80206918
	siocSIFCAP     = 0x8020691e
	siocSIFMTU     = 0x80206934
	siocSIFFIB     = 0x8020695d
	siocSIFINFOIn6 = 0xc048696d
	siocGVLANPCP   = 0xc0206998
	siocSVLANPCP   = 0x80206999
)

// These are the offsets of ifr_curcap in struct ifreq, and of ndi.flags in struct in6_ndireq.
const curcapAt, ndFlagsAt = valueAt + 4, valueAt + 20

// settings says how each setting is read and written.
var settings = [...]struct {
	family       Family
	get, set     uint32
	getAt, setAt int
}{
	Flags:        {local, getFlags, siocSIFFLAGS, valueAt, valueAt},
	NDFlags:      {Inet6, getND, siocSIFINFOIn6, ndFlagsAt, ndFlagsAt},
	Capabilities: {local, getCapabilities, siocSIFCAP, curcapAt, valueAt},
	MTU:          {local, 0, siocSIFMTU, valueAt, valueAt},
	FIB:          {local, getFIB, siocSIFFIB, valueAt, valueAt},
	Metric:       {local, siocGIFMETRIC, siocSIFMETRIC, valueAt, valueAt},
	VLANPriority: {local, siocGVLANPCP, siocSVLANPCP, valueAt, valueAt},
}

// ProbeByName is [Kernel.Probe] for the interface with a name. It fails with
// ENXIO if there is none.
func (k *Kernel) ProbeByName(name string) (parse.Interface, error) {
	index, err := k.Index(name)
	if err != nil {
		return parse.Interface{}, err
	}
	ifc, err := k.Probe(index)
	if err == nil && string(ifc.Name) != name {
		return parse.Interface{}, ENXIO // The index has just passed to another interface.
	}
	return ifc, err
}

// readSetting returns the kernel's whole answer, because the request that
// writes the ND flags also writes the fields beside them.
func (k *Kernel) readSetting(name string, s Setting) (request, error) {
	if s == MTU {
		ifc, err := k.ProbeByName(name)
		r := newRequest(local, siocSIFMTU, name)
		le.PutUint32(r.arg[valueAt:], ifc.MTU)
		return r, err
	}
	r := newRequest(settings[s].family, settings[s].get, name)
	if s == Flags {
		// These are the flags that SIOCGIFFLAGS gives.
		if ifc, ok := k.recall(name); ok {
			le.PutUint32(r.arg[valueAt:], uint32(ifc.Flags))
			return r, nil
		}
	}
	return r, k.ioctl(r, 0, nil)
}

// Get returns a setting of an interface.
func (k *Kernel) Get(name string, s Setting) (uint32, error) {
	r, err := k.readSetting(name, s)
	return le.Uint32(r.arg[settings[s].getAt:]), err
}

// Set gives the bits of a setting that are in mask those of value. If they have
// them already it asks for no change, since many drivers restart even then.
func (k *Kernel) Set(name string, s Setting, mask, value uint32) error {
	r, err := k.readSetting(name, s)
	if err != nil {
		return err
	}
	if s == Capabilities && value != 0 {
		// One word can stand for two bits, of which a driver may offer only one.
		offered := le.Uint32(r.arg[valueAt:])
		value &= offered
		if value == 0 {
			return EOPNOTSUPP
		}
	}
	old := le.Uint32(r.arg[settings[s].getAt:])
	if old&mask == value {
		return nil
	}
	r.code = settings[s].set
	le.PutUint32(r.arg[settings[s].setAt:], old&^mask|value)
	return k.ioctl(r, 0, nil)
}

// SetUp switches an interface on or off.
func (k *Kernel) SetUp(name string, up bool) error {
	return k.setBit(name, Flags, uint32(parse.InterfaceUp), up)
}

// SetIPv6Disabled sets or clears an interface's ifdisabled flag.
func (k *Kernel) SetIPv6Disabled(name string, disabled bool) error {
	return k.setBit(name, NDFlags, ND6IfDisabled, disabled)
}

func (k *Kernel) setBit(name string, s Setting, bit uint32, on bool) error {
	if on {
		return k.Set(name, s, bit, bit)
	}
	return k.Set(name, s, bit, 0)
}

// SetMTU sets an interface's MTU.
func (k *Kernel) SetMTU(name string, mtu int) error { return k.Set(name, MTU, AllBits, uint32(mtu)) }
