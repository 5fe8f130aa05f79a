package match

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Request is a selection as a user writes it.
type Request struct {
	Keys                                []string
	IPv4, IPv6, NoNetgraph              bool
	Interfaces, States, Nodes, Circuits []string
}

// Selection says whom a command is about. An entry or a subscriber must pass every field
// that is set, and passes a field by matching any of its values. The zero Selection is everybody.
type Selection struct {
	Keys           Keys
	NoIPv4, NoIPv6 bool
	States         []join.State
	Interfaces     Patterns
	Nodes          Patterns // Nodes match the name of a node, or its ID as eight hex digits.
	// Circuits each take in all that lies within them. Places are the other keys that were
	// given as circuits: the name of a trunk, or whatever else finds a subscriber.
	Circuits []Circuit
	Places   Keys
	// KeepsOthers makes a reading fetch all that the selection looks at, and leave nobody out.
	KeepsOthers bool
}

// Selection checks a request.
func (r *Request) Selection() (Selection, error) {
	s := Selection{NoIPv4: r.IPv6 && !r.IPv4, NoIPv6: r.IPv4 && !r.IPv6, Interfaces: r.Interfaces, Nodes: r.Nodes}
	var all []Key
	for _, text := range slices.Concat(r.Keys, r.Circuits) {
		k, err := Parse(text)
		if err != nil {
			return s, err
		}
		all = append(all, k)
	}
	keys, places := all[:len(r.Keys)], all[len(r.Keys):]
	for _, name := range r.States {
		state, err := join.ParseState(name)
		if err != nil {
			return s, err
		}
		s.States = append(s.States, state)
	}
	for _, k := range places {
		if k.Circuit != nil {
			s.Circuits = append(s.Circuits, *k.Circuit)
		} else if !k.IsIP() && k.MAC == "" && strings.Contains(k.Text, ":") && !strings.Contains(k.Text, " ") {
			return s, fmt.Errorf("%q is no circuit; write ix0, ix0:100 or ix0:100.12, with tags up to 4095", k.Text)
		}
	}
	s.Keys = NewKeys(keys)
	s.Places = NewKeys(slices.DeleteFunc(places, func(k Key) bool { return k.Circuit != nil }))
	if r.NoNetgraph && s.NeedsPorts() {
		return s, errors.New("--node and --circuit need netgraph, which --no-netgraph leaves out")
	}
	return s, nil
}

// Narrows reports whether the selection can leave anything out.
func (s *Selection) Narrows() bool {
	return s.NoIPv4 || s.NoIPv6 || len(s.Keys.keys)+len(s.Interfaces)+len(s.States) > 0 || s.NeedsPorts()
}

// NeedsPorts reports whether the selection cannot do without nodes and circuits.
func (s *Selection) NeedsPorts() bool { return len(s.Nodes) > 0 || s.HasCircuits() }

// HasCircuits reports whether any circuit was given.
func (s *Selection) HasCircuits() bool { return len(s.Circuits)+len(s.Places.keys) > 0 }

// Searches reports whether the selection can be judged only after a search of all subscribers.
func (s *Selection) Searches() bool {
	return !s.Keys.OnlyIPs() || len(s.Places.keys) > 0 || slices.ContainsFunc(s.Circuits, func(c Circuit) bool { return c.mayBeAddress() })
}

// Parts returns the parts of a reading that must be whole before the selection can be said to match no entry.
func (s *Selection) Parts() (parts part.Set) {
	if len(s.Nodes) > 0 {
		parts |= part.Graph
	}
	if s.HasCircuits() {
		parts |= part.Graph | part.Links
	}
	for _, k := range s.Keys.keys {
		if !k.NamesEntries() {
			parts |= k.Parts()
		}
	}
	return parts
}

// AdmitsEntry reports whether an entry passes the fields that look at nothing but it and its interface's name.
func (s *Selection) AdmitsEntry(row *join.Row) bool {
	// The peer of a session that has only IPv6 has no address, and counts as IPv6.
	if s.NoIPv4 && row.IP.Is4() || s.NoIPv6 && !row.IP.Is4() || len(s.States) > 0 && !slices.Contains(s.States, row.State) {
		return false
	}
	return s.admitsInterface(row.Interface)
}

func (s *Selection) admitsInterface(ifc *join.Interface) bool {
	return len(s.Interfaces) == 0 || ifc != nil && s.Interfaces.Match(string(ifc.Name))
}

// AdmitsPort reports whether a port, which may be nil, passes Nodes and Circuits.
func (s *Selection) AdmitsPort(port *ngbridge.Port) bool {
	return s.admitsNode(port) && (len(s.Circuits) == 0 || isWithin(s.Circuits, port))
}

func (s *Selection) admitsNode(port *ngbridge.Port) bool {
	return len(s.Nodes) == 0 || port != nil && s.Nodes.MatchNode(port.Node)
}

func isWithin(circuits []Circuit, port *ngbridge.Port) bool {
	return port != nil && slices.ContainsFunc(circuits, func(c Circuit) bool { return c.Holds(port.Circuit) })
}

// Patterns are names or shell globs.
type Patterns []string

// Match reports whether name is one of the patterns, or fits one as a glob.
func (p Patterns) Match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		// These are no paths, so a star must match a slash too.
		fits, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return fits || pattern == name
	})
}

// MatchNode reports whether a node, which may be nil, matches by name or ID.
func (p Patterns) MatchNode(n *ngbridge.Node) bool {
	return n != nil && (n.Name != "" && p.Match(n.Name) || slices.Contains(p, n.ID.String()))
}
