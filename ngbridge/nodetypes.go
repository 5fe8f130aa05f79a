package ngbridge

import "strings"

// NodeType is the type of a node, as the kernel spells it.
type NodeType string

// These are the node types that callers are likely to tell apart.
const (
	TypeEiface NodeType = "eiface" // TypeEiface makes an Ethernet interface, ngethN.
	TypeIface  NodeType = "iface"  // TypeIface makes a point-to-point interface, ngN.
	TypeEther  NodeType = "ether"  // TypeEther gives netgraph access to an Ethernet interface that exists anyway.
	TypeVLAN   NodeType = "vlan"   // TypeVLAN adds a VLAN tag on the way down, and takes it off on the way up.
	TypeTee    NodeType = "tee"    // TypeTee passes frames on, and can copy them.
	TypeBridge NodeType = "bridge" // TypeBridge is an Ethernet switch.
	TypePPP    NodeType = "ppp"    // TypePPP is one PPP session.
	TypePPPoE  NodeType = "pppoe"  // TypePPPoE carries PPP sessions over one Ethernet circuit.
	TypeHole   NodeType = "hole"   // TypeHole discards all that it gets.

	typeBPF    NodeType = "bpf"
	typeCar    NodeType = "car"
	typeRotate NodeType = "vlan_rotate"
	// typeDead is what a hook leads to while it is being cut.
	typeDead NodeType = "dead"
)

// IsInterface reports whether nodes of this type stand for an interface.
func (t NodeType) IsInterface() bool { return t == TypeEiface || t == TypeIface || t == TypeEther }

// nodeRule says what the nodes of one type do with a frame. It has either passes
// or enter; with neither, the effect is unknown and no circuit leads through.
type nodeRule struct {
	kind NodeType
	// passes is for a type that hands frames on with their tags unchanged.
	passes passRule
	// enter returns the way of a frame that arrives by a hook, for any other type.
	enter func(g *Graph, n *Node, hook string) way
	// survey asks for the settings of a node, so that a capture holds them.
	survey func(g *Graph, n *Node)
	// shared says that the node carries the frames of many subscribers, so that a
	// rate limit below it is not the limit of any one.
	shared bool
	// sink says that the node hands no frame on to another.
	sink bool
	// shaping is for a type that limits the frames between its hooks "lower" and "upper".
	shaping func(g *Graph, n *Node, fromLower bool) shaping
	// shaper says how to ask such a type for its drops.
	shaper *shaperType
}

// nodeRules is every node type whose effect is known. To add a type, add a row.
var nodeRules = []nodeRule{
	// These types end the way down, or carry it on in another interface.
	{kind: TypeEther, enter: (*Graph).enterEther},
	{kind: TypeEiface, enter: endsHere},
	{kind: TypeIface, enter: endsHere},
	{kind: TypeHole, enter: endsHere, sink: true},
	{kind: "echo", enter: endsHere},
	{kind: "ether_echo", enter: endsHere},
	{kind: "ip_input", enter: endsHere, sink: true},
	{kind: typeDead, enter: func(*Graph, *Node, string) way { return nowhere("the node below has gone") }},

	// These types change the tags.
	{kind: TypeVLAN, enter: (*Graph).enterVLAN, survey: (*Graph).surveyVLAN, shared: true},
	{kind: typeRotate, enter: (*Graph).enterRotate, survey: (*Graph).surveyRotation},

	// These types choose among many ways.
	{kind: TypeBridge, enter: (*Graph).enterBridge, survey: (*Graph).surveyHosts, shared: true},
	{kind: "hub", enter: (*Graph).enterBridge, shared: true},

	// These types carry PPP.
	{kind: TypePPP, enter: (*Graph).enterPPP},
	{kind: TypePPPoE, enter: (*Graph).enterPPPoE, shared: true},
	{kind: "l2tp", enter: tunnelOf(L2TP), survey: (*Graph).surveyTunnel, shared: true},
	{kind: "pptpgre", enter: tunnelOf(PPTP), survey: (*Graph).surveyTunnel, shared: true},
	{kind: "ksocket", enter: enterSocket},

	// These types leave the tags alone.
	{kind: TypeTee, passes: acrossTee},
	{kind: typeCar, passes: between("lower", "upper"), shaping: (*Graph).carShaping, shaper: &carType, survey: (*Graph).surveyShaper},
	{kind: "pipe", passes: between("lower", "upper"), shaping: (*Graph).pipeShaping, shaper: &pipeType, survey: (*Graph).surveyShaper},
	{kind: "nat", passes: between("in", "out")},
	{kind: "checksum", passes: between("in", "out")},
	{kind: "netflow", passes: acrossNetflow},
	{kind: "split", passes: acrossSplit},
	{kind: "etf", passes: mergedInto("downstream")},
	{kind: "macfilter", passes: mergedInto("ether")},
	{kind: "one2many", passes: mergedInto("one")},
	{kind: typeBPF, passes: byAnyHook, survey: (*Graph).surveyPrograms},
	{kind: "tag", passes: byAnyHook},
	{kind: "tcpmss", passes: byAnyHook},
}

// crossing says by which hook a frame leaves a node that does not change it.
// The zero crossing drops the frame.
type crossing struct {
	// hook is the way out, and spare is taken in its place if it is not connected.
	hook, spare string
	// number, if set, ends the name of hook.
	number string
	// any says that a program or a table picks the hook. Neither is read, so the
	// frame is taken to leave by each of the other hooks.
	any bool
}

func (c crossing) name() string { return c.hook + c.number }

// passRule returns the crossing for a frame that arrives by a hook.
type passRule func(entry string) crossing

func endsHere(_ *Graph, n *Node, _ string) way {
	w := nowhere("the way ends at %s node %v", n.Type, n)
	w.local = n.Type != TypeHole
	return w
}

func byAnyHook(string) crossing { return crossing{any: true} }

// between is the rule of a node that has two hooks, and hands frames from each to the other.
func between(one, other string) passRule {
	return func(entry string) crossing {
		if entry == one {
			return crossing{hook: other}
		}
		return crossing{hook: one}
	}
}

// mergedInto is the rule of a node that hands the frames of all other hooks to one.
func mergedInto(common string) passRule {
	return func(entry string) crossing {
		if entry == common {
			return crossing{any: true}
		}
		return crossing{hook: common}
	}
}

// acrossTee follows the kernel: a frame crosses the tee, or takes the mirror hook
// if the far side is missing, and a mirror hook sends to the side that it copies.
func acrossTee(entry string) crossing {
	switch entry {
	case "left":
		return crossing{hook: "right", spare: "left2right"}
	case "right":
		return crossing{hook: "left", spare: "right2left"}
	case "left2right":
		return crossing{hook: "left"}
	}
	return crossing{hook: "right"}
}

// acrossNetflow pairs hook ifaceN with hook outN. Many sessions can share one
// netflow node, and each has its own N.
func acrossNetflow(entry string) crossing {
	if number, found := strings.CutPrefix(entry, "iface"); found {
		return crossing{hook: "out", number: number}
	}
	if number, found := strings.CutPrefix(entry, "out"); found {
		return crossing{hook: "iface", number: number}
	}
	return crossing{}
}

// acrossSplit follows a node that parts the two directions of its hook "mixed".
func acrossSplit(entry string) crossing {
	switch entry {
	case "mixed":
		return crossing{hook: "out"}
	case "in":
		return crossing{hook: "mixed"}
	}
	return crossing{}
}
