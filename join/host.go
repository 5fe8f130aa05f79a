package join

import (
	"errors"
	"iter"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Host presents an interface list as an [ngbridge.Host]. Its functions
// supply what no routing dump holds, and each may be nil.
type Host struct {
	Interfaces *Interfaces
	// Parent returns the parent and tag of a vlan(4) interface.
	Parent func(ifc *parse.Interface) (name string, tag uint16, err error)
	// Protocol returns the TPID of a vlan(4) interface's tag, or zero.
	Protocol func(ifc *parse.Interface) uint16
	// Hardware returns what is known of a trunk's card. It may leave out the MAC.
	Hardware func(trunk *parse.Interface) ngbridge.Card
	// MemberInVLAN is Member for a host in one of the bridge's VLANs.
	MemberInVLAN func(bridge *parse.Interface, mac parse.MAC, tag uint16) (ngbridge.BridgePort, error)
	// Member returns the member of an if_bridge that a MAC is behind, or an empty name.
	Member func(bridge *parse.Interface, mac parse.MAC) (name string, err error)
	// OtherDriver reports whether an interface is known to have another driver than ng_eiface.
	OtherDriver func(ifc *parse.Interface) bool
	// Confirm returns an error if an interface is no longer what the list says.
	Confirm func(ifc *parse.Interface) error
}

var errNotRecorded = errors.New("it was not recorded")

// ByIndex implements [ngbridge.Host].
func (h Host) ByIndex(index uint16) *parse.Interface { return record(h.Interfaces.ByIndex(index)) }

// ByName implements [ngbridge.Host].
func (h Host) ByName(name string) *parse.Interface { return record(h.Interfaces.ByName(name)) }

// All implements [ngbridge.Host].
func (h Host) All() iter.Seq[*parse.Interface] {
	return func(yield func(*parse.Interface) bool) {
		for ifc := range h.Interfaces.All() {
			if !yield(&ifc.Interface) {
				return
			}
		}
	}
}

// VLAN implements [ngbridge.Host].
func (h Host) VLAN(ifc *parse.Interface) (parent string, tag uint16, err error) {
	if h.Parent == nil {
		return "", 0, errNotRecorded
	}
	return h.Parent(ifc)
}

// VLANs implements [ngbridge.Host].
func (h Host) VLANs() iter.Seq[*parse.Interface] {
	return func(yield func(*parse.Interface) bool) {
		for ifc := range h.All() {
			if ifc.Type == parse.IfVLAN && !yield(ifc) {
				return
			}
		}
	}
}

// VLANProtocol implements [ngbridge.Host].
func (h Host) VLANProtocol(ifc *parse.Interface) uint16 {
	if h.Protocol == nil {
		return 0
	}
	return h.Protocol(ifc)
}

// Card implements [ngbridge.Host].
func (h Host) Card(trunk *parse.Interface) (card ngbridge.Card) {
	if h.Hardware != nil {
		card = h.Hardware(trunk)
	}
	card.MAC = trunk.MAC
	return card
}

// BridgePort implements [ngbridge.Host].
func (h Host) BridgePort(bridge *parse.Interface, mac parse.MAC, tag uint16) (ngbridge.BridgePort, error) {
	if h.MemberInVLAN == nil {
		return ngbridge.BridgePort{}, errNotRecorded
	}
	return h.MemberInVLAN(bridge, mac, tag)
}

// BridgeMember implements [ngbridge.Host].
func (h Host) BridgeMember(bridge *parse.Interface, mac parse.MAC) (string, error) {
	if h.Member == nil {
		return "", errNotRecorded
	}
	return h.Member(bridge, mac)
}

// NoEiface implements [ngbridge.Host].
func (h Host) NoEiface(ifc *parse.Interface) bool {
	// These are the speeds of the media that ng_eiface offers, and zero for a dump that has none.
	switch ifc.Baudrate {
	case 0, 10e6, 100e6, 1e9, 10e9:
		return h.OtherDriver != nil && h.OtherDriver(ifc)
	}
	return true
}

// CheckTrunk implements [ngbridge.Host].
func (h Host) CheckTrunk(ifc *parse.Interface) (lifeless bool, err error) {
	if h.Confirm != nil {
		err = h.Confirm(ifc)
	}
	return h.Interfaces.isLifelessLagg(ifc), err
}

// isLifelessLagg reports whether an interface is a lagg with no live port. The
// kernel still calls its link up when all of its ports are merely switched off.
// The list does not say whose port an interface is, but a lagg gives its own MAC
// to each of its ports, and has a MAC of zeros while it has none.
func (t *Interfaces) isLifelessLagg(ifc *parse.Interface) bool {
	if t == nil || ifc.Type != parse.IfEthernet {
		return false
	}
	t.laggsOnce.Do(func() {
		t.laggHasLivePort = map[string]bool{"\x00\x00\x00\x00\x00\x00": false}
		for port := range t.All() {
			if port.Type == parse.IfLAG {
				t.laggHasLivePort[string(port.MAC)] = t.laggHasLivePort[string(port.MAC)] || port.Up()
			}
		}
	})
	live, isLagg := t.laggHasLivePort[string(ifc.MAC)]
	return isLagg && !live
}

func record(ifc *Interface) *parse.Interface {
	if ifc == nil {
		return nil
	}
	return &ifc.Interface
}
