package iface_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

var le = binary.LittleEndian

// model is a scripted kernel whose interfaces do change. It has FreeBSD 14.0's
// rules for the requests that it knows.
type model struct {
	*scripted.Kernel
	*synth.Router
	t      *testing.T
	extras map[*synth.Interface]*extra
	// writes counts the requests that asked for a change and were not refused.
	writes int
	// removed names the netgraph nodes and hooks that were to be removed. They stay in the graph.
	removed []string
	// refuse is an address that cannot be added.
	refuse netip.Addr
	// busy makes a destroy fail, as a VLAN's does that has others on it.
	busy bool
	// keepsGoing makes a batch go on after an error, which then counts as a note.
	keepsGoing bool
}

// extra is what the model knows of an interface and package synth does not.
type extra struct {
	// unit is the name that the interface was made with, which stays taken.
	unit         string
	protocol     uint16
	fib, ndFlags uint32
	// flags has the IN6_IFF_* bits of each address.
	flags map[netip.Addr]uint32
}

// newModel returns a router with the trunk ix0, ngeth0 to ngeth9 and ng0.
func newModel(t *testing.T) *model {
	r := synth.NewRouter(synth.AMD64)
	r.AddTrunk("ix0").Flags |= parse.InterfaceBroadcast
	for i := range 10 {
		r.AddEiface(fmt.Sprint("ngeth", i)).Flags |= parse.InterfaceBroadcast
	}
	r.Attach(r.AddInterface("ng0", parse.IfVirtual), "iface")
	return &model{Kernel: scripted.FromRouter(t, r), Router: r, t: t, extras: map[*synth.Interface]*extra{}}
}

// outcome is what a command or a batch had to say, and how much it changed.
type outcome struct {
	err, notes string
	writes     int
}

func (m *model) edit(do func(*iface.Editor) error) (o outcome) {
	m.Become(m.Router)
	before := m.writes
	e := iface.NewEditor(kernel.New(m), iface.Listener{Created: func(string) error { return nil }, Note: func(text string) { o.notes += text + "\n" }})
	if err := do(e); err != nil {
		o.err = err.Error()
	}
	e.Close()
	o.writes = m.writes - before
	return o
}

func (m *model) command(line string) outcome {
	m.t.Helper()
	c, err := iface.Parse(strings.Fields(line))
	if err != nil {
		m.t.Fatal(err)
	}
	return m.edit(func(e *iface.Editor) error { return e.Apply(&c) })
}

// batch runs lines that are separated by semicolons.
func (m *model) batch(lines string) outcome {
	m.t.Helper()
	commands, err := iface.ParseBatch("b", []byte(strings.ReplaceAll(lines, ";", "\n")))
	if err != nil {
		m.t.Fatal(err)
	}
	b, failures := &iface.Batch{Name: "b", Commands: commands}, ""
	if m.keepsGoing {
		b.Failed = func(err error) { failures += err.Error() + "\n" }
	}
	o := m.edit(func(e *iface.Editor) error { return e.Run(m.t.Context(), b) })
	o.notes += failures
	return o
}

func (m *model) named(name string) *synth.Interface {
	if at := slices.IndexFunc(m.Interfaces, func(ifc *synth.Interface) bool { return string(ifc.Name) == name }); at >= 0 {
		return m.Interfaces[at]
	}
	return nil
}

func (m *model) extra(ifc *synth.Interface) *extra {
	if m.extras[ifc] == nil {
		m.extras[ifc] = &extra{ndFlags: kernel.ND6IfDisabled, flags: map[netip.Addr]uint32{}}
	}
	return m.extras[ifc]
}

// show describes an interface in one line.
func (m *model) show(name string) string {
	ifc := m.named(name)
	if ifc == nil {
		return "absent"
	}
	text := fmt.Sprintf("up=%v mtu=%d fib=%d ether=%v %q", ifc.Flags&parse.InterfaceUp != 0, ifc.MTU, m.extra(ifc).fib, ifc.MAC, ifc.Description)
	if ifc.Parent != "" {
		text += fmt.Sprintf(" %s:%d/%x", ifc.Parent, ifc.Tag, m.extra(ifc).protocol)
	}
	var prefixes []netip.Prefix
	for _, address := range ifc.Addresses {
		prefixes = append(prefixes, address.Prefix)
	}
	return text + fmt.Sprint(" ", prefixes)
}

