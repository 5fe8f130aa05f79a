package live

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Capture reads all that any command could need. What cannot be read, short of
// the neighbors and interfaces, is recorded as missing. A large routing table is walked only with allRoutes.
func (s Source) Capture(allRoutes bool) (source.Capture, error) {
	r, err := s.read(source.Plan{IPv4: true, IPv6: true, Addresses: true, Netgraph: true, Descriptions: source.Always, AllDescriptions: true, FIBs: source.IfRouted, AllRoutes: allRoutes, Settings: true}, true)
	if err != nil {
		return source.Capture{}, err
	}
	defer r.Close()

	c := source.Capture{
		Clock: r.out.Clock, NoForwarding: r.out.NoForwarding, Doubted: r.out.Doubted,
		ARP: r.out.Neighbors[0].Data, NDP: r.out.Neighbors[1].Data, InterfaceList: r.interfaceList,
	}
	c.Jailed = r.isJailed
	c.Hostname, c.Release, c.Arch = r.Kernel.Identity()
	r.ExpectCircuits(r.out.Interfaces.All())
	c.Netgraph, c.NetgraphErr = r.recordNetgraph()
	c.Routes = r.RouteDumps(join.FIB{}, r.everyHost)
	c.RoutesErr = r.late.Reason(part.Routes)
	c.Links, c.UnlistedFIBsUnknown = r.recordLinks()
	c.LinksErr = r.late.Reason(part.Links)
	return c, nil
}

func (r *reader) recordNetgraph() ([]byte, error) {
	if r.conn == nil {
		return nil, r.out.Gaps.Reason(part.Graph)
	}
	recorder := ngrecord.Recorder{Conn: r.conn}
	graph := ngbridge.New(&recorder, r.host())
	graph.Survey()
	return recorder.Recording, cmp.Or(graph.Err(), graph.Shortfall())
}

// mostDriversAsked bounds the searches for evidence that an interface is a real
// trunk. The oldest interfaces are asked about, since network cards come first.
const mostDriversAsked = 32

// recordLinks returns what no dump says about the interfaces.
func (r *reader) recordLinks() (links []source.Link, fibsUnknown bool) {
	all := slices.Collect(r.out.Interfaces.All())
	r.AddDescriptions(all)
	r.AddFIBs(all)
	r.AddLineStates(all)
	fibsUnknown = slices.ContainsFunc(all, func(ifc *join.Interface) bool { return !ifc.FIB.Known })
	driversAsked := 0
	for _, ifc := range all {
		link := source.Link{Name: source.Text(ifc.Name), Description: source.Text(ifc.Description())}
		link.CARP, link.Ended = ifc.CARP(), ifc.Details != nil && ifc.Details.Ended
		if ifc.FIB.Known && (ifc.FIB.Number != 0 || fibsUnknown) {
			link.FIB = &ifc.FIB.Number
		}
		switch ifc.Type {
		case parse.IfVLAN:
			if parent, tag, err := r.parentOf(&ifc.Interface); err == nil {
				link.Parent, link.Tag, link.Protocol = new(source.Text(parent)), &tag, r.protocolOf(&ifc.Interface)
			}
		case parse.IfBridge:
			r.recordBridge(ifc, &link)
		case parse.IfEthernet:
			link.Changed = errors.Is(r.confirmIfYoung(&ifc.Interface), ErrGone)
			if driversAsked < mostDriversAsked && !namedByNetgraph(ifc) {
				driversAsked++
				link.NoEiface = r.hasOtherDriver(&ifc.Interface)
				card := r.cardOf(&ifc.Interface)
				link.RealCard, link.FiltersTags = card.Real, card.FiltersTags
			}
		}
		if !link.IsEmpty() {
			links = append(links, link)
		}
	}
	return links, fibsUnknown
}

func (r *reader) recordBridge(ifc *join.Interface, link *source.Link) {
	b := r.bridgeOf(&ifc.Interface)
	if b.err != nil {
		return
	}
	members, err := r.members(&ifc.Interface)
	r.missed("the members of bridges", &ifc.Interface, err)
	link.BridgeHosts = describeHosts(b.hosts, members)
	for _, member := range members {
		link.BridgeMembers = append(link.BridgeMembers, source.Text(member.Name))
	}
}
