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
	return join.Host{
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

// AddDetails implements [source.Lookups]. A recording gives every detail that it has, as none costs more than another.
func (r *reader) AddDetails(interfaces []*join.Interface, want source.Want) {
	unlistedAreInFIB0 := r.links != nil && !r.unlistedFIBsUnknown
	for _, ifc := range interfaces {
		link := r.links.of(&ifc.Interface)
		if link.Description != "" && want.Descriptions != source.Never {
			ifc.Detail().Description = string(link.Description)
		}
		ifc.FIB = join.FIB{Known: unlistedAreInFIB0}
		if link.FIB != nil {
			ifc.FIB = join.KnownFIB(*link.FIB)
		}
		if parent, tag, err := r.parentOf(&ifc.Interface); err == nil && want.Parents && ifc.Type == parse.IfVLAN {
			ifc.Detail().Parent, ifc.Detail().Tag = parent, tag
		}
	}
	if want.Members {
		r.markBridged()
	}
}

// markBridged marks the members of every if_bridge. Where only a bridge's hosts
// were recorded, the members that they are behind are all that is known.
func (r *reader) markBridged() {
	mark := func(name Text) {
		if member := r.out.Interfaces.ByName(string(name)); member != nil {
			member.Detail().Bridged = true
		}
	}
	for _, link := range r.links {
		for _, name := range link.BridgeMembers {
			mark(name)
		}
		for _, host := range link.BridgeHosts {
			mark(host.Member)
		}
	}
}
