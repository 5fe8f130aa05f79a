// Package iface is the command "ngarp iface", which shows and changes one
// interface without listing the others. It is the only part of ngarp that
// changes a router. Its flags are in cmd/ngarp, and its system calls in package kernel.
//
// [Parse] and [ParseBatch] turn ifconfig's words into a [Command], which is a
// list of steps. An [Editor] carries commands out. Two rules keep it from harming
// a router that is already set up. A step reads before it writes, and does
// nothing if the interface is as it asks. And a batch leaves an interface alone
// that is already as all its lines together would leave it.
package iface

import (
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
)

// Verb is what a command does to its interface.
type Verb string

// These are the verbs.
const (
	Set     Verb = "set"
	Create  Verb = "create"
	Destroy Verb = "destroy"
)

// Command is one checked command.
type Command struct {
	Verb Verb
	// Name may be a whole circuit, except in a Create.
	Name string
	// Line is the command's line in a batch file.
	Line int
	// Circuit makes Destroy also remove the netgraph nodes that served only this interface.
	Circuit bool

	// vlan holds the VLAN words of a Create, which the kernel takes with the name.
	vlan  vlanStep
	steps []step
}

// step is one change to an interface.
type step interface {
	// String returns the words that stand for the step.
	String() string
	// apply makes the change, unless the interface is that way already.
	apply(e *Editor, name string) error
	// addTo records what is true of the interface after the step.
	addTo(g *goal)
}

// String returns the command in a form that reads back the same, and is safe for a shell and a terminal.
func (c Command) String() string {
	parts := []string{string(c.Verb), quote(c.Name)}
	if c.Circuit {
		parts = append(parts, circuitOption)
	}
	if c.vlan != (vlanStep{}) {
		parts = append(parts, c.vlan.String())
	}
	for _, s := range c.steps {
		parts = append(parts, s.String())
	}
	return strings.Join(parts, " ")
}

// wantedVLAN returns the VLAN that a Create asks for, by its words or else by a
// name such as ix0.100. The parent is empty if it asks for none.
func (c *Command) wantedVLAN() kernel.VLANConfig {
	var byName kernel.VLANConfig
	if dot := strings.LastIndexByte(c.Name, '.'); dot > 0 {
		if tag, err := strconv.ParseUint(c.Name[dot+1:], 10, 16); err == nil && tag >= 1 && tag <= highestTag {
			byName = kernel.VLANConfig{Parent: c.Name[:dot], Tag: uint16(tag)}
		}
	}
	return c.vlan.over(byName)
}

// hasUnit reports whether a name is a driver's name followed by a number, as in epair3.
func hasUnit(name, driver string) bool {
	unit, found := strings.CutPrefix(name, driver)
	return found && unit != "" && strings.Trim(unit, digits) == ""
}

// nameWhenMade returns the name that a Create gives, or "" if the kernel picks the unit.
func (c *Command) nameWhenMade() string {
	switch {
	case c.wantedVLAN().Parent != "" && c.Name != vlanDriver:
		return c.Name
	case hasUnit(c.Name, "epair"):
		return c.Name + "a"
	case !strings.ContainsAny(c.Name, digits):
		return ""
	}
	return c.Name
}

const digits = "0123456789"

// missingError is the name of an interface that does not exist.
type missingError string

func (name missingError) Error() string { return "interface " + string(name) + " does not exist" }
