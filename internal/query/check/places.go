package check

import (
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// place is a circuit, or an interface whose circuit is not known.
type place struct {
	name    string
	circuit ngbridge.Circuit
	number  int32 // This is its position in the list, from 1.
	macs    int
}

type places struct {
	list  []*place
	byKey map[string]*place
	key   []byte
	// spare and keys hold many places and their keys at once, so that a circuit costs no allocation.
	spare []place
	keys  strings.Builder
}

// newPlaces makes room for some places, since growing would leave as much garbage.
func newPlaces(expected int) *places {
	return &places{list: make([]*place, 0, expected), byKey: make(map[string]*place, expected)}
}

// of returns the place of a circuit, or else of an interface index.
func (p *places) of(circuit ngbridge.Circuit, ifc *join.Interface, index uint16) *place {
	p.key = append(p.key[:0], 0, byte(index), byte(index>>8))
	if circuit.Known() {
		p.key = circuit.AppendTo(p.key[:0])
	}
	if found := p.byKey[string(p.key)]; found != nil {
		return found
	}
	if len(p.spare) == 0 {
		const placesAtOnce = 512
		p.spare = make([]place, placesAtOnce)
	}
	p.keys.Write(p.key)
	added, key := &p.spare[0], p.keys.String()[p.keys.Len()-len(p.key):]
	*added = place{name: key, circuit: circuit, number: int32(len(p.list) + 1)}
	if !circuit.Known() {
		added.name = nameOfInterface(ifc, index)
	}
	p.spare, p.byKey[key], p.list = p.spare[1:], added, append(p.list, added)
	return added
}

func nameOfInterface(ifc *join.Interface, index uint16) string {
	if ifc != nil {
		return "interface " + string(ifc.Name)
	}
	return "interface index " + strconv.Itoa(int(index))
}
