package iface

// This file follows each interface through the names that a batch gives it, and
// finds it in a kernel where the batch may have run before, wholly or in part.

import (
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// history is what a batch does to one interface.
type history struct {
	// names are the interface's names in order. The first is empty if the kernel picks it.
	names []string
	goal  *goal
	// creation is the command that makes the interface, if the batch has one.
	creation *Command
	// remade says that the interface is created, and ends with a name that the batch took from another.
	remade    bool
	destroyed bool
	// vlans are the tags and parents that the batch gives the interface in turn.
	vlans []plannedVLAN

	// found is the index in names of the name that the interface had when this run
	// began, or notFound. It is valid once searched is set.
	found    int
	searched bool
	// unproved says that the interface was found under a later name, and that
	// nothing shows it ever to have had the first.
	unproved bool
	// superseded says that an earlier run gave one of the names to another interface.
	superseded bool
}

const notFound = -1

// plannedVLAN holds a parent by its history, since the batch may rename that too.
type plannedVLAN struct {
	parent *history
	tag    uint16
}

func (h *history) lastName() string { return h.names[len(h.names)-1] }

// foundName returns the interface's name when this run began, or else its first name.
func (h *history) foundName() string { return h.names[max(h.found, 0)] }

// origin returns the name by which the batch first speaks of the interface.
func (h *history) origin() string {
	if h.creation != nil {
		return h.creation.Name
	}
	return h.names[0]
}

// line is a command with its place in a history.
type line struct {
	*Command
	history *history
	// nameIndex is the index in history.names of the name that the command uses.
	nameIndex int
}

// plan is a batch, sorted by interface.
type plan struct {
	lines []line
	// holders has the history that each name belongs to after the lines so far.
	holders map[string]*history
	// freedBy has the history that last gave up each name, by a destroy or a rename.
	freedBy map[string]*history
}

func newPlan(commands []Command) *plan {
	p := &plan{holders: map[string]*history{}, freedBy: map[string]*history{}}
	for i := range commands {
		p.add(&commands[i])
	}
	for _, h := range p.holders {
		if h.remade {
			h.goal.addDefaults()
		}
	}
	return p
}

// holder returns the history that has a name now, and starts one if there is none.
func (p *plan) holder(name string) *history {
	if p.holders[name] == nil {
		p.holders[name] = &history{names: []string{name}, goal: newGoal()}
	}
	return p.holders[name]
}

// give makes a name the interface's latest.
func (p *plan) give(h *history, name string) {
	h.names = append(h.names, name)
	if name != "" {
		p.holders[name] = h
		h.remade = h.creation != nil && p.freedBy[name] != nil && p.freedBy[name] != h
	}
}

// free takes an interface's latest name away from it.
func (p *plan) free(h *history) {
	delete(p.holders, h.lastName())
	p.freedBy[h.lastName()] = h
}

func (p *plan) add(c *Command) {
	var h *history
	if c.Verb == Create {
		h = p.addCreation(c)
	} else {
		h = p.holder(c.Name)
	}
	p.lines = append(p.lines, line{c, h, len(h.names) - 1})
	if c.Verb == Destroy {
		h.destroyed = true
		p.free(h)
	}
	for _, s := range c.steps {
		switch s.addTo(h.goal); s := s.(type) {
		case renameStep:
			p.free(h)
			p.give(h, string(s))
		case *vlanStep:
			p.addVLAN(h, s)
		}
	}
}

func (p *plan) addCreation(c *Command) *history {
	name := c.nameWhenMade()
	h := &history{goal: newGoal(), creation: c}
	p.give(h, name)
	if vlan := vlanStep(c.wantedVLAN()); vlan.Parent != "" {
		vlan.addTo(h.goal)
		p.addVLAN(h, &vlan)
	}
	return h
}

func (p *plan) addVLAN(h *history, s *vlanStep) {
	planned := plannedVLAN{tag: h.goal.vlan.Tag}
	if s.Parent != "" {
		planned.parent = p.holder(s.Parent)
	} else if len(h.vlans) > 0 {
		planned.parent = h.vlans[len(h.vlans)-1].parent
	}
	h.vlans = append(h.vlans, planned)
}

// search looks for an interface under each of its names. It must run before the
// batch changes anything.
func (p *plan) search(e *Editor, h *history) error {
	if h.searched {
		return nil
	}
	h.searched, h.found = true, notFound
	for _, vlan := range h.vlans {
		if vlan.parent != nil {
			if err := p.search(e, vlan.parent); err != nil {
				return err
			}
		}
	}
	for i, name := range h.names {
		if name == "" || !e.exists(name) {
			continue
		}
		// In "destroy a" and "set b name a", the a that an earlier run left is not the one to destroy.
		if heir := p.holders[name]; heir != nil && heir != h {
			if err := p.search(e, heir); err != nil {
				return err
			}
			if heir.isHeirTo(name) {
				h.superseded = true
				continue
			}
		}
		if h.creation != nil && h.destroyed {
			return nil // A whole run does not leave this interface behind, so this one may be somebody else's.
		}
		return h.foundAs(e, i)
	}
	return nil
}

// isHeirTo reports whether an earlier run gave the interface a name that was another's.
func (h *history) isHeirTo(name string) bool {
	return h.found != notFound && h.foundName() == name && (h.found > 0 || h.remade)
}

// foundAs records that the kernel has an interface with the ith name.
func (h *history) foundAs(e *Editor, i int) error {
	if h.remade {
		// Unless this is what the batch makes, it is the old interface that the batch replaces.
		if met, err := h.isMetAs(e, h.names[i]); !met {
			return err
		}
	}
	h.found, h.unproved = i, i > 0 && !h.wasRenamedTo(e, h.names[i])
	return nil
}

// isMetAs reports whether the interface with a name is as the whole batch would leave this one.
func (h *history) isMetAs(e *Editor, name string) (bool, error) {
	if h.destroyed || name != h.lastName() {
		return false, nil
	}
	wanted := *h.goal
	if wanted.vlan != nil && wanted.vlan.Parent != "" {
		vlan := *wanted.vlan
		vlan.Parent = h.vlans[len(h.vlans)-1].parent.foundName()
		wanted.vlan = &vlan
	}
	return e.meets(name, &wanted)
}

// hasHad reports whether the batch gives the interface a tag and a parent at some point.
func (h *history) hasHad(have kernel.VLANConfig) bool {
	return slices.ContainsFunc(h.vlans, func(vlan plannedVLAN) bool {
		return vlan.tag == have.Tag && vlan.parent != nil && slices.Contains(vlan.parent.names, have.Parent)
	})
}

// wasRenamedTo looks for proof that the interface with a later name is this one.
// The kernel does remember an interface's first name, but asking for it can panic it.
func (h *history) wasRenamedTo(e *Editor, name string) bool {
	if vlan, err := e.readVLAN(name); err == nil {
		return h.hasHad(vlan)
	}
	if h.creation != nil {
		ifc, err := e.kernel.ProbeByName(name)
		return err == nil && ifc.Type == parse.IfBridge && strings.TrimRight(h.creation.Name, digits) == "bridge"
	}
	// A netgraph node keeps the name that its interface was made with.
	kind := ngbridge.TypeIface
	if strings.HasPrefix(h.names[0], "ngeth") {
		kind = ngbridge.TypeEiface
	}
	return (hasUnit(h.names[0], "ng") || hasUnit(h.names[0], "ngeth")) && e.nodeMade(ngbridge.Address{Name: h.names[0]}, kind, name)
}
