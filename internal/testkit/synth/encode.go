// Package synth builds routers that do not exist, and writes them as a kernel
// would, for tests. It shares no offset with the decoders: each record is
// written out field by field, in the order of its C struct.
package synth

import (
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// Layout is the way in which one kernel writes its records.
type Layout struct {
	Name      string
	ABI       parse.ABI
	OSRelDate int
	// The old if_data has words where the new has 64 bits, but for these two.
	hwassistSize, timeSize int
}

// The layouts.
var (
	AMD64    = Layout{"14 amd64", parse.LP64, 1400507, 8, 8}
	I386     = Layout{"14 i386", parse.ILP32, 1400507, 8, 8}
	OldAMD64 = Layout{"10 amd64", parse.LP64, 1004000, 8, 8}

	Layouts = []Layout{
		AMD64, I386, OldAMD64,
		{"10 i386", parse.ILP32, 1004000, 8, 4}, {"10 arm", parse.ILP32, 1004000, 8, 8}, {"9 i386", parse.ILP32, 903000, 4, 4},
	}
)

// Old reports whether the kernel is from before FreeBSD 11.
func (l Layout) Old() bool { return l.OSRelDate < 1100000 }

func (l Layout) word() int {
	if l.ABI == parse.ILP32 {
		return 4
	}
	return 8
}

// writer appends the fields of one message.
type writer struct {
	buf   []byte
	start int
	word  int
}

func (w *writer) put(size int, values ...uint64) {
	for _, value := range values {
		for i := range size {
			w.buf = append(w.buf, byte(value>>(8*i)))
		}
	}
}

func (w *writer) zeros(n int) { w.buf = append(w.buf, make([]byte, n)...) }

func (w *writer) name(size int, text string) {
	w.buf = append(w.buf, text...)
	w.zeros(size - len(text))
}

func (l Layout) begin(b []byte, kind parse.Type) *writer {
	w := &writer{buf: b, start: len(b), word: l.word()}
	w.put(2, 0)
	w.put(1, 5, uint64(kind))
	return w
}

func (w *writer) finish() []byte {
	w.zeros(-(len(w.buf) - w.start) & (w.word - 1))
	length := len(w.buf) - w.start
	w.buf[w.start], w.buf[w.start+1] = byte(length), byte(length>>8)
	return w.buf
}

func (w *writer) sockaddr(address []byte) {
	w.buf = append(w.buf, address...)
	if w.zeros(-len(address) & (w.word - 1)); len(address) == 0 {
		w.zeros(w.word)
	}
}

func (l Layout) inet(ip netip.Addr, index uint16) []byte {
	var w writer
	switch {
	case ip.Is4():
		w.put(1, 16, 2, 0, 0)
		w.buf = append(w.buf, ip.AsSlice()...)
		w.zeros(8)
	case ip.Is6():
		w.put(1, 28, 28, 0, 0, 0, 0, 0, 0)
		w.buf = append(w.buf, ip.AsSlice()...)
		if !ip.IsLinkLocalUnicast() {
			index = 0
		}
		if l.OSRelDate < 1000000 { // the zone is inside the address
			w.buf[10], w.buf[11], index = w.buf[10]|byte(index>>8), w.buf[11]|byte(index), 0
		}
		w.put(4, uint64(index))
	}
	return w.buf
}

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
	for len(mask) > 4 && mask[len(mask)-1] == 0 {
		mask = mask[:len(mask)-1]
	}
	if prefix.Bits() == 0 {
		return nil
	}
	mask[0], mask[1] = byte(len(mask)), 0xff
	return mask
}

func link(size int, index uint16, kind parse.IfType, name []byte, mac parse.MAC) []byte {
	var w writer
	w.put(1, uint64(size), 18)
	w.put(2, uint64(index))
	w.put(1, uint64(kind), uint64(len(name)), uint64(len(mac)), 0)
	w.name(size-8, string(name)+string(mac))
	return w.buf
}

func (l Layout) beginRoute(b []byte, index uint16, flags parse.RouteFlags, addresses uint64, n parse.Neighbor) *writer {
	w := l.begin(b, parse.TypeGet)
	w.put(2, uint64(index), 0)
	w.put(4, uint64(flags), addresses, 0, 0, 0, 0)            // then pid, seq, errno, fmask
	w.put(w.word, 0, 0, 0, 0, uint64(n.Expire))               // after inits, locks, mtu, hopcount
	w.put(w.word, 0, 0, 0, 0, 0)                              // recvpipe to rttvar
	w.put(w.word, uint64(n.Probes), uint64(n.State), 0, 0, 0) // pksent, weight, filler
	return w
}

