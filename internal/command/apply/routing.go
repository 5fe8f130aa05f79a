package apply

// This file sets an interface's FIB, addresses, routes and static entries.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
)

// setup is what an interface has. The zero value is that of a new one.
type setup struct {
	description string
	up          bool
	fib         uint16
	gateways    []netip.Prefix
	// routes has the host routes first, since the others lead through them.
	routes  []provision.Route
	entries []provision.Entry
	// entriesAsOf is the count of [flushes] at which it had them all.
	entriesAsOf int
}

// destination is a prefix in a FIB, which can lead to only one subscriber.
type destination struct {
	fib    uint16
	prefix netip.Prefix
}

func hostPrefix(ip netip.Addr) netip.Prefix { return netip.PrefixFrom(ip, ip.BitLen()) }

func setupOf(is *provision.Existing) setup {
	s := setup{description: is.Description, up: !is.Suspended, fib: is.FIB, gateways: is.Gateways, entries: is.Entries}
	for _, ip := range is.Hosts {
		s.routes = append(s.routes, provision.Route{Prefix: hostPrefix(ip)})
	}
	s.routes = append(s.routes, is.Routed...)
	return s
}

// goal returns what the job's row stands for. A host route that is there already stays, even if a subnet makes it needless.
func (j *job) goal() setup {
	row := j.want
	s := setup{fib: row.FIB, gateways: row.Gateways}
	for _, ip := range row.IPs {
		if row.NeedsHostRoute(ip) || j.Is != nil && slices.Contains(j.Is.Hosts, ip) {
			s.routes = append(s.routes, provision.Route{Prefix: hostPrefix(ip)})
		}
		if len(row.MAC) > 0 {
			s.entries = append(s.entries, provision.Entry{IP: ip, MAC: row.MAC})
		}
	}
	for _, prefix := range row.Routes {
		s.routes = append(s.routes, provision.Route{Prefix: prefix, Via: row.NextHop(prefix)})
	}
	return s
}

// without returns the addresses, routes and entries that another setup lacks.
func (s setup) without(other setup) setup {
	s.gateways = slices.DeleteFunc(slices.Clone(s.gateways), func(p netip.Prefix) bool { return slices.Contains(other.gateways, p) })
	s.routes = slices.DeleteFunc(slices.Clone(s.routes), func(r provision.Route) bool { return slices.Contains(other.routes, r) })
	s.entries = slices.DeleteFunc(slices.Clone(s.entries), func(e provision.Entry) bool {
		return slices.ContainsFunc(other.entries, func(o provision.Entry) bool { return o.IP == e.IP && bytes.Equal(o.MAC, e.MAC) })
	})
	return s
}

// kept returns those parts of the goal that can stay if the interface has them.
func (j *job) kept() setup {
	if j.has.fib != j.want.FIB {
		return setup{}
	}
	// Each route is tied to an address of its interface. It goes with that, and does not move to a first one.
	goal := j.goal()
	dropped := j.has.without(goal).gateways
	redone := func(ip netip.Addr) bool {
		return hasFamily(dropped, ip) || hasFamily(goal.gateways, ip) && !hasFamily(j.has.gateways, ip)
	}
	goal.routes = slices.DeleteFunc(goal.routes, func(r provision.Route) bool { return redone(r.Prefix.Addr()) })
	goal.entries = slices.DeleteFunc(goal.entries, func(e provision.Entry) bool { return redone(e.IP) })
	return goal
}

func hasFamily(prefixes []netip.Prefix, of netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Addr().Is4() == of.Is4() })
}

func hasIPv6(row *subfile.Row) bool {
	return hasFamily(row.Gateways, netip.IPv6Unspecified()) || slices.ContainsFunc(row.IPs, netip.Addr.Is6)
}

// destinations yields what the kernel routes for a setup.
func (s setup) destinations() iter.Seq[destination] {
	var all []destination
	for _, gateway := range s.gateways {
		all = append(all, destination{s.fib, gateway.Masked()}, destination{s.fib, hostPrefix(gateway.Addr())})
	}
	for _, route := range s.routes {
		all = append(all, destination{s.fib, route.Prefix})
	}
	return slices.Values(slices.DeleteFunc(all, func(d destination) bool { return subfile.IsLinkLocal(d.prefix.Addr()) }))
}

