package watch

import (
	"bytes"
	"iter"

	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// host is the watcher's state as an [ngbridge.DetailedHost], so that a circuit costs the
// kernel no list of interfaces.
type host struct{ *watcher }

func recordOf(l *link) *parse.Interface {
	if l == nil {
		return nil
	}
	return &l.ifc.Interface
}

func (h host) ByIndex(index uint16) *parse.Interface { return recordOf(h.links[index]) }
func (h host) ByName(name string) *parse.Interface   { return recordOf(h.byName[name]) }
func (h host) All() iter.Seq[*parse.Interface]       { return func(func(*parse.Interface) bool) {} }

func (h host) VLAN(ifc *parse.Interface) (string, uint16, error) {
	l := h.links[ifc.Index]
	// The parent may have been renamed since it was asked for.
	if l.parent == nil || h.byName[l.parent.name] == nil {
		name, tag, err := live.Links{Kernel: h.kernel}.VLAN(ifc)
		if err != nil {
			return "", 0, err
		}
		l.parent = &parent{name, tag}
	}
	return l.parent.name, l.parent.tag, nil
}

func (h host) NoEiface(ifc *parse.Interface) bool {
	return live.Links{Kernel: h.kernel}.OtherDriver(ifc)
}

func (h host) CheckTrunk(ifc *parse.Interface) (lifeless bool, err error) {
	return false, live.Links{Kernel: h.kernel}.Confirm(ifc)
}

func (h host) BridgeMember(bridge *parse.Interface, mac parse.MAC) (string, error) {
	hosts, err := live.Links{Kernel: h.kernel}.BridgeHosts(bridge)
	behind := source.BridgeTable{}
	for _, host := range hosts {
		behind.Add(host.MAC, host.Member)
	}
	return behind[string(mac)], err
}

// lookUpPorts asks netgraph where each event is now. What has gone keeps the
// circuit that it was last seen on.
func (w *watcher) lookUpPorts(events []Event) []*ngbridge.Port {
	ports := make([]*ngbridge.Port, len(events))
	var graph *ngbridge.Graph
	for i, e := range events {
		if w.NoNetgraph || e.Kind == Gone || e.Reread || e.link.gone {
			continue
		}
		if graph == nil {
			conn, err := w.kernel.Netgraph()
			if err != nil {
				return ports // the first reading has said why
			}
			defer conn.Close()
			graph = ngbridge.New(conn, host{w})
			graph.Locate = func(ifc *parse.Interface) (ngbridge.Address, bool) { return w.links[ifc.Index].node, true }
		}
		ports[i] = graph.Port(recordOf(e.link), e.MAC)
	}
	if graph != nil && graph.Err() != nil {
		w.Warn(graph.Err().Error())
	}
	return ports
}

// settle gives events their ports, once it is known that their interfaces were
// not replaced while netgraph was asked.
func (w *watcher) settle(events []Event, ports []*ngbridge.Port) {
	for i := range events {
		e := &events[i]
		switch l := e.link; {
		case l.gone:
		case w.lost && !e.Reread && !w.stillThere(l):
			e.Interface, e.Port = nil, nil
		case e.Kind == Down && ports[i] != nil && !ports[i].Circuit.Known():
			// A cut hook takes the circuit with it, and that is the one to name.
		case ports[i] != nil:
			l.setPort(ports[i])
			e.Port = l.port
			if row, present := l.entries[e.IP]; present {
				row.Port = l.port
				l.entries[e.IP] = row
			}
		}
	}
}

// stillThere asks the kernel. An overflow is reported only after the events
// that followed it, so any of those may be about a new interface on an old index.
func (w *watcher) stillThere(l *link) bool {
	now, err := w.kernel.Probe(l.ifc.Index)
	return err == nil && bytes.Equal(now.Name, l.ifc.Name) && (l.ifc.Epoch == 0 || now.Epoch == l.ifc.Epoch)
}
