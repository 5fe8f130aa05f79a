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
	parents     map[uint16]parent
	bridges     map[uint16]*bridge
	otherDriver map[uint16]bool
}

type bridge struct {
	hosts  []kernel.BridgeHost
	behind source.BridgeTable
	err    error
}

func newAnswers() answers {
	return answers{map[uint16]parent{}, map[uint16]*bridge{}, map[uint16]bool{}}
}

// host returns the interfaces as the walk through netgraph sees them.
func (r *reader) host() ngbridge.Host {
	host := join.Host{
		Interfaces: r.out.Interfaces, Parent: r.parentOf, Member: r.memberOf, OtherDriver: r.hasOtherDriver, Confirm: r.confirmIfYoung,
	}
	if r.sparse {
		return &sparseHost{Host: host, reader: r, fetched: map[uint16]*parse.Interface{}}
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

func (r *reader) hasOtherDriver(ifc *parse.Interface) bool {
	other, asked := r.otherDriver[ifc.Index]
	if !asked {
		other = source.HeaderRulesOutEiface(ifc, r.out.Clock.OSRelDate) || r.OtherDriver(ifc)
		r.otherDriver[ifc.Index] = other
	}
	return other
}

// confirmIfYoung spares old interfaces, which were complete when they were listed.
func (r *reader) confirmIfYoung(ifc *parse.Interface) error {
	if r.isYoung(ifc) {
		return r.Confirm(ifc)
	}
	return nil
}
