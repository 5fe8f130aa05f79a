package apply

// This file hooks ng_vlan nodes to a trunk. Each takes the outer tags of one protocol, and passes the
// other frames on. The last gives them back to the trunk, for its own addresses and its vlan(4):
//
//	[ether] lower ─ downstream [vlan] nomatch ─ downstream [vlan] nomatch ─ upper [ether]

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// One of these hooks holds a second ng_vlan until that is part of the chain. The second says that the chain gives no frames back.
const hookNext, hookNextIsLast = "ngarp-next", "ngarp-last"

// trunk is an interface that circuits are put on.
type trunk struct {
	*join.Interface
	// ether is zero if the interface has no ng_ether node.
	ether ngbridge.ID
	chain []*vlanNode
	// end is the node that gets the frames which the chain passes on, or nil.
	end *ngbridge.Node
	// refusal, if set, says why no ngeth can be put on it.
	refusal string
	// keepsFrames says that netgraph takes all that comes in, and gives nothing back.
	keepsFrames bool
	promiscuous bool
}

func protocolOf(row *subfile.Row) kernel.VLANProtocol {
	if row.Is8021ad {
		return kernel.Dot1AD
	}
	return kernel.Dot1Q
}

// trunk returns a trunk of the reading, with its chain.
func (r *run) trunk(name string) (*trunk, error) {
	if t := r.trunks[name]; t != nil {
		return t, nil
	}
	t := &trunk{Interface: r.snap.Interfaces.ByName(name)}
	if t.Port == nil || t.Port.Node == nil || t.Port.Node.Type != ngbridge.TypeEther {
		t.refusal = name + " has no ng_ether node; load that with: kldload ng_ether"
	} else if err := r.readChain(t); err != nil {
		return nil, fmt.Errorf("reading the hooks of %s: %w", name, err)
	}
	r.trunks[name] = t
	return t, nil
}

func (r *run) hooksOf(id ngbridge.ID) (map[string]ngbridge.Link, error) {
	links, err := r.graph.Links(id)
	hooks := make(map[string]ngbridge.Link, len(links))
	for _, link := range links {
		hooks[link.Hook] = link
	}
	return hooks, err
}

func leadsToVLAN(link ngbridge.Link) bool {
	return link.Peer != nil && link.Peer.Type == ngbridge.TypeVLAN && link.PeerHook == hookDownstream
}

func (r *run) readChain(t *trunk) error {
	t.ether = t.Port.Node.ID
	hooks, err := r.hooksOf(t.ether)
	if err != nil {
		return err
	}
	refuse := func(link ngbridge.Link) {
		t.refusal = fmt.Sprintf("hook %s of %s leads to %s node %v, and apply knows only ng_vlan on hook lower", link.Hook, t.Name, link.Peer.Type, link.Peer)
	}
	next, upper := hooks[hookLower], hooks[hookUpper]
	t.keepsFrames = next.Peer != nil && upper.Peer == nil
	switch {
	case leadsToVLAN(next):
	case next.Peer != nil:
		refuse(next)
	case upper.Peer != nil:
		refuse(upper)
	case leadsToVLAN(hooks[hookOrphans]):
		refuse(hooks[hookOrphans])
	}
	for leadsToVLAN(next) {
		vlan, err := r.vlanNode(next.Peer.ID)
		if err != nil {
			return err
		}
		t.chain, next = append(t.chain, vlan), vlan.hooks[hookNomatch]
	}
	t.end = next.Peer
	return nil
}

// taking returns the node of the chain that has a protocol, or nil. Of several it prefers the one that has a tag.
func (t *trunk) taking(protocol kernel.VLANProtocol, tag uint16) (found *vlanNode) {
	for _, vlan := range t.chain {
		if vlan.protocol == protocol && vlan.filters[tag] != "" {
			return vlan
		}
		if vlan.protocol == protocol && found == nil {
			found = vlan
		}
	}
	return found
}

// rivals returns the nodes of the chain that would take a row's frames away from its interface.
func (t *trunk) rivals(row *subfile.Row) (rivals []*vlanNode) {
	for _, vlan := range t.chain {
		if vlan.filters[row.Circuit.Tags[0]] != "" && (row.IsVLAN || vlan.protocol != protocolOf(row)) {
			rivals = append(rivals, vlan)
		}
	}
	return rivals
}

// claimOuterTag takes a row's outer tag from its rivals, on which nobody uses it any more.
func (r *run) claimOuterTag(row *subfile.Row) error {
	if stuck := r.outer(row.Circuit).stuck; stuck != nil && (stuck.IsVLAN != row.IsVLAN || stuck.Is8021ad != row.Is8021ad) {
		return fmt.Errorf("%s still has the outer tag", stuck.Name())
	}
	for _, vlan := range r.trunks[row.Circuit.Trunk].rivals(row) {
		if err := r.clear(vlan, vlan.filters[row.Circuit.Tags[0]]); err != nil {
			return err
		}
	}
	return nil
}

// outerNode is [trunk.taking], and makes the node if there is none.
func (r *run) outerNode(t *trunk, protocol kernel.VLANProtocol, tag uint16) (*vlanNode, error) {
	if vlan := t.taking(protocol, tag); vlan != nil {
		return vlan, nil
	}
	var id ngbridge.ID
	var err error
	if len(t.chain) == 0 {
		id, err = r.hookTrunk(t, protocol)
	} else {
		id, err = r.extendChain(t, protocol)
	}
	if err != nil {
		return nil, fmt.Errorf("hooking %s: %w", t.Name, err)
	}
	vlan := r.newVLANNode(id, protocol)
	t.chain = append(t.chain, vlan)
	return vlan, nil
}

