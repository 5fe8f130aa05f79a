package kernel

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/parse"
)

// NextHop is where some routes of one routing table lead.
type NextHop struct {
	// Routes counts them. It is too high by one for each socket that is sending by the next hop.
	Routes int
	Flags  parse.RouteFlags
	// Index is the interface that they lead to, as in [parse.Route].
	Index uint16
}

// These are offsets and sizes of the structs of net/route/nhop.h, and of the rt_msghdr before each.
const (
	rtmFlags                     = 8
	nhIdx, nhAIfIndex            = 4, 16
	nhRefCountSize, shortestNhop = 8, 116
	nhgRefCount, nhgcCount       = 4, 12
	nhgMembers, nhgMemberSize    = 16, 8
	// nextHopRecord is the size of the usual record, and serves only to guess that of a dump.
	nextHopRecord = 320
)

// NextHops returns the next hops of one family in one FIB. The kernel lists them without a walk
// through the routing table, so they tell its size at little cost. Before FreeBSD 13 it fails with EINVAL.
func (k *Kernel) NextHops(fib uint16, family Family) (hops []NextHop, err error) {
	// Where routes are looked up through a second structure, that holds each next hop once more.
	extra := 0
	if _, err := k.Setting("net.route.algo.debug_level"); err == nil {
		extra = 1
	}
	position := map[uint32]int{}
	err = k.eachNextHopRecord(routingMIB(family, netRTNhop, 0, int32(fib)), shortestNhop, func(msg, nhop []byte) {
		end := min(max(int(le.Uint16(nhop)), shortestNhop), len(nhop))
		position[le.Uint32(nhop[nhIdx:])] = len(hops)
		hops = append(hops, NextHop{
			Routes: references(nhop[end-nhRefCountSize:]), Flags: parse.RouteFlags(le.Uint32(msg[rtmFlags:])), Index: le.Uint16(nhop[nhAIfIndex:]),
		})
	})
	if err != nil || len(hops) == 0 {
		return nil, describe("the next hops", err)
	}
	// A route with several paths holds a group, and the group holds each of its next hops once.
	grouped := make([]int, len(hops))
	err = k.eachNextHopRecord(routingMIB(family, netRTNhgrp, 0, int32(fib)), nhgMembers, func(_, group []byte) {
		count := min(int(le.Uint16(group[nhgcCount:])), (len(group)-nhgMembers)/nhgMemberSize)
		for member := range count {
			if at, known := position[le.Uint32(group[nhgMembers+member*nhgMemberSize:])]; known {
				hops[at].Routes--
				grouped[at] += max(references(group[nhgRefCount:])-extra, 1)
			}
		}
	})
	for i := range hops {
		hops[i].Routes = max(max(hops[i].Routes-extra, 0)+grouped[i], 1)
	}
	return hops, describe("the groups of next hops", err)
}

func references(field []byte) int {
	const most = 1 << 24 // That is more than any table has, and sums of it fit an int on every machine.
	return int(min(le.Uint32(field), most))
}

// eachNextHopRecord visits each message of a dump, and what follows its header. It
// visits none if the kernel lacks the family, or routes with several paths.
func (k *Kernel) eachNextHopRecord(mib []int32, shortest int, visit func(msg, body []byte)) error {
	dump, err := k.dump(mib, 2*nextHopRecord)
	if errors.Is(err, EAFNOSUPPORT) || errors.Is(err, EOPNOTSUPP) {
		return nil
	}
	defer k.GiveBack(dump)
	for rest := dump; len(rest) > 0 && err == nil; {
		// The header's size depends on the architecture. Its end is all zeros, and what follows never starts so.
		const shortestHeader, word = 92, 4
		msg, start := rest[:0], shortestHeader
		if len(rest) >= shortestHeader {
			msg = rest[:min(int(le.Uint16(rest)), len(rest))]
		}
		for start+word <= len(msg) && le.Uint32(msg[start:]) == 0 {
			start += word
		}
		if start+shortest > len(msg) {
			return fmt.Errorf("offset %d: %w", len(dump)-len(rest), parse.ErrMalformed)
		}
		visit(msg, msg[start:])
		rest = rest[len(msg):]
	}
	return err
}