// inner is the scripted kernel's socket, under a name that does not hide the method Socket.
type inner = kernel.Socket

type modelSocket struct {
	inner
	*model
}

func (m *model) Socket(domain, kind, protocol int) (kernel.Socket, error) {
	s, err := m.Kernel.Socket(domain, kind, protocol)
	return modelSocket{s, m}, err
}

func cString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

// These are the numbers of the requests, without their direction and size.
const (
	siocSIFFLAGS, siocDIFADDR, siocAIFADDRIn6, siocSIFNAME, siocSIFDESCR = 16, 25, 27, 40, 41
	siocAIFADDR, siocSIFMTU, siocSETVLAN, siocGETVLAN, siocSIFLLADDR     = 43, 52, 57, 58, 60
	siocGIFFIB, siocSIFFIB, siocGIFINFOIn6, siocSIFINFOIn6               = 92, 93, 108, 109
	siocIFDESTROY, siocIFCREATE2                                         = 121, 124
	siocGIFFLAGS, siocGIFCAP, siocGIFINDEX, siocGIFDESCR, siocGIFMEDIA   = 17, 31, 32, 42, 56
	siocGIFAFLAGIn6, siocGIFALIFETIMEIn6, siocGIFGROUP                   = 73, 81, 136
)

func (s modelSocket) Ioctl(request uint32, arg []byte, dataAt int, data []byte) (err error) {
	ifc, value := s.named(cString(arg[:16])), arg[16:]
	switch number := byte(request); {
	case number == siocIFCREATE2:
		err = s.create(arg, data)
	case ifc == nil:
		return kernel.ENXIO
	case slices.Contains([]byte{siocGIFFLAGS, siocGIFCAP, siocGIFINDEX, siocGIFDESCR, siocGIFMEDIA}, number):
		return s.inner.Ioctl(request, arg, dataAt, data)
	case number == siocGIFAFLAGIn6:
		le.PutUint32(value, s.extra(ifc).flags[addressAt(value)])
		return nil
	case number == siocGIFALIFETIMEIn6:
		le.PutUint64(value[16:], 1<<64-1)
		return nil
	case number == siocGIFGROUP:
		copy(data, "all")
		copy(data[16:], strings.TrimRight(s.extra(ifc).unit, "0123456789"))
		return nil
	case number == siocGIFFIB:
		le.PutUint32(value, s.extra(ifc).fib)
		return nil
	case number == siocGIFINFOIn6:
		le.PutUint32(value[20:], s.extra(ifc).ndFlags)
		return nil
	case (number == siocGETVLAN || number == siocSETVLAN) && ifc.Type != parse.IfVLAN:
		s.t.Fatalf("a VLAN request went to %s, whose driver may read it as another", ifc.Name)
	case number == siocGETVLAN:
		copy(data, ifc.Parent)
		le.PutUint32(data[16:], uint32(ifc.Tag)|uint32(s.extra(ifc).protocol)<<16)
		return nil
	default:
		err = s.write(ifc, number, value, data)
	}
	if err == nil {
		s.writes++
		s.Become(s.Router)
	}
	return err
}

