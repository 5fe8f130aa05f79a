package scripted

// This file has a Machine's ioctls.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// These are the numbers of the requests, without their direction and size.
const (
	siocSIFFLAGS, siocDIFADDR, siocAIFADDRIn6, siocSIFNAME, siocSIFDESCR = 16, 25, 27, 40, 41
	siocAIFADDR, siocSIFMTU, siocSETVLAN, siocGETVLAN, siocSIFLLADDR     = 43, 52, 57, 58, 60
	siocGIFFIB, siocSIFFIB, siocGIFINFOIn6, siocSIFINFOIn6               = 92, 93, 108, 109
	siocIFDESTROY, siocIFCREATE2                                         = 121, 124
	siocGIFFLAGS, siocGIFCAP, siocGIFINDEX, siocGIFDESCR, siocGIFMEDIA   = 17, 31, 32, 42, 56
	siocGIFAFLAGIn6, siocGIFALIFETIMEIn6, siocGIFGROUP, siocGIFGMEMB     = 73, 81, 136, 138
)

func (s *machineSocket) Ioctl(request uint32, arg []byte, dataAt int, data []byte) (err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if request == fionread || slices.Contains([]byte{siocGIFFLAGS, siocGIFINDEX, siocGIFDESCR, siocGIFMEDIA, siocGIFGMEMB}, byte(request)) {
		s.refresh()
		return s.plain.Ioctl(request, arg, dataAt, data)
	}
	name := cmp.Or(readingIoctls[request], "change")
	if slices.Contains([]byte{siocGIFAFLAGIn6, siocGIFALIFETIMEIn6, siocGIFGROUP}, byte(request)) {
		name = "detail"
	}
	if err := s.call(name); err != nil {
		return err
	}
	ifc, value := s.Named(cString(arg[:16])), arg[16:]
	switch number := byte(request); {
	case number == siocIFCREATE2:
		err = s.create(arg, data)
	case ifc == nil:
		return kernel.ENXIO
	case number == siocGIFCAP:
		le.PutUint32(value, cardCapabilities)
		if ifc.Node != nil && ifc.Node.Type == ngbridge.TypeEiface {
			le.PutUint32(value, eifaceCapabilities)
		}
		return nil
	case number == siocGIFAFLAGIn6:
		le.PutUint32(value, s.Extra(ifc).Flags[addressAt(value)])
		return nil
	case number == siocGIFALIFETIMEIn6:
		le.PutUint64(value[16:], 1<<64-1)
		return nil
	case number == siocGIFGROUP:
		copy(data, "all")
		copy(data[16:], strings.TrimRight(s.Extra(ifc).Unit, "0123456789"))
		return nil
	case number == siocGIFFIB:
		le.PutUint32(value, uint32(ifc.FIB))
		return nil
	case number == siocGIFINFOIn6:
		le.PutUint32(value[20:], s.Extra(ifc).NDFlags)
		return nil
	case (number == siocGETVLAN || number == siocSETVLAN) && ifc.Type != parse.IfVLAN:
		s.tb.Fatalf("a VLAN request went to %s, whose driver may read it as another", ifc.Name)
	case number == siocGETVLAN:
		copy(data, ifc.Parent)
		le.PutUint32(data[16:], uint32(ifc.Tag)|uint32(s.Extra(ifc).Protocol)<<16)
		return nil
	default:
		err = s.write(ifc, number, value, data)
	}
	if err == nil {
		s.wrote(Write{What: fmt.Sprintf("ioctl %d %x %q", byte(request), bytes.TrimRight(value, "\x00"), data), Interface: cmp.Or(ifc, s.Named(cString(arg[:16])))})
	}
	return err
}

func (m *Machine) write(ifc *synth.Interface, number byte, value, data []byte) error {
	switch number {
	case siocSIFFLAGS:
		m.setFlags(ifc, parse.InterfaceFlags(le.Uint32(value)))
	case siocSIFMTU:
		ifc.MTU = le.Uint32(value)
	case siocSIFFIB:
		if le.Uint32(value) >= fibs {
			return kernel.EINVAL
		}
		ifc.FIB = le.Uint16(value)
	case siocSIFINFOIn6:
		had := m.Extra(ifc).NDFlags
		m.Extra(ifc).NDFlags = le.Uint32(value[20:])
		if had&(kernel.ND6IfDisabled|autoLinkLocal) != autoLinkLocal {
			m.attachIPv6(ifc)
		}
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
		if m.Extra(ifc).Flags[addressAt(value)]&tentative != 0 && m.Extra(ifc).NDFlags&noDAD == 0 {
			m.tb.Errorf("%v was deleted while the kernel could start its timer again", addressAt(value))
		}
		return m.deleteAddress(ifc, addressAt(value))
	case siocIFDESTROY:
		if m.Extra(ifc).Unit == "" || ifc.Type == parse.IfEthernet {
			return kernel.EINVAL
		}
		if m.Busy || slices.ContainsFunc(m.Interfaces, func(child *synth.Interface) bool { return child.Parent == string(ifc.Name) }) {
			return kernel.EBUSY
		}
		m.detach(ifc)
		if ifc.Node != nil {
			m.remove(ifc.Node)
		}
	default:
		m.tb.Fatalf("the model does not know request %d", number)
	}
	return nil
}

