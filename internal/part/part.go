// Package part names the parts of a reading of a router, and says how much of
// each is known. It exists so that "there are none" and "it is not known" can
// never be confused.
//
// The sources of a reading record a [Gap] wherever something is missing, and
// package router hands the gaps on with each snapshot.
package part

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
)

// Set is one part of a reading, or several joined with the | operator.
type Set uint8

// These are the parts of a reading.
const (
	ARP        Set = 1 << iota // ARP is the table of IPv4 neighbors.
	NDP                        // NDP is the table of IPv6 neighbors.
	Interfaces                 // Interfaces is the list of interfaces and their addresses.
	Graph                      // Graph is the netgraph nodes and the way that they are connected.
	Links                      // Links is what the interface list leaves out, such as descriptions and VLAN tags.
	Routes                     // Routes is the routing tables.
	Clocks                     // Clocks is the router's time, without which no expiry can be told.

	// Neighbors is both tables of neighbors.
	Neighbors = ARP | NDP
	// Circuits is the parts that the circuit of an interface is worked out from.
	Circuits = Interfaces | Graph | Links
	// All is every part.
	All = Neighbors | Circuits | Routes | Clocks
)

// TableOf returns the neighbor table that the entry of an address would be in.
func TableOf(ip netip.Addr) Set {
	if ip.Is4() {
		return ARP
	}
	return NDP
}

// names has a row for each part, in the order of the constants.
var names = [...]struct{ word, prose string }{
	{"arp", "the ARP table"},
	{"ndp", "the NDP table"},
	{"interfaces", "the interface list"},
	{"graph", "the netgraph graph"},
	{"links", "the list of descriptions and VLAN parents"},
	{"routes", "the routing table"},
	{"clocks", "the router's time"},
}

// Each returns the single parts of a set.
func (s Set) Each() (parts []Set) {
	for i := range names {
		if one := Set(1) << i; s&one != 0 {
			parts = append(parts, one)
		}
	}
	return parts
}

// String returns one word for each part, such as "arp", separated by commas.
func (s Set) String() string { return s.join(",", func(i int) string { return names[i].word }) }

// Prose names the parts as a sentence would, such as "the ARP table".
func (s Set) Prose() string { return s.join(" and ", func(i int) string { return names[i].prose }) }

func (s Set) join(separator string, name func(i int) string) string {
	var words []string
	for i := range names {
		if s&(1<<i) != 0 {
			words = append(words, name(i))
		}
	}
	return strings.Join(words, separator)
}

// Extent says how much of a part is known.
type Extent uint8

// These are the extents, from the most knowledge to the least.
const (
	Whole   Extent = iota // Whole means that whatever is not in the part was not on the router.
	Partial               // Partial means that what is in the part is right, but more may exist.
	Absent                // Absent means that nothing is known.
)

func (e Extent) String() string {
	switch e {
	case Whole:
		return "whole"
	case Partial:
		return "incomplete"
	}
	return "missing"
}

// Cause is the kind of reason for a gap. It decides how loudly the gap is reported.
type Cause uint8

// These are the causes.
const (
	NotAsked   Cause = iota // NotAsked means that the caller did not need the part.
	NotSaved                // NotSaved means that the input files do not hold it.
	Unreadable              // Unreadable means that the kernel did not give it, for example without root.
	TooLarge                // TooLarge means that reading all of it would have held up the router.
	Damaged                 // Damaged means that a file is cut or corrupt, or that the kernel's answer was.
)

// Gap is one reason why some parts are not whole.
type Gap struct {
	Parts  Set
	Extent Extent
	Cause  Cause
	Reason error
}

// Gaps is all that a reading does not know. A part with no gap is whole.
type Gaps []Gap

// Add records a gap. It does nothing if reason is nil, so that it can be handed
// the result of a step that may have succeeded.
func (g *Gaps) Add(parts Set, extent Extent, cause Cause, reason error) {
	if reason != nil {
		*g = append(*g, Gap{Parts: parts, Extent: extent, Cause: cause, Reason: reason})
	}
}

// Damage records that some parts are whole only as far as a fault, unless fault is nil.
func (g *Gaps) Damage(parts Set, fault error) { g.Add(parts, Partial, Damaged, fault) }

// Extent returns the extent of the least known of some parts.
func (g Gaps) Extent(parts Set) Extent {
	extent := Whole
	for _, gap := range g {
		if gap.Parts&parts != 0 {
			extent = max(extent, gap.Extent)
		}
	}
	return extent
}

// Whole reports whether all of some parts are whole.
func (g Gaps) Whole(parts Set) bool { return g.Extent(parts) == Whole }

// Has reports whether each of some parts is there at all, whole or not.
func (g Gaps) Has(parts Set) bool { return g.Extent(parts) != Absent }

// Reason returns why some parts are not whole, or nil if they are.
func (g Gaps) Reason(parts Set) error {
	var reasons []error
	for _, gap := range g {
		if gap.Parts&parts != 0 {
			reasons = append(reasons, gap.Reason)
		}
	}
	return errors.Join(reasons...)
}

// Without returns the gaps that have another cause.
func (g Gaps) Without(cause Cause) Gaps {
	return slices.DeleteFunc(slices.Clone(g), func(gap Gap) bool { return gap.Cause == cause })
}

// Faults returns the reason of each gap that damage caused.
func (g Gaps) Faults() (faults []error) {
	for _, gap := range g {
		if gap.Cause == Damaged {
			faults = append(faults, gap.Reason)
		}
	}
	return faults
}
