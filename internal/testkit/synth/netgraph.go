package synth

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Node is a netgraph node.
type Node struct {
	ID        ngbridge.ID
	Name      string
	Type      ngbridge.NodeType
	Hooks     []Hook
	Interface *parse.Interface  // Interface is the one that the node says it stands for.
	Hosts     map[string]string // Hosts gives the hook of an ng_bridge node that each MAC is behind.
	// Setting is the reply about its rates, its rotation or the far end of its socket.
	Setting []byte
	// Drops is the packets from the hooks "lower" and "upper" that a shaper has dropped.
	Drops struct{ FromLower, FromUpper uint64 }
	// Protocol is the TPID of an ng_vlan node's tags, if it is not that of 802.1Q.
	Protocol uint16
	// Encap, if set, replaces the usual setting of an ng_vlan node.
	Encap *uint32
	// Programs has the program of each hook of an ng_bpf node.
	Programs map[string]Program
	Gone     bool // Gone marks a node that is still in the lists, but no longer answers.
}

// Program is the filter on a hook of an ng_bpf node.
type Program struct {
	// All says that it matches every packet, and not only some.
	All                 bool
	IfMatch, IfNotMatch string
}

// Hook is one end of a connection.
type Hook struct {
	Name, PeerHook string
	Peer           *Node
	Tag            uint16 // Tag is the VLAN that an ng_vlan node sends to the hook.
}

// AddNode adds a node. As in the kernel, it stays unnamed if its name is taken.
func (r *Router) AddNode(name string, kind ngbridge.NodeType) *Node {
	n := &Node{ID: r.NextID, Type: kind}
	r.NextID++
	r.Nodes, r.byID[n.ID] = append(r.Nodes, n), n
	r.Rename(n, name)
	return n
}

// Rename renames a node, or makes it unnamed.
func (r *Router) Rename(n *Node, name string) {
	delete(r.byName, n.Name)
	n.Name = ""
	if name != "" && r.byName[name] == nil {
		n.Name, r.byName[name] = name, n
	}
}

// Connect joins two nodes.
func Connect(a *Node, hook string, b *Node, peerHook string) {
	a.Hooks = append(a.Hooks, Hook{Name: hook, PeerHook: peerHook, Peer: b})
	b.Hooks = append(b.Hooks, Hook{Name: peerHook, PeerHook: hook, Peer: a})
}

// Filter puts a node on a VLAN of an ng_vlan node. The hook's name lies about the tag.
func (n *Node) Filter(tag uint16, peer *Node, peerHook string) {
	at := len(n.Hooks)
	Connect(n, fmt.Sprint("vlan", at), peer, peerHook)
	n.Hooks[at].Tag = tag
}

const (
	generic = 1137070366
	eiface  = 948105892
	iface   = 1108312559
	ether   = 917786906
	vlan    = 1068486472

	// ng_bridge got a new cookie when its messages changed.
	oldBridge, bridge = 967239368, 1569321993

	car, ksocket, vlanRotate = 1173648034, 942710669, 1568378766
	pipe, bpf                = 200708191, 944100792

	getEncap, getEncapProtocol = 7, 9
	getStats                   = 1
	dot1Q                      = 0x8100

	nodeInfo, listHooks, listNodes, listTypes = 0x30000006, 0x30000007, 0x30000009, 0x3000000a
)

// These are the sizes of a message's header and of any name in netgraph.
const sizeofNgMesg, nameSize = 56, 32

// Conn answers questions about a router as its kernel would.
type Conn struct {
	Router *Router
	Own    ngbridge.ID // Own is the node of whoever asks, or zero if there is none.
	Limit  int         // Limit bounds the size of a reply, unless it is zero.
	Asked  int
	// Endangered lists the eiface and iface nodes that got a question by way of no hook.
	Endangered []*Node
}

// Fragile implements [ngmsg.FragileConn].
func (c *Conn) Fragile() bool { return c.Router.Layout == AMD64On13 }

