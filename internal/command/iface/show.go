package iface

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// view is all that is shown of an interface.
type view struct {
	join.Row
	description string
	addresses   []string
	peers       []string // of a point-to-point interface
	parent      string
	tag         uint16
}

// Show returns one interface.
func Show(src source.Source, name string, o render.Options) (*query.Report, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	reading, err := src.Read(source.Need{Addresses: true, Netgraph: true, Interface: name})
	if err != nil {
		return nil, err
	}
	v, err := look(reading, name)
	if reading.Finish(); err != nil {
		return nil, errors.Join(append(reading.Faults, err)...)
	}
	return query.NewReport(reading, false, func(w io.Writer) error {
		if o.Format == render.Table && len(o.Columns) == 0 {
			return v.writeText(w)
		}
		extras := columns.Extras{Descriptions: map[*join.Interface]string{v.Interface: v.description}}
		return sheet(&extras).Write(w, o, []view{v})
	}), nil
}

func look(reading *source.Reading, name string) (v view, err error) {
	if reading.Interfaces == nil {
		return v, fmt.Errorf("%s has no interface list", reading.Name)
	}
	if v.Interface = reading.Interfaces.ByName(name); v.Interface == nil {
		return v, missing(name)
	}
	ifc := &v.Interface.Interface
	v.Index, v.MAC, v.Port = ifc.Index, ifc.MAC, reading.Graph.Port(ifc, nil)
	for address := range v.Interface.Addresses() {
		text := address.Prefix.String()
		if !address.Prefix.IsValid() { // a netmask with holes
			text = address.Prefix.Addr().String()
		}
		if ifc.Flags&parse.InterfacePointToPoint != 0 && address.Peer.IsValid() {
			v.peers = append(v.peers, address.Peer.String())
		}
		v.addresses = append(v.addresses, text)
	}
	if ifc.Type == parse.IfVLAN {
		v.parent, v.tag, _ = reading.Links.VLAN(ifc) // the port's note has the error
	}
	v.description, err = reading.Links.Description(ifc)
	return v, err
}

func (v *view) writeText(w io.Writer) error {
	ifc, n := v.Interface, v.Interface.Counters()
	var out strings.Builder
	line := func(label, format string, args ...any) {
		if value := fmt.Sprintf(format, args...); value != "" {
			fmt.Fprintf(&out, "%-12s %s\n", label, render.Printable(value))
		}
	}
	link := "down"
	if ifc.Up() {
		link = "up"
	}
	line("interface", "%s (index %d)", ifc.Name, ifc.Index)
	line("description", "%s", v.description)
	line("link", "%s", link)
	line("flags", "%s", strings.Join(ifc.Flags.Names(), ","))
	line("mtu", "%d", ifc.MTU)
	line("mac", "%v", ifc.MAC)
	for _, address := range v.addresses {
		line("address", "%s", address)
	}
	line("peer", "%s", strings.Join(v.peers, " "))
	if v.parent != "" {
		line("vlan", "%d on %s", v.tag, v.parent)
	}
	if node := v.Port.Node; node != nil {
		line("node", "%v (%s, ID %v)", node, node.Type, node.ID)
	}
	line("circuit", "%v", v.Port.Circuit)
	line("note", "%s", v.Port.Note)
	line("in", "%d packets, %d bytes, %d errors, %d drops", n.InPackets, n.InBytes, n.InErrors, n.InDrops)
	line("out", "%d packets, %d bytes, %d errors", n.OutPackets, n.OutBytes, n.OutErrors)
	_, err := io.WriteString(w, out.String())
	return err
}

func sheet(extras *columns.Extras) *render.Sheet[view] {
	keys := strings.Fields("interface ifindex link description flags mtu mac addresses peers vlan_parent vlan_tag node node_id node_type trunk tags note " +
		"in_packets in_bytes in_errors in_drops out_packets out_bytes out_errors")
	counter := func(key string, of func(parse.Counters) uint64) render.Column[view] {
		return render.Column[view]{Key: key, Write: func(c *render.Cell, v *view) { c.Uint(of(v.Interface.Counters())) }}
	}
	own := []render.Column[view]{
		{Key: "flags", Write: func(c *render.Cell, v *view) { c.Texts(v.Interface.Flags.Names()) }},
		{Key: "mtu", Write: func(c *render.Cell, v *view) { c.Int(int64(v.Interface.MTU)) }},
		{Key: "mac", Write: func(c *render.Cell, v *view) { render.Text(c, v.MAC.String()) }},
		{Key: "addresses", Write: func(c *render.Cell, v *view) { c.Texts(v.addresses) }},
		{Key: "peers", Write: func(c *render.Cell, v *view) { c.Texts(v.peers) }},
		{Key: "vlan_parent", Write: func(c *render.Cell, v *view) { render.Text(c, v.parent) }},
		{Key: "vlan_tag", Write: func(c *render.Cell, v *view) {
			if v.parent != "" {
				c.Int(int64(v.tag))
			}
		}},
		counter("in_packets", func(n parse.Counters) uint64 { return n.InPackets }),
		counter("in_bytes", func(n parse.Counters) uint64 { return n.InBytes }),
		counter("in_errors", func(n parse.Counters) uint64 { return n.InErrors }),
		counter("in_drops", func(n parse.Counters) uint64 { return n.InDrops }),
		counter("out_packets", func(n parse.Counters) uint64 { return n.OutPackets }),
		counter("out_bytes", func(n parse.Counters) uint64 { return n.OutBytes }),
		counter("out_errors", func(n parse.Counters) uint64 { return n.OutErrors }),
	}
	shared := render.Adapt(columns.Placement(extras), "", func(v *view) *join.Row { return &v.Row })
	return &render.Sheet[view]{Columns: slices.Concat(shared, own), JSON: keys, CSV: keys}
}
