package live

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Capture reads all that any command could need. What cannot be read, short of
// the neighbors and interfaces, is recorded as missing.
func (s Source) Capture(withRoutes bool) (capture.Contents, error) {
	r, err := s.read(source.Plan{IPv4: true, IPv6: true, Addresses: true, Netgraph: true, Descriptions: source.Always, AllDescriptions: true, FIBs: source.IfRouted}, true)
	if err != nil {
		return capture.Contents{}, err
	}
	defer r.Close()

	clock := r.out.Clock
	c := capture.Contents{
		Meta: capture.Meta{OSRelDate: clock.OSRelDate, Uptime: clock.Uptime, Unix: clock.Unix, Missing: map[string]string{}},
		Files: map[capture.Kind][]byte{
			capture.ARP: r.out.Neighbors[0].Data, capture.NDP: r.out.Neighbors[1].Data, capture.InterfaceList: r.interfaceList,
		},
	}
	c.Meta.Hostname, c.Meta.Release, c.Meta.Arch = r.Kernel.Identity()
	for key := range r.out.Doubted {
		c.Meta.Doubted = append(c.Meta.Doubted, capture.Entry(key))
	}
	slices.SortFunc(c.Meta.Doubted, func(a, b capture.Entry) int { return cmp.Or(cmp.Compare(a.Index, b.Index), a.IP.Compare(b.IP)) })

	save := func(kind capture.Kind, data []byte, err error) {
		if err != nil {
			c.Meta.Missing[kind.File()] = err.Error()
		}
		if data != nil {
			c.Files[kind] = data
		}
	}
	r.ExpectCircuits(r.out.Interfaces.All())
	replies, err := r.recordNetgraph()
	save(capture.Netgraph, replies, err)
	links, err := capture.EncodeLinks(r.recordLinks(&c.Meta))
	save(capture.Links, links, cmp.Or(err, r.late.Reason(part.Links)))
	if withRoutes {
		dumps, err := r.routeDumps(join.FIB{})
		save(capture.Routes, nil, err)
		c.SetRoutes(dumps)
	}
	return c, nil
}

func (r *reader) recordNetgraph() ([]byte, error) {
	if r.conn == nil {
		return nil, r.out.Gaps.Reason(part.Graph)
	}
	recorder := ngbridge.Recorder{Conn: r.conn}
	graph := ngbridge.New(&recorder, r.host())
	graph.Survey()
	return recorder.Recording, cmp.Or(graph.Err(), graph.Shortfall())
}

// mostDriversAsked bounds the searches for evidence that an interface is a real
// trunk. The oldest interfaces are asked about, since network cards come first.
const mostDriversAsked = 32

// recordLinks returns what no dump says about the interfaces.
func (r *reader) recordLinks(meta *capture.Meta) []capture.Link {
	all := slices.Collect(r.out.Interfaces.All())
	r.AddDescriptions(all)
	r.AddFIBs(all)
	meta.UnlistedFIBsUnknown = slices.ContainsFunc(all, func(ifc *join.Interface) bool { return !ifc.FIB.Known })
	driversAsked, links := 0, make([]capture.Link, 0, len(all))
	for _, ifc := range all {
		link := capture.Link{Name: capture.Text(ifc.Name), Description: capture.Text(ifc.Description())}
		if ifc.FIB.Known && (ifc.FIB.Number != 0 || meta.UnlistedFIBsUnknown) {
			link.FIB = &ifc.FIB.Number
		}
		switch ifc.Type {
		case parse.IfVLAN:
			if parent, tag, err := r.parentOf(&ifc.Interface); err == nil {
				link.Parent, link.Tag = new(capture.Text(parent)), &tag
			}
		case parse.IfBridge:
			r.recordBridge(ifc, &link)
		case parse.IfEthernet:
			link.Changed = errors.Is(r.confirmIfYoung(&ifc.Interface), ErrGone)
			if driversAsked < mostDriversAsked && !namedByNetgraph(ifc) {
				driversAsked++
				link.NoEiface = r.hasOtherDriver(&ifc.Interface)
			}
		}
		if !link.IsEmpty() {
			links = append(links, link)
		}
	}
	return links
}

func (r *reader) recordBridge(ifc *join.Interface, link *capture.Link) {
	b := r.bridgeOf(&ifc.Interface)
	if b.err != nil {
		return
	}
	link.BridgeHosts = make([]capture.BridgeHost, len(b.hosts))
	for i, host := range b.hosts {
		link.BridgeHosts[i] = capture.BridgeHost{MAC: capture.MAC(host.MAC), Member: capture.Text(host.Member)}
	}
	for _, member := range r.membersOf(ifc) {
		link.BridgeMembers = append(link.BridgeMembers, capture.Text(member))
	}
}
