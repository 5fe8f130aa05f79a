package ngbridge

import (
	"slices"
	"strings"
)

// A PPPoE server such as mpd5 puts nodes of these types between a session's
// interface and its ppp node. Packets there are bare IP, and have no tags yet.
const (
	typeTCPMSS  NodeType = "tcpmss"
	typeBPF     NodeType = "bpf"
	typeCar     NodeType = "car"
	typeNAT     NodeType = "nat"
	typeNetflow NodeType = "netflow"
)

// mostFilterHooks is far more than one session's filters have. It keeps a filter
// that all sessions share from being searched for each.
const mostFilterHooks = 256

// leaveIface returns the way that all exits from an iface node's filters share.
// No filter's program is read, so a packet is taken to leave by any of its hooks.
func (g *Graph) leaveIface(n *Node, links []Link) way {
	reached, exits := append(make([]Link, 0, 16), links...), make([]Link, 0, 4)
	for i := 0; i < len(reached); i++ {
		at := reached[i]
		var (
			onward []Link
			across *Link
			err    error
		)
		switch at.Peer.Type {
		case typeTCPMSS, typeBPF, typeCar, typeNAT:
			if !slices.ContainsFunc(reached[:i], func(l Link) bool { return l.Peer == at.Peer }) {
				onward, err = g.links(at.Peer)
			}
		case TypeTee:
			across, err = g.firstLink(at.Peer, acrossTee(at.PeerHook)...)
		case typeNetflow:
			across, err = g.firstLink(at.Peer, acrossNetflow(at.PeerHook))
		default:
			exits = append(exits, at)
		}
		if err != nil {
			return g.blocked(at.Peer, err)
		}
		if across != nil {
			onward = []Link{*across}
		}
		if len(reached)+len(onward) > mostFilterHooks {
			return unknown("the filters below node %v have more than %d hooks", n, mostFilterHooks)
		}
		for _, link := range onward {
			if !slices.ContainsFunc(reached, func(l Link) bool { return l.Peer == link.Peer && l.PeerHook == link.PeerHook }) {
				reached = append(reached, link)
			}
		}
	}
	return g.agreed(n, exits, "")
}

// acrossNetflow names the other hook of a pair. Sessions share one netflow node,
// which hands each packet from ifaceN to outN and back.
func acrossNetflow(hook string) string {
	if number, found := strings.CutPrefix(hook, "iface"); found {
		return "out" + number
	}
	if number, found := strings.CutPrefix(hook, "out"); found {
		return "iface" + number
	}
	return ""
}
