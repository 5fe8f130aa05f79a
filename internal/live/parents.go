package live

import (
	"iter"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// parent is the kernel's answer about one vlan(4) interface.
type parent = kernel.Parent

func (r *reader) parentOf(ifc *parse.Interface) (string, uint16, error) {
	p, asked := r.parents[ifc.Index]
	if !asked {
		p = r.Parent(ifc)
		r.parents[ifc.Index] = p
	}
	r.missed("VLAN parents and their circuits", ifc, p.Err)
	return p.Name, p.Tag, p.Err
}

func (r *reader) protocolOf(ifc *parse.Interface) uint16 {
	if _, _, err := r.parentOf(ifc); err != nil {
		return 0
	}
	return uint16(r.parents[ifc.Index].Protocol)
}

// ExpectCircuits implements [source.Prefetcher]. No dump has the parent of a vlan(4),
// so each costs a search by name. Many are asked for together, on every CPU, and
// are then confirmed by one more list of the interfaces and not one by one.
func (r *reader) ExpectCircuits(interfaces iter.Seq[*join.Interface]) {
	var (
		vlans []*join.Interface
		names []string
	)
	for ifc := range interfaces {
		if ifc.Type == parse.IfVLAN && (len(vlans) == 0 || vlans[len(vlans)-1] != ifc) {
			vlans, names = append(vlans, ifc), append(names, string(ifc.Name))
		}
	}
	if len(vlans) <= fewInterfaces {
		return
	}
	answers := r.Kernel.Parents(names)
	dump, err := r.Kernel.Interfaces(kernel.LinkOnly, 0)
	if err != nil {
		return // Whatever is left unanswered here is asked for again when it is needed.
	}
	// A list that is cut short confirms fewer answers.
	now, _ := join.NewInterfaces(dump, parse.Auto)
	for i, ifc := range vlans {
		if still := now.ByIndex(ifc.Index); answers[i].Err == nil && still != nil && r.isStill(&ifc.Interface, &still.Interface) {
			r.parents[ifc.Index] = answers[i]
		}
	}
}
