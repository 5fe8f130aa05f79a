// Package resolve looks up host names for many addresses at once, under one
// deadline, so that a dead name server cannot hold up a listing for long. The
// command passes its functions to the queries, which never use the network themselves.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"
)

// DefaultDeadline is the time that all lookups get together.
const DefaultDeadline = 3 * time.Second

// workers is the most lookups that are under way at one time.
const workers = 64

// lookupFunc is the reverse lookup of a [net.Resolver].
type lookupFunc func(ctx context.Context, address string) ([]string, error)

// System returns a function that resolves through the system's name service.
func System(deadline time.Duration) func([]netip.Addr) (map[netip.Addr]string, error) {
	return func(addresses []netip.Addr) (map[netip.Addr]string, error) {
		return lookUpNames(net.DefaultResolver.LookupAddr, addresses, deadline)
	}
}

// lookUpNames returns the names that came in time. Its error counts the lookups that
// failed or were not made, which is not the same as having no name.
func lookUpNames(lookup lookupFunc, addresses []netip.Addr, deadline time.Duration) (map[netip.Addr]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	queue, queued := make(chan netip.Addr, len(addresses)), map[netip.Addr]bool{}
	for _, ip := range addresses {
		if !queued[ip] {
			queued[ip] = true
			queue <- ip
		}
	}
	close(queue)

	var (
		mu       sync.Mutex
		group    sync.WaitGroup
		names    = map[netip.Addr]string{}
		answered int
	)
	for range min(workers, len(queued)) {
		group.Go(func() {
			for ip := range queue {
				if ctx.Err() != nil {
					return
				}
				found, err := lookup(ctx, ip.String())
				failure, isDNS := errors.AsType[*net.DNSError](err)
				mu.Lock()
				if len(found) > 0 {
					names[ip] = strings.TrimSuffix(found[0], ".")
				}
				// The reply that an address has no name is an answer, not a failure.
				if err == nil || len(found) > 0 || isDNS && failure.IsNotFound {
					answered++
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()
	if answered < len(queued) {
		return names, fmt.Errorf("%d of %d host names are unknown: DNS failed, or took more than %v", len(queued)-answered, len(queued), deadline)
	}
	return names, nil
}

// Address returns a host's first IPv4 or IPv6 address, and whether it has one.
func Address(host string, ipv6 bool) (netip.Addr, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), DefaultDeadline)
	defer cancel()
	network := "ip4"
	if ipv6 {
		network = "ip6"
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, network, host)
	if err != nil || len(addresses) == 0 {
		return netip.Addr{}, false
	}
	return addresses[0].Unmap(), true
}
