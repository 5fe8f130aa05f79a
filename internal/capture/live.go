package capture

import (
	"cmp"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/source"
)

// ContentsOf returns the files that hold what a live router gave.
func ContentsOf(live source.Capture) Contents {
	c := Contents{
		Meta: Meta{
			Hostname: live.Hostname, Release: live.Release, Arch: live.Arch,
			OSRelDate: live.Clock.OSRelDate, Uptime: live.Clock.Uptime, Unix: live.Clock.Unix,
			ARPLifetime: live.Clock.ARPLifetime, StaleLifetime: live.Clock.StaleLifetime, ProbedFor: live.Clock.ProbedFor, NoForwarding: live.NoForwarding,
			CountedAt:           live.Clock.CountedAt.Milliseconds(),
			UnlistedFIBsUnknown: live.UnlistedFIBsUnknown, Missing: map[string]string{},
		},
		Files: map[Kind][]byte{ARP: live.ARP, NDP: live.NDP, InterfaceList: live.InterfaceList},
	}
	for key := range live.Doubted {
		c.Meta.Doubted = append(c.Meta.Doubted, Entry(key))
	}
	sorting.Sort(c.Meta.Doubted, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Index, b.Index), a.IP.Compare(b.IP)) })

	save := func(kind Kind, data []byte, err error) {
		if err != nil {
			c.Meta.Missing[kind.File()] = err.Error()
		}
		if data != nil {
			c.Files[kind] = data
		}
	}
	save(Netgraph, live.Netgraph, live.NetgraphErr)
	links, err := EncodeLinks(live.Links)
	save(Links, links, cmp.Or(err, live.LinksErr))
	save(Routes, nil, live.RoutesErr)
	c.SetRoutes(live.Routes)
	if live.Jailed {
		c.markJailed(live.Routes)
	}
	return c
}

// markJailed marks each file of which the kernel hides a part from a jail.
func (c *Contents) markJailed(routes []source.RouteDump) {
	const notShownAll = "a jail with no vnet of its own is not shown all "
	c.Meta.Missing[ARP.File()] = notShownAll + "ARP entries"
	c.Meta.Missing[NDP.File()] = notShownAll + "NDP entries"
	c.Meta.Missing[InterfaceList.File()] = notShownAll + "addresses"
	for _, dump := range routes {
		c.Meta.Missing[slot{Routes, dump.FIB}.file()] = notShownAll + "routes"
	}
}

// Recording returns the contents for reading, as if they had been packed and opened again.
func (c Contents) Recording() *Recording {
	const name = "the capture"
	r := &Recording{names: []string{name}, hasContainer: true, meta: c.Meta, otherFIBs: map[uint16]*File{}}
	r.meta.Members = map[string]int64{} // Nothing was lost on the way, and a list of members says so.
	for kind, data := range c.Files {
		r.files[kind] = &File{Kind: kind, Name: name, data: data}
	}
	for fib, data := range c.otherFIBs {
		r.otherFIBs[fib] = &File{Kind: Routes, Name: name, FIB: fib, data: data}
	}
	return r
}
