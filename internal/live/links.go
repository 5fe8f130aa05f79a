package live

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
)

// ErrGone says that an interface was destroyed or renamed since it was listed.
var ErrGone = errors.New("the interface has gone")

// Links asks the kernel for what its routing dumps leave out.
type Links struct{ Kernel *kernel.Kernel }

// parents returns a lookup of VLAN parents that also warns of its first failure.
func (r *reader) parents() func(*parse.Interface) (string, uint16, error) {
	warned := false
	return func(ifc *parse.Interface) (string, uint16, error) {
		parent, tag, err := r.VLAN(ifc)
		if err != nil && !errors.Is(err, ErrGone) && !warned {
			warned = true
			r.late.Add(part.Links, part.Partial, part.Unreadable, fmt.Errorf("circuits are missing: the parent of %s cannot be read: %w", ifc.Name, err))
		}
		return parent, tag, err
	}
}

// Description implements [source.Lookups].
func (l Links) Description(ifc *parse.Interface) (string, error) {
	text, err := l.Kernel.Description(string(ifc.Name))
	if text == "" && err == nil {
		return "", nil
	}
	if err = l.confirm(ifc, err); errors.Is(err, ErrGone) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return text, nil
}

// VLAN implements [source.Lookups].
func (l Links) VLAN(ifc *parse.Interface) (parent string, tag uint16, err error) {
	parent, tag, err = l.Kernel.VLAN(string(ifc.Name))
	if err = l.confirm(ifc, err); err != nil {
		return "", 0, err
	}
	return parent, tag, nil
}

// confirm checks, after a question by name, that the name still meant ifc.
func (l Links) confirm(ifc *parse.Interface, err error) error {
	var now parse.Interface
	if err == nil {
		now, err = l.Kernel.Probe(ifc.Index)
	}
	// An interface that is known only from netlink has no epoch to compare.
	replaced := err == nil && (!bytes.Equal(now.Name, ifc.Name) || ifc.Epoch != 0 && now.Epoch != ifc.Epoch)
	if replaced || errors.Is(err, kernel.ENXIO) || errors.Is(err, kernel.ENOENT) {
		return ErrGone
	}
	return err
}
