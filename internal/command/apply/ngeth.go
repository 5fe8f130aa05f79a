package apply

// This file builds, moves and removes an ngeth with its ng_car:
//
//	ng_vlan ─ lower [car] upper ─ ether [eiface]
//
// No frame passes before the ng_vlan has a filter for the hook, so the filter comes last.

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

const (
	typeCar ngbridge.NodeType = "car"

	hookLower, hookUpper, hookOrphans = "lower", "upper", "orphans" // These are of ng_ether, and the first two also of ng_car.
	hookDownstream, hookNomatch       = "downstream", "nomatch"     // These are of ng_vlan.
	hookEther                         = "ether"                     // This is of ng_eiface.
)

func at(id ngbridge.ID) ngbridge.Address { return ngbridge.Address{ID: id} }

func lineOf(sub *router.Subscriber) line {
	l := line{name: string(sub.Interface.Name), index: sub.Interface.Index}
	for own := range sub.Interface.Addresses() {
		l.mayHaveIPv6 = l.mayHaveIPv6 || own.Prefix.Addr().Is6()
	}
	if node := sub.Port.Node; node != nil && node.Type == ngbridge.TypeEiface {
		l.eiface, l.nodeName, l.isMarked = node.ID, node.Name, strings.HasPrefix(node.Name, markPrefix)
		for step := range sub.Port.Path() {
			if step.Node != nil && step.Node.ID != l.eiface {
				if step.Node.Type == typeCar {
					l.car = step.Node.ID
				}
				break
			}
		}
	}
	return l
}

// foot returns the hook by which a line is connected to its ng_vlan.
func (l *line) foot() (ngbridge.ID, string) {
	if l.car != 0 {
		return l.car, hookLower
	}
	return l.eiface, hookEther
}

func (r *run) buildNgeth(j *job) error {
	place, err := r.openSlot(j.want)
	if err != nil {
		return err
	}
	if err := r.buildOn(place, j); err != nil {
		// The next run removes all that is left. It could not find an eiface that was taken off its hook.
		if j.eiface != 0 {
			_ = r.destroy(&j.line)
			r.flushes.note(j.has.gateways...)
		}
		return err
	}
	return r.unmark(&j.line)
}

func (r *run) buildOn(place slot, j *job) (err error) {
	below, hook := place.vlan.id, place.hook
	if hasLimit(j.want) {
		j.car, err = r.makeCar(place, j.want)
		if err != nil {
			return err
		}
		below, hook = j.car, hookUpper
	}
	eiface, err := r.graph.MakePeer(at(below), hook, ngbridge.TypeEiface, hookEther)
	if err != nil {
		return explainMaking(ngbridge.TypeEiface, err)
	}
	j.eiface, j.nodeName = eiface.ID, eiface.Name
	if err := r.mark(&j.line); err != nil {
		return err
	}
	link, err := r.graph.Eiface(j.eiface)
	if err != nil {
		return fmt.Errorf("asking the new ngeth: %w", err)
	}
	// The kernel picks a free unit, even if an interface has been renamed to that name.
	if _, taken := r.names[string(link.Name)]; taken && r.hasTwo(string(link.Name), link.Index) {
		return fmt.Errorf("the kernel named it %s, which another interface has been renamed to", link.Name)
	}
	j.name, j.index = string(link.Name), link.Index
	r.names[j.name] = j
	if err := r.graph.SetEifaceMAC(j.eiface, r.trunks[j.want.Circuit.Trunk].MAC); err != nil {
		return fmt.Errorf("setting the MAC: %w", err)
	}
	// A file need not have the state, so the next run could not tell an ngeth that is not yet up from a suspended one.
	j.mayHaveIPv6 = true
	if err := r.takeAddresses(j); err != nil {
		return err
	}
	if err := r.setUp(j, !j.want.Suspended); err != nil {
		return err
	}
	return r.addFilter(place)
}

// hasTwo reports whether a name leads to another interface than the one with an index.
func (r *run) hasTwo(name string, index uint16) bool {
	found, err := r.kernel.Index(name)
	return err != nil || found != index
}

