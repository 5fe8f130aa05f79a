package join

import (
	"net/netip"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Key names an entry. One address can be on several interfaces.
type Key struct {
	IP    netip.Addr
	Index uint16
}

// Table collects rows. Set the fields above Rows, then add dumps.
type Table struct {
	Interfaces *Interfaces
	Clock      Clock
	// Keep, if set, says which rows are wanted.
	Keep func(*Row) bool
	// Doubted entries get no name: their index may have passed to another
	// interface between the dumps.
	Doubted map[Key]bool

	Rows []Row

	own map[Key]bool
}

// AddDump adds the entries of an ARP or NDP dump, which the rows point into.
// With an error it has still added those before the fault.
func (t *Table) AddDump(dump []byte, abi parse.ABI) error { return EachNeighbor(dump, abi, t.Add) }

// Add adds one entry.
func (t *Table) Add(n *parse.Neighbor) {
	row := Row{IP: n.IP, MAC: n.MAC, Index: n.Index, Expires: t.Clock.Lifetime(n), Flags: flagsOf(n), learnable: n.Flags&parse.RouteStatic == 0}
	if len(t.Doubted) == 0 || !t.Doubted[Key{n.IP, n.Index}] {
		row.Interface = t.Interfaces.ByIndex(n.Index)
	}
	row.State = t.stateOf(n, row.Expires)
	t.keep(&row)
}

// AddPeers adds the far address of each point-to-point interface. The kernel does
// not know that address for a session that has only IPv6, so such a session gets
// a row with no address.
func (t *Table) AddPeers() {
	for ifc := range t.Interfaces.All() {
		if ifc.Flags&parse.InterfacePointToPoint == 0 {
			continue
		}
		row := Row{Interface: ifc, Index: ifc.Index, State: StatePeer, Expires: Permanent}
		hasPeer, hasIPv6 := false, false
		for address := range ifc.Addresses() {
			hasIPv6 = hasIPv6 || address.Prefix.Addr().Is6()
			if !address.Peer.IsValid() || address.Peer.IsUnspecified() {
				continue
			}
			row.IP, hasPeer = address.Peer, true
			t.keep(&row)
		}
		if !hasPeer && hasIPv6 && ifc.Type == parse.IfVirtual && ifc.Up() {
			t.keep(&row)
		}
	}
}

func (t *Table) keep(row *Row) {
	t.Rows = append(t.Rows, *row)
	if last := len(t.Rows) - 1; t.Keep != nil && !t.Keep(&t.Rows[last]) {
		t.Rows = t.Rows[:last]
	}
}

func (t *Table) stateOf(n *parse.Neighbor, left Lifetime) State {
	switch {
	case n.Flags&parse.RoutePinned != 0, left == Permanent && t.isOwn(Key{n.IP, n.Index}):
		return StateLocal
	case len(n.MAC) == 0:
		return StateIncomplete
	case left == Permanent:
		return StateStatic
	case n.IP.Is6():
		// With a MAC, the incomplete state means that the kernel reports none.
		if n.State >= parse.NDReachable && n.State <= parse.NDProbe {
			return StateReachable + State(n.State-parse.NDReachable)
		}
		return StateUnknown
	case left == UnknownLifetime:
		return StateUnknown
	case left <= 0:
		return StateExpired
	}
	return StateReachable
}

// isOwn stands in for the pinned flag, which FreeBSD 10 does not set. Only a
// permanent entry that is not pinned gets here, so most tables never pay for it.
func (t *Table) isOwn(key Key) bool {
	if t.own == nil {
		t.own = map[Key]bool{}
		for ifc := range t.Interfaces.All() {
			for address := range ifc.Addresses() {
				t.own[Key{address.Prefix.Addr(), ifc.Index}] = true
			}
		}
	}
	return t.own[key]
}

// AddPorts gives each row its node and circuit.
func (t *Table) AddPorts(g *ngbridge.Graph) {
	// Looking up one interface takes about four questions, and loading costs about
	// as much as one question for every four interfaces that there are.
	const few, lookupsPerLoad = 16, 16
	if runs := t.interfaceRuns(); runs > few && lookupsPerLoad*runs > t.Interfaces.Len() {
		g.Load()
	}
	for i := range t.Rows {
		if row := &t.Rows[i]; row.Interface != nil {
			row.Port = g.Port(&row.Interface.Interface, row.MAC)
			if row.Port.Member != nil {
				row.Interface.Detail().members = t.Interfaces
			}
		}
	}
}

func (t *Table) interfaceRuns() (runs int) {
	for i := range t.Rows {
		if i == 0 || t.Rows[i].Interface != t.Rows[i-1].Interface {
			runs++
		}
	}
	return runs
}
