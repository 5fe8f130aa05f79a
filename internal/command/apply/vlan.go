package apply

// This file builds a vlan(4), and for two tags the vlan(4) below it.

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/ngbridge"
)

// circuitName returns the name that ifconfig gives the vlan(4) of a circuit, such as ix0.100.12.
func circuitName(circuit ngbridge.Circuit) string {
	return circuit.Trunk + strings.Replace(strings.TrimPrefix(circuit.String(), circuit.Trunk), ":", ".", 1)
}

func (r *run) buildVLAN(j *job) (err error) {
	circuit := j.want.Circuit
	outer := r.outer(circuit)
	config := kernel.VLANConfig{Parent: circuit.Trunk, Tag: circuit.Tags[0], Protocol: protocolOf(j.want)}
	if len(circuit.Tags) > 1 {
		if err := r.readyParent(outer, config); err != nil {
			return err
		}
		config = kernel.VLANConfig{Parent: outer.parent.name, Tag: circuit.Tags[1], Protocol: kernel.Dot1Q}
	}
	j.name, err = r.createVLAN(config, j.want.Interface)
	if err != nil {
		return err
	}
	r.names[j.name], j.mayHaveIPv6 = j, true
	j.index, err = r.kernel.Index(j.name)
	if err == nil {
		j.has.fib, err = r.kernel.FIB(j.name)
	}
	return err
}

// readyParent makes the vlan(4) of an outer tag. One that nothing uses is switched on, or replaced if it has the other protocol.
func (r *run) readyParent(outer *outerUse, config kernel.VLANConfig) (err error) {
	if outer.parent == nil {
		outer.parent = new(job)
	}
	parent := outer.parent
	if parent.name != "" && outer.parentProtocol != config.Protocol {
		if err := r.destroy(&parent.line); err != nil {
			return fmt.Errorf("destroying %s: %w", parent.name, err)
		}
		*parent = job{}
	}
	if parent.name == "" {
		parent.name, err = r.createVLAN(config, "")
		if err != nil {
			return err
		}
		r.names[parent.name], outer.parentProtocol = nil, config.Protocol
	}
	if outer.user != "" {
		return nil // If it is down, the operator has switched them off.
	}
	return r.setUp(parent, true)
}

// createVLAN makes a vlan(4) with its parent and tag in one call, so that a kill leaves it whole. It is named
// PARENT.TAG if that fits and is free, and otherwise vlanN. The caller will rename it to final, if that is set.
func (r *run) createVLAN(config kernel.VLANConfig, final string) (string, error) {
	// The kernel is not left to pick a unit, since it would make a second vlan0 beside one that was renamed to that.
	const units, mostTries = 1 << 15, 64
	name := fmt.Sprintf("%s.%d", config.Parent, config.Tag)
	unit := crc32.ChecksumIEEE([]byte(name))
	var err error = kernel.EEXIST
	for range mostTries {
		_, taken := r.names[name]
		if !taken && len(name) <= kernel.MaxName && (name == final || !r.wantedNames[name]) {
			_, err = r.kernel.CreateVLAN(name, config)
			if err == nil {
				return name, nil
			}
		}
		if !errors.Is(err, kernel.EEXIST) {
			break
		}
		name = fmt.Sprint("vlan", unit%units)
		unit++
	}
	if errors.Is(err, kernel.EINVAL) {
		err = fmt.Errorf("%w; if_vlan may not be loaded", err)
	}
	return "", fmt.Errorf("making VLAN %d on %s: %w", config.Tag, config.Parent, err)
}
