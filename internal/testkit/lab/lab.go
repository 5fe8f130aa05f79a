//go:build freebsd

// Package lab builds routers on a live FreeBSD kernel, for tests and benchmarks.
// It needs root, and removes what it built.
//
// The trunk is one end of an epair. Frames written to the other end make the
// kernel learn entries as it would from subscribers.
package lab

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

const genericCookie = 1137070366

var (
	shutdown  = ngmsg.Question{Cookie: genericCookie, Command: 1}
	makePeer  = ngmsg.Question{Cookie: genericCookie, Command: 2}
	connect   = ngmsg.Question{Cookie: genericCookie, Command: 3}
	nameNode  = ngmsg.Question{Cookie: genericCookie, Command: 4}
	nodeInfo  = ngmsg.Question{Cookie: genericCookie, Command: 0x30000006}
	addFilter = ngmsg.Question{Cookie: 1068486472, Command: 1}
	addresses = ngmsg.Question{Cookie: 948105892, Command: 2}
)

// Lab is one trunk and what hangs on it. It is not safe for concurrent use. After
// a failure its methods do nothing, and Err tells.
type Lab struct {
	Kernel *kernel.Kernel
	Trunk  string

	conn           *kernel.Netgraph
	wire           *wire
	root           ngbridge.ID
	outer          map[uint16]ngbridge.ID
	pppoe, netflow ngbridge.ID
	nodes          map[ngbridge.ID]bool
	clones         []string
	cleanups       []func() error
	err            error
}

// New makes a trunk with an ng_vlan node on it.
func New() (*Lab, error) {
	k, err := kernel.Open()
	if err != nil {
		return nil, err
	}
	l := &Lab{Kernel: k, outer: map[uint16]ngbridge.ID{}, nodes: map[ngbridge.ID]bool{}}
	l.conn, err = k.Netgraph()
	if err != nil {
		return nil, fmt.Errorf("netgraph, which needs root and ng_socket: %w", err)
	}
	l.Trunk = l.Clone("epair")
	far := strings.TrimSuffix(l.Trunk, "a") + "b"
	l.Do(k.SetUp(l.Trunk, true))
	l.Do(k.SetUp(far, true))
	l.root = l.peer(ngbridge.Address{Name: l.Trunk}, "vlan", "lower", "downstream")
	l.join(ngbridge.Address{ID: l.root}, "nomatch", ngbridge.Address{Name: l.Trunk}, "upper")
	l.join(ngbridge.Address{}, wireHook, ngbridge.Address{Name: far}, "lower")
	if own := l.idOf(ngbridge.Address{}); l.err == nil {
		l.wire, l.err = openWire(own)
	}
	if l.err != nil {
		return nil, errors.Join(fmt.Errorf("building a trunk, which needs if_epair, ng_ether and ng_vlan: %w", l.err), l.Close())
	}
	return l, nil
}

// Do notes the result of a step.
func (l *Lab) Do(err error) {
	if l.err == nil {
		l.err = err
	}
}

// Err returns the first failure.
func (l *Lab) Err() error { return l.err }

// Close removes all that the Lab built.
func (l *Lab) Close() error {
	var failures []error
	for _, cleanup := range slices.Backward(l.cleanups) {
		failures = append(failures, cleanup())
	}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(l.nodes))) {
		l.Remove(id)
	}
	for _, name := range slices.Backward(l.clones) {
		if err := l.Kernel.Destroy(name); !errors.Is(err, kernel.ENXIO) {
			failures = append(failures, err)
		}
	}
	if l.wire != nil {
		l.wire.close()
	}
	l.conn.Close()
	l.Kernel.Close()
	return errors.Join(failures...)
}

// Remove shuts a node down. It may have gone already, with its last hook.
func (l *Lab) Remove(id ngbridge.ID) {
	delete(l.nodes, id)
	_ = l.conn.Shutdown(id)
}