// AppendNeighbor appends an ARP or NDP record.
func (l Layout) AppendNeighbor(b []byte, n parse.Neighbor) []byte {
	w := l.beginRoute(b, n.Index, n.Flags, 3, n)
	w.sockaddr(l.inet(n.IP, n.Index))
	w.sockaddr(link(54, n.Index, n.IfType, nil, n.MAC))
	return w.finish()
}

// AppendRoute appends a record of the routing table.
func (l Layout) AppendRoute(b []byte, r parse.Route) []byte {
	w := l.beginRoute(b, r.Index, r.Flags, 7, parse.Neighbor{})
	w.sockaddr(l.inet(r.Prefix.Addr(), 0))
	if r.Gateway.IsValid() {
		w.sockaddr(l.inet(r.Gateway, r.Index))
	} else {
		w.sockaddr(link(16, r.Index, parse.IfEthernet, nil, nil))
	}
	w.sockaddr(l.mask(r.Prefix))
	return w.finish()
}

// Undecoded is the parts of an interface record that ngarp has no use for.
type Undecoded struct {
	Spare      uint16
	HWAssist   uint64
	LastChange [16]byte
	Drops      [2]uint64 // after iqdrops: oqdrops (from 11 on) and noproto
}

// AppendInterface appends an RTM_IFINFO.
func (l Layout) AppendInterface(b []byte, ifc parse.Interface, n parse.Counters, u Undecoded) []byte {
	w := l.begin(b, parse.TypeIfInfo)
	w.put(4, 0x10, uint64(ifc.Flags))
	w.put(2, uint64(ifc.Index), uint64(u.Spare))
	w.buf = append(w.buf, l.ifData(ifc, n, u)...)
	if ifc.Type == parse.IfBridge { // it is attached as Ethernet, and changes type later
		ifc.Type = parse.IfEthernet
	}
	w.sockaddr(link(56, ifc.Index, ifc.Type, ifc.Name, ifc.MAC))
	return w.finish()
}

func (l Layout) ifData(ifc parse.Interface, n parse.Counters, u Undecoded) []byte {
	var w writer
	counters := []uint64{n.InPackets, n.InErrors, n.OutPackets, n.OutErrors, n.Collisions, n.InBytes, n.OutBytes, n.InMulticasts, n.OutMulticasts, n.InDrops}
	w.put(1, uint64(ifc.Type), 0, uint64(len(ifc.MAC)), uint64(ifc.HeaderLen), uint64(ifc.LinkState), 0, 0, 0)
	if l.Old() {
		w.put(l.word(), uint64(ifc.MTU), 0, ifc.Baudrate)
		w.put(l.word(), append(counters, u.Drops[1])...)
	} else {
		w.put(4, uint64(ifc.MTU), 0)
		w.put(8, ifc.Baudrate)
		w.put(8, append(counters, u.Drops[:]...)...)
	}
	w.put(l.hwassistSize, u.HWAssist)
	w.put(l.timeSize, uint64(ifc.Epoch))
	w.buf = append(w.buf, u.LastChange[:2*l.timeSize]...)
	if l.Old() {
		w.buf[7] = byte(len(w.buf))
	} else {
		w.buf[6] = byte(len(w.buf))
	}
	return w.buf
}

// IfMIB returns an interface as the sysctl net.link.generic.ifdata gives it.
func (l Layout) IfMIB(ifc parse.Interface) []byte {
	var w writer
	w.name(16, string(ifc.Name))
	w.put(4, 0, uint64(ifc.Flags), 0, 0, 0, 0, 0, 0, 0)
	w.zeros(l.word() - 4)
	return append(w.buf, l.ifData(ifc, parse.Counters{}, Undecoded{})...)
}

// AppendAddress appends an RTM_NEWADDR. Where there is no peer, the kernel leaves
// its place empty on some interfaces, and out on others.
func (l Layout) AppendAddress(b []byte, a parse.Address, flags uint32, emptyPeer bool) []byte {
	w, present := l.begin(b, parse.TypeNewAddr), uint64(0x24)
	if a.Peer.IsValid() || emptyPeer {
		present |= 0x80
	}
	w.put(4, present, uint64(flags))
	w.put(2, uint64(a.Index), 0)
	w.put(4, 0)
	w.sockaddr(l.mask(a.Prefix))
	if w.sockaddr(l.inet(a.Prefix.Addr(), a.Index)); present&0x80 != 0 {
		w.sockaddr(l.inet(a.Peer, a.Index))
	}
	return w.finish()
}
