package kernel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// These are the numbers that make up the names of sysctls, from sys/sysctl.h,
// sys/socket.h and net/if_mib.h.
const (
	ctlKern, ctlNet, ctlHW = 1, 4, 6

	kernOSRelease, kernHostname, kernOSRelDate = 2, 10, 24
	kernIPC, kipcMaxSockBuf                    = 30, 1
	hwMachineArch                              = 11

	netRTDump, netRTFlags, netRTIfList  = 1, 2, 3
	netRTIfListL, netRTNhop, netRTNhgrp = 5, 6, 7

	netlinkGeneric            = 0
	ifmibSystem, ifmibIfCount = 1, 1
	// ifdataGeneral is the only kind of ifmibIfData that may be asked for. See the package comment.
	ifmibIfData, ifdataGeneral = 2, 1
)

// These are the sizes of the usual records on a 64-bit kernel. They serve only to
// guess the size of a dump.
const (
	arpRecord, ndpRecord      = 224, 240
	interfaceRecord           = 224
	inetAddress, inet6Address = 72, 96
)

func routingMIB(family Family, op int32, args ...int32) []int32 {
	return append([]int32{ctlNet, int32(routing), 0, int32(family), op}, args...)
}

// Neighbors returns the ARP or NDP table. It is empty if the kernel lacks the family.
func (k *Kernel) Neighbors(family Family) ([]byte, error) {
	// A subscriber's interface has an entry for each end, and as many again for
	// link-local addresses if it has both kinds.
	perInterface := 2 * arpRecord
	if family == Inet6 {
		perInterface = 2 * ndpRecord
	}
	dump, err := k.dump(routingMIB(family, netRTFlags, int32(parse.RouteLLInfo)), perInterface)
	if errors.Is(err, EAFNOSUPPORT) || errors.Is(err, EPROTONOSUPPORT) {
		return nil, nil
	}
	return dump, describe("the neighbor table", err)
}

// Interfaces returns the interface list with the addresses of a family; none
// with [LinkOnly]. An index other than 0 limits it to that interface.
func (k *Kernel) Interfaces(family Family, index uint16) ([]byte, error) {
	perInterface := interfaceRecord + inetAddress
	switch {
	case index != 0:
		perInterface = 0
	case family == LinkOnly:
		perInterface = interfaceRecord
	case family != Inet:
		perInterface += inet6Address
	}
	dump, err := k.dump(routingMIB(family, netRTIfList, int32(index)), perInterface)
	return dump, describe("the interface list", err)
}

// AnyNumberOfRoutes is more than any kernel has.
const AnyNumberOfRoutes = 1 << 30

// RouteCount returns how many routes all FIBs have, at a constant cost, if the kernel says.
func (k *Kernel) RouteCount() (count int, known bool) {
	// In a jail the number is still that of the host.
	jailed, jailErr := k.Setting("security.jail.jailed")
	allocated, err := k.Setting("vm.uma.rtentry.stats.current")
	return int(min(allocated, AnyNumberOfRoutes)), jailErr == nil && err == nil && jailed == 0
}

// Routes walks the routes of a FIB, of one family or of any, and counts them. The kernel walks to
// the end even when a buffer is full, and to tell a size, so give the most routes that there can be.
func (k *Kernel) Routes(fib uint16, family Family, most int) (dump []byte, count int, err error) {
	const longestRoute, spareRoutes = 400, 1024 // The spare ones may be added meanwhile.
	mib := routingMIB(family, netRTDump, 0, int32(fib))
	dump, fits, err := k.fill(mib, min(most+most/64+spareRoutes, math.MaxInt32/2/longestRoute)*longestRoute)
	if err == nil && !fits {
		dump, err = k.sizedDump(mib)
	}
	if len(dump) < cap(dump)/8 {
		defer k.GiveBack(dump)
		dump = slices.Clone(dump) // The next FIB can then have the buffer.
	}
	for at := 0; at+1 < len(dump); at += max(int(le.Uint16(dump[at:])), 1) {
		count++
	}
	return dump, count, describe("the routing table", err)
}

func describe(what string, err error) error {
	if err != nil {
		return fmt.Errorf("reading %s: %w", what, err)
	}
	return nil
}

// smallDump is the most that the kernel wires without a system-wide lock.
const smallDump = 16 << 10

