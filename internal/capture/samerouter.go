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
	if r.out.Interfaces == nil || r.out.ReadTogether {
		return nil
	}
	for _, dump := range r.out.Neighbors {
		// Only the start of a table is compared, which keeps the cost fixed.
		const sampleBytes = 128 << 10
		dump.Data = dump.Data[:min(len(dump.Data), sampleBytes)]
		own := ownEntries{matches: map[uint16]entryMatch{}}
		_ = dump.Each(func(n *parse.Neighbor) { // A fault is reported when the whole table is read.
			if !r.out.Doubted[join.Key{IP: n.IP, Index: n.Index}] {
				own.compare(n, r.out.Interfaces.ByIndex(n.Index))
			}
		})
		if own.contradicts(dump.Decoded != nil) {
			return fmt.Errorf("%s: the files are not of one router at one time: the router's own entries in %s contradict the interface list: %s",
				r.out.Name, dump.Name, own.example)
		}
	}
	return nil
}

// entryMatch is how well the permanent entries on one interface match that interface.
type entryMatch uint8

const (
	// maybeStatic means that no entry so far is the router's own. Text and FreeBSD 10 do
	// not mark own entries, so all of them may be static ones.
	maybeStatic entryMatch = iota + 1
	agrees
	// differs means that an own entry lacks the interface's address or its MAC.
	differs
	// differsInBoth means that it lacks both. A change between two dumps explains one, but hardly both.
	differsInBoth
	entryMatchCount
)

// ownEntries compares the router's own entries with an interface list, by interface index.
type ownEntries struct {
	matches map[uint16]entryMatch
	// example shows the worst difference so far.
	example string
	worst   entryMatch
}

func (own *ownEntries) compare(n *parse.Neighbor, ifc *join.Interface) {
	isPinned, isPermanent := n.Flags&parse.RoutePinned != 0, n.Expire <= 0 && !n.Countdown
	if !isPinned && !isPermanent || !ifc.Knows(join.LinkFact) {
		return
	}
	// An address that CARP shares has a MAC of this range, and not the interface's.
	const carpPrefix = "\x00\x00\x5e\x00"
	hasMAC := len(n.MAC) == 0 || len(ifc.MAC) == 0 || bytes.Equal(n.MAC, ifc.MAC) || bytes.HasPrefix(n.MAC, []byte(carpPrefix))
	// An interface can have thousands of addresses, so they are searched at most twice.
	before := own.matches[n.Index]
	if before > maybeStatic || before == maybeStatic && !isPinned && !hasMAC {
		return
	}
	hasAddress := false
	for address := range ifc.Addresses() {
		hasAddress = hasAddress || address.Prefix.Addr() == n.IP
	}
	now := maybeStatic
	switch {
	case hasMAC && (hasAddress || !isPinned):
		now = agrees
	case hasMAC || hasAddress:
		now = differs
	case isPinned:
		now = differsInBoth
	}
	own.matches[n.Index] = now
	if now != agrees && now > own.worst {
		own.worst, own.example = now, fmt.Sprintf("%v at %v does not match %q at %v", n.IP, n.MAC, ifc.Name, ifc.MAC)
	}
}

func (own *ownEntries) contradicts(isText bool) bool {
	// Text does not mark own entries, so there an interface with only static ones counts
	// against the list. A few are allowed, as grep may have dropped their own entries.
	const fewStatic = 3
	var counts [entryMatchCount]int
	for _, match := range own.matches {
		counts[match]++
	}
	against := counts[differs]
	if isText && counts[maybeStatic] > fewStatic {
		against += counts[maybeStatic]
	}
	return counts[differsInBoth] > 0 || against > counts[agrees]
}
