package router

import (
	"iter"
	"slices"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// coversEveryInterface reports whether nothing narrows the reading to some interfaces.
func (r *reading) coversEveryInterface() bool {
	return !r.need.SkipIdle && r.led == nil && r.need.Interface == ""
}

// selected yields the interfaces that the reading is about.
func (r *reading) selected() iter.Seq[*join.Interface] {
	return func(yield func(*join.Interface) bool) {
		switch {
		case r.need.Interface != "":
			if ifc := r.Interfaces.ByName(r.need.Interface); ifc != nil {
				yield(ifc)
			}
		case r.led != nil || !r.need.SkipIdle:
			for ifc := range r.Interfaces.All() {
				if (r.led == nil || r.led[ifc.Index]) && !yield(ifc) {
					return
				}
			}
		default:
			// The rows of one interface stand together, so few interfaces are yielded twice.
			var previous *join.Interface
			for i := range r.table.Rows {
				ifc := r.table.Rows[i].Interface
				if ifc != nil && ifc != previous && !yield(ifc) {
					return
				}
				previous = ifc
			}
		}
	}
}

// findCircuits puts the entries in order, and gives them and their interfaces
// their nodes and circuits.
func (r *reading) findCircuits() {
	if !r.need.AnyOrder {
		r.table.Sort()
	}
	if r.graph == nil {
		return
	}
	if r.coversEveryInterface() {
		r.graph.Load()
	}
	r.table.AddPorts(r.graph)
	for ifc := range r.selected() {
		ifc.Port = r.graph.Port(&ifc.Interface, nil)
	}
}

// addDetails looks up what the interface list does not say about the selected interfaces.
func (r *reading) addDetails() {
	want := source.Want{
		Descriptions: source.Effort(r.need.Descriptions), FIBs: source.Effort(r.need.FIBs),
		Parents: r.need.Hooks || r.need.Circuits && r.need.Interface != "",
	}
	if want != (source.Want{}) {
		r.lookups.AddDetails(slices.Collect(r.selected()), want)
	}
}
