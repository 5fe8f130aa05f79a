package iface

// This file destroys an interface, and removes or names what that leaves in netgraph.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

var errHalfRemoved = errors.New("the interface is gone, but not all of its circuit")

// withOtherEnd ends duplicate address detection on the other end of an epair, which is destroyed with the first.
func (e *Editor) withOtherEnd(name string, destroy func() error) error {
	last := len(name) - 1
	end := map[byte]string{'a': "b", 'b': "a"}[name[last]]
	if !strings.HasPrefix(name, "epair") || end == "" {
		return destroy()
	}
	other := name[:last] + end
	tentative, _ := e.tentativeAddresses(other) // An end that was renamed or is in a jail cannot be reached.
	return e.afterDAD(other, tentative, destroy)
}

// destroy removes a cloned interface, or shuts down the node that made one.
func (e *Editor) destroy(name string, withCircuit bool) error {
	tentative, err := e.tentativeAddresses(name)
	if err != nil {
		return err
	}
	if err := e.withOtherEnd(name, func() error { return e.destroyCloned(name, tentative) }); !errors.Is(err, kernel.EINVAL) {
		return err
	}
	node, err := e.findNode(name)
	if err != nil {
		return err
	}
	socket, err := e.netgraph()
	if err != nil {
		return err
	}
	// The circuit can be found only while the interface's node still leads to it.
	below, unknown := traceCircuit(socket, node)
	if unknown != nil && withCircuit {
		return fmt.Errorf("its circuit cannot be read, so nothing was removed: %w", unknown)
	}
	if socket.Fragile() {
		if err := e.kernel.SetUp(name, false); err != nil {
			return err
		}
	}
	if err := e.afterDAD(name, tentative, func() error { return socket.Shutdown(node.ID) }); err != nil {
		return err
	}
	if unknown == nil && below.belongsToMpd() {
		e.listener.Note(name + " was a session of mpd5, which has not been told; end the session there too")
	}
	switch {
	case unknown != nil:
		e.listener.Note(fmt.Sprintf("%s is gone, and what it leaves in netgraph is not known: %v", name, unknown))
		return nil
	case withCircuit:
		if err := below.remove(socket); err != nil {
			return fmt.Errorf("%w: %w", errHalfRemoved, err)
		}
	case len(below.own) > 0:
		e.listener.Note(fmt.Sprintf("%s is gone, and leaves %s; destroy %s would have removed that too, and so does: %s",
			name, below.describe(), circuitOption, below.ngctlCommands()))
	}
	for _, n := range below.shared {
		e.listener.Note(fmt.Sprintf("%s is gone, and leaves the %s node %v, which may serve others", name, n.Type, n))
	}
	return nil
}

// fewSearches is how many interfaces get a search for their own node. The search
// for a renamed interface may read the whole graph, so after these it is read once for all.
const fewSearches = 4

// findNode returns the eiface or iface node that made an interface.
func (e *Editor) findNode(name string) (*ngbridge.Node, error) {
	e.searches++
	if e.searches > fewSearches && e.nodes == nil {
		if _, err := e.readAll(); err != nil {
			return nil, err
		}
	}
	if index, err := e.kernel.Index(name); err == nil && e.nodes[index] != nil {
		// The index may have passed to a newer interface since the graph was read.
		if node := e.nodes[index]; e.nodeMade(ngbridge.Address{ID: node.ID}, node.Type, name) {
			return node, nil
		}
	}
	snap, err := e.readRouter(name)
	if err != nil {
		return nil, err
	}
	// A shutdown cannot be undone, so the node is asked again in case of a rename during the reading.
	if ifc := snap.Interfaces.ByName(name); ifc != nil {
		if node := makerOf(ifc.Port); node != nil && e.nodeMade(ngbridge.Address{ID: node.ID}, node.Type, name) {
			return node, nil
		}
	}
	if reason := snap.Gaps.Reason(part.Graph); reason != nil {
		return nil, fmt.Errorf("it is no cloned interface, and its netgraph node was not found: %w", reason)
	}
	return nil, errors.New("it is neither a cloned interface nor one that a netgraph node made")
}

// withoutEntries selects the interfaces with some names, or all, and none of their entries.
func withoutEntries(names ...string) router.Selection {
	return router.Selection{Interfaces: names, NoIPv4: true, NoIPv6: true}
}

func (e *Editor) readRouter(names ...string) (*router.Snapshot, error) {
	need := router.Need{Selection: withoutEntries(names...), Subscribers: true}
	return router.FromSource(live.Source{Kernel: e.kernel}).Read(context.Background(), need)
}

// readAll reads every interface with its circuit, and keeps the nodes for findNode.
func (e *Editor) readAll() (*router.Snapshot, error) {
	snap, err := e.readRouter()
	if err != nil {
		return nil, err
	}
	e.nodes = map[uint16]*ngbridge.Node{}
	for ifc := range snap.Interfaces.All() {
		e.nodes[ifc.Index] = makerOf(ifc.Port)
	}
	return snap, nil
}

// makerOf returns a port's node if that node made the interface, and else nil.
func makerOf(port *ngbridge.Port) *ngbridge.Node {
	if port == nil || port.Node == nil || port.Node.Type == ngbridge.TypeEther {
		return nil
	}
	return port.Node
}

// nodeMade reports whether a node answers that its interface has this name.
func (e *Editor) nodeMade(node ngbridge.Address, kind ngbridge.NodeType, name string) bool {
	socket, err := e.netgraph()
	if err != nil {
		return false
	}
	now, err := socket.InterfaceName(node, kind)
	return err == nil && now == name
}
