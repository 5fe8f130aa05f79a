package watch

import (
	"bytes"
	"errors"
	"iter"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// longestAttach is far more than the kernel takes to finish making an interface.
const longestAttach = 2 * time.Second

var errTooNew = errors.New("it is so new that it may yet turn out to be a vlan(4) or a bridge")

// host is the watcher's state as an [ngbridge.Host], so that a circuit costs
// the kernel no list of interfaces. It lasts for one round of lookups, and caches their answers.
type host struct {
	*state
	kernel  live.Links
	askedAt time.Time
	probed  map[*link]*parse.Interface
	bridges map[uint16]bridgeTable
}

type bridgeTable struct {
	behind source.BridgeTable
	err    error
	hosts  []kernel.BridgeHost
	// ports is nil until a host in one of the bridge's VLANs is looked up.
	ports    source.BridgePorts
	portsErr error
}

// current returns an interface as the kernel has it now, or nil if it has gone or
// has another name. The netlink message is not enough, because the kernel announces a
// vlan(4) or a bridge as plain Ethernet, and changes its type afterwards.
func (h *host) current(l *link) *parse.Interface {
	if l == nil || l.gone {
		return nil
	}
	ifc, asked := h.probed[l]
	if !asked {
		if now, err := h.kernel.Kernel.Probe(l.ifc.Index); err == nil && l.is(&now) && bytes.Equal(now.Name, l.ifc.Name) {
			ifc = &now
		}
		h.probed[l] = ifc
	}
	return ifc
}

func (h *host) ByIndex(index uint16) *parse.Interface { return h.current(h.links[index]) }
func (h *host) ByName(name string) *parse.Interface   { return h.current(h.byName[name]) }
func (h *host) All() iter.Seq[*parse.Interface]       { return func(func(*parse.Interface) bool) {} }

// VLAN asks the kernel in every round, because it does not announce a new tag.
func (h *host) VLAN(ifc *parse.Interface) (string, uint16, error) { return h.kernel.VLAN(ifc) }

// These answers serve only to find faults, which the watcher does not report.
func (h *host) VLANs() iter.Seq[*parse.Interface]    { return h.All() }
func (h *host) VLANProtocol(*parse.Interface) uint16 { return 0 }
func (h *host) Card(*parse.Interface) ngbridge.Card  { return ngbridge.Card{} }

func (h *host) NoEiface(ifc *parse.Interface) bool {
	l := h.links[ifc.Index]
	if !l.otherDriver && h.isComplete(ifc) {
		l.otherDriver = join.Host{OtherDriver: h.kernel.OtherDriver}.NoEiface(ifc)
	}
	return l.otherDriver
}

// isComplete reports whether the kernel has finished making an interface, as it has if the interface is up.
func (h *host) isComplete(ifc *parse.Interface) bool {
	return ifc.Flags&parse.InterfaceUp != 0 || h.askedAt.Sub(h.links[ifc.Index].announced) >= longestAttach
}

// CheckTrunk asks the driver for its carrier, since the state does not say which ports a lagg has.
func (h *host) CheckTrunk(ifc *parse.Interface) (noCarrier bool, err error) {
	if !h.isComplete(ifc) {
		return false, errTooNew
	}
	if ifc.Up() {
		noCarrier, err = h.kernel.Kernel.LacksCarrier(string(ifc.Name))
	}
	return noCarrier, errors.Join(err, h.kernel.Confirm(ifc))
}

func (h *host) BridgeMember(bridge *parse.Interface, mac parse.MAC) (string, error) {
	table := h.tableOf(bridge)
	return table.behind[string(mac)], table.err
}

func (h *host) BridgePort(bridge *parse.Interface, mac parse.MAC, tag uint16) (ngbridge.BridgePort, error) {
	table := h.tableOf(bridge)
	if table.ports == nil {
		table.ports, table.portsErr = h.kernel.BridgePorts(bridge, table.hosts)
		h.bridges[bridge.Index] = table
	}
	return table.ports.Of(mac, tag), errors.Join(table.err, table.portsErr)
}

func (h *host) tableOf(bridge *parse.Interface) bridgeTable {
	table, asked := h.bridges[bridge.Index]
	if !asked {
		hosts, err := h.kernel.BridgeHosts(bridge)
		table = bridgeTable{behind: source.BridgeTable{}, err: err, hosts: hosts}
		for _, heard := range hosts {
			table.behind.Add(heard.MAC, heard.Member)
		}
		h.bridges[bridge.Index] = table
	}
	return table
}

// locate says where an interface's node is, so that the graph is never searched.
func (h *host) locate(ifc *parse.Interface) (ngbridge.Address, bool) {
	at := h.links[ifc.Index].node
	// A node that made its interface keeps its first name. Any other is renamed with its interface.
	if at.ID == 0 && (ifc.Type == parse.IfVLAN || ifc.Type == parse.IfBridge) {
		at.Name = ngbridge.LikelyName(ifc)
	}
	return at, true
}
