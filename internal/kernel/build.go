package kernel

// This file has the netgraph messages that build a circuit.

import (
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// padded returns a C string in a field of some size.
func padded(size int, text string) []byte {
	field := make([]byte, size)
	copy(field[:size-1], text)
	return field
}

func nameFields(names ...string) (fields []byte) {
	for _, name := range names {
		fields = append(fields, padded(ngmsg.NameSize, name)...)
	}
	return fields
}

func (n *Netgraph) payload(to ngbridge.Address, q ngmsg.Question) ([]byte, ngmsg.Array, error) {
	reply, err := n.Ask(to, q)
	if err != nil {
		return nil, ngmsg.Array{}, err
	}
	return ngmsg.ParseReply(q, reply)
}

// Node returns the node at an address, or fails with [ngmsg.ErrGone].
func (n *Netgraph) Node(at ngbridge.Address) (*ngbridge.Node, error) {
	payload, _, err := n.payload(at, ngmsg.GetNodeInfo)
	if err != nil {
		return nil, err
	}
	return nodeOf(payload), nil
}

func nodeOf(info ngmsg.NodeInfo) *ngbridge.Node {
	return &ngbridge.Node{Name: string(info.Name()), Type: ngbridge.NodeType(info.Type()), ID: info.ID(), Hooks: info.Hooks()}
}

// MakePeer makes a node on a new hook of another, and returns it. It fails with ENXIO if the kernel lacks the type.
func (n *Netgraph) MakePeer(on ngbridge.Address, hook string, kind ngbridge.NodeType, peerHook string) (*ngbridge.Node, error) {
	if err := n.Tell(on, ngmsg.MakePeer, nameFields(string(kind), hook, peerHook)); err != nil {
		return nil, err
	}
	on.Hook = hook
	return n.Node(on)
}

// Eiface returns the name and index of an eiface node's interface. The name is valid until the next call.
func (n *Netgraph) Eiface(eiface ngbridge.ID) (parse.LinkAddress, error) {
	payload, _, err := n.payload(ngbridge.Address{ID: eiface}, ngmsg.EifaceAddress)
	link, found := parse.DecodeLinkAddress(payload)
	if err == nil && !found {
		err = ngmsg.ErrGone
	}
	return link, err
}

// SetEifaceMAC is [Kernel.SetMAC] for an eiface node's interface, which the kernel then need not search for.
func (n *Netgraph) SetEifaceMAC(eiface ngbridge.ID, mac parse.MAC) error {
	return n.Tell(ngbridge.Address{ID: eiface}, ngmsg.SetEifaceMAC, mac)
}

// Connect joins two nodes by a new hook on each.
func (n *Netgraph) Connect(from ngbridge.Address, hook string, to ngbridge.Address, peerHook string) error {
	const pathSize = 512 // pathSize is NG_PATHSIZ.
	return n.Tell(from, ngmsg.Connect, append(padded(pathSize, string(to.AppendPath(nil))), nameFields(hook, peerHook)...))
}

// SetName names a node. It fails with EADDRINUSE if any node has that name.
func (n *Netgraph) SetName(node ngbridge.Address, name string) error {
	return n.Tell(node, ngmsg.SetName, nameFields(name))
}

// Filters returns the hook of each tag that an ng_vlan node has. The node's traffic waits meanwhile.
func (n *Netgraph) Filters(vlan ngbridge.ID) (map[uint16]string, error) {
	_, records, err := n.payload(ngbridge.Address{ID: vlan}, ngmsg.VLANTable)
	hooks := make(map[uint16]string, records.Len())
	for record := range records.All() {
		hook, tag := ngmsg.FilterOf(record)
		hooks[tag] = string(hook)
	}
	return hooks, err
}

// AddFilter makes an ng_vlan node send a tag to one of its hooks. The filter goes when the hook does.
func (n *Netgraph) AddFilter(vlan ngbridge.ID, hook string, tag uint16) error {
	// A struct ng_vlan_filter has the tag under its old and its new name, and then a priority and the CFI bit.
	vid := le.AppendUint16(nil, tag)
	return n.Tell(ngbridge.Address{ID: vlan}, ngmsg.AddFilter, slices.Concat(nameFields(hook), vid, vid, []byte{0, 0}))
}

// VLANProtocol returns the protocol of an ng_vlan node's tags.
func (n *Netgraph) VLANProtocol(vlan ngbridge.ID) (VLANProtocol, error) {
	payload, _, err := n.payload(ngbridge.Address{ID: vlan}, ngmsg.VLANProtocol)
	if err != nil {
		return 0, err
	}
	return VLANProtocol(le.Uint16(payload)), nil
}

// SetVLANProtocol sets the protocol of an ng_vlan node's tags.
func (n *Netgraph) SetVLANProtocol(vlan ngbridge.ID, protocol VLANProtocol) error {
	return n.Tell(ngbridge.Address{ID: vlan}, ngmsg.SetVLANProtocol, le.AppendUint16(nil, uint16(protocol)))
}

// SetAutoSource says whether an ether node writes its interface's MAC into the frames that netgraph sends.
func (n *Netgraph) SetAutoSource(ether ngbridge.ID, on bool) error {
	return n.setSwitch(ether, ngmsg.SetAutoSource, on)
}

// SetPromiscuous says whether an ether node keeps its interface in promiscuous mode.
func (n *Netgraph) SetPromiscuous(ether ngbridge.ID, on bool) error {
	return n.setSwitch(ether, ngmsg.SetPromiscuous, on)
}

func (n *Netgraph) setSwitch(node ngbridge.ID, q ngmsg.Question, on bool) error {
	value := make([]byte, 4)
	if on {
		value[0] = 1
	}
	return n.Tell(ngbridge.Address{ID: node}, q, value)
}
