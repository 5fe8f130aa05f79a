package capture

import (
	"errors"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

var (
	errNoParent    = errors.New("no parent and valid tag were recorded")
	errNoHostTable = errors.New("they were not recorded")
	errChanged     = errors.New("the interface changed while it was captured")
)

// host returns the interfaces as the walk through netgraph sees them, or nil if there is no list.
func (r *reader) host() ngbridge.Host {
	if r.out.Interfaces == nil {
		return nil
	}
	bridgePorts := map[*Link]source.BridgePorts{}
	return join.Host{
		Protocol: func(ifc *parse.Interface) uint16 { return r.links.of(ifc).Protocol },
		Hardware: func(trunk *parse.Interface) ngbridge.Card {
			link := r.links.of(trunk)
			return ngbridge.Card{Real: link.RealCard, FiltersTags: link.FiltersTags}
		},
		MemberInVLAN: func(bridge *parse.Interface, mac parse.MAC, tag uint16) (ngbridge.BridgePort, error) {
			link := r.links.of(bridge)
			if bridgePorts[link] == nil {
				bridgePorts[link] = source.NewBridgePorts(link.BridgeHosts)
			}
			if len(bridgePorts[link]) == 0 {
				return ngbridge.BridgePort{}, errNoHostTable
			}
			return bridgePorts[link].Of(mac, tag), nil
		},
		Interfaces: r.out.Interfaces, Parent: r.parentOf, Member: r.memberOf,
		OtherDriver: func(ifc *parse.Interface) bool {
			return r.links.of(ifc).NoEiface || source.HeaderRulesOutEiface(ifc, r.meta.OSRelDate)
		},
		Confirm: func(ifc *parse.Interface) error {
			if r.links.of(ifc).Changed {
				return errChanged
			}
			return nil
		},
	}
}

func (r *reader) parentOf(ifc *parse.Interface) (parent string, tag uint16, err error) {
	const highestTag = 4095
	link := r.links.of(ifc)
	if link.Parent == nil || link.Tag == nil || *link.Tag > highestTag {
		return "", 0, errNoParent
	}
	return string(*link.Parent), *link.Tag, nil
}

func (r *reader) memberOf(bridge *parse.Interface, mac parse.MAC) (string, error) {
	link := r.links.of(bridge)
	if link.BridgeHosts == nil {
		return "", errNoHostTable
	}
	if r.bridges[link] == nil {
		table := source.BridgeTable{}
		for _, host := range link.BridgeHosts {
			table.Add(parse.MAC(host.MAC), string(host.Member))
		}
		r.bridges[link] = table
	}
	return r.bridges[link][string(mac)], nil
}

// AddDescriptions implements [source.Lookups].
func (r *reader) AddDescriptions(interfaces []*join.Interface) {
	for _, ifc := range interfaces {
		if text := r.links.of(&ifc.Interface).Description; text != "" {
			ifc.Detail().Description = string(text)
		}
	}
}

// AddFIBs implements [source.Lookups].
func (r *reader) AddFIBs(interfaces []*join.Interface) {
	for _, ifc := range interfaces {
		ifc.FIB = join.FIB{Known: r.links != nil && !r.unlistedFIBsUnknown}
		if number := r.links.of(&ifc.Interface).FIB; number != nil {
			ifc.FIB = join.KnownFIB(*number)
		}
	}
}

// AddLineStates implements [source.Lookups].
func (r *reader) AddLineStates(interfaces []*join.Interface) {
	for _, ifc := range interfaces {
		state := r.links.of(&ifc.Interface).LineState
		if state.CARP != nil || state.Ended {
			ifc.Detail().CARP, ifc.Detail().Ended = state.CARP, state.Ended
		}
		for _, p := range state.Probes {
			ifc.Detail().Probes = append(ifc.Probes(), join.Probe{IP: p.IP, MAC: parse.MAC(p.MAC), Lost: p.Lost})
		}
	}
}

// AddParents implements [source.Lookups].
func (r *reader) AddParents(interfaces []*join.Interface) { source.AddParents(interfaces, r.parentOf) }

// MarkBridged implements [source.Lookups]. Where only a bridge's hosts
// were recorded, the members that they are behind are all that is known.
func (r *reader) MarkBridged() {
	mark := func(bridge, name Text) {
		if member := r.out.Interfaces.ByName(string(name)); member != nil {
			member.Detail().Bridged, member.Detail().Bridge = true, r.out.Interfaces.ByName(string(bridge))
		}
	}
	for _, link := range r.links {
		for _, name := range link.BridgeMembers {
			mark(link.Name, name)
		}
		for _, host := range link.BridgeHosts {
			mark(link.Name, host.Member)
		}
	}
}
