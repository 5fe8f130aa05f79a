package iface

// This file puts one address in the place of another, without losing what the
// words cannot say: a CARP vhid, and an IPv6 address's flags and lifetimes.

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// replace adds the address in place of an old one, which need not be valid. The
// old one is still there, or there again, if the new one is refused.
func (s addressStep) replace(e *Editor, ifc *join.Interface, old parse.Address) error {
	name, oldIP := string(ifc.Name), old.Prefix.Addr()
	if !oldIP.IsValid() {
		return e.kernel.AddAddress(name, s.prefix, s.far)
	}
	had, err := e.kernel.Attributes(name, oldIP)
	switch {
	case err != nil:
		return err
	case oldIP != s.prefix.Addr() && (had.VHID != 0 || !old.Prefix.IsValid()):
		// Such an address could not be put back as it was, so it goes last.
		if err := e.kernel.AddAddress(name, s.prefix, s.far); err != nil {
			return err
		}
		if had.VHID != 0 {
			e.listener.Note(fmt.Sprintf("%s: %v replaces %v of CARP vhid %d, and is a plain address that this router always answers for", name, s.prefix, oldIP, had.VHID))
		}
		return e.deleteWithRoute(name, oldIP)
	case had.VHID == 0:
		return s.exchange(e, name, old, had)
	}
	// The kernel drops a virtual host, with its password and skew, when its last
	// address goes. So it is given a second one for the moment.
	spare := spareAddress(ifc, oldIP)
	err = e.kernel.AddAddressWith(name, netip.PrefixFrom(spare, spare.BitLen()), netip.Addr{}, kernel.Attributes{VHID: had.VHID, Flags: kernel.Anycast})
	if err != nil {
		return fmt.Errorf("vhid %d could not be kept, so nothing was changed: %w", had.VHID, err)
	}
	return errors.Join(s.exchange(e, name, old, had), e.kernel.DeleteAddress(name, spare))
}

// exchange deletes the old address and adds the step's, or else the old one again.
func (s addressStep) exchange(e *Editor, name string, old parse.Address, had kernel.Attributes) error {
	if err := e.deleteWithRoute(name, old.Prefix.Addr()); err != nil {
		return err
	}
	err := e.kernel.AddAddressWith(name, s.prefix, s.far, had)
	if err == nil {
		return nil
	}
	if !old.Prefix.IsValid() {
		return fmt.Errorf("%w; and %v, whose netmask has holes, was not put back", err, old.Prefix.Addr())
	}
	if restoring := e.kernel.AddAddressWith(name, old.Prefix, old.Peer, had); restoring != nil {
		return fmt.Errorf("%w; and %v could not be put back: %w", err, old.Prefix, restoring)
	}
	return fmt.Errorf("%w; %v was put back, but any routes through it were lost", err, old.Prefix)
}

// spareAddress returns an address of another's family that the interface lacks and no
// host uses: the dummy address of RFC 7600, or one in the discard prefix of RFC 6666.
func spareAddress(ifc *join.Interface, like netip.Addr) netip.Addr {
	spare := netip.MustParseAddr("192.0.0.8")
	if like.Is6() {
		spare = netip.MustParseAddr("100::8")
	}
	taken := slices.Collect(ifc.Addresses())
	for slices.ContainsFunc(taken, func(a parse.Address) bool { return a.Prefix.Addr() == spare }) {
		spare = spare.Next()
	}
	return spare
}
