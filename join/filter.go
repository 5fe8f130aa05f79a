package join

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Filter selects rows. A row must pass every field that is set, and passes a
// field by matching any of its values.
type Filter struct {
	NoIPv4, NoIPv6 bool
	Targets        Targets
	Interfaces     Patterns
	States         []State
	Nodes          Patterns // Nodes match the name of a node, or its ID as eight hex digits.
	Circuits       []CircuitPattern
}

// Match reports whether a row passes the whole filter.
func (f *Filter) Match(row *Row) bool {
	return row != nil && f.admitsAddress(row.IP, row.MAC) && f.admitsRow(row) && f.MatchPort(row.Port)
}

// MatchAddress reports whether an entry can pass the filter, going by its address and MAC alone.
func (f *Filter) MatchAddress(ip netip.Addr, mac parse.MAC) bool {
	return f != nil && f.admitsAddress(ip, mac)
}

// admitsAddress is the part that needs no interface, and so is tried first.
func (f *Filter) admitsAddress(ip netip.Addr, mac parse.MAC) bool {
	if f.Targets.only.IsValid() && ip != f.Targets.only || f.NoIPv4 && ip.Is4() || f.NoIPv6 && ip.Is6() {
		return false
	}
	return f.Targets.Empty() || f.Targets.match(ip, mac, func(string) bool { return true })
}

func (f *Filter) admitsRow(row *Row) bool {
	if len(f.States) > 0 && !slices.Contains(f.States, row.State) {
		return false
	}
	if len(f.Interfaces) > 0 && (row.Interface == nil || !f.Interfaces.Match(string(row.Interface.Name))) {
		return false
	}
	return f.Targets.Empty() || f.Targets.match(row.IP, row.MAC, func(zone string) bool {
		return zone == string(row.InterfaceName()) || zone == strconv.Itoa(int(row.Index))
	})
}

// NeedsPorts reports whether the filter looks at nodes or circuits.
func (f *Filter) NeedsPorts() bool { return len(f.Nodes)+len(f.Circuits) > 0 }

// MatchPort reports whether a port, which may be nil, passes Nodes and Circuits.
func (f *Filter) MatchPort(port *ngbridge.Port) bool {
	if port == nil {
		return !f.NeedsPorts()
	}
	if len(f.Nodes) > 0 && !f.Nodes.MatchNode(port.Node) {
		return false
	}
	return len(f.Circuits) == 0 || slices.ContainsFunc(f.Circuits, func(p CircuitPattern) bool { return p.Match(port.Circuit) })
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

// CircuitPattern matches a circuit and all that lie within it.
type CircuitPattern ngbridge.Circuit

// ParseCircuitPattern reads ix0, ix0:100 or ix0:100.12. A trunk whose own name
// has a colon needs the last colon even with no tags.
func ParseCircuitPattern(text string) (CircuitPattern, error) {
	p, tags := CircuitPattern{Trunk: text}, ""
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		p.Trunk, tags = text[:colon], text[colon+1:]
	}
	valid := p.Trunk != ""
	if tags != "" {
		for word := range strings.SplitSeq(tags, ".") {
			const tagBits = 12
			tag, err := strconv.ParseUint(word, 10, tagBits)
			p.Tags, valid = append(p.Tags, uint16(tag)), valid && err == nil
		}
	}
	if !valid {
		return CircuitPattern{}, fmt.Errorf("%q is no circuit; write ix0, ix0:100 or ix0:100.12, with tags up to 4095", text)
	}
	return p, nil
}

// Match reports whether c is on the pattern's trunk and starts with its tags.
func (p CircuitPattern) Match(c ngbridge.Circuit) bool {
	return c.Trunk == p.Trunk && len(c.Tags) >= len(p.Tags) && slices.Equal(c.Tags[:len(p.Tags)], p.Tags)
}
