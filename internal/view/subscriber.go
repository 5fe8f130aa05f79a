package view

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

type subscriberColumn = render.Column[router.Subscriber]

// subscriberKeys is the keys of a subscriber in JSON and CSV.
const subscriberKeys = "status description interface link node trunk tags transport tunnel fib router addresses routes " +
	"limit_in limit_out packets_in packets_out bytes_in bytes_out path note"

// subscriberJSON is those and the keys that only JSON has, since the default columns of CSV are fixed.
const subscriberJSON = subscriberKeys + " routes_unlisted cause answered heard since drops_in drops_out rate_in rate_out load_in load_out loss_in loss_out"

// Cards returns the rows of the show command, whose text form is a card for each. The makers may be nil.
func Cards(rows []show.Row, makers oui.Makers, nameRouters bool) render.Rows[show.Row] {
	keys := strings.Fields(subscriberKeys)
	columns := render.Adapt(subscriberColumns(makers), "", func(r *show.Row) *router.Subscriber { return &r.Subscriber })
	return render.Rows[show.Row]{
		Sheet: &render.Sheet[show.Row]{Columns: columns, JSON: strings.Fields(subscriberJSON), CSV: keys, Table: keys}, Items: rows,
		Text: func(w io.Writer, o render.Options) error {
			return cardStyle{makers, nameRouters, o.Color}.write(w, rows)
		},
	}
}

func rowOf(s *router.Subscriber) *join.Row {
	return &join.Row{Interface: s.Interface, Index: s.Interface.Index, Port: s.Port}
}

// reusedRows returns a [rowOf] that allocates nothing. It uses two rows in turn, since a comparison holds two.
func reusedRows() func(*router.Subscriber) *join.Row {
	row, other := new(join.Row), new(join.Row)
	return func(s *router.Subscriber) *join.Row {
		row, other = other, row
		row.Interface, row.Index, row.Port = s.Interface, s.Interface.Index, s.Port
		return row
	}
}

func subscriberColumns(makers oui.Makers) []subscriberColumn {
	place := slices.DeleteFunc(Placement(reusedRows()), func(c subscriberColumn) bool { return c.Key == "note" || c.Key == "member" })
	text := func(key string, of func(*router.Subscriber) string) subscriberColumn {
		return subscriberColumn{
			Key: key, Write: func(c *render.Cell, s *router.Subscriber) { render.Text(c, of(s)) },
			Compare: func(a, b *router.Subscriber) int { return join.CompareNames(of(a), of(b)) },
		}
	}
	return append(slices.Concat(place, usageColumns((*router.Subscriber).Usage)),
		text("status", func(s *router.Subscriber) string { return s.Status().String() }),
		text("cause", func(s *router.Subscriber) string { return s.Diagnose().Cause }),
		subscriberColumn{Key: "answered", Write: func(c *render.Cell, s *router.Subscriber) {
			if answered, probed := s.Answered(); probed {
				c.Bool(answered)
			}
		}},
		numberColumn("heard", func(s *router.Subscriber) (uint64, bool) {
			ago, known := s.Heard()
			return uint64(ago / time.Second), known
		}),
		text("since", func(s *router.Subscriber) string {
			if made, known := s.Since(); known {
				return made.Format(time.RFC3339)
			}
			return ""
		}),
		text("router", func(s *router.Subscriber) string { return s.Snapshot.Router }),
		text("note", noteOf),
		addressesColumn(makers),
		subscriberColumn{Key: "routes", Write: writeRoutes},
		subscriberColumn{Key: "path", Write: func(c *render.Cell, s *router.Subscriber) { c.Texts(pathOf(s)) }},
		numberColumn("routes_unlisted", func(s *router.Subscriber) (uint64, bool) {
			return uint64(s.Service().Unlisted), s.Service().Unlisted > 0 || s.KnowsRoutes()
		}),
		counterColumn("packets_in", func(n parse.Counters) uint64 { return n.InPackets }),
		counterColumn("packets_out", func(n parse.Counters) uint64 { return n.OutPackets }),
		counterColumn("bytes_in", func(n parse.Counters) uint64 { return n.InBytes }),
		counterColumn("bytes_out", func(n parse.Counters) uint64 { return n.OutBytes }),
	)
}

func numberColumn(key string, of func(*router.Subscriber) (n uint64, known bool)) subscriberColumn {
	return figureColumn(key, of, nil)
}

func counterColumn(key string, of func(parse.Counters) uint64) subscriberColumn {
	return numberColumn(key, func(s *router.Subscriber) (uint64, bool) {
		return of(s.Interface.Counters()), s.Interface.Knows(join.CountersFact)
	})
}

// addressesColumn has objects in JSON, and elsewhere only the addresses.
func addressesColumn(makers oui.Makers) subscriberColumn {
	entry, _ := List(nil).Pick(strings.Fields("mac state expires")) // The sheet has these keys.
	ofEntry := render.Adapt(entry, "", func(a *router.Address) *join.Row { return a.Entry })
	object := slices.Concat([]render.Column[router.Address]{
		{Key: "ip", Write: func(c *render.Cell, a *router.Address) { c.Address(a.IP, nil) }},
		ofEntry[0],
		{Key: "vendor", Write: func(c *render.Cell, a *router.Address) { render.Text(c, makerOf(a, makers)) }},
	}, ofEntry[1:])
	var addresses []router.Address
	return subscriberColumn{Key: "addresses", Write: func(c *render.Cell, s *router.Subscriber) {
		addresses = s.AddressesInto(addresses)
		c.List(len(addresses), func(i int) {
			if c.InJSON() {
				render.Object(c, object, &addresses[i])
			} else {
				c.Address(addresses[i].IP, nil)
			}
		})
	}}
}

func makerOf(a *router.Address, makers oui.Makers) string {
	if a.Entry == nil {
		return ""
	}
	return makers.Of(a.Entry.MAC)
}

// writeRoutes leaves the cell without a value if the routes are not known, since an empty list says that there are none.
func writeRoutes(c *render.Cell, s *router.Subscriber) {
	if routes := s.Service().Routes; len(routes) > 0 || s.KnowsRoutes() {
		c.List(len(routes), func(i int) { render.Appended(c, routes[i]) })
	}
}

// noteOf adds to the note on the circuit why a limit that may exist is not shown.
func noteOf(s *router.Subscriber) string {
	circuit := s.Port.Note
	if circuit == "" && s.Port.Unsure() {
		circuit = "netgraph was not read"
	}
	notes := slices.DeleteFunc([]string{circuit, s.Service().Limits.Unknown}, func(note string) bool { return note == "" })
	return strings.Join(notes, "; ")
}

func pathOf(s *router.Subscriber) (names []string) {
	for step := range s.Port.Path() {
		names = append(names, step.String())
	}
	if len(names) == 0 {
		return []string{string(s.Interface.Name)}
	}
	return names
}
