package query

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/topology"
	"github.com/ngarp/ngarp/join"
)

// NodesView is a way to show nodes.
type NodesView uint8

// The views.
const (
	NodeRows NodesView = iota
	NodeTree
	NodePicture
)

// NodesRequest is the nodes command. Args are names of nodes or of interfaces.
type NodesRequest struct {
	Selection
	All  bool
	Sort []string
	View NodesView
}

// Nodes returns the netgraph nodes that a request selects.
func Nodes(src source.Source, req NodesRequest, o render.Options) (*Report, error) {
	var extras columns.Extras
	sheet := columns.Nodes(&extras)
	selection := Selection{Interfaces: req.Interfaces, Nodes: req.Nodes, Circuits: req.Circuits}
	filter, err := selection.Filter()
	if err := errors.Join(err, checkKeys(sheet, o, req.Sort)); err != nil {
		return nil, err
	}
	reading, err := src.Read(source.Need{IPv4: true, IPv6: true, OptionalTables: true, Addresses: true, Netgraph: true})
	if err != nil {
		return nil, err
	}
	if reading.NoNetgraph != "" {
		reading.Finish()
		return nil, errors.Join(append(reading.Faults, errors.New(reading.NoNetgraph))...)
	}

	rows := nodeRows(reading, &req, &filter)
	write := func(w io.Writer) error { return sheet.Write(w, o, rows) }
	switch req.View {
	case NodeRows:
		extras.Descriptions = descriptions(reading, rows, func(r *columns.NodeRow) *join.Interface { return r.Interface }, o, req.Sort)
	case NodeTree:
		write = func(w io.Writer) error { return topology.WriteTree(w, rows) }
	case NodePicture:
		picture := topology.NewPicture(reading, rows)
		if write = picture.Write; picture.Len() > 500 {
			reading.Warn("a picture of %d nodes is hard to read; select a part with names or --circuit", picture.Len())
		}
	}
	reading.Finish()
	if err := sheet.Sort(rows, req.Sort); err != nil {
		return nil, err
	}
	nothing := len(rows) == 0 && req.narrows()
	if nothing {
		reading.Warn("no node matches")
	}
	return NewReport(reading, nothing, write), nil
}

func nodeRows(reading *source.Reading, req *NodesRequest, filter *join.Filter) []columns.NodeRow {
	learned := make([]int32, 1<<16)
	table := reading.Table(join.Filter{})
	for i := range table.Rows {
		if row := &table.Rows[i]; row.Learned() && row.Interface != nil {
			learned[row.Index]++
		}
	}

	nodes, names := reading.Graph.Nodes(), join.Patterns(req.Args)
	rows := make([]columns.NodeRow, 0, len(nodes))
	for _, n := range nodes {
		if !req.All && !n.Type.IsInterface() {
			continue
		}
		row := columns.NodeRow{Row: join.Row{Port: reading.Graph.NodePort(n)}, Neighbors: -1}
		if ifc := reading.Graph.Interface(n); ifc != nil {
			row.Interface, row.Index = reading.Interfaces.ByIndex(ifc.Index), ifc.Index
			if reading.IPv4 || reading.IPv6 {
				row.Neighbors = int(learned[ifc.Index])
			}
		}
		named := len(names) == 0 || names.MatchNode(n) || row.Interface != nil && names.Match(string(row.Interface.Name))
		if named && filter.Match(&row.Row) {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b columns.NodeRow) int {
		if (a.Interface == nil) != (b.Interface == nil) {
			return cmp.Compare(len(b.InterfaceName()), len(a.InterfaceName())) // those without come last
		}
		return join.CompareNames(a.InterfaceName(), b.InterfaceName())
	})
	return rows
}
