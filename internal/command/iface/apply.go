package iface

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// ErrNeedsRoot is the cause when the kernel refuses a change to this user.
var ErrNeedsRoot = errors.New("root is needed to change an interface")

func missing(name string) error { return fmt.Errorf("interface %s does not exist", name) }

// Apply carries a command out, step by step, and returns the name that the
// interface has in the end. Steps before a failed one stay done.
func (c *Command) Apply(k *kernel.Kernel) (name string, err error) {
	switch name = c.Name; c.Verb {
	case Destroy:
		return name, explain(k, name, "destroy", destroy(k, name))
	case Create:
		if name, err = c.create(k); err != nil {
			return c.Name, err
		}
	case Set:
	}
	for _, step := range c.changes {
		if err := step.apply(k, name); err != nil {
			return name, explain(k, name, step.String(), err)
		}
		if step.kind == setName {
			name = step.text
		}
	}
	return name, nil
}

// explain turns an error number into what went wrong. Which number stands for a
// missing interface differs from request to request, so it asks.
func explain(k *kernel.Kernel, name, action string, err error) error {
	switch {
	case err == nil:
		return nil
	case !exists(k, name):
		return missing(name)
	case errors.Is(err, kernel.EPERM):
		return ErrNeedsRoot
	}
	return fmt.Errorf("%s: %s: %w", name, action, err)
}

func exists(k *kernel.Kernel, name string) bool {
	_, err := k.Index(name)
	return !errors.Is(err, kernel.ENXIO)
}

func (c *Command) create(k *kernel.Kernel) (string, error) {
	// The kernel picks the driver by the name, so a VLAN of another name is renamed.
	asked := c.Name
	if unit, isVLAN := strings.CutPrefix(asked, "vlan"); c.parent != "" && (!isVLAN || strings.Trim(unit, "0123456789") != "") &&
		asked != fmt.Sprintf("%s.%d", c.parent, c.tag) {
		asked = "vlan"
	}
	name, err := k.Create(asked, c.parent, c.tag)
	if err == nil && asked != c.Name {
		if err = k.Rename(name, c.Name); err != nil {
			err = errors.Join(err, k.Destroy(name))
		}
		name = c.Name
	}
	switch {
	case err == nil:
		return name, nil
	case errors.Is(err, kernel.EPERM):
		return "", ErrNeedsRoot
	case exists(k, c.Name):
		return "", fmt.Errorf("interface %s already exists", c.Name)
	case c.parent != "" && !exists(k, c.parent):
		return "", missing(c.parent)
	case c.parent != "" && errors.Is(err, kernel.EEXIST):
		return "", fmt.Errorf("%s: create: %s already has VLAN %d", c.Name, c.parent, c.tag)
	case errors.Is(err, kernel.EINVAL):
		return "", fmt.Errorf("%s: create: %w: no loaded driver makes such an interface", c.Name, err)
	}
	return "", fmt.Errorf("%s: create: %w", c.Name, err)
}

// destroy removes a cloned interface, or shuts down the node that made one.
func destroy(k *kernel.Kernel, name string) error {
	err := k.Destroy(name)
	if !errors.Is(err, kernel.EINVAL) {
		return err
	}
	snap, err := router.FromSource(live.Source{Kernel: k}).Read(context.Background(), router.Need{Entries: router.NoEntries, Interface: name, Circuits: true})
	if err != nil {
		return err
	}
	var node *ngbridge.Node
	if ifc := snap.Interfaces.ByName(name); ifc != nil {
		node = ifc.Port.Node
	}
	if node == nil || node.Type == ngbridge.TypeEther {
		return errors.New("it is neither a cloned interface nor one that a netgraph node made")
	}
	conn, err := k.Netgraph()
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Shutdown(node.ID)
}

func (s change) apply(k *kernel.Kernel, name string) error {
	switch s.kind {
	case setUp:
		return k.SetUp(name, s.on)
	case setMTU:
		return k.SetMTU(name, s.mtu)
	case setName:
		return k.Rename(name, s.text)
	case setDescription:
		return k.SetDescription(name, s.text)
	case setIPv6Disabled:
		return k.SetIPv6Disabled(name, s.on)
	case removeAddress:
		return k.DeleteAddress(name, s.prefix.Addr())
	case replaceAddress:
		return s.replace(k, name)
	case addAddress:
	}
	return k.AddAddress(name, s.prefix, s.far)
}

// replace puts the old address back if the new one is refused.
func (s change) replace(k *kernel.Kernel, name string) error {
	old, err := firstIPv4(k, name)
	if err != nil {
		return err
	}
	if !old.Prefix.IsValid() || old.Prefix.Addr() == s.prefix.Addr() {
		return k.AddAddress(name, s.prefix, s.far)
	}
	if err := k.DeleteAddress(name, old.Prefix.Addr()); err != nil {
		return err
	}
	if err = k.AddAddress(name, s.prefix, s.far); err != nil {
		if restoring := k.AddAddress(name, old.Prefix, old.Peer); restoring != nil {
			return fmt.Errorf("%w; and %v could not be put back: %w", err, old.Prefix, restoring)
		}
	}
	return err
}

func firstIPv4(k *kernel.Kernel, name string) (parse.Address, error) {
	index, err := k.Index(name)
	if err != nil {
		return parse.Address{}, err
	}
	dump, err := k.Interfaces(kernel.Inet, index)
	if err != nil {
		return parse.Address{}, err
	}
	list, err := join.NewInterfaces(dump, parse.Auto)
	if ifc := list.ByName(name); ifc != nil {
		for address := range ifc.Addresses() {
			return address, err
		}
	}
	return parse.Address{}, err
}