// Clone creates an interface, and returns its name.
func (l *Lab) Clone(name string) string {
	made, err := l.Kernel.Create(name, "", 0)
	l.Do(err)
	if err == nil {
		l.Adopt(made)
	}
	return made
}

// Adopt makes Close destroy an interface, if it exists then.
func (l *Lab) Adopt(name string) { l.clones = append(l.clones, name) }

func pad(size int, text string) []byte { return append([]byte(text), make([]byte, size-len(text))...) }

func (l *Lab) tell(to ngbridge.Address, q ngmsg.Question, parts ...[]byte) {
	if l.err != nil {
		return
	}
	if err := l.conn.Tell(to, q, slices.Concat(parts...)); err != nil {
		l.err = fmt.Errorf("%v to %s: %w", q, to.AppendPath(nil), err)
	}
}

func (l *Lab) ask(to ngbridge.Address, q ngmsg.Question) []byte {
	if l.err == nil {
		var reply []byte
		reply, l.err = l.conn.Ask(to, q)
		if l.err == nil {
			return reply[ngmsg.HeaderSize:]
		}
	}
	return make([]byte, 72)
}

func (l *Lab) idOf(at ngbridge.Address) ngbridge.ID {
	return ngbridge.ID(binary.LittleEndian.Uint32(l.ask(at, nodeInfo)[64:]))
}

// peer makes a node on a hook of another.
func (l *Lab) peer(on ngbridge.Address, kind, hook, peerHook string) ngbridge.ID {
	l.tell(on, makePeer, pad(32, kind), pad(32, hook), pad(32, peerHook))
	on.Hook = hook
	id := l.idOf(on)
	if l.err == nil {
		l.nodes[id] = true
	}
	return id
}

// join connects two nodes that exist.
func (l *Lab) join(from ngbridge.Address, hook string, to ngbridge.Address, peerHook string) {
	l.tell(from, connect, pad(512, string(to.AppendPath(nil))), pad(32, hook), pad(32, peerHook))
}

// tagged makes a node on a VLAN of an ng_vlan node.
func (l *Lab) tagged(vlan ngbridge.ID, tag uint16, kind, peerHook string) ngbridge.ID {
	hook := fmt.Sprint("v", tag)
	id := l.peer(ngbridge.Address{ID: vlan}, kind, hook, peerHook)
	vid := binary.LittleEndian.AppendUint16(nil, tag)
	l.tell(ngbridge.Address{ID: vlan}, addFilter, pad(32, hook), vid, vid, make([]byte, 2))
	return id
}

// NameNode renames a node.
func (l *Lab) NameNode(id ngbridge.ID, name string) {
	l.tell(ngbridge.Address{ID: id}, nameNode, pad(32, name))
}

// Port is an ngeth interface on a QinQ circuit.
type Port struct {
	Node         ngbridge.ID
	Name         string
	MAC          parse.MAC
	Outer, Inner uint16
}

// AddPort makes an ngeth interface, with no address.
func (l *Lab) AddPort(outer, inner uint16) Port {
	if l.outer[outer] == 0 {
		l.outer[outer] = l.tagged(l.root, outer, "vlan", "downstream")
	}
	id := l.tagged(l.outer[outer], inner, "eiface", "ether")
	link, _ := parse.DecodeLinkAddress(l.ask(ngbridge.Address{ID: id}, addresses))
	return Port{id, string(link.Name), slices.Clone(link.MAC), outer, inner}
}

// AddAddress gives an interface an address.
func (l *Lab) AddAddress(name string, prefix netip.Prefix) {
	if l.err != nil {
		return
	}
	if err := l.Kernel.AddAddress(name, prefix, netip.Addr{}); err != nil {
		l.err = fmt.Errorf("adding %v to %s: %w", prefix, name, err)
	}
}

// AddLoneNode makes a node that no frames reach. A Lab can have one at a time.
func (l *Lab) AddLoneNode(kind, hook string) ngbridge.ID {
	return l.peer(ngbridge.Address{ID: l.root}, kind, "lone", hook)
}
