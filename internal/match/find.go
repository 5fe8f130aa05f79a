package match

import (
	"net/netip"
	"strings"

	"github.com/ngarp/ngarp/join"
)

// Rank says how well a key fits. Only the matches of the best rank count.
type Rank uint8

// These are the ranks, the best first.
const (
	Exact     Rank = iota
	OtherCase      // OtherCase differs only in upper and lower case.
	Within         // Within is a circuit, prefix or node that holds the subscriber's.
	Mention        // Mention is a description with a key that reads as a trunk and tags, such as "was on ix0:100.12".
	MentionInOtherCase
	OwnAddress // OwnAddress is one of the router's own, which many interfaces can share.
	Subnet     // Subnet stands in for a route where the routing table was not saved.
	Unserved   // Unserved is a circuit that exists and has no subscriber.
	PartOfMAC
	NoFit
)

// IsMention reports whether a rank yields to whoever is on the circuit that the key spells.
func (r Rank) IsMention() bool { return r == Mention || r == MentionInOtherCase }

// Router is what keys are looked for in.
type Router struct {
	Lines []join.Line
	// Lookups has the routes to the keys that are addresses.
	Lookups   []join.Lookup
	HasRoutes bool
}

// Match is a line that a key fits.
type Match struct {
	*join.Line
	// Router is the position of the line's router among those that were searched.
	Router int
	Rank   Rank
	// How says why the key fits, unless it is simply the line's name, address or circuit.
	How string
	// lookup is the route that led to the line, if it was no entry that did.
	lookup *join.Lookup
}

// Keys is some keys, indexed so that one pass over a router serves any number of them.
type Keys struct {
	keys []Key
	// The maps give positions in keys. names is by the text in lower case, macs by the
	// bytes, and circuits by the innermost tag.
	addresses   map[netip.Addr][]int
	names, macs map[string][]int
	circuits    map[int][]int
	prefixes    []netip.Prefix
	others      int // others counts the keys that are no address or prefix.
}

// NewKeys indexes keys.
func NewKeys(keys []Key) Keys {
	x := Keys{keys: keys, addresses: map[netip.Addr][]int{}, names: map[string][]int{}, macs: map[string][]int{}, circuits: map[int][]int{}}
	for at, k := range keys {
		switch {
		case k.Address.IsValid():
			x.addresses[k.Address] = append(x.addresses[k.Address], at)
			continue
		case k.Prefix.IsValid():
			x.prefixes = append(x.prefixes, k.Prefix)
		case k.MAC.Whole():
			mac := string(k.MAC.Bytes())
			x.macs[mac] = append(x.macs[mac], at)
		case k.Circuit != nil:
			tag := innermost(k.Circuit.Tags)
			x.circuits[tag] = append(x.circuits[tag], at)
		}
		if !k.IsIP() {
			x.others++
		}
		name := strings.ToLower(k.Text)
		x.names[name] = append(x.names[name], at)
	}
	return x
}

// All returns the keys in the order in which they were given.
func (x *Keys) All() []Key { return x.keys }

// Find returns, for each key, the lines that it fits best on any of the routers.
func (x *Keys) Find(routers ...Router) [][]Match {
	found := make([][]Match, len(x.keys))
	for number, r := range routers {
		for at, matches := range x.Candidates(r) {
			for _, m := range withoutShadowedRoutes(matches) {
				m.Router = number
				found[at] = keepBest(found[at], m)
			}
		}
	}
	return found
}

// Candidates is [Keys.Find] for a router whose FIBs are not known yet. It has every
// match that Find can give. Only a key that fits nothing exactly costs a pass of its own.
func (x *Keys) Candidates(r Router) [][]Match {
	f := finder{Keys: x, Router: r, found: make([][]Match, len(x.keys))}
	f.byAddress()
	for i := 0; i < len(r.Lines) && len(x.names) > 0; i++ {
		x.eachWholeFit(&r.Lines[i], f.add)
	}
	for at := range x.keys {
		if len(f.found[at]) == 0 || f.found[at][0].Rank.IsMention() {
			f.byPart(at)
		}
	}
	return f.found
}

// finder collects the matches of some keys on one router.
type finder struct {
	*Keys
	Router
	found [][]Match // found has the matches of each key.
}

func (f *finder) add(keyAt int, m Match) { f.found[keyAt] = keepBest(f.found[keyAt], m) }

// keepBest adds a match to a list, which keeps only those of the best rank.
func keepBest(best []Match, m Match) []Match {
	switch {
	case m.Rank == NoFit:
	case len(best) == 0 || m.Rank < best[0].Rank:
		return append(best[:0], m)
	case m.Rank == best[0].Rank:
		return append(best, m)
	}
	return best
}

// byPart matches a key that fits nothing as a whole.
func (f *finder) byPart(at int) {
	switch k := &f.keys[at]; {
	case k.Address.IsValid():
		f.bySubnet(at)
	case k.Prefix.IsValid():
		f.byPrefix(at)
	case !k.MAC.Whole():
		for i := range f.Lines {
			f.add(at, k.partialFit(&f.Lines[i]))
		}
	}
}
