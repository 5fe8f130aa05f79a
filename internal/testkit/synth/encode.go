// Package synth builds routers that do not exist, and writes them as a kernel
// would. It is for tests only. It shares no offset or constant with the decoders, so
// that one mistake cannot be made on both sides: each record is written out field by
// field, in the order of its C struct.
package synth

import (
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// These are the sizes in bytes of the kernel's integers.
const (
	u8  = 1
	u16 = 2
	u32 = 4
	u64 = 8
)

// These are the kernel's constants, under its own names.
const (
	rtmVersion = 5
	ifNameSize = 16

	afInet  = 2
	afLink  = 18
	afInet6 = 28

	// The RTA_* bits say which socket addresses follow a message's header.
	rtaDst     = 0x01
	rtaGateway = 0x02
	rtaNetmask = 0x04
	rtaIfp     = 0x10
	rtaIfa     = 0x20
	rtaBrd     = 0x80
)

// These are the sizes of socket addresses, and the offsets of fields within them.
const (
	sizeofSockaddrIn  = 16
	sizeofSockaddrIn6 = 28
	sizeofSockaddrDl  = 54
	// The link address of an interface is rounded up to whole words.
	sizeofInterfaceSockaddrDl = 56
	// The link address that stands for a route's gateway is a sockaddr_dl_short.
	sizeofSockaddrDlShort = 16

	sinAddr  = 4
	sin6Addr = 8
	sdlData  = 8
)

// The field ifi_datalen of if_data moved in FreeBSD 11.
const (
	ifiDatalen    = 6
	oldIfiDatalen = 7
)

// These are the first values of kern.osreldate in the releases that changed a layout.
const (
	freeBSD10 = 1000000
	freeBSD11 = 1100000
)

// Layout is the way in which one kernel writes its records.
type Layout struct {
	Name      string    // Name gives the release and the architecture.
	ABI       parse.ABI // ABI is the kernel's word size.
	OSRelDate int       // OSRelDate is the release as the sysctl kern.osreldate gives it.
	// Most fields of the old if_data are words. These are the sizes of those that
	// need not be: ifi_hwassist, and the time_t of ifi_epoch and ifi_lastchange.
	hwassistSize, timeSize int
}

// These are the layouts that tests ask for by name, and then all of them.
var (
	AMD64     = Layout{"14 amd64", parse.LP64, 1400507, u64, u64}
	AMD64On13 = Layout{"13 amd64", parse.LP64, 1302001, u64, u64}
	AMD64On15 = Layout{"15 amd64", parse.LP64, 1500068, u64, u64}
	I386      = Layout{"14 i386", parse.ILP32, 1400507, u64, u64}
	OldAMD64  = Layout{"10 amd64", parse.LP64, 1004000, u64, u64}

	Layouts = []Layout{
		AMD64On15,
		AMD64, I386, OldAMD64,
		{"10 i386", parse.ILP32, 1004000, u64, u32}, {"10 arm", parse.ILP32, 1004000, u64, u64}, {"9 i386", parse.ILP32, 903000, u32, u32},
	}
)

// Old reports whether the kernel is from before FreeBSD 11.
func (l Layout) Old() bool { return l.OSRelDate < freeBSD11 }

func (l Layout) word() int {
	if l.ABI == parse.ILP32 {
		return u32
	}
	return u64
}

// writer appends the fields of one message.
type writer struct {
	buf   []byte
	start int
	word  int
}

// put appends each value as a little-endian integer of size bytes.
func (w *writer) put(size int, values ...uint64) {
	for _, value := range values {
		for i := range size {
			w.buf = append(w.buf, byte(value>>(8*i)))
		}
	}
}

func (w *writer) zeros(n int) { w.buf = append(w.buf, make([]byte, n)...) }

// name appends text as a C array of size bytes, filled up with NULs.
func (w *writer) name(size int, text string) {
	w.buf = append(w.buf, text...)
	w.zeros(size - len(text))
}

// begin starts a routing message at the end of b, with the fields that all types share.
func (l Layout) begin(b []byte, kind parse.Type) *writer {
	w := &writer{buf: b, start: len(b), word: l.word()}
	w.put(u16, 0) // The length is filled in by finish.
	w.put(u8, rtmVersion, uint64(kind))
	return w
}

// finish pads the message to a whole word, and fills in its length.
func (w *writer) finish() []byte {
	w.zeros(-(len(w.buf) - w.start) & (w.word - 1))
	length := len(w.buf) - w.start
	w.buf[w.start], w.buf[w.start+1] = byte(length), byte(length>>8)
	return w.buf
}

// sockaddr appends a socket address, padded to a whole word. An empty address takes
// up one word.
func (w *writer) sockaddr(address []byte) {
	w.buf = append(w.buf, address...)
	w.zeros(-len(address) & (w.word - 1))
	if len(address) == 0 {
		w.zeros(w.word)
	}
}

// inet returns a sockaddr_in or sockaddr_in6, or nothing if ip is not valid. A
// link-local address gets the interface's index as its zone.
func (l Layout) inet(ip netip.Addr, index uint16) []byte {
	var w writer
	switch {
	case ip.Is4():
		w.put(u8, sizeofSockaddrIn, afInet)
		w.put(u16, 0) // This is sin_port.
		w.buf = append(w.buf, ip.AsSlice()...)
		w.zeros(sizeofSockaddrIn - len(w.buf))
	case ip.Is6():
		w.put(u8, sizeofSockaddrIn6, afInet6)
		w.put(u16, 0) // This is sin6_port.
		w.put(u32, 0) // This is sin6_flowinfo.
		w.buf = append(w.buf, ip.AsSlice()...)
		if !ip.IsLinkLocalUnicast() {
			index = 0
		}
		// Before FreeBSD 10 the zone is in bytes 2 and 3 of the address, not in sin6_scope_id.
		if l.OSRelDate < freeBSD10 {
			w.buf[sin6Addr+2] |= byte(index >> 8)
			w.buf[sin6Addr+3] |= byte(index)
			index = 0
		}
		w.put(u32, uint64(index))
	}
	return w.buf
}

// mask returns the netmask of a prefix as a socket address.
func (l Layout) mask(prefix netip.Prefix) []byte {
	ones := make([]byte, prefix.Addr().BitLen()/8)
	for bit := range prefix.Bits() {
		ones[bit/8] |= 0x80 >> (bit % 8)
	}
	ip, _ := netip.AddrFromSlice(ones)
	mask := l.inet(ip, 0)
	if !l.Old() {
		return mask
	}
	// Before FreeBSD 11 a mask lacks its trailing zeros, and has ones for a family.
	for len(mask) > sinAddr && mask[len(mask)-1] == 0 {
		mask = mask[:len(mask)-1]
	}
	if prefix.Bits() == 0 {
		return nil
	}
	mask[0], mask[1] = byte(len(mask)), 0xff
	return mask
}

// link returns a sockaddr_dl of size bytes, which names an interface and a MAC.
func link(size int, index uint16, kind parse.IfType, name []byte, mac parse.MAC) []byte {
	var w writer
	w.put(u8, uint64(size), afLink)
	w.put(u16, uint64(index))
	w.put(u8, uint64(kind), uint64(len(name)), uint64(len(mac)), 0)
	w.name(size-sdlData, string(name)+string(mac))
	return w.buf
}

// beginRoute writes a struct rt_msghdr, which starts both routes and neighbors. The
// RTA_* bits in addresses say which socket addresses the caller will append.
func (l Layout) beginRoute(b []byte, index uint16, flags parse.RouteFlags, addresses uint64, n parse.Neighbor) *writer {
	w := l.begin(b, parse.TypeGet)
	w.put(u16, uint64(index), 0)
	w.put(u32, uint64(flags), addresses, 0, 0, 0, 0)          // The zeros are rtm_pid, rtm_seq, rtm_errno and rtm_fmask.
	w.put(w.word, 0, 0, 0, 0, uint64(n.Expire))               // The zeros are rtm_inits, rmx_locks, rmx_mtu and rmx_hopcount.
	w.put(w.word, 0, 0, 0, 0, 0)                              // These are rmx_recvpipe to rmx_rttvar.
	w.put(w.word, uint64(n.Probes), uint64(n.State), 0, 0, 0) // These are rmx_pksent, rmx_weight, rmx_nhidx and rmx_filler.
	return w
}

// AppendNeighbor appends an ARP or NDP record.
func (l Layout) AppendNeighbor(b []byte, n parse.Neighbor) []byte {
	w := l.beginRoute(b, n.Index, n.Flags, rtaDst|rtaGateway, n)
	w.sockaddr(l.inet(n.IP, n.Index))
	w.sockaddr(link(sizeofSockaddrDl, n.Index, n.IfType, nil, n.MAC))
	return w.finish()
}

// AppendRoute appends a record of the routing table.
func (l Layout) AppendRoute(b []byte, r parse.Route) []byte {
	w := l.beginRoute(b, r.Index, r.Flags, rtaDst|rtaGateway|rtaNetmask, parse.Neighbor{})
	w.sockaddr(l.inet(r.Prefix.Addr(), 0))
	if r.Gateway.IsValid() {
		w.sockaddr(l.inet(r.Gateway, r.Index))
	} else {
		w.sockaddr(link(sizeofSockaddrDlShort, r.Index, parse.IfEthernet, nil, nil))
	}
	w.sockaddr(l.mask(r.Prefix))
	return w.finish()
}

// Undecoded is the parts of an interface record that ngarp has no use for. A test
// sets them to show that they do not disturb the decoder.
type Undecoded struct {
	Spare      uint16    // Spare is _ifm_spare1.
	HWAssist   uint64    // HWAssist is ifi_hwassist.
	LastChange [16]byte  // LastChange is ifi_lastchange, a struct timeval.
	Drops      [2]uint64 // Drops is ifi_oqdrops, which came with FreeBSD 11, and ifi_noproto.
}

// AppendInterface appends an RTM_IFINFO.
func (l Layout) AppendInterface(b []byte, ifc parse.Interface, n parse.Counters, u Undecoded) []byte {
	w := l.begin(b, parse.TypeIfInfo)
	w.put(u32, rtaIfp, uint64(ifc.Flags))
	w.put(u16, uint64(ifc.Index), uint64(u.Spare))
	w.buf = append(w.buf, l.ifData(ifc, n, u)...)
	// A bridge or a port of a lagg is attached as Ethernet and changes type later,
	// so its link address still says Ethernet.
	if ifc.Type == parse.IfBridge || ifc.Type == parse.IfLAG {
		ifc.Type = parse.IfEthernet
	}
	w.sockaddr(link(sizeofInterfaceSockaddrDl, ifc.Index, ifc.Type, ifc.Name, ifc.MAC))
	return w.finish()
}

// ifData returns a struct if_data, which holds an interface's properties and counters.
func (l Layout) ifData(ifc parse.Interface, n parse.Counters, u Undecoded) []byte {
	var w writer
	counters := []uint64{n.InPackets, n.InErrors, n.OutPackets, n.OutErrors, n.Collisions, n.InBytes, n.OutBytes, n.InMulticasts, n.OutMulticasts, n.InDrops}
	w.put(u8, uint64(ifc.Type), 0, uint64(len(ifc.MAC)), uint64(ifc.HeaderLen), uint64(ifc.LinkState), 0, 0, 0)
	if l.Old() {
		w.put(l.word(), uint64(ifc.MTU), 0, ifc.Baudrate)
		w.put(l.word(), append(counters, u.Drops[1])...)
	} else {
		w.put(u32, uint64(ifc.MTU), 0)
		w.put(u64, ifc.Baudrate)
		w.put(u64, append(counters, u.Drops[:]...)...)
	}
	w.put(l.hwassistSize, u.HWAssist)
	w.put(l.timeSize, uint64(ifc.Epoch))
	w.buf = append(w.buf, u.LastChange[:2*l.timeSize]...)
	if l.Old() {
		w.buf[oldIfiDatalen] = byte(len(w.buf))
	} else {
		w.buf[ifiDatalen] = byte(len(w.buf))
	}
	return w.buf
}

// IfMIB returns an interface as the sysctl net.link.generic.ifdata gives it.
func (l Layout) IfMIB(ifc parse.Interface) []byte {
	var w writer
	w.name(ifNameSize, string(ifc.Name))
	// Of the integers from ifmd_pcount to ifmd_filler, only ifmd_flags is set.
	w.put(u32, 0, uint64(ifc.Flags), 0, 0, 0, 0, 0, 0, 0)
	w.zeros(l.word() - u32) // A 64-bit kernel aligns if_data to 8 bytes.
	return append(w.buf, l.ifData(ifc, parse.Counters{}, Undecoded{})...)
}

// AppendAddress appends an RTM_NEWADDR. If the address has no peer, the kernel writes
// an empty one on some interfaces and none on others; emptyPeer chooses the first.
func (l Layout) AppendAddress(b []byte, a parse.Address, flags uint32, emptyPeer bool) []byte {
	w, present := l.begin(b, parse.TypeNewAddr), uint64(rtaNetmask|rtaIfa)
	if a.Peer.IsValid() || emptyPeer {
		present |= rtaBrd
	}
	w.put(u32, present, uint64(flags))
	w.put(u16, uint64(a.Index), 0)
	w.put(u32, 0) // This is ifam_metric.
	w.sockaddr(l.mask(a.Prefix))
	w.sockaddr(l.inet(a.Prefix.Addr(), a.Index))
	if present&rtaBrd != 0 {
		w.sockaddr(l.inet(a.Peer, a.Index))
	}
	return w.finish()
}
