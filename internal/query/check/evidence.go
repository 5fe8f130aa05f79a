package check

import (
	"iter"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/keyindex"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// evidence is a snapshot sorted by place, which is what most checks look at.
type evidence struct {
	Options
	*router.Snapshot
	places *places
	// placeOf has the number of each entry's place, or 0 if the entry is no
	// sighting. Numbers take half the room of pointers, and there can be a million.
	placeOf []int32
	// index is scratch space that each search for duplicates reuses.
	index *keyindex.Index

	// deadTrunks counts the subscribers on each trunk that is reported as down.
	deadTrunks map[string]int

	learned, circuits int
}

// sighting is another machine's entry, and where it is.
type sighting struct {
	*join.Row
	at *place
}

func gather(snap *router.Snapshot, o Options) *evidence {
	rows := snap.Entries
	e := &evidence{
		Options: o, Snapshot: snap, placeOf: make([]int32, len(rows)), index: keyindex.New(len(rows)),
		places: newPlaces(min(snap.Interfaces.Len(), len(rows))),
	}
	if !slices.Contains(o.Skip, trunkDown) && query.KnowsCircuits(snap) {
		e.deadTrunks = deadTrunks(snap)
	}
	hasInterfaces := snap.Gaps.Has(part.Interfaces)
	for i := range rows {
		row := &rows[i]
		// A published entry is the router answering for somebody else, and an entry
		// whose interface has gone is nowhere.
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
		at.heard = at.heard || row.Fresh()
		at.static = at.static || row.State == join.StateStatic
		// An old entry is where a host was, and so is in conflict with nothing.
		if (row.Fresh() || row.State == join.StateStatic) && !e.explained(row.Port) {
			e.placeOf[i] = at.number
		}
	}
	if query.KnowsCircuits(snap) {
		e.addExpectant()
	}
	return e
}

// addExpectant adds the interfaces on which somebody should be heard, and counts the circuits.
func (e *evidence) addExpectant() {
	for ifc := range e.Interfaces.All() {
		bridged := ifc.Details != nil && ifc.Details.Bridged
		if circuit := ifc.Port.Circuit; len(circuit.Tags) > 0 && ifc.Up() && !e.explained(ifc.Port) && (bridged || ifc.HasAddress()) {
			at := e.places.of(circuit, ifc, ifc.Index)
			at.expectant = append(at.expectant, ifc)
		}
	}
	for _, at := range e.places.list {
		if len(at.circuit.Tags) > 0 {
			e.circuits++
		}
	}
}

func (e *evidence) sighting(i int) sighting {
	return sighting{&e.Entries[i], e.places.list[e.placeOf[i]-1]}
}

// sightings yields each sighting with the position of its entry.
func (e *evidence) sightings() iter.Seq2[int, sighting] {
	return func(yield func(int, sighting) bool) {
		for i, number := range e.placeOf {
			if number != 0 && !yield(i, e.sighting(i)) {
				return
			}
		}
	}
}
