package capture

import (
	"bytes"
	"fmt"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// checkAgreement refuses tables and an interface list that are of different routers,
// since the entries would get the other router's names. A router has an entry for
// each of its own addresses, and that entry must match the interface that it is on.
func (r *reader) checkAgreement() error {
	if r.out.Interfaces == nil || r.meta.Members != nil && r.Inputs() == 1 {
		return nil // A capture's files were read together.
	}
	for _, dump := range r.out.Neighbors {
		// The start of a table is evidence enough, and keeps the cost fixed.
		const sampleBytes = 128 << 10
		dump.Data = dump.Data[:min(len(dump.Data), sampleBytes)]
		t := testimony{verdicts: map[uint16]verdict{}}
		_ = dump.Each(func(n *parse.Neighbor) { // The reading proper reports a fault.
			if !r.out.Doubted[join.Key{IP: n.IP, Index: n.Index}] {
				t.hear(n, r.out.Interfaces.ByIndex(n.Index))
			}
		})
		if t.contradicts(dump.Decoded != nil) {
			return fmt.Errorf("%s: the files are not of one router at one time: the router's own entries in %s contradict the interface list: %s",
				r.out.Name, dump.Name, t.example)
		}
	}
	return nil
}

// verdict is what the permanent entries on one interface say about it.
type verdict uint8

const (
	// suspect means that no entry so far is the router's own. Text and FreeBSD 10 do
	// not mark own entries, so all of them may be static ones.
	suspect verdict = iota + 1
	agrees
	// differs means that an own entry lacks the interface's address or its MAC.
	differs
	// foreign means that it lacks both. A change between two dumps explains one, but hardly both.
	foreign
	verdictCount
)

// testimony is what the router's own entries say about an interface list.
type testimony struct {
	verdicts map[uint16]verdict
	// example shows the gravest difference so far.
	example string
	gravest verdict
}

func (t *testimony) hear(n *parse.Neighbor, ifc *join.Interface) {
	isPinned, isPermanent := n.Flags&parse.RoutePinned != 0, n.Expire <= 0 && !n.Countdown
	if !isPinned && !isPermanent || !ifc.Knows(join.LinkFact) {
		return
	}
	// An address that CARP shares has a MAC of this range, and not the interface's.
	const carpPrefix = "\x00\x00\x5e\x00"
	hasMAC := len(n.MAC) == 0 || len(ifc.MAC) == 0 || bytes.Equal(n.MAC, ifc.MAC) || bytes.HasPrefix(n.MAC, []byte(carpPrefix))
	// An interface can have thousands of addresses, so they are searched at most twice.
	before := t.verdicts[n.Index]
	if before > suspect || before == suspect && !isPinned && !hasMAC {
		return
	}
	hasAddress := false
	for address := range ifc.Addresses() {
		hasAddress = hasAddress || address.Prefix.Addr() == n.IP
	}
	now := suspect
	switch {
	case hasMAC && (hasAddress || !isPinned):
		now = agrees
	case hasMAC || hasAddress:
		now = differs
	case isPinned:
		now = foreign
	}
	if t.verdicts[n.Index] = now; now != agrees && now > t.gravest {
		t.gravest, t.example = now, fmt.Sprintf("%v at %v does not match %q at %v", n.IP, n.MAC, ifc.Name, ifc.MAC)
	}
}

func (t *testimony) contradicts(isText bool) bool {
	// Only text has no better evidence than suspects, and a few may be what a filter left.
	const fewSuspects = 3
	var counts [verdictCount]int
	for _, v := range t.verdicts {
		counts[v]++
	}
	against := counts[differs]
	if isText && counts[suspect] > fewSuspects {
		against += counts[suspect]
	}
	return counts[foreign] > 0 || against > counts[agrees]
}
