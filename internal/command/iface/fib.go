package iface

// This file moves an interface to another FIB. The kernel then leaves the routes
// of its addresses in the old one. When such an address is deleted, the kernel looks
// for its route in the new FIB, and the old route stays, pinned, with no address.

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
)

// setFIB changes an interface's FIB, and remembers where the route of each address is.
func (e *Editor) setFIB(name string, fib uint32) error {
	old, err := e.kernel.Get(name, kernel.FIB)
	if err != nil || old == fib {
		return err
	}
	ifc, err := e.read(name)
	if err != nil {
		return err
	}
	if err := e.kernel.Set(name, kernel.FIB, kernel.AllBits, fib); errors.Is(err, kernel.EINVAL) {
		return fmt.Errorf("%w: the sysctl net.fibs must be above %d", err, fib)
	} else if err != nil {
		return err
	}
	left := map[netip.Addr]uint32{}
	for address := range ifc.Addresses() {
		routeFIB, leftBefore := e.leftInFIB[ifc.Index][address.Prefix.Addr()]
		if !leftBefore {
			routeFIB = old
		}
		if routeFIB != fib {
			left[address.Prefix.Addr()] = routeFIB
		}
	}
	e.leftInFIB[ifc.Index] = left
	return nil
}

// deleteWithRoute deletes an address. If its route was left in another FIB, the
// interface goes back there for the moment, so that the route is deleted too.
func (e *Editor) deleteWithRoute(name string, ip netip.Addr) error {
	index, err := e.kernel.Index(name)
	if err != nil {
		return err
	}
	routeFIB, left := e.leftInFIB[index][ip]
	if !left {
		return e.DeleteAddress(name, ip)
	}
	now, err := e.kernel.Get(name, kernel.FIB)
	if err == nil {
		err = e.kernel.Set(name, kernel.FIB, kernel.AllBits, routeFIB)
	}
	if err != nil {
		return err
	}
	delete(e.leftInFIB[index], ip)
	return errors.Join(e.DeleteAddress(name, ip), e.kernel.Set(name, kernel.FIB, kernel.AllBits, now))
}

// noteRoutesLeftBehind names the addresses that were not set again after their interface moved.
func (e *Editor) noteRoutesLeftBehind() {
	for _, index := range slices.Sorted(maps.Keys(e.leftInFIB)) {
		if len(e.leftInFIB[index]) == 0 {
			continue
		}
		ifc, err := e.readIndex(index)
		if err != nil {
			continue // The interface has gone since.
		}
		for address := range ifc.Addresses() {
			if routeFIB, left := e.leftInFIB[index][address.Prefix.Addr()]; left && !address.Prefix.Addr().IsLinkLocalUnicast() {
				e.listener.Note(fmt.Sprintf("%s: the route of %v stays in FIB %[3]d; to move it, set fib %[3]d again, and then the new fib and the address in one command",
					ifc.Name, address.Prefix, routeFIB))
			}
		}
	}
}