// Ask implements [ngbridge.Conn].
func (c *Conn) Ask(to ngbridge.Address, q ngmsg.Question) ([]byte, error) {
	c.Asked++
	n := c.Router.byID[to.ID]
	switch {
	case to.ID == 0 && to.Name != "":
		n = c.Router.byName[to.Name]
	case to.ID == 0 || to.ID == c.Own:
		n = &Node{ID: c.Own, Type: "socket"}
	}
	for hook := range strings.FieldsFuncSeq(to.Hook, func(r rune) bool { return r == '.' }) {
		if n == nil {
			break
		}
		at := slices.IndexFunc(n.Hooks, func(h Hook) bool { return h.Name == hook })
		if at < 0 {
			return nil, ngmsg.ErrGone
		}
		n = n.Hooks[at].Peer
	}
	if n == nil || n.Gone {
		return nil, ngmsg.ErrGone
	}
	if c.Fragile() && to.Hook == "" && (n.Type == ngbridge.TypeEiface || n.Type == ngbridge.TypeIface) {
		c.Endangered = append(c.Endangered, n)
	}
	payload := c.Router.answer(n, q)
	if program, set := n.Programs[to.About]; set && q.Cookie == bpf {
		payload = program.encode(to.About)
	}
	switch {
	case payload == nil:
		return nil, ngmsg.ErrGone
	case c.Limit > 0 && sizeofNgMesg+len(payload) > c.Limit:
		return nil, ngmsg.ErrTooBig
	}
	return Reply(q, payload), nil
}

func (p Program) encode(hook string) []byte {
	const loadByte, returnConstant = 0x30, 6
	var w writer
	for _, name := range []string{hook, p.IfMatch, p.IfNotMatch} {
		w.name(nameSize, name)
	}
	if p.All {
		w.put(4, 1, returnConstant, 0xffffffff)
	} else {
		w.put(4, 2, loadByte, 0, returnConstant|0x10, 0) // This returns the packet's first byte.
	}
	return w.buf
}

// Reply returns a reply message.
func Reply(q ngmsg.Question, payload []byte) []byte {
	var w writer
	w.put(4, 8, uint64(len(payload)), uint64(q.Command), 1, 0, uint64(q.Cookie))
	w.zeros(nameSize)
	return append(w.buf, payload...)
}

func (w *writer) node(n *Node) {
	w.name(nameSize, n.Name)
	w.name(nameSize, string(n.Type))
	w.put(4, uint64(n.ID), uint64(len(n.Hooks)))
}

func (r *Router) bridgeCookie() uint32 {
	if r.Layout.Old() {
		return oldBridge
	}
	return bridge
}

func (r *Router) answer(n *Node, q ngmsg.Question) []byte {
	var w writer
	cookies := map[ngbridge.NodeType]uint32{
		"eiface": eiface, "iface": iface, "ether": ether, "vlan": vlan, "bridge": r.bridgeCookie(),
		"car": car, "ksocket": ksocket, "vlan_rotate": vlanRotate, "pipe": pipe,
	}
	switch {
	case q.Cookie == generic:
		r.answerGeneric(&w, n, q.Command)
	case q.Cookie != cookies[n.Type]:
	case q.Cookie == car && q.Command == getStats:
		w.put(8, 7, n.Drops.FromLower, 7, 7, 7, 7, 7, n.Drops.FromUpper, 7, 7, 7, 7)
	case q.Cookie == pipe && q.Command == getStats:
		for _, drops := range []uint64{n.Drops.FromUpper, n.Drops.FromLower} {
			w.put(8, 7, 7, 7, drops/2, 7, drops-drops/2) // A pipe drops frames both as they come and as they go.
		}
	case !n.Type.IsInterface() && n.Type != ngbridge.TypeVLAN && n.Type != ngbridge.TypeBridge:
		return n.Setting
	case n.Type == ngbridge.TypeVLAN && q.Command == getEncap:
		w.put(4, uint64(*cmp.Or(n.Encap, new(uint32(1)))))
	case n.Type == ngbridge.TypeVLAN && q.Command == getEncapProtocol:
		w.put(2, uint64(cmp.Or(n.Protocol, dot1Q)))
	case n.Type == ngbridge.TypeVLAN:
		r.filters(&w, n)
	case n.Type == ngbridge.TypeBridge:
		r.hosts(&w, n)
	case q.Command == 1:
		w.name(ifNameSize, string(n.Interface.Name))
	case n.Type == ngbridge.TypeEiface:
		w.buf = link(sizeofInterfaceSockaddrDl, n.Interface.Index, n.Interface.Type, n.Interface.Name, n.Interface.MAC)
	default:
		w.put(4, uint64(n.Interface.Index))
	}
	return w.buf
}

