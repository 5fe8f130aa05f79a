package synth

import "github.com/ngarp/ngarp/parse"

func beginNetlink(kind parse.NetlinkType, sequence uint32) *writer {
	w := new(writer)
	w.put(4, 0)
	w.put(2, uint64(kind), 0)
	w.put(4, uint64(sequence), 0)
	return w
}

func (w *writer) attribute(id uint64, value []byte) {
	w.put(2, uint64(4+len(value)), id)
	w.buf = append(w.buf, value...)
	w.zeros(-len(value) & 3)
}

func (w *writer) finishNetlink() []byte {
	w.buf[0], w.buf[1] = byte(len(w.buf)), byte(len(w.buf)>>8)
	return w.buf
}

// NetlinkNeighbor returns an RTM_NEWNEIGH or RTM_DELNEIGH. Expire counts from 1970.
func NetlinkNeighbor(kind parse.NetlinkType, sequence uint32, n parse.Neighbor) []byte {
	family, state, flags := uint64(2), uint64(2), uint64(0)
	if n.IP.Is6() {
		family, state = 28, 0
		if n.State >= 0 {
			state = 1 << n.State
		}
	}
	for flag, bit := range map[parse.RouteFlags]uint64{parse.RoutePinned: 2, parse.RouteAnnounce: 8, parse.RouteStatic: 0x40, parse.RouteGateway: 0x80} {
		if n.Flags&flag != 0 {
			flags |= bit
		}
	}
	w := beginNetlink(kind, sequence)
	w.put(4, family, uint64(n.Index))
	w.put(2, state, flags)
	if w.attribute(1, n.IP.AsSlice()); len(n.MAC) > 0 {
		w.attribute(2, n.MAC)
	}
	if n.Expire != parse.ExpireUnknown {
		var nested writer
		nested.put(2, 8, 1)
		nested.put(4, uint64(n.Expire))
		w.attribute(18, nested.buf)
	}
	return w.finishNetlink()
}

// NetlinkInterface returns an RTM_NEWLINK or RTM_DELLINK.
func NetlinkInterface(kind parse.NetlinkType, ifc parse.Interface) []byte {
	w := beginNetlink(kind, 0)
	w.put(2, 0, uint64(ifc.Type))
	w.put(4, uint64(ifc.Index), uint64(ifc.Flags), 0)
	w.attribute(3, append([]byte(string(ifc.Name)), 0))
	w.attribute(16, []byte{[]byte{0, 2, 6}[ifc.LinkState]})
	return w.finishNetlink()
}

// NetlinkPeer returns an RTM_NEWADDR or RTM_DELADDR of a point-to-point interface.
func NetlinkPeer(kind parse.NetlinkType, a parse.Address) []byte {
	w := beginNetlink(kind, 0)
	w.put(1, 2, uint64(a.Prefix.Bits()), 0, 0)
	w.put(4, uint64(a.Index))
	w.attribute(1, a.Peer.AsSlice())
	w.attribute(2, a.Prefix.Addr().AsSlice())
	return w.finishNetlink()
}

// NetlinkStatus returns an NLMSG_DONE or NLMSG_ERROR.
func NetlinkStatus(kind parse.NetlinkType, sequence uint32, errno int) []byte {
	w := beginNetlink(kind, sequence)
	w.put(4, uint64(errno))
	return w.finishNetlink()
}
