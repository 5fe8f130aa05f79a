package live

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
)

// Capture reads all that any command could need. What cannot be read, short of
// the neighbors and interfaces, is recorded as missing.
func (s Source) Capture(withRoutes bool) (capture.Contents, error) {
	r, err := s.read(source.Need{IPv4: true, IPv6: true, Addresses: true, Netgraph: true})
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
	replies, err := r.recordNetgraph()
	save(capture.Netgraph, replies, err)
	if withRoutes {
		routes, err := r.Kernel.Routes()
		save(capture.Routes, routes, err)
	}
	links, err := r.recordLinks()
	save(capture.Links, links, err)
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

func (r *reader) recordLinks() ([]byte, error) {
	var links []capture.Link
	var failure error
	for ifc := range r.out.Interfaces.All() {
		description, err := r.Description(&ifc.Interface)
		link := capture.Link{Name: capture.Text(ifc.Name), Description: capture.Text(description)}
		if err == nil && ifc.Type == parse.IfVLAN {
			var parent string
			var tag uint16
			if parent, tag, err = r.VLAN(&ifc.Interface); err == nil {
				link.Parent, link.Tag = (*capture.Text)(&parent), &tag
			}
		}
		if err != nil && !errors.Is(err, ErrGone) && failure == nil {
			failure = fmt.Errorf("descriptions or VLAN parents are missing, from %s on: %w", ifc.Name, err)
		}
		if link.Description != "" || link.Parent != nil {
			links = append(links, link)
		}
	}
	data, err := capture.EncodeLinks(links)
	return data, cmp.Or(err, failure)
}