func (r *run) table(fib uint16) (*kernel.Table, error) {
	if r.tables[fib] == nil {
		table, err := r.kernel.Table(fib)
		if err != nil {
			return nil, fmt.Errorf("opening FIB %d: %w", fib, err)
		}
		r.tables[fib] = table
	}
	return r.tables[fib], nil
}

// makeWay has a job give up what its row lacks, and has others give up what it takes.
func (r *run) makeWay(j *job) error {
	wanted := slices.Collect(j.goal().destinations())
	if j.has.fib == j.want.FIB {
		wanted = slices.Collect(j.goal().without(j.has).destinations())
	}
	for _, ip := range j.want.IPs {
		wanted = append(wanted, destination{j.want.FIB, hostPrefix(ip)})
	}
	for _, to := range wanted {
		for _, giver := range r.givers[to] {
			if giver != j && !giver.released && giver.err == nil {
				giver.err = r.identify(giver)
				if giver.err == nil {
					giver.err = r.release(giver)
				}
				r.hurry(giver)
			}
			if giver != j && !giver.released {
				return fmt.Errorf("%s still has %v", giver.name, to.prefix)
			}
		}
	}
	return r.release(j)
}

// FreeBSD 13.2 takes up to 3.4 s to leave the multicast groups of a deleted IPv6 address. An address that
// joins one of them meanwhile loses it at the end of that time, and then answers no neighbor solicitation.
const (
	firstToRejoinGroups = 1400000
	leavingGroups       = 4 * time.Second
)

// release deletes what cannot stay.
func (r *run) release(j *job) error {
	if j.released || j.name == "" {
		return nil
	}
	table, err := r.table(j.has.fib)
	if err != nil {
		return err
	}
	gone := j.has.without(j.kept())
	for _, entry := range gone.entries {
		if err := table.DeleteEntry(entry.IP, j.index); err != nil && !errors.Is(err, kernel.ENOENT) {
			return fmt.Errorf("deleting the entry of %v: %w", entry.IP, err)
		}
	}
	for _, route := range slices.Backward(gone.routes) {
		if err := table.DeleteRoute(route.Prefix, route.Via, j.index); err != nil && !errors.Is(err, kernel.ESRCH) {
			return fmt.Errorf("deleting the route to %v: %w", route.Prefix, err)
		}
	}
	r.flushes.note(gone.gateways...)
	for _, gateway := range gone.gateways {
		if err := r.editor.DeleteAddress(j.name, gateway.Addr()); err != nil {
			return fmt.Errorf("deleting %v: %w", gateway, err)
		}
	}
	losesAutomatic := j.has.fib != j.want.FIB && hasIPv6(j.want)
	if losesAutomatic {
		if err := r.deleteAutomatic(j); err != nil {
			return fmt.Errorf("deleting the link-local address: %w", err)
		}
	}
	if r.snap.Clock.OSRelDate < firstToRejoinGroups && (losesAutomatic || hasFamily(gone.gateways, netip.IPv6Unspecified())) {
		j.groupsLeftAt = r.kernel.SinceBoot() + leavingGroups
	}
	j.has, j.released = j.has.without(gone), true
	return nil
}

// deleteAutomatic deletes the link-local address that the kernel made, whose route would stay in the old FIB.
func (r *run) deleteAutomatic(j *job) error {
	err := r.kernel.Set(j.name, kernel.NDFlags, kernel.ND6AutoLinkLocal, 0)
	for own := range j.Is.Subscriber.Interface.Addresses() {
		if err == nil && subfile.IsAutomatic(own.Prefix.Addr()) {
			err = r.editor.DeleteAddress(j.name, own.Prefix.Addr())
		}
	}
	return err
}

