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
	heard   bool // it has a learned entry or a peer
	macs    int
	// expectant are its interfaces that are up and have an address.
	expectant []*join.Interface
}

type places struct {
	list  []*place
	byKey map[string]*place
	key   []byte
}

func newPlaces() *places { return &places{byKey: map[string]*place{}} }

// of returns the place of a circuit, or else of an interface index.
func (p *places) of(circuit ngbridge.Circuit, ifc *join.Interface, index uint16) *place {
	if p.key = append(p.key[:0], 0, byte(index), byte(index>>8)); circuit.Known() {
		p.key = circuit.AppendTo(p.key[:0])
	}
	found := p.byKey[string(p.key)]
	if found == nil {
		found = &place{name: nameOf(circuit, ifc, index), circuit: circuit}
		p.byKey[string(p.key)], p.list = found, append(p.list, found)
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
