package kernel

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/parse"
)

// The operations of the routing sysctl.
const (
	opRoutes     = 1
	opFlags      = 2
	opInterfaces = 3
)

func routingMIB(family Family, op, arg int32) []int32 {
	return []int32{4, int32(routing), 0, int32(family), op, arg}
}

// Neighbors returns the ARP or NDP table. It is empty if the kernel lacks the family.
func (k *Kernel) Neighbors(family Family) ([]byte, error) {
	// A subscriber's interface has an entry for each end, and as many again for
	// link-local addresses if it has both kinds.
	perInterface := 2 * 224
	if family == Inet6 {
		perInterface = 2 * 240
	}
	dump, err := k.dump(routingMIB(family, opFlags, int32(parse.RouteLLInfo)), perInterface)
	if errors.Is(err, EAFNOSUPPORT) || errors.Is(err, EPROTONOSUPPORT) {
		return nil, nil
	}
	return dump, describe("the neighbor table", err)
}

// Interfaces returns the interface list with the addresses of a family; none
// with [LinkOnly]. An index other than 0 limits it to that interface.
func (k *Kernel) Interfaces(family Family, index uint16) ([]byte, error) {
	perInterface := 224 + 72
	switch {
	case index != 0:
		perInterface = 0
	case family == LinkOnly:
		perInterface = 224
	case family != Inet:
		perInterface += 96
	}
	dump, err := k.dump(routingMIB(family, opInterfaces, int32(index)), perInterface)
	return dump, describe("the interface list", err)
}

// Routes returns the routing table of the caller's FIB.
func (k *Kernel) Routes() ([]byte, error) {
	dump, err := k.sizedDump(routingMIB(AnyFamily, opRoutes, 0))
	return dump, describe("the routing table", err)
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
		highestIndex := min(k.number(4, int32(LinkOnly), 0, 1, 1), 1<<16)
		if guess := highestIndex * perInterface; guess > smallDump {
			data, fits, err = k.fill(mib, guess+guess/32+smallDump)
		}
	}
	if fits || err != nil {
		return data, err
	}
	return k.sizedDump(mib)
}

// sizedDump asks for the size, and adds more slack each time the table outgrows it.
func (k *Kernel) sizedDump(mib []int32) ([]byte, error) {
	const tries = 16
	var size int
	for try := range tries {
		var err error
		if size, err = k.sysctl(mib, nil); err != nil {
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
	buf := make([]byte, size)
	n, err := k.sysctl(mib, buf)
	// Some dumps drop the error of an overflow, so a full buffer counts as one.
	if errors.Is(err, ENOMEM) || err == nil && n >= size {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return buf[:n:n], true, nil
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
	return int(min(le.Uint64(buf), 1<<31-1))
}

func (k *Kernel) text(mib ...int32) string {
	buf := make([]byte, 257)
	n, err := k.sysctl(mib, buf)
	if err != nil {
		return ""
	}
	return beforeNUL(buf[:n])
}

// OSRelDate returns kern.osreldate, such as 1400097.
func (k *Kernel) OSRelDate() (int, error) {
	buf := make([]byte, 4)
	_, err := k.sysctl([]int32{1, 24}, buf)
	return int(le.Uint32(buf)), describe("kern.osreldate", err)
}

// Identity returns the host's name, release and architecture; empty if unknown.
func (k *Kernel) Identity() (hostname, release, arch string) {
	return k.text(1, 10), k.text(1, 2), k.text(6, 11)
}

// Probe returns the interface that has an index now, without its MAC, at a
// constant cost. It fails with ENOENT if there is none.
func (k *Kernel) Probe(index uint16) (parse.Interface, error) {
	const generalData = 1 // never 3, the driver name: see the package comment
	buf := make([]byte, 512)
	n, err := k.sysctl([]int32{4, int32(LinkOnly), 0, 2, int32(index), generalData}, buf)
	if err != nil {
		return parse.Interface{}, err
	}
	ifc, ok := parse.DecodeIfMIB(buf[:n])
	if !ok || len(ifc.Name) == 0 { // it is still being attached
		return parse.Interface{}, ENOENT
	}
	ifc.Index = index
	return ifc, nil
}
