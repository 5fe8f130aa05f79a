package scripted

// This file has the messages that change a Machine's netgraph nodes.

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// changingMessages names the messages by their cookie and command, which are written out again from FreeBSD's headers.
var changingMessages = map[[2]uint32]string{
	{1137070366, 1}: "shutdown", {1137070366, 2}: "mkpeer", {1137070366, 3}: "connect", {1137070366, 4}: "name", {1137070366, 5}: "rmhook",
	{1068486472, 1}: "vlan addfilter", {1068486472, 2}: "vlan delfilter", {1068486472, 10}: "vlan setencapproto",
	{1173648034, 5}: "car setconf", {917786906, 6}: "ether setpromisc", {917786906, 8}: "ether setautosrc",
	{948105892, 3}: "eiface set",
}

// argumentSizes has the size that the kernel insists on for each of them.
var argumentSizes = map[string]int{
	"mkpeer": 96, "connect": 576, "name": 32, "rmhook": 32, "vlan addfilter": 38, "vlan delfilter": 32,
	"vlan setencapproto": 2, "car setconf": 80, "ether setpromisc": 4, "ether setautosrc": 4, "eiface set": 6,
}

// hookNames has the hooks of the types that do not take any name.
var hookNames = map[ngbridge.NodeType][]string{
	"eiface": {"ether"}, "car": {"lower", "upper"}, "ether": {"lower", "upper", "orphans"}, "tee": {"left", "right", "left2right", "right2left"},
}

// resolve returns the node at the end of a path, or nil.
func (m *Machine) resolve(from *synth.Node, path string) *synth.Node {
	name, hooks, absolute := strings.Cut(path, ":")
	id, err := strconv.ParseUint(strings.Trim(name, "[]"), 16, 32)
	switch {
	case !absolute:
		hooks = path
	case err == nil && name[0] == '[':
		from = m.NodeAt(ngbridge.ID(id))
	case name != ".":
		from = m.NodeNamed(name)
	}
	for hook := range strings.FieldsFuncSeq(hooks, func(r rune) bool { return r == '.' }) {
		if from == nil || from.Hook(hook) == nil {
			return nil
		}
		from = from.Hook(hook).Peer
	}
	return from
}

func (s *machineSocket) tellNode(msg, to []byte) error {
	header, err := ngmsg.ParseHeader(msg)
	s.must(err)
	n := s.resolve(s.node, cString(to[2:]))
	what, changes := changingMessages[[2]uint32{header.Question.Cookie, header.Question.Command}]
	if !changes {
		if n != nil && strings.HasPrefix(string(to[2:]), ".") {
			to = fmt.Appendf([]byte{0, afNetgraph}, "[%x]:\x00", uint32(n.ID))
			to[0] = byte(len(to))
		}
		return s.plain.Send(msg, to)
	}
	if err := s.call("change"); err != nil {
		return err
	}
	kind, _, typed := strings.Cut(what, " ")
	arg := msg[ngmsg.HeaderSize:]
	switch {
	case n == nil:
		return kernel.ENOENT
	case typed && kind != string(n.Type), len(arg) != argumentSizes[what]:
		return kernel.EINVAL
	}
	if err := s.change(n, what, arg); err != nil {
		return err
	}
	if n != s.node || what != "name" {
		s.wrote(Write{What: fmt.Sprintf("%s %q", what, bytes.ReplaceAll(arg, []byte{0}, nil)), Node: n})
	}
	return nil
}

func (m *Machine) change(n *synth.Node, what string, arg []byte) error {
	switch what {
	case "shutdown":
		m.shutdown(n)
	case "mkpeer":
		return m.makePeer(n, ngbridge.NodeType(cString(arg)), cString(arg[32:]), cString(arg[64:]))
	case "connect":
		return connect(n, cString(arg[512:]), m.resolve(n, cString(arg)), cString(arg[544:]))
	case "name":
		return m.name(n, cString(arg))
	case "rmhook":
		m.disconnect(n, cString(arg))
	case "vlan addfilter":
		return addFilter(n, cString(arg), max(le.Uint16(arg[32:]), le.Uint16(arg[34:])))
	case "vlan delfilter":
		hook := n.Hook(cString(arg))
		if hook == nil || hook.Tag == 0 {
			return kernel.ENOENT
		}
		hook.Tag = 0
	case "vlan setencapproto":
		n.Protocol = le.Uint16(arg)
	case "eiface set":
		m.AtIndex(n.Interface.Index).MAC = bytes.Clone(arg)
	case "car setconf":
		return setRates(n, arg)
	case "ether setpromisc":
		m.Extra(m.AtIndex(n.Interface.Index)).Promiscuous = le.Uint32(arg) != 0
	case "ether setautosrc":
		m.Extra(m.AtIndex(n.Interface.Index)).AutoSource = le.Uint32(arg) != 0
	}
	return nil
}

func (m *Machine) name(n *synth.Node, name string) error {
	if name == "" || strings.ContainsAny(name, ".:") {
		return kernel.EINVAL
	}
	if other := m.NodeNamed(name); other != nil && other != n {
		return kernel.EADDRINUSE
	}
	m.Rename(n, name)
	return nil
}

