package live

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// answers keeps what the kernel has said about single interfaces, by index, so
// that no search is made twice.
type answers struct {
	parents map[uint16]parent
	bridges map[uint16]*bridge
	drivers map[uint16]driver
}

type bridge struct {
	hosts  []kernel.BridgeHost
	behind source.BridgeTable
	err    error
	// ports is nil until a host in one of the bridge's VLANs is looked up.
	ports    source.BridgePorts
	portsErr error
}

func newAnswers() answers {
	return answers{map[uint16]parent{}, map[uint16]*bridge{}, map[uint16]driver{}}
}

// host returns the interfaces as the walk through netgraph sees them.
func (r *reader) host() ngbridge.Host {
	host := join.Host{
		Interfaces: r.out.Interfaces, Parent: r.parentOf, Member: r.memberOf, OtherDriver: r.hasOtherDriver, Confirm: r.confirmIfYoung,
		Protocol: r.protocolOf, Hardware: r.cardOf, MemberInVLAN: r.bridgePortOf,
	}
	if r.out.Narrowed {
		return &sparseHost{Host: host, reader: r, fetched: map[uint16]*parse.Interface{}, macs: map[uint16]parse.MAC{}}
	}
	return host
}

// missed records the first failure of each kind of question, unless the interface has merely gone.
func (r *reader) missed(what string, ifc *parse.Interface, err error) {
	if err != nil && !errors.Is(err, ErrGone) && !r.reported[what] {
		r.reported[what] = true
		r.late.Add(part.Links, part.Partial, part.Unreadable, fmt.Errorf("%s are missing, from %s on: %w", what, ifc.Name, err))
	}
}

func (r *reader) bridgeOf(ifc *parse.Interface) *bridge {
	b := r.bridges[ifc.Index]
	if b == nil {
		b = &bridge{behind: source.BridgeTable{}}
		b.hosts, b.err = r.BridgeHosts(ifc)
		for _, host := range b.hosts {
			b.behind.Add(host.MAC, host.Member)
		}
		r.bridges[ifc.Index] = b
		r.missed("the hosts of bridges and their circuits", ifc, b.err)
	}
	return b
}

func (r *reader) memberOf(ifc *parse.Interface, mac parse.MAC) (string, error) {
	b := r.bridgeOf(ifc)
	return b.behind[string(mac)], b.err
}

func (r *reader) bridgePortOf(ifc *parse.Interface, mac parse.MAC, tag uint16) (ngbridge.BridgePort, error) {
	b := r.bridgeOf(ifc)
	if b.ports == nil {
		b.ports, b.portsErr = r.BridgePorts(ifc, b.hosts)
		r.missed("the members of bridges", ifc, b.portsErr)
	}
	return b.ports.Of(mac, tag), errors.Join(b.err, b.portsErr)
}

func (r *reader) hasOtherDriver(ifc *parse.Interface) bool {
	return source.HeaderRulesOutEiface(ifc, r.out.Clock.OSRelDate) || r.knownDriver(ifc).other
}

func (r *reader) cardOf(ifc *parse.Interface) ngbridge.Card { return r.knownDriver(ifc).card }

func (r *reader) knownDriver(ifc *parse.Interface) driver {
	d, asked := r.drivers[ifc.Index]
	if !asked {
		d = r.driverOf(ifc)
		r.drivers[ifc.Index] = d
	}
	return d
}

// confirmIfYoung spares old interfaces, which were complete when they were listed.
func (r *reader) confirmIfYoung(ifc *parse.Interface) error {
	if r.isYoung(ifc) {
		return r.Confirm(ifc)
	}
	return nil
}
