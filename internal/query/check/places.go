package check

import (
	"strconv"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// place is a circuit, or an interface whose circuit is not known.
type place struct {
	name    string
	circuit ngbridge.Circuit
	number  int32 // This is its position in the list, from 1.
	heard   bool  // It has a fresh entry or a session.
	static  bool  // It has a static entry.
	macs    int
	// expectant are its interfaces that are up, and have an address or are in a bridge.
	expectant []*join.Interface
}

type places struct {
	list  []*place
	byKey map[string]*place
	key   []byte
}

// newPlaces makes room for some places, since growing would leave as much garbage.
func newPlaces(expected int) *places {
	return &places{list: make([]*place, 0, expected), byKey: make(map[string]*place, expected)}
}

// of returns the place of a circuit, or else of an interface index.
func (p *places) of(circuit ngbridge.Circuit, ifc *join.Interface, index uint16) *place {
	if p.key = append(p.key[:0], 0, byte(index), byte(index>>8)); circuit.Known() {
		p.key = circuit.AppendTo(p.key[:0])
	}
	found := p.byKey[string(p.key)]
	if found == nil {
		found = &place{name: nameOf(circuit, ifc, index), circuit: circuit, number: int32(len(p.list) + 1)}
		key := found.name // A circuit's key is its name, and need not be kept twice.
		if !circuit.Known() {
			key = string(p.key)
		}
		p.byKey[key], p.list = found, append(p.list, found)
	}
	return found
}

func nameOf(circuit ngbridge.Circuit, ifc *join.Interface, index uint16) string {
	switch {
	case circuit.Known():
		return circuit.String()
	case ifc != nil:
		return "interface " + string(ifc.Name)
	}
	return "interface index " + strconv.Itoa(int(index))
}
