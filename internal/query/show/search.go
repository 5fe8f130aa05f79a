package show

import (
	"slices"

	"github.com/ngarp/ngarp/internal/query/key"
	"github.com/ngarp/ngarp/router"
)

// rank says how well a key fits. Only the matches of the best rank are shown.
type rank uint8

const (
	exact      rank = iota
	otherCase       // otherCase differs only in upper and lower case.
	within          // within is a circuit or prefix that holds the subscriber's.
	ownAddress      // ownAddress is one of the router's own, which many interfaces can share.
	bySubnet        // bySubnet stands in for a route where the routing table was not saved.
	unserved        // unserved is a circuit that exists and has no subscriber.
	partOfMAC
)

// match is a subscriber that a key fits.
type match struct {
	*router.Subscriber
	rank rank
	how  string
	// lookup is the route that led to the subscriber, if it was no entry that did.
	lookup *router.Lookup
}

// keepBest adds matches to a list, which keeps only those of the best rank.
func keepBest(best []match, more ...match) []match {
	for _, m := range more {
		switch {
		case len(best) == 0 || m.rank < best[0].rank:
			best = append(best[:0], m)
		case m.rank == best[0].rank:
			best = append(best, m)
		}
	}
	return best
}

// finder collects the matches of some keys in one snapshot.
type finder struct {
	keys        []key.Key
	snap        *router.Snapshot
	subscribers []router.Subscriber
	found       [][]match // found has the matches of each key.
}

// search returns the best matches of each key. Whole names and addresses are found in
// one pass however many keys there are; only a key that is left over costs another.
func search(keys []key.Key, snap *router.Snapshot) [][]match {
	f := &finder{keys: keys, snap: snap, subscribers: slices.Collect(snap.EveryInterface()), found: make([][]match, len(keys))}
	f.byAddress()
	f.byName()
	for i := range keys {
		if len(f.found[i]) == 0 {
			f.byPart(i)
		}
	}
	return f.found
}

func (f *finder) add(keyAt int, m match) { f.found[keyAt] = keepBest(f.found[keyAt], m) }
