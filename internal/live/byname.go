package live

import (
	"bytes"
	"errors"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// ErrGone says that an interface was destroyed, renamed or replaced since it was listed.
var ErrGone = errors.New("the interface has gone or changed")

// Links asks the kernel about one interface at a time. The kernel takes such a
// question by name, and searches all interfaces for it. By then the name may
// belong to another interface, so each answer is confirmed afterwards.
type Links struct {
	Kernel *kernel.Kernel
	// Stayed, if set, reports whether an interface that still looks the same is
	// certain not to have been replaced by a twin.
	Stayed func(ifc *parse.Interface) bool
}

// Description returns an interface's description, which may be empty.
func (l Links) Description(ifc *parse.Interface) (string, error) {
	text, err := l.Kernel.Description(string(ifc.Name))
	if text == "" && err == nil {
		return "", nil
	}
	return confirmed(l, ifc, text, err)
}

// VLAN returns the parent and tag of a vlan(4) interface.
func (l Links) VLAN(ifc *parse.Interface) (parent string, tag uint16, err error) {
	p := l.Parent(ifc)
	return p.Name, p.Tag, p.Err
}

// Parent is [Links.VLAN] with the tag's protocol.
func (l Links) Parent(ifc *parse.Interface) kernel.Parent {
	answer := l.Kernel.Parent(string(ifc.Name))
	p, err := confirmed(l, ifc, answer, answer.Err)
	p.Err = err
	return p
}

// FIB returns the number of an interface's routing table.
func (l Links) FIB(ifc *parse.Interface) (uint16, error) {
	fib, err := l.Kernel.FIB(string(ifc.Name))
	return confirmed(l, ifc, fib, err)
}

// OtherDriver reports whether an interface is known to have another driver than ng_eiface.
func (l Links) OtherDriver(ifc *parse.Interface) bool { return l.driverOf(ifc).other }

// driver is what an interface's capabilities tell. Nothing is known of one that does not answer.
type driver struct {
	other bool // other says that the driver is not ng_eiface.
	card  ngbridge.Card
}

func (l Links) driverOf(ifc *parse.Interface) driver {
	can, err := l.Kernel.Capabilities(string(ifc.Name))
	d := driver{
		// ng_eiface always offers jumbo frames, and has no hardware to offload work to.
		other: can.Offered&kernel.CanJumbo == 0 || can.Offered&kernel.CanOffload != 0,
		card: ngbridge.Card{
			Real:        can.Offered&kernel.CanFilterTags != 0 || can.Offered&kernel.CanOffloadTags == kernel.CanOffloadTags,
			FiltersTags: can.Enabled&kernel.CanFilterTags != 0,
		},
	}
	d, _ = confirmed(l, ifc, d, err)
	return d
}

// BridgeHosts returns the host table of an if_bridge.
func (l Links) BridgeHosts(bridge *parse.Interface) ([]kernel.BridgeHost, error) {
	// The request must reach no other driver, so the name is confirmed beforehand too.
	if err := l.Confirm(bridge); err != nil {
		return nil, err
	}
	hosts, err := l.Kernel.BridgeHosts(string(bridge.Name))
	return confirmed(l, bridge, hosts, err)
}

// BridgeMembers returns the names of the members of an if_bridge.
func (l Links) BridgeMembers(bridge *parse.Interface) (names []string, err error) {
	members, err := l.members(bridge)
	for _, member := range members {
		names = append(names, member.Name)
	}
	return names, err
}

// BridgePorts returns the way out of an if_bridge for each of its hosts.
func (l Links) BridgePorts(bridge *parse.Interface, hosts []kernel.BridgeHost) (source.BridgePorts, error) {
	members, err := l.members(bridge)
	return source.NewBridgePorts(describeHosts(hosts, members)), err
}

// describeHosts adds to each host of a bridge its VLAN and what its member does to that, if the member is listed.
func describeHosts(hosts []kernel.BridgeHost, members []kernel.BridgeMember) []source.BridgeHost {
	byName := make(map[string]kernel.BridgeMember, len(members))
	for _, member := range members {
		byName[member.Name] = member
	}
	described := make([]source.BridgeHost, len(hosts))
	for i, host := range hosts {
		d := &described[i]
		d.MAC, d.Member = source.MAC(host.MAC), source.Text(host.Member)
		if member, listed := byName[host.Member]; listed && host.VLAN != 0 {
			d.VLAN, d.Untagged, d.Protocol = &hosts[i].VLAN, member.Untagged == host.VLAN, uint16(member.Protocol)
		}
	}
	return described
}

func (l Links) members(bridge *parse.Interface) ([]kernel.BridgeMember, error) {
	if err := l.Confirm(bridge); err != nil {
		return nil, err
	}
	members, err := l.Kernel.BridgeMembers(string(bridge.Name))
	return confirmed(l, bridge, members, err)
}

// Confirm checks, at a constant cost, that an interface is still what it was listed as.
func (l Links) Confirm(ifc *parse.Interface) error {
	now, err := l.Kernel.Probe(ifc.Index)
	if err != nil {
		return goneIfMissing(err)
	}
	if !l.isStill(ifc, &now) {
		return ErrGone
	}
	return nil
}

// isStill reports whether a newer record of an index is of the interface that had it.
func (l Links) isStill(ifc, now *parse.Interface) bool {
	// An interface that is known only from netlink has no time of creation to compare.
	// The type counts because a vlan(4) or a bridge starts its life as plain Ethernet.
	same := bytes.Equal(now.Name, ifc.Name) && now.Type == ifc.Type && (ifc.Epoch == 0 || now.Epoch == ifc.Epoch)
	return same && (l.Stayed == nil || l.Stayed(ifc))
}

// confirmed returns the answer to a question by name, if the name still means ifc.
func confirmed[T any](l Links, ifc *parse.Interface, answer T, err error) (T, error) {
	err = goneIfMissing(err)
	if err == nil {
		err = l.Confirm(ifc)
	} else if errors.Is(l.Confirm(ifc), ErrGone) {
		err = ErrGone // An interface that is being destroyed can refuse in any way.
	}
	if err != nil {
		var none T
		return none, err
	}
	return answer, nil
}

func goneIfMissing(err error) error {
	if errors.Is(err, kernel.ENXIO) || errors.Is(err, kernel.ENOENT) {
		return ErrGone
	}
	return err
}
