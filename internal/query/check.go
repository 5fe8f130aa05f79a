package query

import (
	"errors"
	"io"

	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// Check returns the findings about a router. Its status follows the convention
// of monitoring plugins, where an error stands for [check.Unknown].
func Check(src source.Source, options check.Options, o render.Options) (*Report, error) {
	sheet := check.Sheet()
	if err := errors.Join(options.Validate(), checkKeys(sheet, o, nil)); err != nil {
		return nil, err
	}
	reading, err := src.Read(source.Need{IPv4: true, IPv6: true, Addresses: true, Netgraph: true})
	if err != nil {
		return nil, err
	}
	table := reading.Table(join.Filter{States: othersStates()})
	reading.Graph.Load()
	table.Sort()
	table.AddPorts(reading.Graph)
	result := check.Run(reading, table.Rows, options)
	// A damaged table would make live circuits look silent.
	if reading.Finish(); len(reading.Faults) > 0 {
		return nil, errors.Join(reading.Faults...)
	}
	warnUnnamed(reading, table.Rows)
	return &Report{Warnings: reading.Warnings, Status: int(result.Status()), Write: func(w io.Writer) error {
		if o.Format == render.Table && len(o.Columns) == 0 {
			return result.WriteText(w)
		}
		return sheet.Write(w, o, result.Findings)
	}}, nil
}