func (r *Router) answerGeneric(w *writer, n *Node, command uint32) {
	switch command {
	case nodeInfo:
		w.node(n)
	case listHooks:
		w.node(n)
		for _, hook := range slices.Backward(n.Hooks) {
			w.name(nameSize, hook.Name)
			w.name(nameSize, hook.PeerHook)
			w.node(hook.Peer)
		}
	case listNodes:
		w.put(4, uint64(len(r.Nodes)))
		for _, each := range r.Nodes {
			w.node(each)
		}
	case listTypes:
		census := map[ngbridge.NodeType]uint64{"socket": 1}
		for _, each := range r.Nodes {
			census[each.Type]++
		}
		w.put(4, uint64(len(census)))
		for _, kind := range slices.Sorted(maps.Keys(census)) {
			w.name(nameSize, string(kind))
			w.put(4, census[kind])
		}
	}
}

func (r *Router) filters(w *writer, n *Node) {
	filtered := slices.DeleteFunc(slices.Clone(n.Hooks), func(h Hook) bool { return h.Tag == 0 })
	w.put(4, uint64(len(filtered)))
	for _, hook := range filtered {
		w.name(nameSize, hook.Name)
		w.put(2, uint64(hook.Tag))
		if r.Layout.OSRelDate >= freeBSD10 {
			w.put(2, uint64(hook.Tag), 0)
		}
	}
}

func (r *Router) hosts(w *writer, n *Node) {
	w.put(4, uint64(len(n.Hosts)))
	for _, mac := range slices.Sorted(maps.Keys(n.Hosts)) {
		w.name(6, mac)
		if r.Layout.Old() {
			var number uint64
			_, _ = fmt.Sscanf(n.Hosts[mac], "link%d", &number)
			w.put(2, number)
		} else {
			w.name(nameSize, n.Hosts[mac])
		}
		w.put(2, 0, 0)
	}
}

// Record appends a reply to a recording.
func Record(recording []byte, asked ngbridge.ID, reply []byte) []byte {
	w := writer{buf: recording}
	w.put(4, uint64(asked), uint64(len(reply)))
	return append(w.buf, reply...)
}

// NetgraphRecording returns netgraph.bin: the node list, and all that each node can be asked.
func (r *Router) NetgraphRecording() []byte {
	conn := Conn{Router: r}
	list, _ := conn.Ask(ngbridge.Address{}, ngmsg.Question{Cookie: generic, Command: listNodes})
	recording := Record(nil, 0, list)
	questions := [][2]uint32{
		{generic, listHooks}, {eiface, 1}, {eiface, 2}, {iface, 1}, {iface, 4}, {ether, 1}, {ether, 2}, {vlan, 3}, {r.bridgeCookie(), 7},
		{car, 4}, {ksocket, 6}, {vlanRotate, 1}, {pipe, 5}, {vlan, getEncap}, {vlan, getEncapProtocol}, {car, getStats}, {pipe, getStats},
	}
	for _, n := range r.Nodes {
		for _, q := range questions {
			if reply, err := conn.Ask(ngbridge.Address{ID: n.ID}, ngmsg.Question{Cookie: q[0], Command: q[1]}); err == nil {
				recording = Record(recording, n.ID, reply)
			}
		}
	}
	return recording
}

// CarRates returns the setting of an ng_car node: the bits a second that it lets
// through from its hook "lower", and from "upper".
func (l Layout) CarRates(fromLower, fromUpper uint64) []byte {
	var w writer
	for _, rate := range []uint64{fromLower, fromUpper} {
		w.put(8, 8192, 8192, rate, 0) // These are cbs, ebs, cir and pir.
		w.put(1, 1, 1, 2, 0, 0)       // These are the three actions, the mode and the options.
		w.zeros(3)
	}
	return w.buf
}

// PipeConfig returns the setting of an ng_pipe node: the bits a second that it lets through
// from its hook "lower" and from "upper", and one in how many bits from "lower" it damages.
func (l Layout) PipeConfig(fromLower, fromUpper, ber uint64) []byte {
	var both uint64
	if fromLower == fromUpper {
		both, fromLower, fromUpper = fromLower, 0, 0
	}
	var w writer
	w.put(8, both, 0, 0, fromUpper, 0, 0, 0, 0, 0, fromLower, ber, 0, 0, 0, 0)
	return w.buf
}

// PeerName returns the setting of an ng_ksocket node that is connected to an address.
func (l Layout) PeerName(far netip.Addr) []byte { return l.inet(far, 0) }

// Shutdown removes a node and its hooks.
func (r *Router) Shutdown(n *Node) {
	for _, hook := range n.Hooks {
		hook.Peer.Hooks = slices.DeleteFunc(hook.Peer.Hooks, func(h Hook) bool { return h.Peer == n })
	}
	r.Rename(n, "")
	delete(r.byID, n.ID)
	r.Nodes = slices.DeleteFunc(r.Nodes, func(other *Node) bool { return other == n })
}
