package live

import (
	"net/netip"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// AddLineStates implements [source.Lookups].
func (r *reader) AddLineStates(interfaces []*join.Interface) {
	r.addCARP(interfaces)
	r.markEndedSessions(interfaces)
}

// markEndedSessions finds the sessions whose peer has gone since the interfaces were read. The routes
// have been read in between, and would else seem to have lost the way to that peer.
func (r *reader) markEndedSessions(interfaces []*join.Interface) {
	var sessions []uint16
	for _, ifc := range interfaces {
		if peerOf(ifc).IsValid() {
			sessions = append(sessions, ifc.Index)
		}
	}
	now := interfacesNow(r.Kernel, kernel.AnyFamily, sessions)
	for _, ifc := range interfaces {
		if peer := peerOf(ifc); peer.IsValid() && peerOf(now.ByIndex(ifc.Index)) != peer {
			ifc.Detail().Ended = true
		}
	}
}

// peerOf returns the far address of a point-to-point interface, which may be nil.
func peerOf(ifc *join.Interface) netip.Addr {
	if ifc != nil && ifc.Flags&parse.InterfacePointToPoint != 0 {
		for own := range ifc.Addresses() {
			if own.Peer.IsValid() {
				return own.Peer
			}
		}
	}
	return netip.Addr{}
}

// interfacesNow reads some interfaces again. Those that cannot be read are left out.
func interfacesNow(k *kernel.Kernel, family kernel.Family, indexes []uint16) *join.Interfaces {
	dumps, _ := listSome(k, family, indexes)
	list, _ := join.NewInterfaces(dumps, parse.Auto)
	return list
}
