package iface

// This file plans a batch. It follows each interface through the names that the
// batch gives it, and finds it in a kernel where some or all of the batch may have run before.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// target is one interface of a batch, with all that the batch does to it.
type target struct {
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

// plannedVLAN holds a parent by its target, since the batch may rename that too.
type plannedVLAN struct {
	parent *target
	tag    uint16
}

func (t *target) lastName() string { return t.names[len(t.names)-1] }

// foundName returns the interface's name when this run began, or else its first name.
func (t *target) foundName() string { return t.names[max(t.found, 0)] }

// firstName returns the name that the batch first uses for the interface.
func (t *target) firstName() string {
	if t.creation != nil {
		return t.creation.Name
	}
	return t.names[0]
}

// line is a command with the interface that it is about.
type line struct {
	*Command
	target *target
	// nameIndex is the index in target.names of the name that the command uses.
	nameIndex int
	// byCircuit is the interface that had the line's circuit when the run began, and
	// refusal says why the circuit cannot be used. Both are nil for a line with a name.
	byCircuit *join.Interface
	refusal   error
}

// plan is the lines of a batch, each tied to its interface.
type plan struct {
	lines []line
	// holders has the target that each name belongs to after the lines so far.
	holders map[string]*target
	// freedBy has the target that last gave up each name, by a destroy or a rename.
	freedBy map[string]*target
	// initial has the interfaces that the batch does not create, by their first names.
	initial map[string]*target
	// givenTags has every tag that the batch gives to a VLAN.
	givenTags map[uint16]bool
}

func newPlan() *plan {
	return &plan{holders: map[string]*target{}, freedBy: map[string]*target{}, initial: map[string]*target{}, givenTags: map[uint16]bool{}}
}

// addDefaults completes the goals, once all lines are added.
func (p *plan) addDefaults() {
	for _, t := range p.holders {
		if t.remade {
			t.goal.addDefaults()
		}
	}
}

// holder returns the target that has a name now, and adds one if there is none.
func (p *plan) holder(name string) *target {
	if p.holders[name] == nil {
		p.holders[name] = &target{names: []string{name}, goal: newGoal()}
		p.initial[name] = cmp.Or(p.initial[name], p.holders[name])
	}
	return p.holders[name]
}

// byFirstName returns the target that had a name before the first line, whatever it is called now.
func (p *plan) byFirstName(name string) *target {
	if t := p.initial[name]; t != nil {
		return t
	}
	return p.holder(name)
}

// assignName makes a name the interface's latest.
func (p *plan) assignName(t *target, name string) {
	t.names = append(t.names, name)
	if name != "" {
		p.holders[name] = t
		t.remade = t.creation != nil && p.freedBy[name] != nil && p.freedBy[name] != t
	}
}

// releaseName takes an interface's latest name away from it.
func (p *plan) releaseName(t *target) {
	delete(p.holders, t.lastName())
	p.freedBy[t.lastName()] = t
}

func (p *plan) add(c *Command) *line {
	var t *target
	if c.Verb == Create {
		t = &target{goal: newGoal(), creation: c}
		p.assignName(t, c.nameWhenMade())
		if vlan := vlanStep(c.wantedVLAN()); vlan.Parent != "" {
			vlan.addTo(t.goal)
			p.addVLAN(t, &vlan)
		}
	} else {
		t = p.holder(c.Name)
	}
	p.lines = append(p.lines, line{Command: c, target: t, nameIndex: len(t.names) - 1})
	if c.Verb == Destroy {
		t.destroyed = true
		p.releaseName(t)
	}
	for _, s := range c.steps {
		s.addTo(t.goal)
		switch s := s.(type) {
		case renameStep:
			p.releaseName(t)
			p.assignName(t, string(s))
		case *vlanStep:
			p.addVLAN(t, s)
		}
	}
	return &p.lines[len(p.lines)-1]
}

func (p *plan) addVLAN(t *target, s *vlanStep) {
	planned := plannedVLAN{tag: t.goal.vlan.Tag}
	if s.Parent != "" {
		planned.parent = p.holder(s.Parent)
	} else if len(t.vlans) > 0 {
		planned.parent = t.vlans[len(t.vlans)-1].parent
	}
	t.vlans = append(t.vlans, planned)
	p.givenTags[planned.tag] = true
}

// search looks for an interface under each of its names. It must run before the
// batch changes anything. A nil target is the parent of a VLAN that is given none.
func (p *plan) search(e *Editor, t *target) error {
	if t == nil || t.searched {
		return nil
	}
	t.searched, t.found = true, notFound
	for _, vlan := range t.vlans {
		if err := p.search(e, vlan.parent); err != nil {
			return err
		}
	}
	for i, name := range t.names {
		if name == "" || !e.exists(name) {
			continue
		}
		// In "destroy a" and "set b name a", a second run finds the former b as a, and must not destroy it.
		if successor := p.holders[name]; successor != nil && successor != t {
			if err := p.search(e, successor); err != nil {
				return err
			}
			if successor.tookOver(name) {
				t.superseded = true
				continue
			}
		}
		if t.creation != nil && t.destroyed {
			return nil // A finished run would have destroyed it, so the batch may not have made this one.
		}
		return t.foundAs(e, i)
	}
	return nil
}

// tookOver reports whether an earlier run gave the interface a name that another one had.
func (t *target) tookOver(name string) bool {
	return t.found != notFound && t.foundName() == name && (t.found > 0 || t.remade)
}

// foundAs records that the kernel has an interface with the ith name.
func (t *target) foundAs(e *Editor, i int) error {
	if t.remade {
		// Unless this is what the batch makes, it is the old interface that the batch replaces.
		if met, err := t.meetsGoalAs(e, t.names[i]); !met {
			return err
		}
	}
	t.found, t.unproved = i, i > 0 && !t.wasRenamedTo(e, t.names[i])
	return nil
}

// meetsGoalAs reports whether the interface with a name is as the whole batch would leave this one.
func (t *target) meetsGoalAs(e *Editor, name string) (bool, error) {
	if t.destroyed || name != t.lastName() {
		return false, nil
	}
	wanted := *t.goal
	if wanted.vlan != nil && wanted.vlan.Parent != "" {
		vlan := *wanted.vlan
		vlan.Parent = t.vlans[len(t.vlans)-1].parent.foundName()
		wanted.vlan = &vlan
	}
	return e.meets(name, &wanted)
}

// plansVLAN reports whether the batch gives the interface a tag and a parent at some point.
func (t *target) plansVLAN(have kernel.VLANConfig) bool {
	return slices.ContainsFunc(t.vlans, func(vlan plannedVLAN) bool {
		return vlan.tag == have.Tag && vlan.parent != nil && slices.Contains(vlan.parent.names, have.Parent)
	})
}

// wasRenamedTo looks for proof that the interface with a later name is this one.
// The kernel does remember an interface's first name, but asking for it can panic it.
func (t *target) wasRenamedTo(e *Editor, name string) bool {
	if vlan, err := e.readVLAN(name); err == nil {
		return t.plansVLAN(vlan)
	}
	if t.creation != nil {
		ifc, err := e.kernel.ProbeByName(name)
		return err == nil && ifc.Type == parse.IfBridge && strings.TrimRight(t.creation.Name, digits) == "bridge"
	}
	// A netgraph node keeps the name that its interface was made with.
	kind := ngbridge.TypeIface
	if strings.HasPrefix(t.names[0], "ngeth") {
		kind = ngbridge.TypeEiface
	}
	return (hasUnit(t.names[0], "ng") || hasUnit(t.names[0], "ngeth")) && e.nodeMade(ngbridge.Address{Name: t.names[0]}, kind, name)
}
