package iface

// This file adds and removes addresses. Deleting an address also deletes the
// routes and neighbors behind it, so that is never done to one that stays the same.

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
)

type addressAction uint8

const (
	addAddress addressAction = iota
	// replaceFirstAddress is ifconfig's inet without alias.
	replaceFirstAddress
	removeAddress
)

// addressStep adds or removes one address.
type addressStep struct {
	action addressAction
	prefix netip.Prefix
	// far is the peer or the broadcast address, if one was given.
	far netip.Addr
}

func (s addressStep) String() string {
	text := "inet "
	if s.prefix.Addr().Is6() {
		text = "inet6 "
	}
	if s.action == removeAddress {
		return text + s.prefix.Addr().String() + " -alias"
	}
	text += s.prefix.String()
	if s.far.IsValid() {
		text += " " + s.far.String()
	}
	if s.action == addAddress {
		text += " alias"
	}
	return text
}

// sideEffect returns what the kernel also does whenever it is given an address.
func (s addressStep) sideEffect() settingStep {
	if s.prefix.Addr().Is4() {
		return switches()["up"]
	}
	return switches()["-ifdisabled"]
}

// sideEffects returns the side effects of the addresses among some steps, but
// for those that a later step overrides. They are due even where an address was
// there already and the kernel was not asked.
func sideEffects(steps []step) (effects []step) {
	for _, s := range steps {
		switch s := s.(type) {
		case addressStep:
			if s.action != removeAddress && !slices.Contains(effects, step(s.sideEffect())) {
				effects = append(effects, s.sideEffect())
			}
		case settingStep:
			effects = slices.DeleteFunc(effects, func(other step) bool {
				effect := other.(settingStep)
				return effect.setting == s.setting && effect.mask&s.mask != 0
			})
		}
	}
	return effects
}

// matches reports whether an address of an interface is just what the step would add.
func (s addressStep) matches(have parse.Address, flags parse.InterfaceFlags) bool {
	switch {
	case have.Prefix != s.prefix:
		return false
	case flags&parse.InterfacePointToPoint != 0, s.far.Is6():
		return have.Peer == s.far
	case flags&parse.InterfaceBroadcast == 0, s.prefix.Addr().Is6():
		return true
	case s.far.IsValid():
		return have.Peer == s.far
	}
	return have.Peer == usualBroadcast(s.prefix)
}

// usualBroadcast returns the broadcast address that the kernel picks if it is given none.
func usualBroadcast(prefix netip.Prefix) netip.Addr {
	const allOnes = uint32(1<<32 - 1)
	hostBits := allOnes >> prefix.Bits()
	if prefix.Bits() == 31 {
		hostBits = allOnes // A /31 has no address to spare (RFC 3021).
	}
	ip := prefix.Addr().As4()
	binary.BigEndian.PutUint32(ip[:], binary.BigEndian.Uint32(ip[:])|hostBits)
	return netip.AddrFrom4(ip)
}

func (s addressStep) apply(e *Editor, name string) error {
	ip := s.prefix.Addr()
	if s.action == removeAddress {
		err := e.deleteWithRoute(name, ip)
		if e.inBatch && errors.Is(err, kernel.EADDRNOTAVAIL) {
			return nil
		}
		return err
	}
	ifc, err := e.read(name)
	if err != nil {
		return err
	}
	if err := s.checkAgainst(ifc.Flags); err != nil {
		return err
	}
	var old parse.Address
	for have := range ifc.Addresses() {
		if have.Prefix.Addr() == ip {
			old = have
			break
		}
		if s.action == replaceFirstAddress && !old.Prefix.Addr().IsValid() && have.Prefix.Addr().Is4() {
			old = have
		}
	}
	if _, inOtherFIB := e.leftInFIB[ifc.Index][ip]; s.matches(old, ifc.Flags) && !inOtherFIB {
		return nil
	}
	return s.replace(e, ifc, old)
}

// checkAgainst refuses what the kernel would, but before an old address is deleted for it.
func (s addressStep) checkAgainst(flags parse.InterfaceFlags) error {
	switch ip := s.prefix.Addr(); {
	case ip.Is4() && flags&parse.InterfacePointToPoint != 0 && (!s.far.IsValid() || s.far.IsUnspecified()):
		return kernel.EDESTADDRREQ
	case ip.Is6() && s.prefix.Bits() == 0:
		return errors.New("an IPv6 prefix length cannot be 0")
	case s.far.Is6() && (!s.prefix.IsSingleIP() || flags&parse.InterfaceBroadcast != 0):
		return errors.New("an IPv6 peer needs a point-to-point interface and the prefix length 128")
	}
	return nil
}

func (s addressStep) addTo(g *goal) {
	ip := s.prefix.Addr()
	old, known := g.addresses[ip]
	had := known && old.action != removeAddress
	g.undoes = g.undoes || known && (had != (s.action != removeAddress) || old.prefix != s.prefix || old.far != s.far)
	g.addresses[ip] = s
	if s.action == removeAddress {
		return
	}
	s.sideEffect().addTo(g)
	if ip.Is6() {
		g.mayHaveComeUp()
	}
	if ip.Is6() || had {
		return
	}
	for s.action == replaceFirstAddress && len(g.ipv4Order) > 0 {
		first := g.ipv4Order[0]
		g.ipv4Order = g.ipv4Order[1:]
		if first != ip && g.addresses[first].action != removeAddress {
			g.addresses[first], g.undoes = addressStep{action: removeAddress}, true
			break
		}
	}
	g.ipv4Order = append(g.ipv4Order, ip)
}
