package iface

// This file judges whether an interface is already as some steps would leave it.

import (
	"bytes"
	"errors"
	"net/netip"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
)

// goal is what is true of an interface after some steps, whatever it was like
// before them. What no step touches is nil or has no entry.
type goal struct {
	settings    map[kernel.Setting]bitField
	description *string
	mac         parse.MAC
	// vlan points to the zero value if the VLAN is to have no parent.
	vlan *vlanStep
	// addresses has the last step for each address, which may be one that removes it.
	addresses map[netip.Addr]addressStep
	// ipv4Order tells which address an inet without alias replaces.
	ipv4Order []netip.Addr
	// noOtherAddresses rules out any address but those above and link-local ones.
	noOtherAddresses bool
	// undoes says that a step reverses an earlier one, as up does after down.
	undoes bool
}

func newGoal() *goal {
	return &goal{settings: map[kernel.Setting]bitField{}, addresses: map[netip.Addr]addressStep{}}
}

// addDefaults fills in what a new interface is like where no step has said otherwise.
func (g *goal) addDefaults() {
	if g.settings[kernel.Flags].mask&uint32(parse.InterfaceUp) == 0 && len(g.addresses) == 0 {
		switches()["down"].addTo(g)
	}
	if _, set := g.settings[kernel.FIB]; !set {
		g.settings[kernel.FIB] = bitField{mask: kernel.AllBits}
	}
	if g.description == nil {
		g.description = new("")
	}
	g.noOtherAddresses, g.undoes = true, true
}

// mayHaveComeUp stops requiring that the interface is down. The kernel brings it up for
// an IPv6 address only if that is its first.
func (g *goal) mayHaveComeUp() {
	const up = uint32(parse.InterfaceUp)
	if flags := g.settings[kernel.Flags]; flags.mask&up != 0 && flags.value&up == 0 {
		g.settings[kernel.Flags], g.undoes = bitField{flags.mask &^ up, flags.value}, true
	}
}

// meets reports whether an interface is as a goal says.
func (e *Editor) meets(name string, g *goal) (bool, error) {
	if _, hasPriority := g.settings[kernel.VLANPriority]; g.vlan != nil || hasPriority {
		vlan, err := e.readVLAN(name)
		if errors.Is(err, errNoVLAN) {
			return false, nil
		}
		if err != nil || g.vlan != nil && !g.isVLAN(vlan) {
			return false, err
		}
	}
	for setting, wanted := range g.settings {
		if value, err := e.kernel.Get(name, setting); err != nil || value&wanted.mask != wanted.value {
			return false, err
		}
	}
	if g.description != nil {
		if text, err := e.kernel.Description(name); err != nil || text != *g.description {
			return false, err
		}
	}
	if g.mac == nil && len(g.addresses) == 0 && !g.noOtherAddresses {
		return true, nil
	}
	return e.meetsAddresses(name, g)
}

func (g *goal) isVLAN(have kernel.VLANConfig) bool {
	if *g.vlan == (vlanStep{}) {
		return have.Parent == ""
	}
	return g.vlan.over(have) == have
}

func (e *Editor) meetsAddresses(name string, g *goal) (bool, error) {
	ifc, err := e.read(name)
	if err != nil || g.mac != nil && !bytes.Equal(ifc.MAC, g.mac) {
		return false, err
	}
	lacking := 0
	for _, s := range g.addresses {
		if s.action != removeAddress {
			lacking++
		}
	}
	for have := range ifc.Addresses() {
		ip := have.Prefix.Addr()
		switch s, named := g.addresses[ip]; {
		case named && s.action != removeAddress && s.matches(have, ifc.Flags):
			lacking--
		case named, g.noOtherAddresses && (ip.Is4() || !ip.IsLinkLocalUnicast()):
			return false, nil
		}
	}
	return lacking == 0, nil
}
