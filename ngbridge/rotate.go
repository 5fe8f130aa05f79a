package ngbridge

import (
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// These are the hooks of ng_vlan_rotate, which changes the order of stacked tags.
const (
	hookOrdered  = "ordered"
	hookOriginal = "original"
	// mostRotatedTags is NG_VLANROTATE_MAX_VLANS, less one.
	mostRotatedTags = 9
)

// rotation is an ng_vlan_rotate node on a way down.
type rotation struct {
	node *Node
	// below is how many of the way's tags are added after the node.
	below int
	// by is how many tags move from the outside to the inside. It may be negative.
	by int
	// fewest and most bound the number of tags that the node rotates.
	fewest, most int
}

func (g *Graph) surveyRotation(n *Node) { _, _ = g.setting(n, ngmsg.RotateConfig) }

// enterRotate only notes the rotation. What it does depends on the tags above
// the node, and ways are worked out from the bottom up.
func (g *Graph) enterRotate(n *Node, hook string) way {
	if hook != hookOrdered && hook != hookOriginal {
		return g.through(n, crossing{hook: hookOriginal}) // The other hooks pass frames unchanged.
	}
	conf, err := g.setting(n, ngmsg.RotateConfig)
	if err != nil {
		return g.blocked(n, err)
	}
	// The reply is struct ng_vlanrotate_conf, whose three bytes are rot, min and max.
	r := rotation{node: n, by: rotationBy(conf, hook), fewest: int(conf[1]), most: min(int(conf[2]), mostRotatedTags)}
	exit := hookOriginal
	if hook == hookOriginal {
		exit = hookOrdered
	}
	w := g.through(n, crossing{hook: exit})
	w.placeEnds = w.end == endNowhere
	if w.end == endTrunk || w.end == endFork {
		r.below = len(w.circuit.Tags)
		extra := w.extras()
		extra.rotations = append(slices.Clip(extra.rotations), r)
		w.extra = &extra
	}
	return w
}

// rotated applies the rotations of a way whose tags are all known.
func (g *Graph) rotated(w way) way {
	if w.extra == nil || len(w.extra.rotations) == 0 {
		return w
	}
	extra, tags := w.extras(), slices.Clone(w.circuit.Tags)
	for _, r := range slices.Backward(extra.rotations) {
		above := tags[r.below:]
		if count := len(above); count < r.fewest || count > r.most || count <= max(r.by, -r.by) {
			return unknown("vlan_rotate node %v does not pass on frames with %d tags", r.node, count)
		}
		rotate(above, r.by)
	}
	extra.rotations = nil
	w.circuit.Tags, w.extra = tags, &extra
	return w
}

// rotationBy returns how many tags a node moves from the outside to the inside, in a frame that arrives by a hook.
func rotationBy(conf []byte, hook string) int {
	if hook == hookOriginal {
		return -int(int8(conf[0]))
	}
	return int(int8(conf[0]))
}

// rotate moves some tags from the outside to the inside, or the other way if by is negative.
func rotate(tags []uint16, by int) {
	if len(tags) == 0 {
		return
	}
	first := (by%len(tags) + len(tags)) % len(tags)
	slices.Reverse(tags[:first])
	slices.Reverse(tags[first:])
	slices.Reverse(tags)
}