// takeAddresses sets the FIB, and adds the gateways that the interface lacks.
func (r *run) takeAddresses(j *job) error {
	if j.has.fib != j.want.FIB {
		if err := r.kernel.Set(j.name, kernel.FIB, kernel.AllBits, uint32(j.want.FIB)); err != nil {
			return fmt.Errorf("setting the FIB: %w", err)
		}
		j.has.fib = j.want.FIB
	}
	missing := j.goal().without(j.has)
	if missing.hasIPv6() {
		r.kernel.Sleep(context.Background(), j.groupsLeftAt-r.kernel.SinceBoot())
		if err := r.enableIPv6(j); err != nil {
			return fmt.Errorf("switching IPv6 on: %w", err)
		}
	}
	for _, gateway := range missing.gateways {
		if err := r.kernel.AddAddress(j.name, gateway, netip.Addr{}); err != nil {
			return fmt.Errorf("adding %v: %w", gateway, err)
		}
		// The kernel switches an interface on for an IPv4 address.
		j.has.gateways, j.has.up = append(slices.Clip(j.has.gateways), gateway), true
	}
	return nil
}

func (s setup) hasIPv6() bool {
	return hasFamily(s.gateways, netip.IPv6Unspecified()) ||
		slices.ContainsFunc(s.routes, func(r provision.Route) bool { return r.Prefix.Addr().Is6() }) ||
		slices.ContainsFunc(s.entries, func(e provision.Entry) bool { return e.IP.Is6() })
}

// enableIPv6 gives the interface a link-local address, without which it cannot ask for neighbors.
func (r *run) enableIPv6(j *job) error {
	if err := r.passMulticast(j); err != nil {
		return err
	}
	j.mayHaveIPv6 = true
	if err := r.setUp(j, true); err != nil {
		return err
	}
	return r.kernel.Set(j.name, kernel.NDFlags, kernel.ND6IfDisabled|kernel.ND6AutoLinkLocal, kernel.ND6AutoLinkLocal)
}

// take adds all that the row has and the interface lacks.
func (r *run) take(j *job) error {
	if err := r.takeAddresses(j); err != nil {
		return err
	}
	table, err := r.table(j.want.FIB)
	if err != nil {
		return err
	}
	j.has.entries = slices.DeleteFunc(slices.Clone(j.has.entries), func(e provision.Entry) bool { return r.flushes.took(e.IP, 0) })
	missing := j.goal().without(j.has)
	for _, route := range missing.routes {
		if err := table.AddRoute(route.Prefix, route.Via, j.index); err != nil {
			return fmt.Errorf("adding the route to %v: %w", route.Prefix, err)
		}
	}
	for _, entry := range missing.entries {
		if err := r.addEntry(j, table, entry); err != nil {
			return fmt.Errorf("adding the entry of %v: %w", entry.IP, err)
		}
	}
	j.has.entries, j.has.entriesAsOf = append(j.has.entries, missing.entries...), r.flushes.count
	return nil
}

func (r *run) addEntry(j *job, table *kernel.Table, entry provision.Entry) error {
	// An entry needs a route, and an interface that is down has none to its subnets.
	if !j.want.NeedsHostRoute(entry.IP) {
		if err := r.setUp(j, true); err != nil {
			return err
		}
	}
	// Some kernels would keep a learned NDP entry beside the new one.
	if entry.IP.Is6() {
		if err := table.DeleteEntry(entry.IP, j.index); err != nil && !errors.Is(err, kernel.ENOENT) {
			return err
		}
	}
	// The kernel seeks that route in the copy of the table that packets use. While the copy is being built
	// again, it lacks new routes for up to net.route.algo.fib_max_sync_delay_ms, which is a second by default.
	const pause, patience = 10 * time.Millisecond, 2 * time.Second
	for waited := time.Duration(0); ; waited += pause {
		err := table.SetStatic(entry.IP, entry.MAC, j.index)
		if !errors.Is(err, kernel.ENOMEM) || r.waitedInVain {
			return err
		}
		r.kernel.Sleep(context.Background(), pause)
		r.waitedInVain = waited >= patience
	}
}
