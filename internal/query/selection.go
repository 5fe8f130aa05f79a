package query

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
)

// Selection is a filter as a user writes it.
type Selection struct {
	Args       []string
	IPv4       bool
	IPv6       bool
	Interfaces []string
	States     []string
	Nodes      []string
	Circuits   []string
	NoNetgraph bool
}

// Filter checks the selection and returns its filter.
func (s *Selection) Filter() (join.Filter, error) {
	f := join.Filter{NoIPv4: s.IPv6 && !s.IPv4, NoIPv6: s.IPv4 && !s.IPv6, Interfaces: s.Interfaces, Nodes: s.Nodes}
	for _, arg := range s.Args {
		if err := f.Targets.Add(strings.TrimSpace(arg)); err != nil {
			return f, err
		}
	}
	for _, name := range s.States {
		state, err := join.ParseState(name)
		if err != nil {
			return f, err
		}
		f.States = append(f.States, state)
	}
	for _, text := range s.Circuits {
		pattern, err := join.ParseCircuitPattern(text)
		if err != nil {
			return f, err
		}
		f.Circuits = append(f.Circuits, pattern)
	}
	if s.NoNetgraph && f.NeedsPorts() {
		return f, errors.New("--node and --circuit need netgraph, which --no-netgraph leaves out")
	}
	return f, nil
}

// Narrows reports whether the selection can leave anything out.
func (s *Selection) Narrows() bool {
	return s.IPv4 != s.IPv6 || len(s.Args)+len(s.Interfaces)+len(s.States)+len(s.Nodes)+len(s.Circuits) > 0
}

// OthersStates are those of the rows that show another machine, which is all that
// diff and check look at. With a /30 to each subscriber, that is half the table.
func OthersStates() (states []join.State) {
	for state := range join.StatePeer + 1 {
		if state != join.StateLocal && state != join.StateIncomplete {
			states = append(states, state)
		}
	}
	return states
}

// DemandsOf returns what a snapshot must have for a filter to be judged on it.
// Without that, an empty result would wrongly say that nothing matches. A circuit
// needs no graph, since a vlan(4) has one without; see [PartsOf].
func DemandsOf(f *join.Filter) (demands []Demand) {
	if len(f.Interfaces) > 0 || f.NeedsPorts() {
		demands = append(demands, Demand{Present: part.Interfaces, Purpose: "cannot filter by interface, node or circuit"})
	}
	if len(f.Nodes) > 0 {
		demands = append(demands, Demand{Present: part.Graph, Purpose: "cannot filter by node"})
	}
	return demands
}

// PartsOf returns the parts that must be whole before a filter can be said to match nothing.
func PartsOf(f *join.Filter) (parts part.Set) {
	if len(f.Nodes) > 0 {
		parts |= part.Graph
	}
	if len(f.Circuits) > 0 {
		parts |= part.Graph | part.Links
	}
	return parts
}

// TableOf returns the neighbor table that the entry of an address would be in.
func TableOf(ip netip.Addr) part.Set {
	if ip.Is4() {
		return part.ARP
	}
	return part.NDP
}
