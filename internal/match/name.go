package match

import (
	"strings"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func innermost(tags []uint16) int {
	const noTag = -1
	if len(tags) == 0 {
		return noTag
	}
	return int(tags[len(tags)-1])
}

// eachWholeFit visits the keys that are a line's name, a word of its description, its MAC or its circuit.
func (x *Keys) eachWholeFit(line *join.Line, visit func(keyAt int, m Match)) {
	fit := func(name string, isDescription bool) {
		for _, at := range x.names[strings.ToLower(name)] {
			same, other := Exact, OtherCase
			if isDescription && x.keys[at].IsWholeCircuit() {
				same, other = Mention, MentionInOtherCase
			}
			if x.keys[at].Text == name {
				visit(at, Match{Line: line, Rank: same})
			} else {
				visit(at, Match{Line: line, Rank: other})
			}
		}
	}
	eachName(line, func(name string) { fit(name, false) })
	eachPart(line.Interface.Description(), func(part string) { fit(part, true) })
	if len(x.macs) > 0 {
		eachMAC(line, func(mac parse.MAC) {
			for _, at := range x.macs[string(mac)] {
				visit(at, Match{Line: line})
			}
		})
		for _, at := range x.macs[string(line.Interface.MAC)] {
			visit(at, Match{Line: line, Rank: OwnAddress, How: "the router's own MAC"})
		}
	}
	for _, at := range x.circuits[innermost(line.Port.Place().Tags)] {
		if !line.Infrastructure && x.keys[at].Circuit.Is(line.Port.Place()) {
			visit(at, Match{Line: line})
		}
	}
}

func eachName(line *join.Line, visit func(string)) {
	visit(string(line.Interface.Name))
	if n := line.Port.Node; n != nil {
		visit(n.Name)
		visit(n.ID.String())
		if n.Name == "" {
			visit(n.String())
		}
	}
}

// eachPart visits what a key can be of a description: the whole, or a word.
func eachPart(description string, visit func(string)) {
	visit(strings.TrimSpace(description))
	for word := range Words(description) {
		visit(word)
	}
}

// IsIn reports whether the key is a description or a word of it, in the same case.
func (k *Key) IsIn(description string) (is bool) {
	if strings.Contains(description, k.Text) {
		eachPart(description, func(part string) { is = is || part == k.Text })
	}
	return is
}

// eachMAC visits the MACs of other machines. The router's own is often the same on every interface.
func eachMAC(line *join.Line, visit func(parse.MAC)) {
	for i := range line.Entries {
		if row := &line.Entries[i]; len(row.MAC) > 0 && row.State != join.StateLocal {
			visit(row.MAC)
		}
	}
	for word := range Words(line.Interface.Description()) {
		if mac := MACOf(word); mac != nil {
			visit(mac)
		}
	}
}

// partialFit says how a key that is no address or whole MAC fits a line, short of fitting it as a whole.
func (k *Key) partialFit(line *join.Line) Match {
	m := Match{Line: line, Rank: NoFit}
	switch circuit := line.Port.Place(); {
	case !line.Infrastructure && k.Circuit.Holds(circuit):
		m.Rank = Within
	case !line.Infrastructure && passes(line, k.Text):
		m.Rank, m.How = Within, "the node "+k.Text+" on its path"
	case k.Circuit.Is(circuit):
		m.Rank, m.How = Unserved, "its circuit, which has no subscriber"
	case k.MAC != "":
		eachMAC(line, func(mac parse.MAC) {
			if m.Rank == NoFit && k.MAC.In(mac) {
				m.Rank, m.How = PartOfMAC, "a part of the MAC "+mac.String()
			}
		})
	}
	return m
}

// passes reports whether a line's frames go through the node with a name.
func passes(line *join.Line, name string) bool {
	for step := range line.Port.Path() {
		if step.Node != nil && step.Node.Name == name {
			return true
		}
	}
	return false
}