func (m *model) write(ifc *synth.Interface, number byte, value, data []byte) error {
	switch number {
	case siocSIFFLAGS:
		ifc.Flags = parse.InterfaceFlags(le.Uint32(value))
	case siocSIFMTU:
		ifc.MTU = le.Uint32(value)
	case siocSIFFIB:
		m.extra(ifc).fib = le.Uint32(value)
	case siocSIFINFOIn6:
		m.extra(ifc).ndFlags = le.Uint32(value[20:])
	case siocSIFDESCR:
		ifc.Description = cString(data)
	case siocSIFLLADDR:
		ifc.MAC = bytes.Clone(value[2:8])
	case siocSIFNAME:
		return m.rename(ifc, cString(data))
	case siocSETVLAN:
		return m.setVLAN(ifc, data)
	case siocAIFADDR, siocAIFADDRIn6:
		return m.addAddress(ifc, value)
	case siocDIFADDR:
		if m.extra(ifc).flags[addressAt(value)]&tentative != 0 && m.extra(ifc).ndFlags&noDAD == 0 {
			m.t.Errorf("%v was deleted while the kernel could start its timer again", addressAt(value))
		}
		return deleteAddress(ifc, addressAt(value))
	case siocIFDESTROY:
		if m.extra(ifc).unit == "" {
			return kernel.EINVAL
		}
		if m.busy {
			return kernel.EBUSY
		}
		m.checkNoDAD(ifc)
		delete(m.extras, ifc)
		m.Interfaces = slices.DeleteFunc(m.Interfaces, func(other *synth.Interface) bool { return other == ifc })
	default:
		m.t.Fatalf("the model does not know request %d", number)
	}
	return nil
}

func (m *model) rename(ifc *synth.Interface, name string) error {
	if m.named(name) != nil {
		return kernel.EEXIST
	}
	for _, child := range m.Interfaces {
		if child.Parent == string(ifc.Name) {
			child.Parent = name
		}
	}
	ifc.Name = []byte(name)
	return nil
}

func (m *model) unitTaken(name string) bool {
	return slices.ContainsFunc(m.Interfaces, func(ifc *synth.Interface) bool { return m.extra(ifc).unit == name })
}

func (m *model) create(arg, vlanreq []byte) error {
	name, kind := cString(arg[:16]), parse.IfVLAN
	driver := strings.TrimRight(name, "0123456789")
	unit, err := strconv.Atoi(name[len(driver):])
	switch {
	case m.named(name) != nil, m.unitTaken(name):
		return kernel.EEXIST
	case strings.HasSuffix(driver, "."):
		if vlanreq == nil {
			vlanreq = le.AppendUint16(le.AppendUint16(append([]byte(driver[:len(driver)-1]), make([]byte, 17-len(driver))...), uint16(unit)), 0x8100)
		}
	case driver != "vlan" && driver != "bridge", err == nil && (unit > 0x7fff || name != fmt.Sprint(driver, unit)):
		return kernel.EINVAL
	case name == driver:
		// Like the kernel, this looks at the units and not at the names.
		for name = driver + "0"; m.unitTaken(name); name = fmt.Sprint(driver, unit) {
			unit++
		}
	}
	if driver == "bridge" {
		kind = parse.IfBridge
	}
	ifc := m.AddInterface(name, kind)
	ifc.Flags, m.extra(ifc).unit = parse.InterfaceBroadcast, name
	copy(arg, name)
	if vlanreq != nil {
		if err := m.setVLAN(ifc, vlanreq); err != nil {
			m.Interfaces = m.Interfaces[:len(m.Interfaces)-1]
			return err
		}
	}
	return nil
}

func (m *model) setVLAN(ifc *synth.Interface, vlanreq []byte) error {
	parent, tag := cString(vlanreq[:16]), le.Uint16(vlanreq[16:])
	switch {
	case parent == "":
	case m.named(parent) == nil:
		return kernel.ENOENT
	case ifc.Parent != "" && ifc.Parent != parent:
		return kernel.EBUSY
	case slices.ContainsFunc(m.Interfaces, func(o *synth.Interface) bool { return o != ifc && o.Parent == parent && o.Tag == tag }):
		if ifc.Parent != "" {
			m.t.Errorf("%s was given a taken tag, which makes FreeBSD 14.0 panic later", ifc.Name)
		}
		return kernel.EEXIST
	}
	ifc.Parent, ifc.Tag, m.extra(ifc).protocol = parent, tag, le.Uint16(vlanreq[18:])
	return nil
}

func addressAt(sockaddr []byte) (ip netip.Addr) {
	switch kernel.Family(sockaddr[1]) {
	case kernel.Inet:
		ip = netip.AddrFrom4([4]byte(sockaddr[4:]))
	case kernel.Inet6:
		ip = netip.AddrFrom16([16]byte(sockaddr[8:]))
	default:
	}
	return ip
}

