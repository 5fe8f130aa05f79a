package query

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ngarp/ngarp/internal/columns"
	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// DiffRequest is the diff command. A change is selected if either side of it is.
type DiffRequest struct {
	Selection
	Unheard bool
}

// Diff returns what changed between two readings.
func Diff(before, after source.Source, req DiffRequest, o render.Options) (*Report, error) {
	var extras [2]columns.Extras
	sheet := diff.Sheet(&extras[0], &extras[1])
	filter, err := req.Filter()
	if err := errors.Join(err, checkKeys(sheet, o, nil)); err != nil {
		return nil, err
	}
	// Both sides are read whole, or a move out of the selection would look like a loss.
	need := source.Need{IPv4: !filter.NoIPv4, IPv6: !filter.NoIPv6, Addresses: true, Netgraph: !req.NoNetgraph}
	var sides [2]diff.Side
	var readings [2]*source.Reading
	for i, src := range []source.Source{before, after} {
		if readings[i], sides[i], err = readSide(src, need, &filter); err != nil {
			return nil, err
		}
	}
	options, warnings, err := commonGround(readings, req)
	if err != nil {
		return nil, err
	}

	changes := slices.DeleteFunc(diff.Compare(sides[0], sides[1], options), func(c diff.Change) bool {
		return (c.Before == nil || !filter.Match(c.Before)) && (c.After == nil || !filter.Match(c.After))
	})
	if o.Format != render.Table || len(o.Columns) > 0 {
		for i, reading := range readings {
			side := func(c *diff.Change) *join.Interface {
				if row := [2]*join.Row{c.Before, c.After}[i]; row != nil {
					return row.Interface
				}
				return nil
			}
			extras[i].Descriptions = descriptions(reading, changes, side, render.Options{}, nil)
		}
	}
	report := &Report{Warnings: slices.Concat(readings[0].Warnings, readings[1].Warnings, warnings)}
	if len(changes) > 0 {
		report.Status = StatusNegative
	}
	report.Write = func(w io.Writer) error {
		if err := sheet.Write(w, o, changes); err != nil || o.Format != render.Table || o.NoHeader {
			return err
		}
		return diff.WriteSummary(w, o, changes)
	}
	return report, nil
}

// readSide refuses a damaged reading, whose lost rows would show as gone or new.
func readSide(src source.Source, need source.Need, filter *join.Filter) (*source.Reading, diff.Side, error) {
	reading, err := src.Read(need)
	if err != nil {
		return nil, diff.Side{}, err
	}
	table := reading.Table(join.Filter{NoIPv4: filter.NoIPv4, NoIPv6: filter.NoIPv6, States: othersStates()})
	if reading.Graph != nil {
		table.AddPorts(reading.Graph)
	}
	reading.Finish()
	warnUnnamed(reading, table.Rows)
	return reading, diff.Side{Rows: table.Rows, Clock: reading.Clock}, errors.Join(append(reading.Faults, answerable(reading, filter))...)
}

// commonGround limits the comparison to what both readings know.
func commonGround(readings [2]*source.Reading, req DiffRequest) (o diff.Options, warnings []string, err error) {
	a, b := readings[0], readings[1]
	o = diff.Options{
		Unheard: req.Unheard, NoIPv4: a.IPv4 != b.IPv4, NoIPv6: a.IPv6 != b.IPv6,
		NoPeers: (a.Interfaces == nil) != (b.Interfaces == nil),
	}
	o.NoCircuits = o.NoPeers || a.KnowsCircuits() != b.KnowsCircuits()
	for _, gap := range []struct {
		open bool
		what string
	}{{o.NoIPv4, "ARP entries"}, {o.NoIPv6, "NDP entries"}, {o.NoPeers, "peers"}, {o.NoCircuits, "circuits"}} {
		if gap.open {
			warnings = append(warnings, fmt.Sprintf("%s are not compared: only one of %s and %s has them", gap.what, a.Name, b.Name))
		}
	}
	switch {
	case (!a.IPv4 || !b.IPv4) && (!a.IPv6 || !b.IPv6):
		err = fmt.Errorf("%s and %s have no neighbor table in common", a.Name, b.Name)
	case req.Unheard && min(a.Clock.Unix, b.Clock.Unix, a.Clock.Uptime, b.Clock.Uptime) <= 0:
		err = errors.New("--unheard needs the clocks of both readings, which are in a capture's meta.json")
	case req.Unheard && b.Clock.Unix < a.Clock.Unix:
		err = fmt.Errorf("--unheard needs the earlier reading first, and %s is older than %s", b.Name, a.Name)
	}
	return o, warnings, err
}
