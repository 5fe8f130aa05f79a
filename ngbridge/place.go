package ngbridge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// OuterTag is a trunk and the outermost VLAN on it, which usually stands for one access switch.
type OuterTag struct {
	// Trunk is empty if the place is not known.
	Trunk string
	// Tag means nothing unless Tagged is set.
	Tag    uint16
	Tagged bool
}

// OuterTag returns the tag that a port is under, or was under before it was unplugged.
func (p *Port) OuterTag() OuterTag {
	place := p.Place()
	if !place.Known() || len(place.Tags) == 0 {
		return OuterTag{Trunk: place.Trunk}
	}
	return OuterTag{Trunk: place.Trunk, Tag: place.Tags[0], Tagged: true}
}

// String returns the form ix0:100, or the trunk alone if there is no tag.
func (t OuterTag) String() string {
	if !t.Tagged {
		return t.Trunk
	}
	return Circuit{Trunk: t.Trunk, Tags: []uint16{t.Tag}}.String()
}

// UnfilteredHook is a hook of an ng_vlan node that has no tag, and so carries nothing.
type UnfilteredHook struct {
	Node *Node
	Name string
}

// Fault says what is wrong with the hook.
func (h UnfilteredHook) Fault() string {
	return fmt.Sprintf("hook %s of vlan node %v has no filter", h.Name, h.Node)
}

// usualPrefixes are what operators put before a tag to name its hook.
var usualPrefixes = []string{"vlan", "vlan_", "vlan-", "vid", "v"}

// unfiltered returns the way through a hook of an ng_vlan node that has no filter. It
// leads nowhere, and its circuit is where it would lead.
func (g *Graph) unfiltered(n *Node, hook string) way {
	end := &UnfilteredHook{n, hook}
	w := way{note: end.Fault(), extra: &wayExtra{unfiltered: end}}
	below := g.down(n, hookDownstream)
	if below.end != endTrunk && below.end != endNowhere {
		return w
	}
	w.circuit, w.placeEnds = below.circuit, below.placeEnds
	if rotations := below.extras().rotations; len(rotations) > 0 {
		w.circuit.Tags, w.placeEnds = w.circuit.Tags[:rotations[0].below], true
	}
	tag, plain := g.tagInName(n, hook)
	if !plain {
		w.placeEnds = true
	}
	return g.tagged(w, tag)
}

// tagInName returns the tag that a hook is named for. The node's other hooks with
// the same prefix must all be named for theirs. If it has none, the prefix must be a usual one.
func (g *Graph) tagInName(n *Node, hook string) (tag uint16, plain bool) {
	t := n.ensureState()
	if t.namesTags == nil {
		t.namesTags = map[string]bool{}
		for other, filter := range t.filters {
			prefix, named := splitHookName(other)
			soFar, seen := t.namesTags[prefix]
			t.namesTags[prefix] = named == filter && (soFar || !seen)
		}
	}
	prefix, tag := splitHookName(hook)
	plain, seen := t.namesTags[prefix]
	return tag, tag != 0 && (plain || !seen && slices.Contains(usualPrefixes, prefix))
}

// splitHookName parts a name from the number that ends it, which is zero unless it can be a tag.
func splitHookName(hook string) (prefix string, tag uint16) {
	const tagBits = 12
	prefix = strings.TrimRight(hook, "0123456789")
	number, err := strconv.ParseUint(hook[len(prefix):], 10, tagBits)
	if err != nil {
		return prefix, 0
	}
	return prefix, uint16(number)
}
