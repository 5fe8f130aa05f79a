package live

// This file finds the few interfaces that some circuits or names stand for, without asking every node.

import (
	"errors"
	"maps"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// graphForSearch has a reader of its own, so that its answers and gaps stay out of the reading.
// With a nil list, it fetches each interface that it meets.
func (r *reader) graphForSearch(list *join.Interfaces) *ngbridge.Graph {
	tables := source.Tables{Clock: r.out.Clock, Interfaces: list, Narrowed: list == nil}
	searcher := &reader{Links: r.Links, answers: newAnswers(), reported: map[string]bool{}, out: tables}
	return ngbridge.New(r.conn, searcher.host())
}

// withBareList lends out a list of all interfaces without their addresses, and reports whether there was one.
func (r *reader) withBareList(use func(*join.Interfaces) bool) bool {
	dump, err := r.Kernel.Interfaces(kernel.LinkOnly, 0)
	if err != nil {
		return false
	}
	defer r.Kernel.GiveBack(dump)
	list, err := join.NewInterfaces(dump, parse.Auto)
	return err == nil && use(list)
}

// aboveCircuits returns the interfaces that may be on one of the needed circuits, or nil if it cannot tell.
func (r *reader) aboveCircuits() map[uint16]bool {
	found := map[uint16]bool{}
	told := r.withBareList(func(list *join.Interfaces) bool {
		graph := r.graphForSearch(list)
		for _, circuit := range r.need.Circuits {
			above := graph.Above(circuit, mostInFocus)
			if above == nil {
				return false
			}
			maps.Copy(found, above)
		}
		return true
	})
	if !told {
		return nil
	}
	return found
}

// sought returns the interfaces that the keys may fit exactly, or nil if it cannot tell.
func (r *reader) sought() map[uint16]bool {
	keys, found := r.need.Sought, map[uint16]bool{}
	told := len(keys) <= mostInFocus && r.addNamed(found, keys) && r.addOnCircuits(found, keys) && r.addDescribed(found, keys)
	if !told || len(found) > mostInFocus || slices.ContainsFunc(slices.Collect(maps.Keys(found)), r.mayBeBridged) {
		return nil
	}
	return found
}

// addNamed adds the interfaces that have a key as their name, or as that of their node. It reports whether it could tell.
func (r *reader) addNamed(found map[uint16]bool, keys []match.Key) bool {
	graph := r.graphForSearch(nil)
	for _, k := range keys {
		index, err := r.Kernel.Index(k.Text)
		if err == nil {
			found[index] = true
		} else if !errors.Is(err, kernel.ENXIO) {
			return false
		}
		ofNodes, told := graph.InterfacesOfNode(k.Text)
		if !told {
			return false
		}
		for _, ifc := range ofNodes {
			found[ifc.Index] = true
		}
	}
	return true
}

// addOnCircuits adds the interfaces that have a key as their circuit. It reports whether it could tell.
func (r *reader) addOnCircuits(found map[uint16]bool, keys []match.Key) bool {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k match.Key) bool { return k.Circuit == nil })
	return len(keys) == 0 || r.withBareList(func(list *join.Interfaces) bool {
		graph := r.graphForSearch(list)
		for _, k := range keys {
			above := graph.Above(ngbridge.Circuit(*k.Circuit), fewInterfaces)
			if above == nil {
				return false
			}
			for index := range above {
				if k.Circuit.Is(graph.Port(&list.ByIndex(index).Interface, nil).Place()) {
					found[index] = true
				}
			}
		}
		return graph.Err() == nil
	})
}

// addDescribed adds the interfaces whose description a key fits exactly. It reports whether it could tell.
func (r *reader) addDescribed(found map[uint16]bool, keys []match.Key) bool {
	if !slices.ContainsFunc(keys, func(k match.Key) bool { return !k.IsWholeCircuit() }) {
		return true
	}
	r.readDescriptions(r.Kernel.RequestLinks(), true)
	for index, description := range r.described.byIndex {
		for i := range keys {
			if keys[i].IsIn(description) {
				found[uint16(index)] = true
			}
		}
	}
	return r.described.err == nil
}

// mayBeBridged reports whether an interface may be an if_bridge or a member of one, whose entries
// are then on another interface. A bridge makes each Ethernet member promiscuous.
func (r *reader) mayBeBridged(index uint16) bool {
	ifc, err := r.Kernel.Probe(index)
	if err == nil && (ifc.Type == parse.IfEthernet || ifc.Type == parse.IfVLAN) {
		return ifc.Flags&parse.InterfacePromiscuous != 0
	}
	return err != nil || ifc.Type != parse.IfVirtual
}
