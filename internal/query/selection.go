package query

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/source"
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

func (s *Selection) narrows() bool {
	return s.IPv4 != s.IPv6 || len(s.Args)+len(s.Interfaces)+len(s.States)+len(s.Nodes)+len(s.Circuits) > 0
}

// need returns no more than the filter could match.
func (s *Selection) need(f *join.Filter) source.Need {
	ipv4, ipv6 := f.Targets.Families()
	need := source.Need{IPv4: ipv4 && !f.NoIPv4, IPv6: ipv6 && !f.NoIPv6, Addresses: true, Netgraph: !s.NoNetgraph}
	if len(s.Interfaces) == 1 && !strings.ContainsAny(s.Interfaces[0], `*?[\`) {
		need.Interface = s.Interfaces[0]
	}
	return need
}

// othersStates are those of the rows that show another machine, which is all that
// diff and check look at. With a /30 to each subscriber, that is half the table.
func othersStates() (states []join.State) {
	for state := range join.StatePeer + 1 {
		if state != join.StateLocal && state != join.StateIncomplete {
			states = append(states, state)
		}
	}
	return states
}

// answerable refuses a filter that the reading cannot judge, since an empty
// result would say that nothing matches.
func answerable(reading *source.Reading, f *join.Filter) error {
	switch {
	case reading.Interfaces == nil && (len(f.Interfaces) > 0 || f.NeedsPorts()):
		return fmt.Errorf("%s has no interface list, which this filter needs", reading.Name)
	case reading.NoNetgraph != "" && len(f.Nodes) > 0:
		return fmt.Errorf("cannot filter by node: %s", reading.NoNetgraph)
	case reading.NoNetgraph != "" && len(f.Circuits) > 0:
		return fmt.Errorf("cannot filter by circuit: %s", reading.NoNetgraph)
	}
	return nil
}