func (m *Machine) rename(ifc *synth.Interface, name string) error {
	if m.Named(name) != nil {
		return kernel.EEXIST
	}
	for _, child := range m.Interfaces {
		if child.Parent == string(ifc.Name) {
			child.Parent = name
		}
	}
	ifc.Name = []byte(name)
	// An ether node takes its interface's new name if that is free. An eiface node keeps its own.
	if wanted := ngbridge.LikelyName(&ifc.Interface); ifc.Node != nil && ifc.Node.Type == ngbridge.TypeEther && m.NodeNamed(wanted) == nil {
		m.Rename(ifc.Node, wanted)
	}
	return nil
}

func (m *Machine) unitTaken(name string) bool {
	return slices.ContainsFunc(m.Interfaces, func(ifc *synth.Interface) bool { return m.Extra(ifc).Unit == name })
}

func (m *Machine) create(arg, vlanreq []byte) error {
	name, kind := cString(arg[:16]), parse.IfVLAN
	driver := strings.TrimRight(name, "0123456789")
	unit, err := strconv.Atoi(name[len(driver):])
	switch {
	case m.Named(name) != nil, m.unitTaken(name):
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
	ifc := m.attach(name, kind)
	copy(arg, name)
	if vlanreq != nil {
		if err := m.setVLAN(ifc, vlanreq); err != nil {
			m.Interfaces = m.Interfaces[:len(m.Interfaces)-1]
			return err
		}
		ifc.MAC = m.Named(ifc.Parent).MAC
	}
	m.Attach(ifc, ngbridge.TypeEther)
	return nil
}

func (m *Machine) setVLAN(ifc *synth.Interface, vlanreq []byte) error {
	parent, tag := cString(vlanreq[:16]), le.Uint16(vlanreq[16:])
	switch {
	case parent == "":
	case m.Named(parent) == nil:
		return kernel.ENOENT
	case ifc.Parent != "" && ifc.Parent != parent:
		return kernel.EBUSY
	case slices.ContainsFunc(m.Interfaces, func(o *synth.Interface) bool { return o != ifc && o.Parent == parent && o.Tag == tag }):
		if ifc.Parent != "" {
			m.tb.Errorf("%s was given a taken tag, which makes FreeBSD 14.0 panic later", ifc.Name)
		}
		return kernel.EEXIST
	}
	ifc.Parent, ifc.Tag, m.Extra(ifc).Protocol = parent, tag, le.Uint16(vlanreq[18:])
	return nil
}

// attach adds an interface that is down. Like the kernel, it takes the lowest free index.
func (m *Machine) attach(name string, kind parse.IfType) *synth.Interface {
	index := uint16(1)
	for m.AtIndex(index) != nil {
		index++
	}
	ifc := m.AddInterface(name, kind)
	ifc.Index, ifc.Flags, m.Extra(ifc).Unit = index, parse.InterfaceBroadcast, name
	ifc.MAC = parse.MAC{0x58, 0x9c, 0xfc, 0, byte(index >> 8), byte(index)}
	return ifc
}

// detach removes an interface, with its routes and entries.
func (m *Machine) detach(ifc *synth.Interface) {
	m.checkNoDAD(ifc)
	m.setFlags(ifc, ifc.Flags&^parse.InterfaceUp)
	for _, a := range slices.Clone(ifc.Addresses) {
		_ = m.deleteAddress(ifc, a.Prefix.Addr()) // The address is there.
	}
	m.Table = slices.DeleteFunc(m.Table, func(r Route) bool { return r.Index == ifc.Index })
	m.Neighbors = slices.DeleteFunc(m.Neighbors, func(n parse.Neighbor) bool { return n.Index == ifc.Index })
	m.Interfaces = slices.DeleteFunc(m.Interfaces, func(other *synth.Interface) bool { return other == ifc })
	m.Departed = append(m.Departed, ifc.Index)
	delete(m.extras, ifc)
}
