package iface

// This file has the steps that set one plain value.

import (
	"bytes"
	"errors"
	"sync"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
)

// bitField says that the bits in mask are those of value.
type bitField struct{ mask, value uint32 }

// settingStep sets a number or some flags.
type settingStep struct {
	words   string
	setting kernel.Setting
	bitField
}

// switches has the step for each word that takes no value. It is built on first use, so
// that the other commands start no slower for it.
var switches = sync.OnceValue(func() map[string]settingStep {
	const iffUp, iffNoARP = uint32(parse.InterfaceUp), uint32(parse.InterfaceNoARP)
	steps := map[string]settingStep{
		"up":   {"up", kernel.Flags, bitField{iffUp, iffUp}},
		"down": {"down", kernel.Flags, bitField{iffUp, 0}},
		"arp":  {"arp", kernel.Flags, bitField{iffNoARP, 0}},
		"-arp": {"-arp", kernel.Flags, bitField{iffNoARP, iffNoARP}},
	}
	// Each of these words sets its bits, and clears them if it follows a minus.
	for setting, masks := range map[kernel.Setting]map[string]uint32{
		kernel.Flags: {
			"promisc":   0x20000, // IFF_PPROMISC
			"monitor":   0x40000, // IFF_MONITOR
			"staticarp": 0x80000, // IFF_STATICARP
		},
		kernel.NDFlags: {
			"nud":             0x1, // ND6_IFF_PERFORMNUD
			"accept_rtadv":    0x2, // ND6_IFF_ACCEPT_RTADV
			"ifdisabled":      kernel.ND6IfDisabled,
			"auto_linklocal":  kernel.ND6AutoLinkLocal,
			"no_radr":         0x40, // ND6_IFF_NO_RADR
			"no_prefer_iface": 0x80, // ND6_IFF_NO_PREFER_IFACE
			"no_dad":          kernel.ND6NoDAD,
		},
		kernel.Capabilities: {
			"rxcsum":       0x1,      // IFCAP_RXCSUM
			"txcsum":       0x2,      // IFCAP_TXCSUM
			"vlanmtu":      0x8,      // IFCAP_VLAN_MTU
			"vlanhwtag":    0x10,     // IFCAP_VLAN_HWTAGGING
			"vlanhwcsum":   0x80,     // IFCAP_VLAN_HWCSUM
			"tso4":         0x100,    // IFCAP_TSO4
			"tso6":         0x200,    // IFCAP_TSO6
			"tso":          0x300,    // IFCAP_TSO
			"lro":          0x400,    // IFCAP_LRO
			"vlanhwfilter": 0x10000,  // IFCAP_VLAN_HWFILTER
			"vlanhwtso":    0x40000,  // IFCAP_VLAN_HWTSO
			"rxcsum6":      0x200000, // IFCAP_RXCSUM_IPV6
			"txcsum6":      0x400000, // IFCAP_TXCSUM_IPV6
		},
	} {
		family := ""
		if setting == kernel.NDFlags {
			family = "inet6 "
		}
		for word, mask := range masks {
			steps[word] = settingStep{family + word, setting, bitField{mask, mask}}
			steps["-"+word] = settingStep{family + "-" + word, setting, bitField{mask, 0}}
		}
	}
	return steps
})

func (s settingStep) String() string { return s.words }

func (s settingStep) apply(e *Editor, name string) error {
	switch s.setting {
	case kernel.FIB:
		return e.setFIB(name, s.value)
	case kernel.VLANPriority:
		if _, err := e.readVLAN(name); err != nil {
			return err
		}
	default:
	}
	return e.kernel.Set(name, s.setting, s.mask, s.value)
}

func (s settingStep) addTo(g *goal) {
	old := g.settings[s.setting]
	g.undoes = g.undoes || (old.value^s.value)&old.mask&s.mask != 0
	g.settings[s.setting] = bitField{old.mask | s.mask, old.value&^s.mask | s.value}
}

// renameStep holds an interface's new name.
type renameStep string

func (s renameStep) String() string { return "name " + quote(string(s)) }

func (s renameStep) apply(e *Editor, name string) error {
	if name == string(s) {
		_, err := e.kernel.Index(name)
		return err
	}
	return e.kernel.Rename(name, string(s))
}

// addTo does nothing, since the [plan] keeps track of names.
func (renameStep) addTo(*goal) {}

// descriptionStep holds a description. An empty one clears it.
type descriptionStep string

func (s descriptionStep) String() string { return "description " + quote(string(s)) }

func (s descriptionStep) apply(e *Editor, name string) error {
	if old, err := e.kernel.Description(name); err != nil || old == string(s) {
		return err
	}
	return e.kernel.SetDescription(name, string(s))
}

func (s descriptionStep) addTo(g *goal) {
	g.undoes = g.undoes || g.description != nil && *g.description != string(s)
	g.description = new(string(s))
}

// macStep sets the link address.
type macStep struct{ mac parse.MAC }

func (s macStep) String() string { return "ether " + s.mac.String() }

func (s macStep) apply(e *Editor, name string) error {
	ifc, err := e.read(name)
	switch {
	case err != nil, bytes.Equal(ifc.MAC, s.mac):
		return err
	case len(ifc.MAC) != len(s.mac):
		return errors.New("it has no Ethernet address")
	}
	return e.kernel.SetMAC(name, s.mac)
}

func (s macStep) addTo(g *goal) {
	g.undoes = g.undoes || g.mac != nil && !bytes.Equal(g.mac, s.mac)
	g.mac = s.mac
}
