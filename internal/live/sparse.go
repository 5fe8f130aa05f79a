package live

import (
	"errors"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
)

// sparseHost is an [ngbridge.Host] that fetches an interface only when a circuit
// leads through it.
type sparseHost struct {
	join.Host // the one interface that was read
	kernel    *kernel.Kernel
	gaps      *part.Gaps
	fetched   map[uint16]*parse.Interface
}

func (h *sparseHost) ByIndex(index uint16) *parse.Interface {
	if ifc := h.Host.ByIndex(index); ifc != nil {
		return ifc
	}
	if ifc, tried := h.fetched[index]; tried || index == 0 {
		return ifc
	}
	h.fetched[index] = h.fetch(index)
	return h.fetched[index]
}

// fetch prefers the probe, since a list of one interface still costs the kernel a
// walk of all. The probe lacks only the MAC, which tells one eiface from another.
func (h *sparseHost) fetch(index uint16) *parse.Interface {
	if ifc, err := h.kernel.Probe(index); err == nil && !ngbridge.MayBeEiface(&ifc) {
		return &ifc
	}
	dump, err := h.kernel.Interfaces(kernel.LinkOnly, index)
	h.gaps.Damage(part.Interfaces, err)
	list, err := join.NewInterfaces(dump, parse.Auto)
	if err != nil {
		h.gaps.Damage(part.Interfaces, inKernelDump("interface list", err))
	}
	return join.Host{Interfaces: list}.ByIndex(index)
}

func (h *sparseHost) ByName(name string) *parse.Interface {
	index, err := h.kernel.Index(name)
	if err != nil {
		if !errors.Is(err, kernel.ENXIO) {
			h.gaps.Damage(part.Interfaces, err)
		}
		return nil
	}
	if ifc := h.ByIndex(index); ifc != nil && string(ifc.Name) == name {
		return ifc
	}
	return nil
}
