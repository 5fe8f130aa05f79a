package apply

// This file finds and frees the hook of an ng_vlan node that a circuit ends on.

import (
	"fmt"
	"strconv"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
)

// vlanNode is an ng_vlan node. It is read once, since its traffic waits while it lists its filters.
type vlanNode struct {
	id       ngbridge.ID
	protocol kernel.VLANProtocol
	// hooks and filters are as they were read. What the run has put there since is only in inner.
	hooks    map[string]ngbridge.Link
	filters  map[uint16]string
	filtered map[string]bool
	// inner has the node for the inner tags of each outer tag that the run has used.
	inner map[uint16]*vlanNode
}

// slot is a hook of an ng_vlan node, and the tag that it is for.
type slot struct {
	vlan *vlanNode
	hook string
	tag  uint16
}

// hookNames returns the usual name of a tag's hook, and the one for when that is taken.
func hookNames(tag uint16) []string {
	name := "v" + strconv.Itoa(int(tag))
	return []string{name, name + "b"}
}

func (r *run) newVLANNode(id ngbridge.ID, protocol kernel.VLANProtocol) *vlanNode {
	r.vlans[id] = &vlanNode{id: id, protocol: protocol, filtered: map[string]bool{}, inner: map[uint16]*vlanNode{}}
	return r.vlans[id]
}

func (r *run) vlanNode(id ngbridge.ID) (*vlanNode, error) {
	if vlan := r.vlans[id]; vlan != nil {
		return vlan, nil
	}
	hooks, err := r.hooksOf(id)
	var filters map[uint16]string
	var protocol kernel.VLANProtocol
	if err == nil {
		filters, err = r.graph.Filters(id)
	}
	if err == nil {
		protocol, err = r.graph.VLANProtocol(id)
	}
	if err != nil {
		return nil, fmt.Errorf("reading ng_vlan node %v: %w", id, err)
	}
	vlan := r.newVLANNode(id, protocol)
	vlan.hooks, vlan.filters = hooks, filters
	for _, hook := range filters {
		vlan.filtered[hook] = true
	}
	return vlan, nil
}

// isDeadEnd reports whether a hook leads to a node that passes frames to nobody.
func isDeadEnd(link ngbridge.Link) bool {
	return link.Peer.Hooks == 1 && (link.Peer.Type == typeCar || link.Peer.Type == ngbridge.TypeVLAN)
}

// user returns a node that a hook will still lead to when the jobs have left their circuits, or nil.
func (r *run) user(link ngbridge.Link) (*ngbridge.Node, error) {
	switch {
	case link.Peer == nil || r.leaving[link.Peer.ID] || isDeadEnd(link):
		return nil, nil
	case !leadsToVLAN(link):
		return link.Peer, nil
	}
	inner, err := r.vlanNode(link.Peer.ID)
	if err != nil {
		return nil, err
	}
	for _, above := range inner.hooks {
		if above.Hook != hookDownstream && !r.leaving[above.Peer.ID] && !isDeadEnd(above) {
			return link.Peer, nil
		}
	}
	return nil, nil
}

// clear removes what is left on a hook that has no user.
func (r *run) clear(vlan *vlanNode, hook string) error {
	link := vlan.hooks[hook]
	if link.Peer == nil {
		return nil
	}
	if !r.leaving[link.Peer.ID] {
		if err := r.removeUnused(link); err != nil {
			return fmt.Errorf("removing the unused %s node %v: %w", link.Peer.Type, link.Peer, err)
		}
	}
	delete(vlan.hooks, hook)
	return nil
}

// removeUnused looks at the node again, since a job may have failed to take its subscriber off it.
func (r *run) removeUnused(link ngbridge.Link) error {
	links, err := r.graph.Links(link.Peer.ID)
	if err != nil {
		return err
	}
	for _, other := range links {
		if other.Hook != link.PeerHook && !isDeadEnd(other) {
			return kernel.EBUSY
		}
	}
	return r.graph.Shutdown(link.Peer.ID)
}

// freeHook returns a hook for a tag. It removes the nodes that a killed run left on the tag's hooks.
func (r *run) freeHook(vlan *vlanNode, tag uint16) (slot, error) {
	place := slot{vlan: vlan, tag: tag}
	for _, hook := range hookNames(tag) {
		if link := vlan.hooks[hook]; link.Peer != nil && !vlan.filtered[hook] && isDeadEnd(link) {
			if err := r.clear(vlan, hook); err != nil {
				return place, err
			}
		}
		if vlan.hooks[hook].Peer == nil && place.hook == "" {
			place.hook = hook
		}
	}
	if place.hook == "" {
		return place, fmt.Errorf("hook %s of ng_vlan node %v is taken", hookNames(tag)[0], vlan.id)
	}
	return place, nil
}

// vacate returns a hook for a tag that has no user.
func (r *run) vacate(vlan *vlanNode, tag uint16) (slot, error) {
	if err := r.clear(vlan, vlan.filters[tag]); err != nil {
		return slot{}, err
	}
	return r.freeHook(vlan, tag)
}

// openSlot returns the hook for a row's ngeth, and makes the ng_vlan nodes below it.
func (r *run) openSlot(row *subfile.Row) (slot, error) {
	tags := row.Circuit.Tags
	vlan, err := r.outerNode(r.trunks[row.Circuit.Trunk], protocolOf(row), tags[0])
	if err == nil && len(tags) > 1 {
		vlan, err = r.innerNode(vlan, tags[0])
	}
	if err != nil {
		return slot{}, err
	}
	return r.vacate(vlan, tags[len(tags)-1])
}

// innerNode returns the node that takes the inner tags of an outer one.
func (r *run) innerNode(outer *vlanNode, tag uint16) (inner *vlanNode, err error) {
	if outer.inner[tag] != nil {
		return outer.inner[tag], nil
	}
	if link := outer.hooks[outer.filters[tag]]; leadsToVLAN(link) {
		return r.vlanNode(link.Peer.ID)
	}
	place, err := r.vacate(outer, tag)
	if err != nil {
		return nil, err
	}
	node, err := r.graph.MakePeer(at(outer.id), place.hook, ngbridge.TypeVLAN, hookDownstream)
	if err != nil {
		return nil, explainMaking(ngbridge.TypeVLAN, err)
	}
	if err := r.addFilter(place); err != nil {
		_ = r.graph.Shutdown(node.ID) // Otherwise the next run removes it.
		return nil, err
	}
	outer.inner[tag] = r.newVLANNode(node.ID, kernel.Dot1Q)
	return outer.inner[tag], nil
}

func (r *run) addFilter(place slot) error {
	if err := r.graph.AddFilter(place.vlan.id, place.hook, place.tag); err != nil {
		return fmt.Errorf("adding the filter for tag %d: %w", place.tag, err)
	}
	return nil
}
