package provision

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

const (
	// These are the protocols of VLAN tags.
	dot1q, dot1ad = 0x8100, 0x88a8
	// mostTags is how many tags a circuit that apply builds can have.
	mostTags = 2

	typeCar ngbridge.NodeType = "car"
)

// RemovalMark is the description that apply gives a vlan(4) which it is about to remove.
const RemovalMark = "ngarp~removed"

// IsBeingRemoved reports whether an interface is a vlan(4) with the [RemovalMark].
func IsBeingRemoved(sub *router.Subscriber) bool {
	return sub.Interface.Type == parse.IfVLAN && sub.Interface.Description() == RemovalMark
}

// carriersOf returns the indexes of the interfaces that the frames of another pass through.
func carriersOf(snap *router.Snapshot) map[uint16]bool {
	carriers := map[uint16]bool{}
	for sub := range snap.EveryInterface() {
		for step := range sub.Port.Path() {
			if step.Interface != nil && step.Interface.Index != sub.Interface.Index {
				carriers[step.Interface.Index] = true
			}
		}
	}
	return carriers
}

// whyForeign says why apply could not build a subscriber's circuit again, if it could not.
func whyForeign(sub *router.Subscriber, carriers map[uint16]bool) string {
	port, limits, protocols := sub.Port, sub.Service().Limits, sub.Port.TagProtocols()
	switch {
	case sub.Session():
		return "it is a session"
	case IsBeingRemoved(sub):
		return "apply has begun to remove it"
	case port.Unplugged != "":
		return port.Unplugged
	case !port.Circuit.Known() || port.Certainty != ngbridge.Confirmed:
		return cmp.Or(port.Note, "it has no circuit")
	case sub.Bridged():
		return "it is a member of a bridge"
	case carriers[sub.Interface.Index]:
		return "it carries other circuits"
	case len(port.Circuit.Tags) == 0 || len(port.Circuit.Tags) > mostTags:
		return fmt.Sprintf("it has %d tags", len(port.Circuit.Tags))
	case len(protocols) > 0 && (protocols[0] != dot1q && protocols[0] != dot1ad || len(protocols) > 1 && protocols[1] != dot1q):
		return fmt.Sprintf("its tags have the protocols %#x", protocols)
	}
	return cmp.Or(foreignStep(sub), limits.Blocked, limits.Unknown)
}

// foreignStep names the first thing on the way down that apply would not put there.
func foreignStep(sub *router.Subscriber) string {
	usual := []ngbridge.NodeType{ngbridge.TypeVLAN, ngbridge.TypeEther}
	mayBeShaper := sub.Interface.Type != parse.IfVLAN
	for step := range sub.Port.Path() {
		node, ifc := step.Node, step.Interface
		switch {
		case node == nil:
			isEnd := ifc.Index == sub.Interface.Index || string(ifc.Name) == sub.Port.Circuit.Trunk
			if !isEnd && (ifc.Type != parse.IfVLAN || sub.Interface.Type != parse.IfVLAN) {
				return fmt.Sprintf("it passes interface %s", ifc.Name)
			}
		case node == sub.Port.Node:
		case slices.Contains(usual, node.Type), node.Type == typeCar && mayBeShaper:
			mayBeShaper = false
		default:
			return fmt.Sprintf("it passes %s node %v", node.Type, node)
		}
	}
	return ""
}

// whyLost says why the cells of some columns do not say all that the subscriber has.
func (e *Existing) whyLost(columns subfile.Columns) string {
	switch {
	case e.unknown&columns != 0:
		return fmt.Sprintf("the reading does not tell its %v", e.unknown&columns)
	case e.inexact&columns != 0:
		return e.whyInexact
	}
	return ""
}
