package join

import (
	"errors"
	"iter"

	"github.com/ngarp/ngarp/parse"
)

// Host presents an interface list as an [ngbridge.Host].
type Host struct {
	Interfaces *Interfaces
	// Parent returns the parent and tag of a vlan(4) interface, which no routing
	// dump holds. It may be nil.
	Parent func(ifc *parse.Interface) (name string, tag uint16, err error)
}

var errNoParents = errors.New("it was not recorded")

// ByIndex implements [ngbridge.Host].
func (h Host) ByIndex(index uint16) *parse.Interface { return record(h.Interfaces.ByIndex(index)) }

// ByName implements [ngbridge.Host].
func (h Host) ByName(name string) *parse.Interface { return record(h.Interfaces.ByName(name)) }

// All implements [ngbridge.Host].
func (h Host) All() iter.Seq[*parse.Interface] {
	return func(yield func(*parse.Interface) bool) {
		for ifc := range h.Interfaces.All() {
			if !yield(&ifc.Interface) {
				return
			}
		}
	}
}

// VLAN implements [ngbridge.Host].
func (h Host) VLAN(ifc *parse.Interface) (parent string, tag uint16, err error) {
	if h.Parent == nil || ifc == nil {
		return "", 0, errNoParents
	}
	return h.Parent(ifc)
}

func record(ifc *Interface) *parse.Interface {
	if ifc == nil {
		return nil
	}
	return &ifc.Interface
}
