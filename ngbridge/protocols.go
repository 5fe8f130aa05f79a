package ngbridge

import (
	"encoding/binary"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// dot1Q is ETHERTYPE_VLAN, the protocol of the tags that a card adds itself.
const dot1Q = 0x8100

// These are the bits of an ng_vlan node's encap setting. Without the first, the
// node leaves it to whatever is below to put the tag into the frame.
const (
	encapFromFilter  = 1
	encapFromNoMatch = 2
)

// tagging is how an ng_vlan node adds tags. The protocol is zero if that is not known.
type tagging struct {
	protocol uint16
	encap    uint8
	asked    bool
}

// tagging reads an ng_vlan node's settings, only once.
func (g *Graph) tagging(n *Node) tagging {
	t := &n.ensureState().tagging
	if t.asked {
		return *t
	}
	t.asked = true
	encap, _, err := g.ask(Address{ID: n.ID}, ngmsg.VLANEncap)
	if err != nil {
		return *t
	}
	t.encap = encap[0]
	if protocol, _, err := g.ask(Address{ID: n.ID}, ngmsg.VLANProtocol); err == nil {
		t.protocol = binary.LittleEndian.Uint16(protocol)
	}
	return *t
}

// tagStack is the protocols of the tags that a frame has so far. They fill the array from its end.
type tagStack struct {
	protocols [mostTags]uint16
	count     int
	// pending says that the outer tag is only noted beside the frame.
	pending bool
	// unknown says that a protocol is not known, or that the tags are not in the order in which they were added.
	unknown bool
}

func (s *tagStack) tags() []uint16 { return s.protocols[mostTags-s.count:] }

func (s *tagStack) push(protocol uint16) {
	if protocol == 0 || s.pending || s.count == mostTags {
		s.unknown = true
		return
	}
	s.count++
	s.tags()[0] = protocol
}

// protocolsOf returns the protocol of each tag of a way, outermost first, or nil. The result is shared.
func (g *Graph) protocolsOf(w way) []uint16 {
	var s tagStack
	for step := w.path; step != nil && !s.unknown; step = step.next {
		switch n := step.Node; {
		case n == nil:
			g.tagAtInterface(&s, step)
		case n.Type == TypeVLAN:
			g.tagAtVLAN(&s, n, step.entry)
		case n.Type == typeRotate && (step.entry == hookOrdered || step.entry == hookOriginal):
			rotate(s.tags(), rotationBy(n.state.setting, step.entry))
			s.pending = false
		}
	}
	if s.unknown || s.count != len(w.circuit.Tags) {
		return nil
	}
	s.pending = false
	shared := g.protocols[s]
	if shared == nil {
		shared = slices.Clip(append([]uint16{}, s.tags()...))
		g.protocols[s] = shared
	}
	return shared
}

func (g *Graph) tagAtInterface(s *tagStack, step *Step) {
	switch {
	case s.count == 0:
	case step.untags:
		s.tags()[0] = 0
		s.count--
		s.pending = false
	case step.retagsAs != 0 && s.tags()[0] == dot1Q:
		s.tags()[0], s.pending = step.retagsAs, false
	}
	if step.onParent {
		s.push(g.host.VLANProtocol(step.Interface))
	}
}

func (g *Graph) tagAtVLAN(s *tagStack, n *Node, entry string) {
	if entry == hookNoMatch && !s.pending {
		return
	}
	switch t := g.tagging(n); {
	case t.protocol == 0:
		s.unknown = true
	case entry != hookNoMatch && t.encap&encapFromFilter != 0:
		s.push(t.protocol)
	case entry != hookNoMatch:
		s.push(dot1Q)
		s.pending = true
	case t.encap&encapFromNoMatch != 0:
		s.tags()[0], s.pending = t.protocol, false
	}
}
