package query

import (
	"errors"
	"io"
	"net/netip"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// ListRequest is the list command.
type ListRequest struct {
	Selection
	Routes []string
	Sort   []string
	// Resolve, if set, looks up host names. Its error is a warning.
	Resolve func([]netip.Addr) (map[netip.Addr]string, error)
}

// List returns the neighbors and peers that a request selects.
func List(src source.Source, req ListRequest, o render.Options) (*Report, error) {
	var extras columns.Extras
	sheet := columns.List(&extras)
	filter, err := req.Filter()
	routed, routeErr := parseRouted(req.Routes)
	if err := errors.Join(err, routeErr, checkKeys(sheet, o, req.Sort)); err != nil {
		return nil, err
	}
	reading, err := src.Read(req.need(&filter))
	if err != nil {
		return nil, err
	}
	table, err := listTable(reading, filter, routed)
	if err == nil {
		extras.Descriptions = descriptions(reading, table.Rows, interfaceOfRow, o, req.Sort)
	}
	if reading.Finish(); err != nil {
		return nil, errors.Join(append(reading.Faults, err)...)
	}

	rows := table.Rows
	warnUnnamed(reading, rows)
	if req.Resolve != nil {
		addresses := make([]netip.Addr, len(rows))
		for i := range rows {
			addresses[i] = rows[i].IP
		}
		if extras.Hostnames, err = req.Resolve(addresses); err != nil {
			reading.Warn("%v", err)
		}
	}
	if err := sheet.Sort(rows, req.Sort); err != nil {
		return nil, err
	}
	nothing := len(rows) == 0 && (req.narrows() || len(routed) > 0)
	if nothing && len(routed) == 0 && len(reading.Faults) == 0 {
		reading.Warn("no entry matches%s", hintForNothing(&req))
	}
	return NewReport(reading, nothing, func(w io.Writer) error { return sheet.Write(w, o, rows) }), nil
}

func hintForNothing(req *ListRequest) string {
	if len(req.Args) == 1 {
		if ip, err := netip.ParseAddr(req.Args[0]); err == nil && !ip.IsLinkLocalUnicast() {
			return "; for an address in a routed subnet, try --route " + ip.String()
		}
	}
	return ""
}

func listTable(reading *source.Reading, filter join.Filter, routed []netip.Addr) (*join.Table, error) {
	if err := answerable(reading, &filter); err != nil {
		return nil, err
	}
	table := reading.Table(filter)
	if len(routed) > 0 {
		if err := keepNextHops(reading, table, routed); err != nil {
			return nil, err
		}
	}
	table.Sort()
	if reading.Graph != nil {
		table.AddPorts(reading.Graph)
	}
	return table, nil
}
