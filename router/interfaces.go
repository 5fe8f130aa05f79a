package router

import (
	"iter"
	"slices"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// about yields the interfaces that the reading is about.
func (s *Snapshot) about() iter.Seq[*join.Interface] {
	if s.narrowed {
		return slices.Values(s.selected)
	}
	return s.Interfaces.All()
}

// selectInterfaces narrows the reading as far as the need allows. The entries must have their ports.
func (r *reading) selectInterfaces() {
	r.narrowed = r.isNarrowed()
	switch {
	case r.need.Interface != "":
		if ifc := r.Interfaces.ByName(r.need.Interface); ifc != nil {
			r.selected = []*join.Interface{ifc}
		}
	case r.led != nil:
		for i := range r.Entries {
			r.led[ownerOf(&r.Entries[i])] = true
		}
		for ifc := range r.Interfaces.All() {
			if r.led[ifc.Index] {
				r.selected = append(r.selected, ifc)
			}
		}
	case r.need.SkipIdle:
		r.selected = make([]*join.Interface, 0, min(len(r.Entries), r.Interfaces.Len()))
		var seen indexSet
		for i := range r.Entries {
			if ifc := r.Entries[i].Interface; ifc != nil && seen.add(ifc.Index) {
				r.selected = append(r.selected, ifc)
			}
		}
	}
}

func (r *reading) isNarrowed() bool { return r.need.SkipIdle || r.led != nil || r.need.Interface != "" }

// indexSet has a bit for each interface index.
type indexSet [1 << 16 / 8]byte

// add reports whether an index is new to the set.
func (s *indexSet) add(index uint16) bool {
	bit := byte(1) << (index % 8)
	isNew := s[index/8]&bit == 0
	s[index/8] |= bit
	return isNew
}

// findCircuits puts the entries in order, and gives them and their interfaces
// their nodes and circuits.
func (r *reading) findCircuits() {
	if !r.need.AnyOrder {
		r.table.Sort()
	}
	if r.graph != nil {
		r.graph.KeepPaths = r.need.Limits
		if prefetcher, ok := r.lookups.(source.Prefetcher); ok {
			prefetcher.ExpectCircuits(r.expected())
		}
		if !r.isNarrowed() {
			r.graph.Load()
		}
		r.table.AddPorts(r.graph)
	}
	r.Entries = r.table.Rows
	r.selectInterfaces()
	if r.graph != nil {
		for ifc := range r.about() {
			ifc.Port = r.graph.Port(&ifc.Interface, nil)
		}
	}
}

// expected yields the interfaces whose circuits the reading is sure to need.
func (r *reading) expected() iter.Seq[*join.Interface] {
	if !r.isNarrowed() {
		return r.Interfaces.All()
	}
	return func(yield func(*join.Interface) bool) {
		for i := range r.table.Rows {
			if ifc := r.table.Rows[i].Interface; ifc != nil && !yield(ifc) {
				return
			}
		}
	}
}

// addDetails looks up what the interface list does not say about the selected interfaces.
func (r *reading) addDetails() {
	want := source.Want{
		Descriptions: source.Effort(r.need.Descriptions), Members: r.need.Subscribers,
		Parents: r.need.Hooks || r.need.Circuits && r.need.Interface != "",
	}
	interfaces := r.selected
	if !r.narrowed && (want != source.Want{} || r.need.FIBs != Never || r.need.Limits) {
		interfaces = slices.Collect(r.about())
	}
	if want != (source.Want{}) {
		r.lookups.AddDetails(interfaces, want)
	}
	if r.need.Choose != nil {
		interfaces = r.need.Choose(r.Snapshot)
	}
	if r.need.FIBs != Never {
		r.lookups.AddDetails(interfaces, source.Want{FIBs: source.Effort(r.need.FIBs)})
	}
	if r.need.Limits {
		r.addLimits(interfaces)
	}
}