// dump avoids asking for the size, which costs the kernel a whole walk. It tries
// a small buffer, which an overflow fills at once, and then a guess. The guess
// stays modest, because the kernel wires all of a buffer.
func (k *Kernel) dump(mib []int32, perInterface int) ([]byte, error) {
	data, fits, err := k.fill(mib, smallDump)
	if !fits && err == nil && perInterface > 0 {
		if k.highestIndex == 0 {
			k.highestIndex = min(k.number(ctlNet, int32(LinkOnly), netlinkGeneric, ifmibSystem, ifmibIfCount), math.MaxUint16)
		}
		if guess := k.highestIndex * perInterface; guess > smallDump {
			data, fits, err = k.fill(mib, guess+guess/32+smallDump)
		}
	}
	if fits || err != nil {
		return data, err
	}
	k.highestIndex = 0 // It may be out of date.
	return k.sizedDump(mib)
}

// sizedDump asks for the size, and adds more slack each time the table outgrows it.
func (k *Kernel) sizedDump(mib []int32) ([]byte, error) {
	const tries = 16
	var size int
	for try := range tries {
		var err error
		size, err = k.sysctl(mib, nil)
		if err != nil {
			return nil, err
		}
		data, fits, err := k.fill(mib, size+size/16*min(1<<try, 16)+smallDump)
		// A buffer that cannot be wired can come back empty with no error.
		if err != nil || fits && (len(data) > 0 || size == 0) {
			return data, err
		}
	}
	return nil, fmt.Errorf("%w: its %d bytes kept growing, or are more than vm.max_user_wired allows", ENOMEM, size)
}

func (k *Kernel) fill(mib []int32, size int) (data []byte, fits bool, err error) {
	buf := k.bufferFor(size)
	n, err := k.sysctl(mib, buf)
	// Some dumps drop the error of an overflow, so a full buffer counts as one.
	if errors.Is(err, ENOMEM) || err == nil && n >= size {
		k.GiveBack(buf)
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return buf[:n], true, nil
}

func (k *Kernel) sysctl(mib []int32, buf []byte) (n int, err error) {
	err = uninterrupted(func() error {
		n, err = k.sys.Sysctl(mib, buf)
		return err
	})
	return n, err
}

// number reads an int or a long that fits 31 bits; 0 if it cannot.
func (k *Kernel) number(mib ...int32) int {
	buf := make([]byte, 8)
	n, err := k.sysctl(mib, buf)
	if err != nil {
		return 0
	}
	clear(buf[n:])
	return int(min(le.Uint64(buf), math.MaxInt32))
}

func (k *Kernel) text(mib ...int32) string {
	const maxHostNameLen = 256
	buf := make([]byte, maxHostNameLen+1)
	n, err := k.sysctl(mib, buf)
	if err != nil {
		return ""
	}
	return beforeNUL(buf[:n])
}

// OSRelDate returns kern.osreldate, such as 1400097.
func (k *Kernel) OSRelDate() (int, error) {
	buf := make([]byte, 4)
	_, err := k.sysctl([]int32{ctlKern, kernOSRelDate}, buf)
	return int(le.Uint32(buf)), describe("kern.osreldate", err)
}

// Hostname returns the host's name, which is empty if it is not known.
func (k *Kernel) Hostname() string { return k.text(ctlKern, kernHostname) }

// Identity returns the host's name, release and architecture; empty if unknown.
func (k *Kernel) Identity() (hostname, release, arch string) {
	return k.Hostname(), k.text(ctlKern, kernOSRelease), k.text(ctlHW, hwMachineArch)
}

// Probe returns the interface that has an index now, without its MAC, at a
// constant cost. It fails with ENOENT if there is none.
func (k *Kernel) Probe(index uint16) (parse.Interface, error) {
	const moreThanIfmibdata = 512
	buf := make([]byte, moreThanIfmibdata)
	n, err := k.sysctl([]int32{ctlNet, int32(LinkOnly), netlinkGeneric, ifmibIfData, int32(index), ifdataGeneral}, buf)
	if err != nil {
		return parse.Interface{}, err
	}
	ifc, ok := parse.DecodeIfMIB(buf[:n])
	if !ok || len(ifc.Name) == 0 { // The interface is still being attached.
		return parse.Interface{}, ENOENT
	}
	ifc.Index = index
	return ifc, nil
}

// Setting returns a sysctl that holds a number, such as security.jail.jailed.
func (k *Kernel) Setting(name string) (value uint32, err error) {
	err = uninterrupted(func() error {
		value, err = k.sys.Setting(name)
		return err
	})
	return value, describe(name, err)
}

// FIBCount returns how many routing tables the kernel has.
func (k *Kernel) FIBCount() (int, error) {
	count, err := k.Setting("net.fibs")
	return int(min(count, math.MaxUint16+1)), err
}
