// Package query runs the commands that the command line and the plugin share:
// it reads a source, selects rows, and returns a report to write.
package query

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// The exit statuses of every command but check, arp and ndp.
const (
	StatusOK       = 0
	StatusNegative = 1 // nothing matched, or the readings differ
	StatusError    = 2
)

// Report is the result of a command.
type Report struct {
	Write    func(io.Writer) error
	Warnings []string
	Faults   []error // the rows are right, but may not be all
	Status   int
}

// NewReport returns the report on a finished reading. It is negative if nothing matched.
func NewReport(reading *source.Reading, negative bool, write func(io.Writer) error) *Report {
	report := &Report{Write: write, Warnings: reading.Warnings, Faults: reading.Faults}
	switch {
	case len(report.Faults) > 0:
		report.Status = StatusError
	case negative:
		report.Status = StatusNegative
	}
	return report
}

// checkKeys refuses an unknown column before any work is done.
func checkKeys[R any](sheet *render.Sheet[R], o render.Options, sort []string) error {
	if _, err := sheet.Pick(o.Columns); err != nil {
		return err
	}
	return sheet.Sort(nil, sort)
}

// fewInterfaces is how many live descriptions are fetched without being asked for.
const fewInterfaces = 32

// descriptions returns those of the interfaces of some rows.
func descriptions[R any](reading *source.Reading, rows []R, of func(*R) *join.Interface, o render.Options, sort []string) map[*join.Interface]string {
	asked := slices.ContainsFunc(slices.Concat(o.Columns, sort), func(key string) bool {
		return strings.EqualFold(strings.TrimPrefix(key, "-"), "description")
	})
	if !asked && len(o.Columns) > 0 {
		return nil
	}
	var interfaces []*join.Interface
	seen := make([]bool, 1<<16)
	for i := range rows {
		if ifc := of(&rows[i]); ifc != nil && !seen[ifc.Index] {
			if seen[ifc.Index], interfaces = true, append(interfaces, ifc); reading.Live && !asked && len(interfaces) > fewInterfaces {
				return nil
			}
		}
	}
	found := map[*join.Interface]string{}
	for _, ifc := range interfaces {
		text, err := reading.Links.Description(&ifc.Interface)
		if err != nil {
			reading.Warn("descriptions are missing, from %s on: %v", ifc.Name, err)
			break
		}
		if text != "" {
			found[ifc] = text
		}
	}
	return found
}

func interfaceOfRow(row *join.Row) *join.Interface { return row.Interface }

// warnUnnamed gives one warning for all rows that have no interface name.
func warnUnnamed(reading *source.Reading, rows []join.Row) {
	unnamed := 0
	for i := range rows {
		if rows[i].Interface == nil {
			unnamed++
		}
	}
	switch {
	case unnamed == 0:
	case reading.Interfaces == nil:
		reading.Warn("%s has no interface list, so entries are shown by interface index; add iflist.bin with --from", reading.Name)
	default:
		reading.Warn("%s no interface name: the interface is not in the list, or changed while it was read", plural(unnamed, "entry has", "entries have"))
	}
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
