package live

import (
	"errors"
	"iter"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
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

// fetch prefers the probe, since a list of one interface still costs the kernel a
// walk of all. The probe lacks only the MAC, which tells one eiface from another.
func (h *sparseHost) fetch(index uint16) *parse.Interface {
	if ifc, err := h.reader.Kernel.Probe(index); err == nil && (ifc.Type != parse.IfEthernet || h.NoEiface(&ifc)) {
		return &ifc
	}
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
