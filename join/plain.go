package join

import (
	"math"

	"github.com/ngarp/ngarp/parse"
)

// Plain gives each entry of a neighbor table the name of its interface, and leaves both in the kernel's
// own bytes. For arp -an, building [Interfaces] and [Neighbors] would cost as much as printing does.
type Plain struct {
	entries    *parse.UniformNeighbors
	interfaces *parse.UniformInterfaces
	byIndex    *[math.MaxUint16 + 1]plainInterface
}

type plainInterface struct {
	// record is the number of the interface's record plus one, or zero if there is none.
	record int32
	// The numbers of its entries go from first up to end, since the kernel lists them together.
	first, end int32
}

// NewPlain takes an ARP or NDP dump, and a later list of interfaces with no addresses. It returns nil wherever there is
// something to judge: a dump is not as usual, two interfaces have one index, or the interface of an entry is missing,
// has no name, or was made at the uptime youngFrom or later.
func NewPlain(neighbors, list []byte, youngFrom int64) *Plain {
	entries, interfaces := parse.NewUniformNeighbors(neighbors), parse.NewUniformInterfaces(list)
	if entries == nil || interfaces == nil {
		return nil
	}
	byIndex := new([math.MaxUint16 + 1]plainInterface)
	for number := range interfaces.Len() {
		ifc := &byIndex[interfaces.Index(number)]
		if ifc.record != 0 {
			return nil
		}
		ifc.record = int32(number + 1)
	}
	for number := range int32(entries.Len()) {
		ifc := &byIndex[entries.Index(int(number))]
		switch record := int(ifc.record) - 1; {
		case ifc.end == 0 && record >= 0 && len(interfaces.Name(record)) > 0 && int64(interfaces.Epoch(record)) < youngFrom:
			ifc.first = number
		case ifc.end == 0 || ifc.end != number:
			return nil
		}
		ifc.end = number + 1
	}
	return &Plain{entries, interfaces, byIndex}
}

// A NamedVisitor is shown an entry that has the IfType of its interface, and that interface's name. The entry is valid only during the call.
type NamedVisitor func(n *parse.Neighbor, interfaceName []byte)

// ByInterface visits the entries in the order of the interface list.
func (p *Plain) ByInterface(visit NamedVisitor) {
	var n parse.Neighbor
	for record := range p.interfaces.Len() {
		ifc := p.byIndex[p.interfaces.Index(record)]
		name, ifType := p.interfaces.Name(record), p.interfaces.Type(record)
		for number := ifc.first; number < ifc.end; number++ {
			p.entries.NeighborInto(int(number), &n)
			n.IfType = ifType
			visit(&n, name)
		}
	}
}

// ByEntry visits the entries in the order of their own dump.
func (p *Plain) ByEntry(visit NamedVisitor) {
	var n parse.Neighbor
	for number := range p.entries.Len() {
		p.entries.NeighborInto(number, &n)
		record := int(p.byIndex[n.Index].record) - 1
		n.IfType = p.interfaces.Type(record)
		visit(&n, p.interfaces.Name(record))
	}
}
