package live

import (
	"errors"
	"iter"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// sparseHost is an [ngbridge.Host] for a reading that lists only a few
// interfaces. It fetches another only when a circuit leads through it.
type sparseHost struct {
	join.Host // Host has the interfaces that were listed.
	reader    *reader
	fetched   map[uint16]*parse.Interface
	// whole is the list of all interfaces, once the graph has asked for that.
	whole *join.Host
	// macs has the MAC of each trunk that was fetched without one.
	macs map[uint16]parse.MAC
}

func (h *sparseHost) ByIndex(index uint16) *parse.Interface {
	if ifc := h.Host.ByIndex(index); ifc != nil {
		return ifc
	}
	if h.whole != nil {
		return h.whole.ByIndex(index)
	}
	if ifc, tried := h.fetched[index]; tried || index == 0 {
		return ifc
	}
	h.fetched[index] = h.fetch(index)
	return h.fetched[index]
}

// All reads the whole list after all. The graph asks for it only when it has to
// search for nodes, or to pair them by name.
func (h *sparseHost) All() iter.Seq[*parse.Interface] {
	if h.whole == nil {
		dump := h.reader.wholeList
		var err error
		if dump == nil {
			dump, err = h.reader.Kernel.Interfaces(kernel.LinkOnly, 0)
			h.reader.late.Damage(part.Interfaces, err)
		}
		list, err := join.NewInterfaces(dump, parse.Auto)
		h.reader.late.Damage(part.Interfaces, inInterfaceList(err))
		h.whole = &join.Host{Interfaces: list}
	}
	return h.whole.All()
}

// WholeList implements [source.Lister].
func (r *reader) WholeList() *join.Interfaces {
	dump, err := r.Kernel.Interfaces(kernel.AnyFamily, 0)
	r.late.Damage(part.Interfaces, err)
	list, err := join.NewInterfaces(dump, parse.Auto)
	r.late.Damage(part.Interfaces, inInterfaceList(err))
	return list
}

// fetch prefers the probe, since a list of one interface still costs the kernel a
// walk of all. The probe lacks only the MAC, which tells one eiface from another.
func (h *sparseHost) fetch(index uint16) *parse.Interface {
	if ifc, err := h.reader.Kernel.Probe(index); err == nil && (ifc.Type != parse.IfEthernet || h.NoEiface(&ifc)) {
		return &ifc
	}
	return h.listOne(index)
}

func (h *sparseHost) listOne(index uint16) *parse.Interface {
	dump, err := h.reader.Kernel.Interfaces(kernel.LinkOnly, index)
	h.reader.late.Damage(part.Interfaces, err)
	list, err := join.NewInterfaces(dump, parse.Auto)
	h.reader.late.Damage(part.Interfaces, inInterfaceList(err))
	return join.Host{Interfaces: list}.ByIndex(index)
}

func (h *sparseHost) ByName(name string) *parse.Interface {
	index, err := h.reader.Kernel.Index(name)
	if err != nil {
		if !errors.Is(err, kernel.ENXIO) {
			h.reader.late.Damage(part.Interfaces, err)
		}
		return nil
	}
	if ifc := h.ByIndex(index); ifc != nil && string(ifc.Name) == name {
		return ifc
	}
	return nil
}

// VLANs spares the list of all interfaces where the vlan(4) among them are few.
func (h *sparseHost) VLANs() iter.Seq[*parse.Interface] {
	names, err := h.reader.Kernel.VLANNames(fewInterfaces)
	if err != nil {
		h.All()
		h.reader.ExpectCircuits(h.whole.Interfaces.All())
		return h.whole.VLANs()
	}
	return func(yield func(*parse.Interface) bool) {
		for _, name := range names {
			if ifc := h.ByName(name); ifc != nil && ifc.Type == parse.IfVLAN && !yield(ifc) {
				return
			}
		}
	}
}

// Card fetches the MAC of a real card, which the probe lacks.
func (h *sparseHost) Card(trunk *parse.Interface) ngbridge.Card {
	card := h.Host.Card(trunk)
	if !card.Real || len(card.MAC) > 0 {
		return card
	}
	if _, tried := h.macs[trunk.Index]; !tried {
		h.macs[trunk.Index] = nil
		if listed := h.listOne(trunk.Index); listed != nil && h.reader.isStill(trunk, listed) {
			h.macs[trunk.Index] = listed.MAC
		}
	}
	card.MAC = h.macs[trunk.Index]
	return card
}

// CheckTrunk asks the driver for its carrier, since the ports of a lagg were not listed.
func (h *sparseHost) CheckTrunk(ifc *parse.Interface) (lifeless bool, err error) {
	lifeless, err = h.Host.CheckTrunk(ifc)
	if err != nil || lifeless || !ifc.Up() {
		return lifeless, err
	}
	lifeless, err = h.reader.Kernel.LacksCarrier(string(ifc.Name))
	h.reader.missed("the states of trunks and their circuits", ifc, goneIfMissing(err))
	return lifeless, err
}
