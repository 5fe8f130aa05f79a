package live

import (
	"errors"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// sparseHost is an [ngbridge.Host] that fetches an interface only when a circuit
// leads through it.
type sparseHost struct {
	join.Host // the one interface that was read
	kernel    *kernel.Kernel
	reading   *source.Reading
	fetched   map[uint16]*parse.Interface
}

func (h *sparseHost) ByIndex(index uint16) *parse.Interface {
	if ifc := h.Host.ByIndex(index); ifc != nil {
		return ifc
	}
	if ifc, tried := h.fetched[index]; tried || index == 0 {
		return ifc
	}
	dump, err := h.kernel.Interfaces(kernel.LinkOnly, index)
	h.reading.Fault(err)
	list, err := join.NewInterfaces(dump, parse.Auto)
	if err != nil {
		h.reading.Fault(inKernelDump("interface list", err))
	}
	h.fetched[index] = join.Host{Interfaces: list}.ByIndex(index)
	return h.fetched[index]
}

func (h *sparseHost) ByName(name string) *parse.Interface {
	index, err := h.kernel.Index(name)
	if err != nil {
		if !errors.Is(err, kernel.ENXIO) {
			h.reading.Fault(err)
		}
		return nil
	}
	if ifc := h.ByIndex(index); ifc != nil && string(ifc.Name) == name {
		return ifc
	}
	return nil
}
