package live

import (
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// isYoung reports whether an interface may have been made after the reading began.
func (r *reader) isYoung(ifc *parse.Interface) bool { return int64(ifc.Epoch) >= r.youngFrom() }

// youngFrom allows a second's margin, for an interface that came as the clock ticked.
func (r *reader) youngFrom() int64 { return r.out.Clock.Uptime - 1 }

// findReusedIndexes finds the entries that may have outlived their interface. An entry of a
// new interface is trusted if a second reading has it too: it was then there
// both before and after the interface list. One more reading is all it takes, so
// no amount of churn can keep it going.
func (r *reader) findReusedIndexes() error {
	isNew := func(ifc *join.Interface) bool { return ifc != nil && r.isYoung(&ifc.Interface) }
	anyNew := false
	for ifc := range r.out.Interfaces.All() {
		anyNew = anyNew || isNew(ifc)
	}
	if !anyNew {
		return nil
	}

	type entry struct {
		join.Key
		mac string
	}
	entryOf := func(n *parse.Neighbor) entry { return entry{join.Key{IP: n.IP, Index: n.Index}, string(n.MAC)} }
	unconfirmed := map[entry]bool{}
	for _, dump := range r.out.Neighbors {
		// A fault shows when the rows are built, from the same bytes.
		_ = dump.Each(func(n *parse.Neighbor) {
			if isNew(r.out.Interfaces.ByIndex(n.Index)) {
				unconfirmed[entryOf(n)] = true
			}
		})
	}
	if len(unconfirmed) == 0 {
		return nil
	}
	again, err := r.neighbors()
	if err != nil {
		return err
	}
	for _, dump := range again {
		r.out.Gaps.Damage(dump.Parts, dump.Each(func(n *parse.Neighbor) { delete(unconfirmed, entryOf(n)) }))
	}
	r.out.Doubted = make(map[join.Key]bool, len(unconfirmed))
	for s := range unconfirmed {
		r.out.Doubted[s.Key] = true
	}
	return nil
}