func deleteAddress(ifc *synth.Interface, ip netip.Addr) error {
	at := slices.IndexFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix.Addr() == ip })
	if at < 0 {
		return kernel.EADDRNOTAVAIL
	}
	ifc.Addresses = slices.Delete(ifc.Addresses, at, at+1)
	return nil
}

func (m *model) addAddress(ifc *synth.Interface, aliasreq []byte) error {
	size, length := int(aliasreq[0]), 0
	ip, far, mask := addressAt(aliasreq), addressAt(aliasreq[size:]), addressAt(aliasreq[2*size:]).AsSlice()
	vhid := aliasreq[48]
	if ip.Is6() {
		vhid = aliasreq[112]
	}
	if ip == m.refuse || ip.Is6() && bytes.Equal(mask, netip.MustParseAddr("8000::").AsSlice()) {
		return kernel.EEXIST
	}
	// A virtual host goes with its last address.
	if vhid != 0 && !slices.ContainsFunc(ifc.Addresses, func(a parse.Address) bool { return a.VHID == vhid }) {
		return kernel.ENOENT
	}
	broadcast := ip.AsSlice()
	for i, b := range mask {
		length, broadcast[i] = length+bits.OnesCount8(b), broadcast[i]|^b
	}
	if ip.Is6() {
		m.extra(ifc).ndFlags &^= kernel.ND6IfDisabled
		m.extra(ifc).flags[ip] = le.Uint32(aliasreq[84:])
		if m.extra(ifc).flags[ip]&anycast == 0 && m.extra(ifc).ndFlags&noDAD == 0 {
			m.extra(ifc).flags[ip] |= tentative
		}
	} else {
		ifc.Flags |= parse.InterfaceUp
	}
	if ip.Is4() && !far.IsValid() {
		far, _ = netip.AddrFromSlice(broadcast)
	}
	_ = deleteAddress(ifc, ip)
	ifc.Addresses = append(ifc.Addresses, parse.Address{Prefix: netip.PrefixFrom(ip, length), Peer: far, Index: ifc.Index, VHID: vhid})
	return nil
}

// These are IN6_IFF_ANYCAST, IN6_IFF_TENTATIVE, IN6_IFF_PREFER_SOURCE and ND6_IFF_NO_DAD.
const anycast, tentative, preferSource, noDAD = 0x1, 0x2, 0x100, 0x100

func (m *model) checkNoDAD(ifc *synth.Interface) {
	for _, a := range ifc.Addresses {
		if m.extra(ifc).flags[a.Prefix.Addr()]&tentative != 0 {
			m.t.Errorf("%s was destroyed during duplicate address detection for %v", ifc.Name, a.Prefix)
		}
	}
}

// Sysctl adds NET_RT_IFLISTL, as far as its addresses go.
func (m *model) Sysctl(mib []int32, buf []byte) (int, error) {
	const route, ifList, ifListL, shortHeader, longHeader = 17, 3, 5, 20, 176
	if len(mib) != 6 || mib[1] != route || mib[4] != ifListL {
		return m.Kernel.Sysctl(mib, buf)
	}
	short := make([]byte, 1<<16)
	n, err := m.Kernel.Sysctl([]int32{mib[0], route, 0, mib[3], ifList, mib[5]}, short)
	var long []byte
	var ifc *synth.Interface
	for s := parse.NewScanner(short[:n], parse.Auto); s.Next(); {
		if s.Kind() == parse.KindInterface {
			ifc = m.named(string(s.Interface().Name))
			continue
		}
		// The addresses of both kinds of record are padded to a multiple of 8 bytes.
		record := slices.Concat(s.Bytes()[:16], make([]byte, longHeader-16), s.Bytes()[shortHeader:len(s.Bytes())-4])
		le.PutUint16(record, uint16(len(record)))
		le.PutUint32(record[16:], longHeader|24<<16)
		record[24+5] = ifc.Addresses[slices.IndexFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix == s.Address().Prefix })].VHID
		long = append(long, record...)
	}
	copy(buf, long)
	return len(long), err
}
