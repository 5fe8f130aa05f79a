package check

import (
	"iter"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/keyindex"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// evidence is a snapshot with its subscribers grouped by outer tag, and its entries by circuit or interface.
type evidence struct {
	Options
	*router.Snapshot
	// rolls is empty unless the circuits are known.
	rolls   []*tagRoll
	ignored *ignoredSet
	// youngestHeard is when the newest interface was made whose host is active.
	youngestHeard time.Time

	places *places
	// placeOf has the number of each entry's place, or 0 if the entry cannot
	// conflict with another. Numbers take half the room of pointers, and there can be a million.
	placeOf []int32
	// index is scratch space that each search for duplicates reuses.
	index *keyindex.Index

	// downTrunks are those that are reported as down.
	downTrunks []router.Trunk

	learned, circuits int
}

// hostEntry is another machine's entry, and where it is.
type hostEntry struct {
	*join.Row
	at *place
}

func gather(snap *router.Snapshot, o Options) *evidence {
	rows := snap.Entries
	e := &evidence{
		Options: o, Snapshot: snap, placeOf: make([]int32, len(rows)), index: keyindex.New(len(rows)),
		places: newPlaces(min(snap.Interfaces.Len(), len(rows))), ignored: findIgnored(snap, o),
	}
	if query.KnowsCircuits(snap) {
		e.rolls = callRoll(snap, o, e.ignored)
		e.youngestHeard = youngestHeard(e.rolls)
	}
	if !slices.Contains(o.Skip, trunkDown) && query.KnowsCircuits(snap) {
		e.downTrunks = slices.DeleteFunc(snap.Trunks(), func(trunk router.Trunk) bool { return !trunk.Down })
	}
	hasInterfaces := snap.Gaps.Has(part.Interfaces)
	for i := range rows {
		row := &rows[i]
		if row.State == join.StateLocal || row.State == join.StateIncomplete {
			continue
		}
		// A published entry is proxy ARP, and so not a host's own. An entry whose
		// interface has gone has no place.
		if row.Flags&join.Published != 0 || row.Interface == nil && hasInterfaces {
			continue
		}
		// Without the interface's addresses, a static entry of saved text may be the router's own.
		if row.State == join.StateStatic && row.Interface != nil && !row.Interface.Knows(join.LinkFact) {
			continue
		}
		at := e.places.of(row.Circuit(), row.Interface, row.Index)
		if row.Learned() || row.State == join.StatePeer {
			e.learned++
		}
		// A host may have moved since an old entry was made, so that is no conflict.
		if (snap.Clock.Fresh(row) || row.State == join.StateStatic) && !e.isOnDownTrunk(row.Port) && !e.ignored.has(row.Owner()) {
			e.placeOf[i] = at.number
		}
	}
	if query.KnowsCircuits(snap) {
		e.countCircuits()
	}
	return e
}

// countCircuits counts the tagged circuits that have an entry, or should have one.
func (e *evidence) countCircuits() {
	for ifc := range e.Interfaces.All() {
		bridged := ifc.Details != nil && ifc.Details.Bridged
		if circuit := ifc.Port.Circuit; len(circuit.Tags) > 0 && ifc.Up() && !e.isOnDownTrunk(ifc.Port) && (bridged || ifc.HasAddress()) {
			e.places.of(circuit, ifc, ifc.Index)
		}
	}
	for _, at := range e.places.list {
		if len(at.circuit.Tags) > 0 {
			e.circuits++
		}
	}
}

func (e *evidence) hostEntry(i int) hostEntry {
	return hostEntry{&e.Entries[i], e.places.list[e.placeOf[i]-1]}
}

// hostEntries yields each host's entry with its position.
func (e *evidence) hostEntries() iter.Seq2[int, hostEntry] {
	return func(yield func(int, hostEntry) bool) {
		for i, number := range e.placeOf {
			if number != 0 && !yield(i, e.hostEntry(i)) {
				return
			}
		}
	}
}