func (m *Machine) makePeer(n *synth.Node, kind ngbridge.NodeType, hook, peerHook string) error {
	var peer *synth.Node
	switch kind {
	case ngbridge.TypeEiface:
		peer = m.MakeEiface().Node
	case "car":
		const defaultRate = 10240
		peer = m.AddNode("", kind)
		peer.Setting = m.Layout.CarRates(defaultRate, defaultRate)
	case ngbridge.TypeVLAN, "tee":
		peer = m.AddNode("", kind)
	default:
		return kernel.ENXIO
	}
	err := connect(n, hook, peer, peerHook)
	if err != nil {
		m.shutdown(peer)
	}
	return err
}

// MakeEiface makes an ngeth with the lowest free unit. It is down, and its node has no hook.
func (m *Machine) MakeEiface() *synth.Interface {
	name := "ngeth0"
	for unit := 1; m.unitTaken(name); unit++ {
		name = fmt.Sprint("ngeth", unit)
	}
	// The kernel looks at the units and not at the names, and would make two interfaces of one name.
	if m.Named(name) != nil {
		m.tb.Errorf("a second interface is called %s", name)
	}
	ifc := m.attach(name, parse.IfEthernet)
	m.Attach(ifc, ngbridge.TypeEiface)
	return ifc
}

func connect(a *synth.Node, hook string, b *synth.Node, peerHook string) error {
	allows := func(n *synth.Node, hook string) bool {
		return hookNames[n.Type] == nil || slices.Contains(hookNames[n.Type], hook)
	}
	switch {
	case b == nil:
		return kernel.ENOENT
	case a.Hook(hook) != nil, b.Hook(peerHook) != nil:
		return kernel.EEXIST
	case !allows(a, hook), !allows(b, peerHook):
		return kernel.EINVAL
	}
	synth.Connect(a, hook, b, peerHook)
	return nil
}

func addFilter(n *synth.Node, name string, tag uint16) error {
	switch hook := n.Hook(name); {
	case hook == nil:
		return kernel.ENOENT
	case tag > 0xfff, name == "downstream", name == "nomatch":
		return kernel.EINVAL
	case hook.Tag != 0, slices.ContainsFunc(n.Hooks, func(h synth.Hook) bool { return h.Tag == tag }):
		return kernel.EEXIST
	default:
		hook.Tag = tag
		return nil
	}
}

func setRates(n *synth.Node, bulkconf []byte) error {
	const mostRate, modeAt, shaping = 1_000_000_000, 35, 3
	for side := range slices.Chunk(bulkconf, len(bulkconf)/2) {
		cbs, ebs, cir, pir := le.Uint64(side), le.Uint64(side[8:]), le.Uint64(side[16:]), le.Uint64(side[24:])
		if max(cir, pir) > mostRate || cbs|ebs == 0 || side[modeAt] == shaping && cir == 0 {
			return kernel.EINVAL
		}
	}
	n.Setting = bytes.Clone(bulkconf)
	return nil
}

// disconnect removes both ends of a connection, with any filter. Most nodes go with their last hook.
func (m *Machine) disconnect(n *synth.Node, name string) {
	if n.Hook(name) == nil {
		return
	}
	hook := *n.Hook(name)
	n.Hooks = slices.DeleteFunc(n.Hooks, func(h synth.Hook) bool { return h.Name == name })
	hook.Peer.Hooks = slices.DeleteFunc(hook.Peer.Hooks, func(h synth.Hook) bool { return h.Name == hook.PeerHook })
	for _, end := range []*synth.Node{hook.Peer, n} {
		persists := slices.Contains([]ngbridge.NodeType{"eiface", "iface", "socket"}, end.Type)
		if len(end.Hooks) == 0 && !persists && m.NodeAt(end.ID) != nil {
			m.shutdown(end)
		}
	}
}

// shutdown follows ng_rmnode. An ether node is only reset, and a tee joins its two sides as it goes.
func (m *Machine) shutdown(n *synth.Node) {
	if left, right := n.Hook("left"), n.Hook("right"); n.Type == "tee" && left != nil && right != nil {
		l, r := left.Peer.Hook(left.PeerHook), right.Peer.Hook(right.PeerHook)
		l.Peer, l.PeerHook, r.Peer, r.PeerHook = right.Peer, right.PeerHook, left.Peer, left.PeerHook
		n.Hooks = slices.DeleteFunc(n.Hooks, func(h synth.Hook) bool { return h.Name == "left" || h.Name == "right" })
	}
	if n.Type == ngbridge.TypeEther {
		m.Extra(m.AtIndex(n.Interface.Index)).Promiscuous = false
		m.unhook(n)
		return
	}
	m.remove(n)
	if n.Interface != nil {
		m.detach(m.AtIndex(n.Interface.Index))
	}
}

func (m *Machine) unhook(n *synth.Node) {
	for len(n.Hooks) > 0 {
		m.disconnect(n, n.Hooks[0].Name)
	}
}

// remove takes a node out of the lists before its hooks go, so that it is not shut down twice.
func (m *Machine) remove(n *synth.Node) {
	hooks := n.Hooks
	n.Hooks = nil
	m.Shutdown(n)
	n.Hooks = hooks
	m.unhook(n)
}
