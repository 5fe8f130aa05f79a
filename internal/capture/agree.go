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
		t := testimony{asked: map[uint16]bool{}}
		_ = dump.Each(func(n *parse.Neighbor) { // The reading proper reports a fault.
			if !r.out.Doubted[join.Key{IP: n.IP, Index: n.Index}] {
				t.hear(n, r.out.Interfaces.ByIndex(n.Index))
			}
		})
		if t.flat || t.against > t.agreeing {
			return fmt.Errorf("%s: the files are not of one router at one time: the router's own entries in %s contradict the interface list: %s",
				r.out.Name, dump.Name, t.example)
		}
	}
	return nil
}

// testimony is what the router's own entries say about an interface list.
type testimony struct {
	// asked holds the interfaces that an entry was compared with, as one is enough.
	asked             map[uint16]bool
	agreeing, against int
	// flat says that some entry has neither an address nor the MAC of its interface.
	// An operator's change between two dumps explains one difference, but hardly both.
	flat    bool
	example string
}

func (t *testimony) hear(n *parse.Neighbor, ifc *join.Interface) {
	isPinned, isPermanent := n.Flags&parse.RoutePinned != 0, n.Expire <= 0 && !n.Countdown
	if !isPinned && !isPermanent || !ifc.Knows(join.LinkFact) || t.asked[n.Index] {
		return
	}
	t.asked[n.Index] = true
	hasAddress := false
	for address := range ifc.Addresses() {
		hasAddress = hasAddress || address.Prefix.Addr() == n.IP
	}
	// An address that CARP shares has a MAC of this range, and not the interface's.
	const carpPrefix = "\x00\x00\x5e\x00"
	hasMAC := len(n.MAC) == 0 || len(ifc.MAC) == 0 || bytes.Equal(n.MAC, ifc.MAC) || bytes.HasPrefix(n.MAC, []byte(carpPrefix))
	switch {
	case hasAddress && hasMAC:
		t.agreeing++
	case hasAddress || isPinned: // Text and FreeBSD 10 do not mark own entries, so any other may be a static one.
		if t.against++; t.example == "" || !t.flat && !hasAddress && !hasMAC {
			t.example = fmt.Sprintf("%v at %v is not an address of %q at %v", n.IP, n.MAC, ifc.Name, ifc.MAC)
		}
		t.flat = t.flat || !hasAddress && !hasMAC
	}
}
