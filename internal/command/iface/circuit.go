package iface

// This file finds the interface that a circuit stands for, where no interface has that name.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

var errNoSuchCircuit = errors.New("no interface has that name or that circuit")

// wholeCircuit returns the circuit that a word spells, or nil. A trunk alone is
// none, and nor is a lone tag, which may as well be an account.
func wholeCircuit(word string) *match.Circuit {
	key, err := match.Parse(word)
	if err != nil || key.Circuit == nil || len(key.Circuit.Tags) == 0 || key.Circuit.IsLoneTag() {
		return nil
	}
	return key.Circuit
}

// checkNameOrCircuit is checkName where a circuit will do, which can be longer than any name.
func checkNameOrCircuit(word string) error {
	if err := checkName(word); err != nil && wholeCircuit(word) == nil {
		return err
	}
	return nil
}

// circuitIndex has the interfaces of one reading by their tags.
type circuitIndex struct {
	byTags map[string][]router.Subscriber
	// gap says why the reading may lack some circuits.
	gap error
}

func newCircuitIndex(snap *router.Snapshot) *circuitIndex {
	x := &circuitIndex{byTags: map[string][]router.Subscriber{}, gap: snap.Gaps.Reason(part.Interfaces | part.Circuits)}
	for sub := range snap.EveryInterface() {
		tags := ngbridge.Circuit{Tags: sub.Port.Circuit.Tags}.String()
		x.byTags[tags] = append(x.byTags[tags], sub)
	}
	return x
}

// find returns the one interface that has a whole circuit, or says why none can be taken for it.
func (x *circuitIndex) find(word string) (*join.Interface, error) {
	circuit := wholeCircuit(word)
	var found []router.Subscriber
	for _, sub := range x.byTags[ngbridge.Circuit{Tags: circuit.Tags}.String()] {
		if circuit.Is(sub.Port.Circuit) {
			found = append(found, sub)
		}
	}
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("%s is the circuit of %d interfaces: %s; give a name, or a circuit that only one has", word, len(found), listSome(found))
	case len(found) == 1 && found[0].Session():
		return nil, fmt.Errorf("%s carries the PPP session %s, and may carry another at any moment; give the name", word, found[0].Interface.Name)
	case len(found) == 1 && found[0].Port.Certainty != ngbridge.Confirmed:
		return nil, fmt.Errorf("%s may be the circuit of %s (%s); give the name", word, found[0].Interface.Name, found[0].Port.Note)
	case x.gap != nil:
		return nil, fmt.Errorf("%s is no interface's name, and not all circuits are known: %w", word, x.gap)
	case len(found) == 0:
		return nil, fmt.Errorf("%s: %w", word, errNoSuchCircuit)
	}
	return found[0].Interface, nil
}

func listSome(subscribers []router.Subscriber) string {
	const most = 4
	var names []string
	for _, sub := range subscribers {
		if len(names) == most {
			return strings.Join(names, ", ") + " and more"
		}
		names = append(names, fmt.Sprintf("%s on %v", sub.Interface.Name, sub.Port.Circuit))
	}
	return strings.Join(names, ", ")
}

// applyTo carries a command out only if its name still belongs to the interface that a reading found.
func (e *Editor) applyTo(ifc *join.Interface, c *Command) error {
	now, err := e.kernel.ProbeByName(c.Name)
	if err != nil {
		return e.explain(c.Name, "reading it", err)
	}
	if now.Index != ifc.Index || now.Epoch != ifc.Epoch {
		return fmt.Errorf("%s is not the interface that had the circuit %v", c.Name, ifc.Port.Circuit)
	}
	return e.applyByName(c)
}

// applyByCircuit carries out a command whose name is a whole circuit.
func (e *Editor) applyByCircuit(c Command) error {
	snap, err := e.readAll()
	if err != nil {
		return err
	}
	ifc, err := newCircuitIndex(snap).find(c.Name)
	if err != nil {
		return err
	}
	c.Name = string(ifc.Name)
	return e.applyTo(ifc, &c)
}

// usesCircuit reports whether a line's name is a whole circuit that neither the kernel nor an earlier line has as a name.
func (l line) usesCircuit() bool {
	t := l.target
	return l.nameIndex == 0 && t.creation == nil && t.found != 0 && !t.superseded && wholeCircuit(l.Name) != nil
}

// withCircuits returns a new plan, in which each circuit is replaced by the name that its
// interface has at that line. So lines by name and by circuit are judged together, and a
// circuit follows its interface through renames. The plan p must have been searched.
func (p *plan) withCircuits(circuits *circuitIndex) *plan {
	// An earlier run may have renamed an interface, which the batch then knows by another name than the reading.
	firstNames := map[string]string{}
	for _, l := range p.lines {
		if t := l.target; t.found > 0 && t.creation == nil && l.nameIndex == 0 && !l.usesCircuit() {
			firstNames[t.foundName()] = t.names[0]
		}
	}
	next := newPlan()
	for _, l := range p.lines {
		if !l.usesCircuit() {
			next.add(l.Command)
			continue
		}
		c := *l.Command
		ifc, err := circuits.find(c.Name)
		if err == nil {
			name := string(ifc.Name)
			switch t := next.byFirstName(cmp.Or(firstNames[name], name)); {
			case t.destroyed:
				err = fmt.Errorf("%s is the circuit of %s, which an earlier line destroys", c.Name, name)
			case ifc.Type == parse.IfVLAN && slices.ContainsFunc(ifc.Port.Circuit.Tags, func(tag uint16) bool { return p.givenTags[tag] }):
				err = fmt.Errorf("the batch gives a tag of %s to a VLAN, so a second run could take another interface for it; give the name", c.Name)
			default:
				c.Name = t.lastName()
			}
		}
		added := next.add(&c)
		added.byCircuit, added.refusal = ifc, err
	}
	next.addDefaults()
	return next
}
