package iface

// This file carries out one command.

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// ErrNeedsRoot is the cause when the kernel refuses a change to this user.
var ErrNeedsRoot = errors.New("root is needed to change an interface")

// Listener receives the output of an [Editor], other than its errors.
type Listener struct {
	// Created gets the name of a new interface if the command did not give that name.
	Created func(name string) error
	// Note gets what the user should know and is no failure.
	Note func(text string)
}

// Editor changes the interfaces of one kernel. It is not safe for concurrent use.
type Editor struct {
	kernel   *kernel.Kernel
	listener Listener
	// inBatch makes it no error to remove an address that is not there.
	inBatch bool
	// leftInFIB holds, by interface index and address, the FIB that has the
	// address's route if the interface has moved to another.
	leftInFIB map[uint16]map[netip.Addr]uint32

	socket *kernel.Netgraph // socket is nil until netgraph is needed.
	// searches counts the interfaces whose node was searched for, and nodes has
	// all by interface index once the whole router has been read.
	searches int
	nodes    map[uint16]*ngbridge.Node
}

// NewEditor returns an Editor, which must be closed.
func NewEditor(k *kernel.Kernel, listener Listener) *Editor {
	return &Editor{kernel: k, listener: listener, leftInFIB: map[uint16]map[netip.Addr]uint32{}}
}

// Close gives the notes that depend on all commands, and closes the netgraph socket.
func (e *Editor) Close() {
	e.noteRoutesLeftBehind()
	if e.socket != nil {
		e.socket.Close()
	}
}

// Apply carries a command out. The steps before a failed one stay done.
// The name is tried first, so that an interface which has it costs no lookup.
func (e *Editor) Apply(c *Command) error {
	err := e.applyByName(c)
	if c.Verb != Create && errors.Is(err, missingError(c.Name)) && wholeCircuit(c.Name) != nil {
		return e.applyByCircuit(*c)
	}
	return err
}

func (e *Editor) applyByName(c *Command) (err error) {
	name := c.Name
	switch c.Verb {
	case Destroy:
		return e.explain(name, "destroy", e.destroy(name, c.Circuit))
	case Create:
		name, err = e.create(c)
		if err != nil {
			return err
		}
	case Set:
	}
	for _, s := range slices.Concat(c.steps, sideEffects(c.steps)) {
		if err := s.apply(e, name); err != nil {
			return e.explain(name, s.String(), err)
		}
		if newName, renamed := s.(renameStep); renamed {
			name = string(newName)
		}
	}
	if c.Verb == Create && name != c.Name {
		return e.listener.Created(name)
	}
	return nil
}

// create makes the command's interface, and returns its name.
func (e *Editor) create(c *Command) (name string, err error) {
	vlan := c.wantedVLAN()
	if vlan.Parent != "" || isVLANName(c.Name) {
		name, err = e.createVLAN(c.Name, vlan)
	} else {
		name, err = e.kernel.Create(c.Name, "", 0)
	}
	switch {
	case err == nil:
		return name, nil
	case errors.Is(err, kernel.EPERM):
		return "", ErrNeedsRoot
	case e.exists(c.Name):
		return "", fmt.Errorf("interface %s already exists", c.Name)
	case vlan.Parent != "" && !e.exists(vlan.Parent):
		return "", missingError(vlan.Parent)
	case errors.Is(err, kernel.EINVAL):
		return "", fmt.Errorf("%s: create: %w: no loaded driver makes such an interface", c.Name, err)
	}
	return "", fmt.Errorf("%s: create: %w", c.Name, e.explainVLAN(vlan, err))
}

// explain turns an error number into what went wrong. The number for a missing
// interface differs from request to request, so it checks whether the interface exists.
func (e *Editor) explain(name, action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errHalfRemoved):
	case !e.exists(name):
		return missingError(name)
	case errors.Is(err, kernel.EPERM):
		return ErrNeedsRoot
	}
	return fmt.Errorf("%s: %s: %w", name, action, err)
}

func (e *Editor) exists(name string) bool {
	_, err := e.kernel.Index(name)
	return !errors.Is(err, kernel.ENXIO)
}

// read returns one interface with its MAC and its addresses.
func (e *Editor) read(name string) (*join.Interface, error) {
	index, err := e.kernel.Index(name)
	if err != nil {
		return nil, err
	}
	ifc, err := e.readIndex(index)
	if err == nil && string(ifc.Name) != name {
		return nil, kernel.ENXIO // The index has just passed to another interface.
	}
	return ifc, err
}

func (e *Editor) readIndex(index uint16) (*join.Interface, error) {
	dump, err := e.kernel.Interfaces(kernel.AnyFamily, index)
	if err != nil {
		return nil, err
	}
	list, err := join.NewInterfaces(dump, parse.Auto)
	if err != nil {
		return nil, err
	}
	if ifc := list.ByIndex(index); ifc != nil {
		return ifc, nil
	}
	return nil, kernel.ENXIO
}

func (e *Editor) netgraph() (socket *kernel.Netgraph, err error) {
	if e.socket == nil {
		e.socket, err = e.kernel.Netgraph()
	}
	return e.socket, err
}
