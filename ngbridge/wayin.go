package ngbridge

import (
	"fmt"

	"github.com/ngarp/ngarp/parse"
)

// hookOrphans is the hook of an ether node that gets the frames of protocols which the host does not know.
const hookOrphans = "orphans"

// mostStepsIn bounds the way in, which can branch and run in circles.
const mostStepsIn = 256

// clause is a short text before it is put together. Many subscribers can share
// one, and most are never shown. The zero clause says nothing.
type clause struct {
	// format picks its arguments by number: the node's type, the node, the name and the tag.
	format string
	node   *Node
	name   string
	ifc    *parse.Interface // ifc, if set, gives the name.
	tag    uint16
}

// text puts a clause together, only once.
func (g *Graph) text(c clause) string {
	if c.format == "" {
		return ""
	}
	text, made := g.texts[c]
	if !made {
		var kind NodeType
		if c.node != nil {
			kind = c.node.Type
		}
		name := c.name
		if c.ifc != nil {
			name = string(c.ifc.Name)
		}
		text = fmt.Sprintf(c.format, kind, c.node, name, c.tag)
		g.texts[c] = text
	}
	return text
}

// mayArrive is the result for a frame that arrives, or whose fate cannot be told.
var mayArrive clause

// frame is a subscriber's frame on its way in.
type frame struct {
	tags []uint16
	// lifted says that the kernel has moved the outer tag out of the frame, as each
	// interface does on input. The tag's protocol is forgotten from then on.
	lifted bool
}

// wayIn follows a frame from the trunk up, as the kernel would. Each method returns why the frame is lost.
type wayIn struct {
	g    *Graph
	down way
	// goal is the interface that the frame is for. It is nil for a PPPoE server.
	goal  *parse.Interface
	steps int
	// pastGoal says that the goal has handed the frame to netgraph, and handedOn that it then
	// met a node which serves others. The goal is then only their carrier, and has no fault.
	pastGoal, handedOn bool
	// shaper is one that the frame passes, and that is not on the way down.
	shaper Step
}

// followIn returns why no frame of a circuit can reach an interface, if that is certain.
func (g *Graph) followIn(goal *parse.Interface, down way) (lost string, shaper Step) {
	trunk := down.path.lastInterface()
	if trunk == nil || goal == nil && down.transport != PPPoE {
		return "", Step{}
	}
	in := wayIn{g: g, down: down, goal: goal}
	why := in.input(trunk, down.circuit.Tags)
	if in.handedOn {
		return "", Step{}
	}
	return g.text(why), in.shaper
}

// input hands a frame to an interface, whose ether node gets it first.
func (in *wayIn) input(ifc *parse.Interface, tags []uint16) clause {
	f := frame{tags: tags, lifted: len(tags) > 0}
	ether := in.g.nodesOf(ifc).ether
	if ether == nil {
		return in.stack(ifc, f)
	}
	lower, err := in.g.link(ether, hookLower)
	switch {
	case err != nil:
		return mayArrive
	case lower == nil:
		return in.stack(ifc, f)
	}
	in.pastGoal = in.pastGoal || sameInterface(ifc, in.goal)
	return in.enter(lower, f)
}

// stack hands a frame to the host, which gives it to a bridge, a vlan(4) or IP.
func (in *wayIn) stack(ifc *parse.Interface, f frame) clause {
	if sameInterface(ifc, in.goal) {
		return mayArrive
	}
	above, onWay := in.down.path.above(ifc)
	switch {
	case !onWay:
		return in.elsewhere(clause{format: "its frames go to %[3]s", ifc: ifc})
	case above != nil && above.Interface.Type == parse.IfBridge:
		return mayArrive
	case len(f.tags) > 0 && (!f.lifted || f.tags[0] == 0):
		return mayArrive // A node on the way can be set to lift the tag, and a tag of zero names no VLAN.
	case f.lifted && above != nil && above.onParent:
		return in.input(above.Interface, f.tags[1:])
	}
	var orphans *Link
	if ether := in.g.nodesOf(ifc).ether; ether != nil {
		link, err := in.g.link(ether, hookOrphans)
		if err != nil {
			return mayArrive
		}
		orphans = link
	}
	switch {
	case orphans == nil:
		return in.elsewhere(clause{format: "its frames go no further than %[3]s", ifc: ifc})
	case f.lifted:
		return clause{format: "%[1]s node %[2]v is on hook orphans of %[3]s, which gets no tagged frames", node: orphans.Peer, ifc: ifc}
	case in.down.transport != PPPoE:
		return clause{format: "%[1]s node %[2]v is on hook orphans of %[3]s, which gets no IP or ARP", node: orphans.Peer, ifc: ifc}
	}
	return in.enter(orphans, f)
}

// elsewhere notes that a frame has met something that serves others.
func (in *wayIn) elsewhere(why clause) clause {
	in.handedOn = in.handedOn || in.pastGoal
	return why
}