// unplug disconnects a line from its ng_vlan, which drops the filter too.
func (r *run) unplug(l *line) error {
	if err := r.mark(l); err != nil {
		return err
	}
	if err := r.graph.RemoveHook(l.foot()); err != nil {
		return fmt.Errorf("disconnecting %s: %w", l.name, err)
	}
	return nil
}

// moveNgeth connects a line that was unplugged to its new circuit.
func (r *run) moveNgeth(j *job) error {
	place, err := r.openSlot(j.want)
	if err != nil {
		return err
	}
	mac := r.trunks[j.want.Circuit.Trunk].MAC
	if j.want.Circuit.Trunk != j.Is.Circuit.Trunk && !bytes.Equal(mac, j.Is.Subscriber.Interface.MAC) {
		if err := r.graph.SetEifaceMAC(j.eiface, mac); err != nil {
			return fmt.Errorf("setting the MAC: %w", err)
		}
	}
	if hasIPv6(j.want) {
		if err := r.passMulticast(j); err != nil {
			return err
		}
	}
	if j.car == 0 && hasLimit(j.want) {
		j.car, err = r.makeCar(place, j.want)
		if err != nil {
			return err
		}
		return r.plug(j, at(j.car), hookUpper, j.eiface, hookEther, place)
	}
	if j.Differs.Has(limitColumns) {
		if err := r.changeLimits(j); err != nil {
			return err
		}
	}
	foot, hook := j.foot()
	return r.plug(j, at(place.vlan.id), place.hook, foot, hook, place)
}

// plug makes the last connection of a line that was unplugged, and lets frames pass.
func (r *run) plug(j *job, below ngbridge.Address, belowHook string, above ngbridge.ID, aboveHook string, place slot) error {
	if err := r.graph.Connect(below, belowHook, at(above), aboveHook); err != nil {
		return fmt.Errorf("connecting %s: %w", j.name, err)
	}
	if err := r.addFilter(place); err != nil {
		return err
	}
	return r.unmark(&j.line)
}

// insertCar gives a first limit to an ngeth in service. An eiface has one hook, which must be
// disconnected for that. The ng_car is made ready beforehand, so that the gap is two messages long.
func (r *run) insertCar(j *job) error {
	links, err := r.graph.Links(j.eiface)
	if err != nil || len(links) != 1 {
		return errors.Join(fmt.Errorf("the hook of %s was not found", j.name), err)
	}
	vlan, err := r.vlanNode(links[0].Peer.ID)
	if err != nil {
		return err
	}
	tags := j.want.Circuit.Tags
	place, err := r.freeHook(vlan, tags[len(tags)-1])
	if err != nil {
		return err
	}
	car, err := r.makeCar(place, j.want)
	if err != nil {
		return err
	}
	if err := r.unplug(&j.line); err != nil {
		return err
	}
	j.car = car
	return r.plug(j, at(car), hookUpper, j.eiface, hookEther, place)
}

// destroy removes an interface, and the nodes that are its own.
func (r *run) destroy(l *line) error {
	remove := func() error { return r.kernel.Destroy(l.name) }
	if l.eiface != 0 {
		remove = func() error { return r.shutDown(l) }
	}
	var err error
	if l.mayHaveIPv6 {
		err = r.editor.EndDAD(l.name, remove)
	} else {
		err = remove()
	}
	if err == nil && l.name != "" {
		delete(r.names, l.name)
	}
	return err
}

// shutDown removes the ng_car first, since the next run finds a marked eiface by its interface.
func (r *run) shutDown(l *line) error {
	if err := r.mark(l); err != nil {
		return err
	}
	if l.car != 0 {
		if err := r.graph.Shutdown(l.car); err != nil {
			return err
		}
	}
	if r.graph.Fragile() && l.name != "" {
		if err := r.kernel.SetUp(l.name, false); err != nil {
			return err
		}
	}
	return r.graph.Shutdown(l.eiface)
}
