package router

import (
	"fmt"
	"iter"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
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

// fewInterfaces is how many searches by name a live kernel is given for a detail
// that is wanted only if it is cheap.
const fewInterfaces = 32

// addDetails looks up what the interface list does not say about the selected interfaces.
func (r *reading) addDetails() {
	count := 0
	for ifc := range r.selected() {
		count++
		if ifc.Type != parse.IfVLAN || !r.need.Hooks && r.need.Interface == "" || r.graph == nil {
			continue
		}
		// If this fails, the note on the interface's port says why.
		if parent, tag, err := r.lookups.VLAN(&ifc.Interface); err == nil {
			ifc.Details = &join.Details{Parent: parent, Tag: tag}
		}
	}
	if r.need.Descriptions == Never || r.need.Descriptions == IfCheap && r.Live && count > fewInterfaces {
		return
	}
	for ifc := range r.selected() {
		text, err := r.lookups.Description(&ifc.Interface)
		if err != nil {
			r.Gaps.Add(part.Links, part.Partial, part.Unreadable, fmt.Errorf("descriptions are missing, from %s on: %w", ifc.Name, err))
			return
		}
		if text != "" && ifc.Details == nil {
			ifc.Details = new(join.Details)
		}
		if text != "" {
			ifc.Details.Description = text
		}
	}
}