// hookTrunk makes the first node. It hangs on this run's socket until it is ready, and so ends with the run.
// Between the two connections, what the trunk itself sends is lost. No message makes both.
func (r *run) hookTrunk(t *trunk, protocol kernel.VLANProtocol) (ngbridge.ID, error) {
	hook := fmt.Sprint("trunk", t.Index)
	vlan, err := r.graph.MakePeer(ngbridge.Address{}, hook, ngbridge.TypeVLAN, lockName)
	if err != nil {
		return 0, explainMaking(ngbridge.TypeVLAN, err)
	}
	err = r.graph.SetVLANProtocol(vlan.ID, protocol)
	if err == nil {
		err = r.graph.SetAutoSource(t.ether, false)
	}
	if err == nil {
		err = r.graph.Connect(at(t.ether), hookUpper, at(vlan.ID), hookNomatch)
	}
	if err == nil {
		err = r.graph.Connect(at(t.ether), hookLower, at(vlan.ID), hookDownstream)
	}
	if err != nil {
		return 0, errors.Join(err, r.graph.Shutdown(vlan.ID))
	}
	_ = r.graph.RemoveHook(vlan.ID, lockName) // The hook goes with the socket at the latest.
	t.end = t.Port.Node
	return vlan.ID, nil
}

// extendChain adds the node for the second protocol.
func (r *run) extendChain(t *trunk, protocol kernel.VLANProtocol) (ngbridge.ID, error) {
	last := t.chain[len(t.chain)-1].id
	hook := hookNext
	if t.end == nil {
		hook = hookNextIsLast
	}
	next, err := r.peerAt(last, hook)
	if err == nil && next == nil {
		next, err = r.graph.MakePeer(at(last), hook, ngbridge.TypeVLAN, hook)
	}
	if err != nil {
		return 0, err
	}
	return next.ID, r.splice(t.ether, last, next.ID, hook, protocol)
}

// splice puts a node that waits on a hook of the chain's last node after that. It can be repeated from any point.
func (r *run) splice(ether, last, next ngbridge.ID, waitsOn string, protocol kernel.VLANProtocol) error {
	if err := r.graph.SetVLANProtocol(next, protocol); err != nil {
		return err
	}
	hooks, err := r.hooksOf(next)
	if err == nil && hooks[hookDownstream].Peer == nil {
		err = r.graph.RemoveHook(last, hookNomatch)
		if err == nil {
			err = r.graph.Connect(at(last), hookNomatch, at(next), hookDownstream)
		}
	}
	if err == nil && waitsOn == hookNext && hooks[hookNomatch].Peer == nil {
		err = r.graph.Connect(at(next), hookNomatch, at(ether), hookUpper)
	}
	if err != nil {
		return err
	}
	return r.graph.RemoveHook(last, waitsOn)
}

// peerAt returns the node on a hook, or nil.
func (r *run) peerAt(id ngbridge.ID, hook string) (*ngbridge.Node, error) {
	peer, err := r.graph.Node(ngbridge.Address{ID: id, Hook: hook})
	if errors.Is(err, ngmsg.ErrGone) {
		return nil, nil
	}
	return peer, err
}

// unfinishedHooking returns what completes the work that hookTrunk or extendChain began, or nil if there is none.
func (r *run) unfinishedHooking(ether ngbridge.ID) (repair, error) {
	hooks, err := r.hooksOf(ether)
	if err != nil {
		return nil, err
	}
	lower, upper := hooks[hookLower], hooks[hookUpper]
	if lower.Peer == nil && upper.PeerHook == hookNomatch && upper.Peer.Type == ngbridge.TypeVLAN && upper.Peer.Hooks == 1 {
		return func() error { return r.graph.Connect(at(ether), hookLower, at(upper.Peer.ID), hookDownstream) }, nil
	}
	if !leadsToVLAN(lower) {
		return nil, nil
	}
	// A chain is only ever extended after its first node.
	for _, hook := range []string{hookNext, hookNextIsLast} {
		next, err := r.peerAt(lower.Peer.ID, hook)
		if err != nil {
			return nil, err
		}
		if next == nil {
			continue
		}
		first, err := r.graph.VLANProtocol(lower.Peer.ID)
		if err != nil {
			return nil, err
		}
		second := kernel.Dot1Q
		if first == kernel.Dot1Q {
			second = kernel.Dot1AD
		}
		return func() error { return r.splice(ether, lower.Peer.ID, next.ID, hook, second) }, nil
	}
	return nil, nil
}

// passMulticast makes the trunk's card take the neighbor solicitations for an ngeth, whose groups it never hears of.
func (r *run) passMulticast(j *job) error {
	if j.eiface == 0 || j.Is != nil && j.Is.Foreign != "" {
		return nil
	}
	t, err := r.trunk(j.want.Circuit.Trunk)
	if err != nil || t.promiscuous || t.ether == 0 {
		return err
	}
	if err := r.graph.SetPromiscuous(t.ether, true); err != nil {
		return fmt.Errorf("making %s promiscuous: %w", t.Name, err)
	}
	t.promiscuous = true
	return nil
}
