package ngbridge

import (
	"slices"
	"strconv"
)

// Circuit is the bottom interface that frames leave by, and the VLAN tags that
// they then carry, outermost first. The zero Circuit is an unknown one.
type Circuit struct {
	Trunk string
	Tags  []uint16
}

// Known reports whether there is a circuit.
func (c Circuit) Known() bool { return c.Trunk != "" }

// Equal reports whether two circuits are the same, or both unknown.
func (c Circuit) Equal(other Circuit) bool {
	return c.Trunk == other.Trunk && slices.Equal(c.Tags, other.Tags)
}

// AppendTo appends the circuit in the form ix0:100.12.
func (c Circuit) AppendTo(b []byte) []byte {
	b = append(b, c.Trunk...)
	separator := byte(':')
	for _, tag := range c.Tags {
		b, separator = strconv.AppendUint(append(b, separator), uint64(tag), 10), '.'
	}
	return b
}

func (c Circuit) String() string { return string(c.AppendTo(nil)) }