// leave sends a frame out by a hook.
func (in *wayIn) leave(n *Node, c crossing, f frame) clause {
	link, err := in.g.exit(n, c)
	switch {
	case err != nil:
		return mayArrive
	case link == nil:
		return clause{format: "hook %[3]s of %[1]s node %[2]v is not connected", node: n, name: c.name()}
	}
	return in.enter(link, f)
}

// enter hands a frame to the node at the far end of a link.
func (in *wayIn) enter(link *Link, f frame) clause {
	n, hook := link.Peer, link.PeerHook
	in.steps++
	switch {
	case in.steps > mostStepsIn:
		return mayArrive
	case n.Type == TypeEiface, n.Type == TypeEther:
		return in.enterInterface(n, hook, f)
	case n.Type == TypeVLAN && hook == hookDownstream:
		in.handedOn = in.handedOn || in.pastGoal
		return in.enterVLAN(n, f)
	case n.Type == TypeVLAN:
		return in.turnBack(n, hook)
	case n.Type == TypePPPoE && in.down.transport != PPPoE:
		return in.elsewhere(clause{format: "its frames go to %[1]s node %[2]v", node: n})
	case n.rule.sink:
		return clause{format: "its frames end in %[1]s node %[2]v", node: n}
	case n.rule.passes != nil:
		return in.pass(n, hook, f)
	}
	return mayArrive
}

// turnBack handles a frame that enters an ng_vlan node from above, and so goes out by its hook "downstream".
func (in *wayIn) turnBack(n *Node, hook string) clause {
	if hook != hookNoMatch {
		return mayArrive // It gets another tag, and is no longer the circuit's frame.
	}
	if link, err := in.g.link(n, hookDownstream); err != nil || link != nil {
		return mayArrive
	}
	return clause{format: "hook %[3]s of %[1]s node %[2]v is not connected", node: n, name: hookDownstream}
}

func (in *wayIn) enterInterface(n *Node, hook string, f frame) clause {
	ifc := in.g.Interface(n)
	switch {
	case ifc == nil && !n.claim.known:
		return mayArrive
	case ifc == nil:
		return in.elsewhere(clause{format: "its frames go to %[1]s node %[2]v", node: n})
	case n.Type == TypeEiface:
		return in.input(ifc, f.tags)
	case hook == hookUpper:
		return in.stack(ifc, f)
	}
	return in.elsewhere(clause{format: "its frames are sent out again by %[3]s", ifc: ifc})
}

// pass crosses a node that leaves the tags alone.
func (in *wayIn) pass(n *Node, entry string, f frame) clause {
	c := n.rule.passes(entry)
	switch {
	case c.any:
		return mayArrive
	case c.hook == "":
		return clause{format: "%[1]s node %[2]v drops what comes in by hook %[3]s", node: n, name: entry}
	}
	why := in.leave(n, c, f)
	if why == mayArrive && n.rule.shaping != nil && !in.down.path.has(n) {
		in.shaper = Step{Node: n, entry: entry}
	}
	// A tee sends a copy out by its spare hook.
	if why != mayArrive && c.spare != "" && in.leave(n, crossing{hook: c.spare}, f) == mayArrive {
		return mayArrive
	}
	return why
}

// enterVLAN sorts a frame by its outer tag.
func (in *wayIn) enterVLAN(n *Node, f frame) clause {
	if len(f.tags) == 0 {
		return in.leave(n, crossing{hook: hookNoMatch}, f)
	}
	hook, err := in.g.hookOfTag(n, f.tags[0])
	switch {
	case err != nil:
		return mayArrive
	case hook == "":
		return in.leave(n, crossing{hook: hookNoMatch}, f)
	}
	why := in.leave(n, crossing{hook: hook}, frame{tags: f.tags[1:]})
	if why == mayArrive || in.down.path.entersBy(n, hook) {
		return why
	}
	// The filter is another's. It takes a tag that is still in the frame only if that has the node's protocol.
	if !f.lifted && !in.hasProtocolOf(n, f) {
		why = in.leave(n, crossing{hook: hookNoMatch}, f)
		if why == mayArrive || in.protocolOf(f) != 0 {
			return why
		}
	}
	return clause{format: "%[1]s node %[2]v takes tag %[4]d away, to hook %[3]s", node: n, name: hook, tag: f.tags[0]}
}

// protocolOf returns the TPID of a frame's outer tag, or zero if that is not known.
func (in *wayIn) protocolOf(f frame) uint16 {
	protocols := in.g.protocolsOf(in.down)
	if len(protocols) < len(f.tags) {
		return 0
	}
	return protocols[len(protocols)-len(f.tags)]
}

// hasProtocolOf reports whether a frame's outer tag is known to have the protocol of an ng_vlan node.
func (in *wayIn) hasProtocolOf(n *Node, f frame) bool {
	protocol := in.protocolOf(f)
	return protocol != 0 && protocol == in.g.tagging(n).protocol
}

func sameInterface(a, b *parse.Interface) bool { return a != nil && b != nil && a.Index == b.Index }
