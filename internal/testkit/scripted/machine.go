package scripted

import (
	"bytes"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// fibs is how many routing tables a Machine has.
const fibs = 3

// Machine is a scripted kernel whose state does change, by FreeBSD's rules for the
// requests that it knows. Any other request fails the test.
type Machine struct {
	*Kernel
	*synth.Router
	// Table has the routes of all FIBs, in place of those of Router.
	Table []Route
	// Writes are the requests that asked for a change and were not refused.
	Writes []Write
	// Refuse is an address that cannot be added.
	Refuse netip.Addr
	// Busy makes a destroy fail, as a VLAN's does that has others on it.
	Busy bool

	// busy is held during a call, since some are made side by side.
	busy   sync.Mutex
	extras map[*synth.Interface]*Extra
	// served says that Kernel has the dumps of the present state.
	served bool
}

// Write is a request that changed an interface, its routes or entries, or a node.
type Write struct {
	What      string
	Interface *synth.Interface
	Node      *synth.Node
}

// Extra is what a Machine knows of an interface and package synth does not.
type Extra struct {
	// Protocol is that of a vlan(4) interface's tag.
	Protocol uint16
	NDFlags  uint32
	// Flags has the IN6_IFF_* bits of each address.
	Flags map[netip.Addr]uint32
	// Promiscuous and AutoSource are the settings of its ether node.
	Promiscuous, AutoSource bool
	// Unit is the name that the interface was made with, which stays taken.
	Unit string
}

// NewMachine returns a kernel that starts as a router, and changes it.
func NewMachine(tb testing.TB, r *synth.Router) *Machine {
	tb.Helper()
	m := &Machine{Kernel: FromRouter(tb, r), Router: r, extras: map[*synth.Interface]*Extra{}}
	m.Settings["net.fibs"] = fibs
	return m
}

// Clone returns a Machine in the same state, on which no call has been made.
func (m *Machine) Clone() *Machine {
	k := &Kernel{tb: m.tb, MaxSockBuf: m.MaxSockBuf, Settings: m.Settings, tables: m.tables}
	c := &Machine{Kernel: k, Router: m.Router.Clone(), Table: slices.Clone(m.Table), extras: map[*synth.Interface]*Extra{}}
	for i, ifc := range m.Interfaces {
		extra := *m.Extra(ifc)
		extra.Flags, c.extras[c.Interfaces[i]] = maps.Clone(extra.Flags), &extra
	}
	return c
}

// Extra returns the rest of an interface's state, to read or to set.
func (m *Machine) Extra(ifc *synth.Interface) *Extra {
	if m.extras[ifc] == nil {
		m.extras[ifc] = &Extra{NDFlags: kernel.ND6IfDisabled, Flags: map[netip.Addr]uint32{}}
		if m.Settings["net.inet6.ip6.auto_linklocal"] != 0 {
			m.extras[ifc].NDFlags |= autoLinkLocal
		}
	}
	return m.extras[ifc]
}

// Edited tells the Machine that the test has changed its state.
func (m *Machine) Edited() { m.served = false }

func (m *Machine) wrote(w Write) { m.Writes, m.served = append(m.Writes, w), false }

// refresh gives Kernel the dumps of the present state.
func (m *Machine) refresh() {
	if m.served {
		return
	}
	m.ARP, m.NDP, m.InterfaceList = m.NeighborDump(false), m.NeighborDump(true), m.InterfaceDump()
	list, err := join.NewInterfaces(m.InterfaceList, parse.Auto)
	m.must(err)
	m.tables.Interfaces, m.Time().OSRelDate = list, m.Layout.OSRelDate
	m.links, m.routes, m.served = map[string]capture.Link{}, make([][]byte, fibs), true
	for _, ifc := range m.Interfaces {
		m.links[string(ifc.Name)] = capture.Link{Description: capture.Text(ifc.Description)}
	}
	for _, r := range m.Table {
		m.routes[r.FIB] = m.Layout.AppendRoute(m.routes[r.FIB], r.Route)
	}
}

// Setting implements [kernel.System].
func (m *Machine) Setting(name string) (uint32, error) {
	m.busy.Lock()
	defer m.busy.Unlock()
	m.refresh()
	return m.Kernel.Setting(name)
}

type machineSocket struct {
	*Machine
	plain *socket
	// node is that of a netgraph socket.
	node *synth.Node
}

// Socket implements [kernel.System].
func (m *Machine) Socket(domain, kind, protocol int) (kernel.Socket, error) {
	m.busy.Lock()
	defer m.busy.Unlock()
	plain, err := m.Kernel.Socket(domain, kind, protocol)
	if err != nil {
		return nil, err
	}
	s := &machineSocket{Machine: m}
	s.plain, _ = plain.(*socket)
	if domain == afNetgraph {
		s.node, m.Netgraph = m.AddNode("", "socket"), &synth.Conn{Router: m.Router}
	}
	return s, nil
}

func (s *machineSocket) Close() {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.plain.Close()
	if s.node != nil {
		s.remove(s.node)
	}
}

func (s *machineSocket) Send(msg, to []byte) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	// The request of Kernel.RouteRequest is shorter than a routing message's header.
	if s.plain.family == "route" && len(msg) > routeHeaderSize {
		return s.changeTable(msg)
	}
	if s.node != nil {
		return s.tellNode(msg, to)
	}
	s.refresh()
	return s.plain.Send(msg, to)
}

func (s *machineSocket) Receive(buf []byte, wait time.Duration) (int, error) {
	return s.plain.Receive(buf, wait)
}

func (s *machineSocket) SetOption(level, name, value int) error {
	if name == soSetFIB && value >= fibs {
		return kernel.EINVAL
	}
	return s.plain.SetOption(level, name, value)
}

func (s *machineSocket) IndirectIoctl(request uint32, arg []byte, dataAt int, list []byte, innerAt int, records []byte) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.refresh()
	return s.plain.IndirectIoctl(request, arg, dataAt, list, innerAt, records)
}

func cString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}
