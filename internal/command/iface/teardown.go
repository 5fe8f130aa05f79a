package iface

// This file finds and removes the netgraph nodes that serve only one interface.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/ngbridge"
)

const typeNetflow ngbridge.NodeType = "netflow"

// inlineTypes only pass on, change or drop the traffic that they are handed. One
// of them is of no more use when it has a single way out left.
var inlineTypes = []ngbridge.NodeType{
	"bpf", "car", "checksum", "hole", "nat", typeNetflow, "patch", "pipe", "ppp", "split", "tag", "tcpmss", "tee", "vjc", "vlan_rotate",
}

// trunkTypes are shared by many circuits. They stay even when their last subscriber
// goes, as the next one will be hooked to them.
var trunkTypes = []ngbridge.NodeType{ngbridge.TypeVLAN, ngbridge.TypeEther, ngbridge.TypeBridge, ngbridge.TypePPPoE, "l2tp"}

// mostOwnHooks is far more than a node has that serves one subscriber. It spares
// listing the hooks of a node that serves thousands.
const mostOwnHooks = 256

// circuit is what lies below an interface's node.
type circuit struct {
	// own has what serves only the interface, nearest first. It must be removed in
	// that order, since an ng_tee that is shut down between two nodes joins them.
	own []piece
	// vlanHooks are the hooks of ng_vlan nodes that own is connected to. Such a hook
	// goes when the node above it does, and takes its VLAN filter along.
	vlanHooks []piece
	// shared has the nodes above the trunk at which the search stopped, as others may use them.
	shared []*ngbridge.Node
}

// piece is a whole node, or one hook of it.
type piece struct {
	node *ngbridge.Node
	hook string
}

// linkLister is the part of [kernel.Netgraph] that finding a circuit needs.
type linkLister interface {
	Links(ngbridge.ID) ([]ngbridge.Link, error)
}

// traceCircuit follows the hooks of an interface's node until it meets nodes that others use.
func traceCircuit(graph linkLister, top *ngbridge.Node) (*circuit, error) {
	queue, err := graph.Links(top.ID)
	if err != nil {
		return nil, err
	}
	c, direct, owned := new(circuit), len(queue), map[ngbridge.ID]bool{top.ID: true}
	for i := 0; i < len(queue); i++ {
		arrival := queue[i]
		n := arrival.Peer
		if owned[n.ID] {
			continue
		}
		if slices.Contains(trunkTypes, n.Type) {
			if n.Type == ngbridge.TypeVLAN && i >= direct {
				c.vlanHooks = append(c.vlanHooks, piece{n, arrival.PeerHook})
			}
			continue
		}
		pieces, onward, err := ownPartOf(graph, arrival, owned)
		if err != nil {
			return nil, fmt.Errorf("node %v: %w", n, err)
		}
		// A node that two ways lead to is judged again when the second one arrives.
		c.shared = slices.DeleteFunc(c.shared, func(other *ngbridge.Node) bool { return other.ID == n.ID })
		if len(pieces) == 0 {
			c.shared = append(c.shared, n)
		}
		for _, p := range pieces {
			owned[p.node.ID] = p.hook == ""
		}
		c.own = append(c.own, pieces...)
		queue = append(queue, onward...)
		if len(queue) > mostOwnHooks {
			return nil, fmt.Errorf("the way down has more than %d hooks", mostOwnHooks)
		}
	}
	return c, nil
}

// ownPartOf returns the pieces of a link's peer that serve only the interface,
// and the link by which the circuit goes on, if any.
func ownPartOf(graph linkLister, arrival ngbridge.Link, owned map[ngbridge.ID]bool) (pieces []piece, onward []ngbridge.Link, err error) {
	n := arrival.Peer
	if !slices.Contains(inlineTypes, n.Type) || n.Hooks > mostOwnHooks && n.Type != typeNetflow {
		return nil, nil, nil
	}
	links, err := graph.Links(n.ID)
	if err != nil {
		return nil, nil, err
	}
	hooksTo := map[ngbridge.ID]int{}
	for _, link := range links {
		hooksTo[link.Peer.ID]++
	}
	pieces = []piece{{node: n}}
	for _, link := range links {
		switch peer := link.Peer; {
		case owned[peer.ID], peer.ID == n.ID, link.Hook == arrival.PeerHook:
		case peer.Hooks == hooksTo[peer.ID] && slices.Contains(inlineTypes, peer.Type):
			// This peer is connected only to n, as the ng_car that mpd5 hooks to an ng_bpf is.
			if !slices.ContainsFunc(pieces, func(p piece) bool { return p.node.ID == peer.ID }) {
				pieces = append(pieces, piece{node: peer})
			}
		default:
			onward = append(onward, link)
		}
	}
	if n.Type == typeNetflow && len(links) > 2 {
		// All subscribers share one ng_netflow, and each has a pair of hooks on it.
		at := slices.IndexFunc(links, func(link ngbridge.Link) bool { return isNetflowPair(link.Hook, arrival.PeerHook) })
		if at < 0 {
			return nil, nil, nil
		}
		return []piece{{n, links[at].Hook}}, links[at : at+1], nil
	}
	if len(onward) > 1 {
		return nil, nil, nil
	}
	return pieces, onward, nil
}

// isNetflowPair reports whether two hooks are ifaceN and outN, in either order.
func isNetflowPair(a, b string) bool {
	number, found := strings.CutPrefix(min(a, b), "iface")
	return found && max(a, b) == "out"+number
}

// remove takes the interface's own pieces away.
func (c *circuit) remove(socket *kernel.Netgraph) error {
	for _, p := range c.own {
		var err error
		if p.hook == "" {
			err = socket.Shutdown(p.node.ID)
		} else {
			err = socket.RemoveHook(p.node.ID, p.hook)
		}
		// Most nodes shut down when they lose their last hook. Each of these errors means that it has gone.
		if err != nil && !errors.Is(err, kernel.ENOENT) && !errors.Is(err, kernel.ENXIO) && !errors.Is(err, kernel.EINVAL) {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

func (p piece) String() string {
	if p.hook != "" {
		return fmt.Sprintf("hook %s of the %s node %v", p.hook, p.node.Type, p.node)
	}
	return fmt.Sprintf("the %s node %v", p.node.Type, p.node)
}

// belongsToMpd reports whether a node has a name such as mpd123-B1, which is how mpd5 names those of a session.
func (c *circuit) belongsToMpd() bool {
	return slices.ContainsFunc(c.own, func(p piece) bool {
		process, _, found := strings.Cut(p.node.Name, "-")
		return found && p.hook == "" && hasUnit(process, "mpd")
	})
}

// describe names what a plain destroy leaves behind.
func (c *circuit) describe() string {
	var parts []string
	for _, p := range c.own {
		parts = append(parts, p.String())
	}
	for _, p := range c.vlanHooks {
		parts = append(parts, p.String()+" with its VLAN filter")
	}
	return strings.Join(parts, ", and ")
}

// ngctlCommands returns shell commands that do what remove does.
func (c *circuit) ngctlCommands() string {
	var commands []string
	for _, p := range c.own {
		path := ngbridge.Address{ID: p.node.ID}.AppendPath(nil)
		if p.hook == "" {
			commands = append(commands, fmt.Sprintf("ngctl shutdown '%s'", path))
		} else {
			commands = append(commands, fmt.Sprintf("ngctl rmhook '%s' %s", path, quote(p.hook)))
		}
	}
	return strings.Join(commands, "; ")
}
