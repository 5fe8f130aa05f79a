package synth

import "github.com/ngarp/ngarp/parse"

// These are netlink's constants, under the kernel's own names.
const (
	sizeofNlattr = 4
	nlaAlignTo   = 4

	// These are the attributes, states and flags of a neighbor.
	ndaDst          = 1
	ndaLladdr       = 2
	ndaFreeBSD      = 18
	ndafNextStateTS = 1
	nudNone         = 0x00
	nudReachable    = 0x02
	ntfSelf         = 0x02
	ntfProxy        = 0x08
	ntfSticky       = 0x40
	ntfRouter       = 0x80

	// These are the attributes and link states of an interface.
	iflaIfname    = 3
	iflaOperstate = 16
	ifOperUnknown = 0
	ifOperDown    = 2
	ifOperUp      = 6

	// These are the attributes of an address.
	ifaAddress = 1
	ifaLocal   = 2
)

// beginNetlink starts a message with a struct nlmsghdr.
func beginNetlink(kind parse.NetlinkType, sequence uint32) *writer {
	w := new(writer)
	w.put(u32, 0) // The length is filled in by finishNetlink.
	w.put(u16, uint64(kind), 0)
	w.put(u32, uint64(sequence), 0)
	return w
}

// attribute appends a struct nlattr, its value and the padding after it.
func (w *writer) attribute(id uint64, value []byte) {
	w.put(u16, uint64(sizeofNlattr+len(value)), id)
	w.buf = append(w.buf, value...)
	w.zeros(-len(value) & (nlaAlignTo - 1))
}

// finishNetlink fills in the message's length, which must be less than 64 KiB.
func (w *writer) finishNetlink() []byte {
	w.buf[0], w.buf[1] = byte(len(w.buf)), byte(len(w.buf)>>8)
	return w.buf
}

// NetlinkNeighbor returns an RTM_NEWNEIGH or RTM_DELNEIGH. Expire counts from 1970.
func NetlinkNeighbor(kind parse.NetlinkType, sequence uint32, n parse.Neighbor) []byte {
	family, state, flags := uint64(afInet), uint64(nudReachable), uint64(0)
	if n.IP.Is6() {
		family, state = afInet6, nudNone
		if n.State >= 0 {
			state = 1 << n.State // Netlink has one NUD_* bit for each state, in the same order.
		}
	}
	for flag, bit := range map[parse.RouteFlags]uint64{parse.RoutePinned: ntfSelf, parse.RouteAnnounce: ntfProxy, parse.RouteStatic: ntfSticky, parse.RouteGateway: ntfRouter} {
		if n.Flags&flag != 0 {
			flags |= bit
		}
	}
	w := beginNetlink(kind, sequence)
	// This is a struct ndmsg. Its padding and its ndm_type are zero, so they are
	// written as the high bytes of the family and of the flags.
	w.put(u32, family, uint64(n.Index))
	w.put(u16, state, flags)
	w.attribute(ndaDst, n.IP.AsSlice())
	if len(n.MAC) > 0 {
		w.attribute(ndaLladdr, n.MAC)
	}
	if n.Expire != parse.ExpireUnknown {
		var nested writer
		nested.put(u16, sizeofNlattr+u32, ndafNextStateTS)
		nested.put(u32, uint64(n.Expire))
		w.attribute(ndaFreeBSD, nested.buf)
	}
	return w.finishNetlink()
}

// NetlinkInterface returns an RTM_NEWLINK or RTM_DELLINK.
func NetlinkInterface(kind parse.NetlinkType, ifc parse.Interface) []byte {
	w := beginNetlink(kind, 0)
	// This is a struct ifinfomsg.
	w.put(u16, 0, uint64(ifc.Type))
	w.put(u32, uint64(ifc.Index), uint64(ifc.Flags), 0)
	w.attribute(iflaIfname, append([]byte(string(ifc.Name)), 0))
	states := [...]byte{parse.LinkUnknown: ifOperUnknown, parse.LinkDown: ifOperDown, parse.LinkUp: ifOperUp}
	w.attribute(iflaOperstate, []byte{states[ifc.LinkState]})
	return w.finishNetlink()
}

// NetlinkPeer returns an RTM_NEWADDR or RTM_DELADDR of a point-to-point interface.
func NetlinkPeer(kind parse.NetlinkType, a parse.Address) []byte {
	w := beginNetlink(kind, 0)
	// This is a struct ifaddrmsg.
	w.put(u8, afInet, uint64(a.Prefix.Bits()), 0, 0)
	w.put(u32, uint64(a.Index))
	w.attribute(ifaAddress, a.Peer.AsSlice())
	w.attribute(ifaLocal, a.Prefix.Addr().AsSlice())
	return w.finishNetlink()
}

// NetlinkRoute returns an RTM_NEWROUTE or RTM_DELROUTE.
func NetlinkRoute(kind parse.NetlinkType, fib uint16, r parse.Route) []byte {
	const dst, oif, gateway, flags, table = 1, 4, 5, 14, 15
	w := beginNetlink(kind, 0)
	number := func(id, value uint64) {
		w.put(u16, sizeofNlattr+u32, id)
		w.put(u32, value)
	}
	// This is a struct rtmsg.
	w.put(u8, 0, uint64(r.Prefix.Bits()), 0, 0)
	w.put(u32, 0, 0)
	number(table, uint64(fib))
	w.attribute(dst, r.Prefix.Addr().AsSlice())
	if r.Gateway.IsValid() {
		w.attribute(gateway, r.Gateway.AsSlice())
	}
	number(flags, uint64(r.Flags))
	number(oif, uint64(r.Index))
	return w.finishNetlink()
}

// NetlinkStatus returns an NLMSG_DONE or NLMSG_ERROR.
func NetlinkStatus(kind parse.NetlinkType, sequence uint32, errno int) []byte {
	w := beginNetlink(kind, sequence)
	w.put(u32, uint64(errno))
	return w.finishNetlink()
}
