package iface

// This file ends IPv6 duplicate address detection (DAD) before an interface goes.
// DAD's timer holds on to its address but not to the interface, and panics the kernel
// if it fires after that is gone. Deleting an address stops its timer, but each second
// the kernel starts one for any tentative address, even one that is being deleted.
// The no_dad flag prevents that. Nothing here waits.

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
)

// cloners are the drivers whose interfaces can be destroyed and do DAD.
var cloners = []string{"bridge", "disc", "edsc", "epair", "gif", "gre", "ipsec", "lagg", "openvpn", "tap", "tun", "vlan", "vmnet", "vxlan", "wg", "wlan"}

// isTentative is false for an address that has gone. One that cannot be read may have a timer.
func (e *Editor) isTentative(name string, ip netip.Addr) bool {
	if !ip.Is6() {
		return false
	}
	flags, err := e.kernel.AddressFlags(name, ip)
	if err != nil {
		return !errors.Is(err, kernel.EADDRNOTAVAIL) && !errors.Is(err, kernel.ENXIO)
	}
	return flags&kernel.Tentative != 0
}

// suspendDAD keeps new timers from starting until resume is called.
func (e *Editor) suspendDAD(name string) (resume func() error, err error) {
	flags, err := e.kernel.Get(name, kernel.NDFlags)
	if err != nil {
		return nil, err
	}
	resume = func() error { return e.kernel.Set(name, kernel.NDFlags, kernel.ND6NoDAD, flags&kernel.ND6NoDAD) }
	return resume, e.kernel.Set(name, kernel.NDFlags, kernel.ND6NoDAD, kernel.ND6NoDAD)
}

// DeleteAddress deletes an address, and leaves no timer of it for a later destroy to meet.
func (e *Editor) DeleteAddress(name string, ip netip.Addr) error {
	if !e.isTentative(name, ip) {
		return e.kernel.DeleteAddress(name, ip)
	}
	resume, err := e.suspendDAD(name)
	if err != nil {
		return err
	}
	return errors.Join(e.kernel.DeleteAddress(name, ip), resume())
}

// tentativeAddresses returns the addresses of an interface that may have a timer.
func (e *Editor) tentativeAddresses(name string) ([]parse.Address, error) {
	ifc, err := e.read(name)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Collect(ifc.Addresses()), func(a parse.Address) bool { return !e.isTentative(name, a.Prefix.Addr()) }), nil
}

// destroyCloned fails with EINVAL if the interface is not a cloned one. A network
// card that is named by mistake keeps all its addresses, and the routes through them.
func (e *Editor) destroyCloned(name string, tentative []parse.Address) error {
	destroy := func() error { return e.kernel.Destroy(name) }
	if len(tentative) == 0 {
		return destroy()
	}
	groups, err := e.kernel.Groups(name)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(cloners, group) }) {
		return destroy()
	}
	return e.afterDAD(name, tentative, destroy)
}

// EndDAD calls destroy once no timer of an interface is left.
func (e *Editor) EndDAD(name string, destroy func() error) error {
	tentative, err := e.tentativeAddresses(name)
	if err != nil {
		return err
	}
	return e.afterDAD(name, tentative, destroy)
}

// afterDAD deletes the tentative addresses, and then calls destroy. If that fails, it puts them back.
func (e *Editor) afterDAD(name string, tentative []parse.Address, destroy func() error) error {
	if len(tentative) == 0 {
		return destroy()
	}
	resume, err := e.suspendDAD(name)
	if err != nil {
		return err
	}
	deleted, err := e.deleteAll(name, tentative)
	if err == nil {
		err = destroy()
	}
	if err == nil {
		return nil
	}
	err = errors.Join(err, resume())
	for _, a := range deleted {
		if restoring := e.kernel.AddAddressWith(name, a.Prefix, a.Peer, a.had); restoring != nil {
			err = fmt.Errorf("%w; and %v could not be put back: %w", err, a.Prefix, restoring)
		}
	}
	return err
}

// deletedAddress has all that it takes to put an address back.
type deletedAddress struct {
	parse.Address
	had kernel.Attributes
}

func (e *Editor) deleteAll(name string, addresses []parse.Address) (deleted []deletedAddress, err error) {
	for _, a := range addresses {
		had, err := e.kernel.Attributes(name, a.Prefix.Addr())
		if had.VHID != 0 {
			// Its virtual host could not be put back. With no_dad set, the kernel stops this timer for good.
			continue
		}
		if err == nil {
			err = e.kernel.DeleteAddress(name, a.Prefix.Addr())
		}
		if err == nil {
			deleted = append(deleted, deletedAddress{a, had})
		} else if !errors.Is(err, kernel.EADDRNOTAVAIL) {
			return deleted, err
		}
	}
	return deleted, nil
}
