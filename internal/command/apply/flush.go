package apply

// This file puts back static entries. With the last address of a subnet that is not link-local,
// the kernel deletes the entries in that subnet, on every interface and in every FIB.

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/internal/subfile"
)

// flushes counts the subnets that a run has deleted.
type flushes struct {
	count int
	// last has the count at which each was last deleted.
	last map[netip.Prefix]int
	// discarded has, by their indexes, the names of the interfaces that a killed run left, and whose own entries went with them.
	discarded map[uint16]string
}

func newFlushes() flushes {
	return flushes{last: map[netip.Prefix]int{}, discarded: map[uint16]string{}}
}

func (f *flushes) note(gateways ...netip.Prefix) {
	for _, gateway := range gateways {
		if !subfile.IsLinkLocal(gateway.Addr()) {
			f.count++
			f.last[gateway.Masked()] = f.count
		}
	}
}

// took reports whether the entry of an address has been deleted since the count had some value.
func (f *flushes) took(ip netip.Addr, since int) bool {
	for bits := 0; bits <= ip.BitLen() && f.count > since; bits++ {
		if f.last[netip.PrefixFrom(ip, bits).Masked()] > since {
			return true
		}
	}
	return false
}

// restoreEntries puts back the static entries that went with another subscriber's subnet.
func (r *run) restoreEntries() error {
	if r.flushes.count == 0 {
		return nil
	}
	var failures []error
	restore := func(name string, index uint16, has setup) {
		for _, entry := range has.entries {
			if !r.flushes.took(entry.IP, has.entriesAsOf) {
				continue
			}
			table, err := r.table(has.fib)
			if err == nil {
				err = table.SetStatic(entry.IP, entry.MAC, index)
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("putting back the entry of %v on %s: %w", entry.IP, name, err))
			}
		}
	}
	for i := range r.existing {
		if ifc := r.existing[i].Subscriber.Interface; r.byIndex[ifc.Index] == nil && r.flushes.discarded[ifc.Index] == "" {
			restore(string(ifc.Name), ifc.Index, setupOf(&r.existing[i]))
		}
	}
	for _, j := range r.jobs {
		// A failed job gets its entries back too, if its interface is still there.
		// One that reroutes is in the journal, from which the next run sets them.
		if j.err == nil || !j.reroutes() && r.identify(j) == nil {
			restore(j.name, j.index, j.has)
		}
	}
	return errors.Join(failures...)
}
